// SPDX-License-Identifier: GPL-2.0
/*
 * Opening a session: which events it has, and where each bucket's values go.
 *
 * Kernel counters cannot form groups, and skip perf's checks of config1. So for a plan that needs
 * either, the reader opens all the counters, one CPU at a time, and attaches them. The module keeps
 * them, and says when hotplug or a sleep has stopped some.
 */
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/descriptors.h"
#include "pmu/groups.h"
#include "pstat_version.h"
#include "source/module/session.h"
#include "source/perf/evlist.h"

/* Short intervals are fetched in batches. Output may be 100 ms late; this leaves time to print. */
#define LATENCY		(90 * NSEC_PER_MSEC)

#define EVENT_ATTR_SIZE	(64 + MAX_CPUS / 8)

struct cpu_bitmap {
	uint8_t bytes[MAX_CPUS / 8];
	int len;
};

/* One CPU's counters on their way to the module. */
struct attachment {
	int cpu;
	int32_t fds[PSTAT_MAX_EVENTS];
	bool vacant[PSTAT_MAX_EVENTS];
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
	const struct plan *plan = session->args.plan;
	const struct event *event = &plan->events[index];
	struct cpu_bitmap cpus = {};
	struct nlattr *nest;

	for_each_target(target, &plan->targets)
		if (target_counter(target, index))
			add_cpu(&cpus, target->id.cpu);
	if (!cpus.len || !open_wants(&session->args, event))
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
	const struct plan *plan = session->args.plan;

	if (groups_leads(plan, first))
		for (int i = first; i >= 0; i = groups_next_member(plan, first, i))
			put_event(session, request, i);
}

