// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel counters cannot form groups, and skip perf's checks of config1. So for a run that needs
 * either, the reader opens all the counters, one CPU at a time. The module keeps them, and says
 * when hotplug or a sleep has stopped some.
 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "util/descriptors.h"
#include "source/module/handover.h"
#include "source/perf/attr.h"
#include "source/perf/watch.h"

/* One CPU's counters on their way to the module. */
struct parcel {
	struct module_session *session;
	int cpu;
	int32_t fds[PSTAT_MAX_EVENTS];
	bool vacant[PSTAT_MAX_EVENTS];
	bool passed_ready;
};

const char *handover_reason(const struct event *event)
{
	const struct encoding *encoding = &event->encoding;

	if (encoding->type == TYPE_TIMER)
		return NULL;
	if (encoding->leader >= 0)
		return "a group";
	if (encoding->type == PERF_TYPE_BREAKPOINT)
		return "a breakpoint";
	if (encoding->config[1] || encoding->config[2])
		return "config1 or config2";
	if (encoding->pinned || encoding->set)
		return "a counter of its own";
	return encoding->type == PERF_TYPE_TRACEPOINT ? "a tracepoint" : NULL;
}

bool handover_is_possible(void)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_DUMMY);
	struct module_description description = {};
	struct client client;
	struct reason why;
	int fd;

	if (client_open(&client, &why))
		return false;
	client_describe(&client, &description, &why);
	client_close(&client);
	fd = description.can_attach ? attr_open(&attr, -1, sched_getcpu(), -1, 0) : -1;
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* CPUs that have the same events are alike, so only the first with each is tried. */
int handover_try(struct plan *plan, struct reason *why)
{
	struct plan few = *plan;
	struct watches watches;
	bool *seen;
	int err;

	if (plan->settled)
		return 0;
	seen = xcalloc(plan->nr_events, sizeof(*seen));
	few.targets.list = xcalloc(plan->targets.nr, sizeof(*few.targets.list));
	few.targets.nr = 0;
	for (int i = 0; i < plan->targets.nr; i++) {
		bool news = false;

		for_each_counter(counter, &plan->targets.list[i]) {
			news |= !seen[counter->event];
			seen[counter->event] = true;
		}
		if (news)
			few.targets.list[few.targets.nr++] = plan->targets.list[i];
	}
	err = watches_open(&watches, &few, why);
	if (!err)
		watches_close(&watches);
	free(few.targets.list);
	free(seen);
	return err;
}

static bool has_bit(const struct nlattr *bitmap, int n)
{
	return n / 8 < nla_len(bitmap) && ((const uint8_t *)nla_data(bitmap))[n / 8] & BIT(n % 8);
}

/* Learn which places are vacant, after filling those that the parcel has if @send is set. */
static int attach(struct parcel *parcel, bool send, struct reason *why)
{
	struct module_session *session = parcel->session;
	struct nl_msg *request = client_request(&session->client, PSTAT_CMD_ATTACH,
						sizeof(parcel->fds) + 64);
	struct nlattr *vacant;
	union reply reply;
	int err;

	if (!request)
		return refuse(why, -ENOMEM, "out of memory");
	nla_put_u32(request, PSTAT_A_CPU, parcel->cpu);
	if (send)
		nla_put(request, PSTAT_A_FDS, session->nr_events * (int)sizeof(*parcel->fds),
			parcel->fds);
	err = client_call(&session->client, nlmsg_hdr(request), &reply, why);
	nlmsg_free(request);
	parcel->passed_ready |= session->client.passed_ready;
	if (err)
		return err;

	vacant = nlmsg_find_attr(&reply.header, GENL_HDRLEN, PSTAT_A_VACANT_EVENTS);
	for (int i = 0; i < session->nr_events; i++)
		parcel->vacant[i] = vacant && has_bit(vacant, i);
	return 0;
}

static struct event *event_at(const struct parcel *parcel, int index)
{
	return &parcel->session->plan->events[parcel->session->events[index]];
}

/* Open and start the vacant ones of the events from @first to @end - 1, as a group, or none. */
static int open_group(struct parcel *parcel, int first, int end, struct reason *why)
{
	struct member members[PSTAT_MAX_EVENTS];
	struct group group = { .members = members, .place = { .cpu = parcel->cpu, .pid = -1 } };
	int err = 0;

	for (int i = first; !err && i < end; i++) {
		err = parcel->vacant[i] ? group_add(&group, event_at(parcel, i), NULL) : 0;
		if (err)
			reason_set(why, "cannot open %s on CPU %d: %s", event_at(parcel, i)->name,
				   parcel->cpu, strerror(-err));
	}
	if (!err && group_start(&group))
		err = refuse(why, -EIO, "cannot start %s", members->event->name);
	if (err)
		group_close(&group);
	for (int i = first, taken = 0; i < end; i++)
		parcel->fds[i] = !err && parcel->vacant[i] ? members[taken++].fd : PSTAT_NO_FD;

	/* The CPU has just left, or an earlier run has settled that the event is shown. */
	return err == -ENODEV || (attr_is_lacking(err) && parcel->session->plan->settled) ? 0 : err;
}

/* A group that cannot be opened does not keep the others back. */
static int fill_cpu(struct parcel *parcel, struct reason *why)
{
	int nr = parcel->session->nr_events, failed = 0, err = attach(parcel, false, why);

	if (err)
		return err;
	for (int first = 0, end; first < nr; first = end) {
		int leader = event_at(parcel, first)->encoding.leader;

		for (end = first + 1; end < nr; end++)
			if (leader < 0 || event_at(parcel, end)->encoding.leader != leader)
				break;
		failed = open_group(parcel, first, end, why) ?: failed;
	}
	err = attach(parcel, true, why);
	for (int i = 0; i < nr; i++)
		if (parcel->fds[i] != PSTAT_NO_FD)
			close(parcel->fds[i]);
	return err ?: failed;
}

static int fill_cpus(struct parcel *parcel, const struct nlattr *cpus, struct reason *why)
{
	int failed = 0;

	for (parcel->cpu = 0; parcel->cpu < 8 * nla_len(cpus); parcel->cpu++)
		if (has_bit(cpus, parcel->cpu))
			failed = fill_cpu(parcel, why) ?: failed;
	return failed;
}

int handover_all(struct module_session *session, struct reason *why)
{
	struct parcel parcel = { .session = session };
	struct nlattr *cpus;
	union reply reply;
	int err = client_command(&session->client, PSTAT_CMD_PULL, &reply, why);

	if (err)
		return err;
	descriptors_make_room(session->nr_events);
	cpus = nlmsg_find_attr(&reply.header, GENL_HDRLEN, PSTAT_A_VACANT_CPUS);
	return cpus ? fill_cpus(&parcel, cpus, why) : 0;
}

/* The module flags each record that lacks counters, and names their CPUs again in each reply. */
bool handover_again(struct module_session *session, const struct nlattr *cpus)
{
	struct parcel parcel = { .session = session };
	struct reason why;

	fill_cpus(&parcel, cpus, &why);
	return parcel.passed_ready;
}
