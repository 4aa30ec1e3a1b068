// SPDX-License-Identifier: GPL-2.0
/* Opening a session: which events it has, and where each bucket's values go. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "source/module/handover.h"
#include "source/module/module.h"
#include "source/perf/attr.h"

/* Short intervals are fetched in batches. Output may be 100 ms late; this leaves time to print. */
#define LATENCY		(90 * NSEC_PER_MSEC)

#define EVENT_ATTR_SIZE	(64 + MAX_CPUS / 8)

struct cpu_bitmap {
	uint8_t bytes[MAX_CPUS / 8];
	int len;
};

static void add_cpu(struct cpu_bitmap *bitmap, int cpu)
{
	bitmap->bytes[cpu / 8] |= BIT(cpu % 8);
	bitmap->len = MAX(bitmap->len, cpu / 8 + 1);
}

static u32 exclude_bits(const struct event *event)
{
	unsigned int exclude = event->id.exclude;

	return (exclude & EXCLUDE_USER ? PSTAT_EXCLUDE_USER : 0) |
	       (exclude & EXCLUDE_KERNEL ? PSTAT_EXCLUDE_KERNEL : 0) |
	       (exclude & EXCLUDE_HV ? PSTAT_EXCLUDE_HV : 0) |
	       (exclude & EXCLUDE_HOST ? PSTAT_EXCLUDE_HOST : 0) |
	       (event->encoding.exclude_guest ? PSTAT_EXCLUDE_GUEST : 0);
}

/* @request has room for every event, so no put fails. */
static void put_event(struct module_session *session, struct nl_msg *request, int index)
{
	const struct plan *plan = session->plan;
	const struct event *event = &plan->events[index];
	struct cpu_bitmap cpus = {};
	struct nlattr *nest;

	for (int i = 0; i < plan->targets.nr; i++)
		if (target_counter(&plan->targets.list[i], index))
			add_cpu(&cpus, plan->targets.list[i].id.cpu);
	if (!cpus.len || !plan_opens(plan, event))
		return;
	/* Not the module's default of all present CPUs: a container may show only some. */
	for (int i = 0; session->counts_spares && event->encoding.any_cpu &&
			i < plan->machine.nr_spare_cpus; i++)
		add_cpu(&cpus, plan->machine.spare_cpus[i]);

	nest = nla_nest_start(request, NLA_F_NESTED | PSTAT_A_EVENT);
	if (session->attaches) {
		nla_put_flag(request, PSTAT_A_EVENT_ATTACHED);
	} else {
		nla_put_u32(request, PSTAT_A_EVENT_TYPE, event->encoding.type);
		nla_put_u64(request, PSTAT_A_EVENT_CONFIG, event->encoding.config[0]);
		nla_put_u32(request, PSTAT_A_EVENT_EXCLUDE, exclude_bits(event));
	}
	nla_put(request, PSTAT_A_EVENT_CPUS, cpus.len, cpus.bytes);
	nla_nest_end(request, nest);

	session->events[session->nr_events++] = index;
}

static void put_group(struct module_session *session, struct nl_msg *request, int first)
{
	const struct plan *plan = session->plan;
	int leader = plan->events[first].encoding.leader;

	if (leader >= 0 && leader != first)
		return;
	put_event(session, request, first);
	for (int i = 0; leader >= 0 && i < plan->nr_events; i++)
		if (i != first && plan->events[i].encoding.leader == first)
			put_event(session, request, i);
}

/* At its first event, all those of a device, which the module can then read under one lock. */
static void put_device(struct module_session *session, struct nl_msg *request, int index)
{
	const struct event *events = session->plan->events;

	for (int i = 0; i < session->plan->nr_events; i++) {
		if (!events[i].encoding.on_device || events[i].encoding.type != events[index].encoding.type)
			continue;
		if (i < index)
			return;
		put_group(session, request, i);
	}
}

static enum pstat_scope choose_scope(const struct sums *sums)
{
	static const enum pstat_scope scopes[] = {
		[AGGR_GLOBAL] = PSTAT_SCOPE_GLOBAL,
		[AGGR_SOCKET] = PSTAT_SCOPE_SOCKET,
		[AGGR_DIE] = PSTAT_SCOPE_DIE,
		[AGGR_CORE] = PSTAT_SCOPE_CORE,
		[AGGR_CPU] = PSTAT_SCOPE_CPU,
	};

	return sums ? scopes[sums->scopes.aggr] : PSTAT_SCOPE_CPU;
}

static int send_open(struct module_session *session, enum pstat_scope scope, union reply *reply,
		     struct reason *why)
{
	const struct plan *plan = session->plan;
	struct nl_msg *request;
	int err;

	request = client_request(&session->client, PSTAT_CMD_OPEN,
				 (size_t)(plan->nr_events + 1) * EVENT_ATTR_SIZE);
	if (!request)
		return refuse(why, -ENOMEM, "out of memory");