/* At its first event, all those of a device, which the module can then read under one lock. */
static void put_device(struct module_session *session, struct nl_msg *request, int index)
{
	const struct event *events = session->args.plan->events;

	for (int i = 0; i < session->args.plan->nr_events; i++) {
		if (!events[i].encoding.on_device ||
		    events[i].encoding.type != events[index].encoding.type)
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

static int send_open(struct module_session *session, union reply *reply, struct reason *why)
{
	enum pstat_scope scope = choose_scope(session->args.sums);
	const struct plan *plan = session->args.plan;
	struct nl_msg *request;
	int err;

	request = client_request(&session->client, PSTAT_CMD_OPEN,
				 (size_t)(plan->nr_events + 1) * EVENT_ATTR_SIZE);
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

static int read_buckets(struct module_session *session, const struct nlattr *cpus,
			struct reason *why)
{
	const struct open_args *args = &session->args;
	/* A bucket has a value for every event. What its target lacks goes to a spare reading. */
	int spare = (args->sums ? &args->sums->plan : args->plan)->targets.nr_readings, *reading;

	session->nr_buckets = nla_len(cpus) / sizeof(u32);
	session->readings = xcalloc((size_t)session->nr_buckets * session->nr_events, sizeof(int));
	reading = session->readings;
	for (u32 bucket = 0; bucket < session->nr_buckets; bucket++) {
		u32 cpu = ((const u32 *)nla_data(cpus))[bucket];
		const struct target *target = target_of(args->plan, args->sums, cpu);

		if (!target)
			return refuse(why, -EPROTO, "pstat_uncore counts on a CPU that was not asked for");
		for (int i = 0; i < session->nr_events; i++) {
			const struct counter *counter = target_counter(target, session->events[i]);

			*reading++ = counter ? counter->reading : spare;
		}
	}
	return 0;
}

/* Returns -EAGAIN if an event that was refused has been given another encoding. */
static int read_open_reply(struct module_session *session, struct nlmsghdr *reply,
			   struct reason *why)
{
	struct nlattr *errors = nlmsg_find_attr(reply, GENL_HDRLEN, PSTAT_A_EVENT_ERRORS);
	struct nlattr *cpus = nlmsg_find_attr(reply, GENL_HDRLEN, PSTAT_A_BUCKET_CPUS);
	bool again = false;

	if (!errors || !cpus || (size_t)nla_len(errors) != session->nr_events * sizeof(u32))
		return refuse(why, -EPROTO, "pstat_uncore sent an incomplete reply");
	for (int i = 0; session->args.draft && i < session->nr_events; i++) {
		struct event *event = &session->args.draft->events[session->events[i]];
		int err = -(int)((u32 *)nla_data(errors))[i];

		if (err && attr_fall_back(&event->encoding, err))
			again = true;
		else if (err)
			event->unsupported = true;
	}
	return again ? -EAGAIN : read_buckets(session, cpus, why);
}

static bool has_bit(const struct nlattr *bitmap, int n)
{
	return n / 8 < nla_len(bitmap) && ((const uint8_t *)nla_data(bitmap))[n / 8] & BIT(n % 8);
}

/* Learn which places are vacant, after filling those that there are descriptors for if @fill. */
static int send_attach(struct module_session *session, struct attachment *attachment, bool fill,
		       struct reason *why)
{
	struct nl_msg *request = client_request(&session->client, PSTAT_CMD_ATTACH,
						sizeof(attachment->fds) + 64);
	struct nlattr *vacant;
	union reply reply;
	int err;

	nla_put_u32(request, PSTAT_A_CPU, attachment->cpu);
	if (fill)
		nla_put(request, PSTAT_A_FDS, session->nr_events * (int)sizeof(*attachment->fds),
			attachment->fds);
	err = client_call(&session->client, nlmsg_hdr(request), &reply, why);
	nlmsg_free(request);
	session->passed_ready |= session->client.passed_ready;
	if (err)
		return err;

	vacant = nlmsg_find_attr(&reply.header, GENL_HDRLEN, PSTAT_A_VACANT_EVENTS);
	for (int i = 0; i < session->nr_events; i++)
		attachment->vacant[i] = vacant && has_bit(vacant, i);
	return 0;
}

static const struct event *event_at(const struct module_session *session, int index)
{
	return &session->args.plan->events[session->events[index]];
}

/* Open and start the vacant ones of the events from @first to @end - 1, as a group, or none. */
static int open_group(const struct module_session *session, struct attachment *attachment,
		      int first, int end, struct reason *why)
{
	struct member members[PSTAT_MAX_EVENTS];
	struct group group = { .members = members, .cpu = attachment->cpu, .pid = -1 };
	int err = 0;

	for (int i = first; !err && i < end; i++) {
		err = attachment->vacant[i] ? group_add(&group, event_at(session, i), NULL) : 0;
		if (err)
			reason_set(why, "cannot open %s on CPU %d: %s", event_at(session, i)->name,
				   group.cpu, strerror(-err));
	}
	if (!err && group_start(&group))
		err = refuse(why, -EIO, "cannot start %s", members->event->name);
	if (err)
		group_close(&group);
	for (int i = first, taken = 0; i < end; i++)
		attachment->fds[i] = !err && attachment->vacant[i] ? members[taken++].fd :
				     PSTAT_NO_FD;

	/* The CPU has just left, or the plan is complete and shows the event. */
	return err == -ENODEV || (attr_is_lacking(err) && !session->args.draft) ? 0 : err;
}

/* A group that cannot be opened does not keep the others back. */
static int attach_cpu(struct module_session *session, int cpu, struct reason *why)
{
	struct attachment attachment = { .cpu = cpu };
	int nr = session->nr_events, failed = 0, err = send_attach(session, &attachment, false, why);

	if (err)
		return err;
	for (int first = 0, end; first < nr; first = end) {
		int leader = event_at(session, first)->encoding.leader;

		for (end = first + 1; end < nr; end++)
			if (leader < 0 || event_at(session, end)->encoding.leader != leader)
				break;
		failed = open_group(session, &attachment, first, end, why) ?: failed;
	}
	err = send_attach(session, &attachment, true, why);
	for (int i = 0; i < nr; i++)
		if (attachment.fds[i] != PSTAT_NO_FD)
			close(attachment.fds[i]);
	return err ?: failed;
}

int module_session_attach(struct module_session *session, const struct nlattr *cpus,
			  struct reason *why)
{
	int failed = 0;

	for (int cpu = 0; cpus && cpu < 8 * nla_len(cpus); cpu++)
		if (has_bit(cpus, cpu))
			failed = attach_cpu(session, cpu, why) ?: failed;
	return failed;
}

int module_session_attach_all(struct module_session *session, struct reason *why)
{
	union reply reply;
	int err;

	if (!session->attaches)
		return 0;
	err = client_command(&session->client, PSTAT_CMD_PULL, &reply, why);
	if (err)
		return err;
	descriptors_make_room(session->nr_events);
	return module_session_attach(session,
				     nlmsg_find_attr(&reply.header, GENL_HDRLEN, PSTAT_A_VACANT_CPUS),
				     why);
}

/* Whether an event needs what only perf_event_open() gives. */
static bool needs_attaching(const struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const struct encoding *encoding = &plan->events[i].encoding;

		if (encoding->type != TYPE_TIMER &&
		    (encoding->leader >= 0 || encoding->pinned || encoding->set ||
		     encoding->config[1] || encoding->config[2] ||
		     encoding->type == PERF_TYPE_BREAKPOINT ||
				       encoding->type == PERF_TYPE_TRACEPOINT))
			return true;
	}
	return false;
}

bool module_may_attach(void)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_DUMMY);
	int fd = attr_open(&attr, -1, sched_getcpu(), -1, 0);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/*
 * Complete the plan as the direct source would. CPUs that have the same events are alike, so only
 * the first with each is tried.
 */
static int try_events(struct plan *plan, struct reason *why)
{
	bool *seen = xcalloc(plan->nr_events, sizeof(*seen));
	struct plan few = *plan;
	struct evlist evlist;
	int err;

	few.targets.list = xcalloc(plan->targets.nr, sizeof(*few.targets.list));
	few.targets.nr = 0;
	for_each_target(target, &plan->targets) {
		bool has_new = false;

		for_each_counter(counter, target) {
			has_new |= !seen[counter->event];
			seen[counter->event] = true;
		}
		if (has_new)
			few.targets.list[few.targets.nr++] = *target;
	}
	err = evlist_open(&evlist, &(struct open_args){ .plan = &few, .draft = &few }, why);
	if (!err)
		evlist_close(&evlist);
	free(few.targets.list);
	free(seen);
	return err;
}

/* The protocol's number stays when commands are added, so only the release tells what there is. */
static int check_release(struct module_session *session, struct reason *why)
{
	struct module_description description;
	int err = client_describe(&session->client, &description, why);

	if (err)
		return err;
	if (strcmp(description.version, PSTAT_VERSION) != 0)
		return refuse(why, -EPROTONOSUPPORT,
			      "the loaded pstat_uncore is %s, and this reader is " PSTAT_VERSION ": load the module of this release",
			      description.version);
	session->pmu_type = description.pmu_type;
	return 0;
}

int module_session_open(struct module_session *session, const struct open_args *args,
			struct reason *why)
{
	union reply reply;
	int err;

	*session = (struct module_session){
		.args = *args,
		.attaches = needs_attaching(args->plan),
		.events = xcalloc(args->plan->nr_events, sizeof(*session->events)),
	};
	err = client_open(&session->client, why) ?: check_release(session, why);
	if (!err && session->attaches && args->draft)
		err = try_events(args->draft, why);
	err = err ?: send_open(session, &reply, why) ?: read_open_reply(session, &reply.header, why);
	if (err == -EAGAIN) {
		module_session_close(session);
		return module_session_open(session, args, why);
	}
	err = err ?: module_session_attach_all(session, why);
	session->args.draft = NULL;
	return err;
}

/* The session ends with its socket. */
void module_session_close(struct module_session *session)
{
	client_close(&session->client);
	free(session->events);
	free(session->readings);
}