	nla_put_u32(request, PSTAT_A_SCOPE, scope);
	if (plan->interval) {
		nla_put_u64(request, PSTAT_A_INTERVAL, plan->interval);
		nla_put_u64(request, PSTAT_A_LATENCY, LATENCY);
	}
	/* A CPU that is offline now has no target, unless all CPUs share one. */
	session->counts_spares = scope == PSTAT_SCOPE_GLOBAL;
	/*
	 * The module reads the events in this order and then takes the time. Bandwidth divides
	 * by that time, so the devices' events go last.
	 */
	for (int i = 0; i < plan->nr_events; i++)
		if (!plan->events[i].encoding.on_device)
			put_group(session, request, i);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.on_device)
			put_device(session, request, i);

	if (session->nr_events)
		err = client_call(&session->client, nlmsg_hdr(request), reply, why);
	else
		err = refuse(why, -ENODEV, "none of the events can be counted on these CPUs");
	nlmsg_free(request);
	return err;
}

/* The target that the bucket with this @cpu belongs to, or NULL. */
static const struct target *target_of(const struct plan *plan, const struct sums *sums, u32 cpu)
{
	if (sums && sums->scopes.aggr == AGGR_GLOBAL)
		return sums->plan.targets.list;
	for (int i = 0; i < plan->targets.nr; i++)
		if (plan->targets.list[i].id.cpu == (int)cpu)
			return sums ? &sums->plan.targets.list[sums->scopes.of_target[i]] :
				      &plan->targets.list[i];
	return NULL;
}

/* A bucket has a value for every event. Those that its target lacks go into a spare reading. */
static void route_bucket(struct module_session *session, u32 bucket, const struct target *target,
			 int spare)
{
	for (int i = 0; i < session->nr_events; i++) {
		const struct counter *counter = target_counter(target, session->events[i]);

		session->readings[(size_t)bucket * session->nr_events + i] =
			counter ? counter->reading : spare;
	}
}

static int read_buckets(struct module_session *session, struct nlmsghdr *reply, struct plan *plan,
			const struct sums *sums, struct reason *why)
{
	struct nlattr *errors = nlmsg_find_attr(reply, GENL_HDRLEN, PSTAT_A_EVENT_ERRORS);
	struct nlattr *cpus = nlmsg_find_attr(reply, GENL_HDRLEN, PSTAT_A_BUCKET_CPUS);
	bool again = false;

	if (!errors || !cpus || (size_t)nla_len(errors) != session->nr_events * sizeof(u32))
		return refuse(why, -EPROTO, "pstat_uncore sent an incomplete reply");

	session->nr_buckets = nla_len(cpus) / sizeof(u32);
	session->readings = xcalloc((size_t)session->nr_buckets * session->nr_events, sizeof(int));
	for (u32 i = 0; i < session->nr_buckets; i++) {
		const struct target *target = target_of(plan, sums, ((u32 *)nla_data(cpus))[i]);

		if (!target)
			return refuse(why, -EPROTO, "pstat_uncore counts on a CPU that was not asked for");
		route_bucket(session, i, target, sums ? sums->plan.targets.nr_readings : plan->targets.nr_readings);
	}

	for (int i = 0; i < session->nr_events; i++) {
		struct event *event = &plan->events[session->events[i]];
		int err = -(int)((u32 *)nla_data(errors))[i];

		if (err && attr_fall_back(&event->encoding, err))
			again = true;
		else if (err && !plan->settled)
			event->unsupported = true;
	}
	return again ? -EAGAIN : 0;
}

/* Whether the loaded module is new enough for the run. */
static int check_module(struct module_session *session, const struct event *needy,
			struct reason *why)
{
	struct module_description description;
	union reply reply;
	int err = client_describe(&session->client, &description, why);

	if (err)
		return err;
	if (description.protocol != PSTAT_GENL_VERSION)
		return refuse(why, -EPROTO,
			      "pstat_uncore %s speaks protocol %u and this reader %u: load the module of the same release",
			      description.version, description.protocol, PSTAT_GENL_VERSION);
	if (needy && !description.can_attach)
		return refuse(why, -EOPNOTSUPP, "pstat_uncore %s is too old for %s, which needs %s: " NEWER_MODULE,
			      description.version, needy->name, handover_reason(needy));
	/* Without a session, a module that knows the command has another error for it. */
	if (session->plan->controlled &&
	    client_command(&session->client, PSTAT_CMD_MARK, &reply, why) == -EOPNOTSUPP)
		return refuse(why, -EOPNOTSUPP, "pstat_uncore %s is too old for --control: " NEWER_MODULE,
			      description.version);
	session->pmu_type = description.pmu_type;
	return 0;
}

static const struct event *first_to_hand_over(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++)
		if (handover_reason(&plan->events[i]))
			return &plan->events[i];
	return NULL;
}

int module_session_open(struct module_session *session, struct plan *plan, const struct sums *sums,
			struct reason *why)
{
	const struct event *needy = first_to_hand_over(plan);
	union reply reply;
	int err;

	*session = (struct module_session){
		.plan = plan,
		.attaches = needy,
		.events = xcalloc(plan->nr_events, sizeof(*session->events)),
	};
	err = client_open(&session->client, why) ?: check_module(session, needy, why);
	if (!err && needy)
		err = handover_try(plan, why);
	err = err ?: send_open(session, choose_scope(sums), &reply, why) ?:
	      read_buckets(session, &reply.header, plan, sums, why);
	if (err == -EAGAIN) {
		module_session_close(session);
		return module_session_open(session, plan, sums, why);
	}
	return err ?: needy ? handover_all(session, why) : 0;
}

/* The session ends with its socket. */
void module_session_close(struct module_session *session)
{
	client_close(&session->client);
	free(session->events);
	free(session->readings);
}
