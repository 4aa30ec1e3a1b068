// SPDX-License-Identifier: GPL-2.0
/* Parse an OPEN request, and refuse what no session may ask for. */
#include <linux/slab.h>
#include <linux/stringify.h>

#include "request.h"

#define EXCLUDE_MASK	(2 * PSTAT_EXCLUDE_GUEST - 1)

/* x86 has at most 8,192 CPUs. */
#define MAX_BITMAP_BYTES	1024

static const struct nla_policy event_policy[PSTAT_A_EVENT_MAX + 1] = {
	[PSTAT_A_EVENT_TYPE] = { .type = NLA_U32 },
	[PSTAT_A_EVENT_CONFIG] = { .type = NLA_U64 },
	[PSTAT_A_EVENT_EXCLUDE] = NLA_POLICY_MASK(NLA_U32, EXCLUDE_MASK),
	[PSTAT_A_EVENT_CPUS] = { .type = NLA_BINARY, .len = MAX_BITMAP_BYTES },
	[PSTAT_A_EVENT_ATTACHED] = { .type = NLA_FLAG },
};

const struct nla_policy pstat_request_policy[PSTAT_A_LATENCY + 1] = {
	[PSTAT_A_EVENT] = NLA_POLICY_NESTED(event_policy),
	[PSTAT_A_SCOPE] = NLA_POLICY_MAX(NLA_U32, PSTAT_SCOPE_CPU),
	[PSTAT_A_INTERVAL] = { .type = NLA_U64 },
	[PSTAT_A_LATENCY] = { .type = NLA_U64 },
};

static int parse_cpus(struct cpumask *cpus, const struct nlattr *attr,
		      struct netlink_ext_ack *extack)
{
	const u8 *bitmap = nla_data(attr);
	unsigned int cpu;

	for (cpu = 0; cpu < nla_len(attr) * BITS_PER_BYTE; cpu++) {
		if (!(bitmap[cpu / BITS_PER_BYTE] & BIT(cpu % BITS_PER_BYTE)))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			NL_SET_ERR_MSG_ATTR(extack, attr, "an event names a CPU that this machine lacks");
			return -EINVAL;
		}
		cpumask_set_cpu(cpu, cpus);
	}

	if (cpumask_empty(cpus)) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "an event needs at least one CPU");
		return -EINVAL;
	}
	return 0;
}

static int parse_encoding(struct pstat_event *event, struct nlattr **attrs,
			  const struct nlattr *nest, struct netlink_ext_ack *extack)
{
	const struct nlattr *type = attrs[PSTAT_A_EVENT_TYPE], *config = attrs[PSTAT_A_EVENT_CONFIG];
	const struct nlattr *exclude = attrs[PSTAT_A_EVENT_EXCLUDE];

	event->attached = nla_get_flag(attrs[PSTAT_A_EVENT_ATTACHED]);
	if (event->attached && (type || config || exclude)) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "an attached event takes only its CPUs");
		return -EINVAL;
	}
	if (event->attached)
		return 0;
	if (!type || !config) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "an event needs a type and a config");
		return -EINVAL;
	}

	event->type = nla_get_u32(type);
	event->config = nla_get_u64(config);
	event->exclude = exclude ? nla_get_u32(exclude) : 0;
	return 0;
}

static int parse_event(struct pstat_event *event, const struct nlattr *nest,
		       struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[PSTAT_A_EVENT_MAX + 1];
	int err;

	err = nla_parse_nested(attrs, PSTAT_A_EVENT_MAX, nest, event_policy, extack);
	if (err)
		return err;
	err = parse_encoding(event, attrs, nest, extack);
	if (err)
		return err;

	if (!zalloc_cpumask_var(&event->cpus, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;
	if (attrs[PSTAT_A_EVENT_CPUS])
		return parse_cpus(event->cpus, attrs[PSTAT_A_EVENT_CPUS], extack);
	cpumask_copy(event->cpus, cpu_present_mask);
	return 0;
}

static int parse_events(struct pstat_request *request, const struct genl_info *info)
{
	struct pstat_event *event = request->events;
	const struct nlattr *attr;
	unsigned int nr_cpus;
	int left, err;

	if (!zalloc_cpumask_var(&request->cpus, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != PSTAT_A_EVENT)
			continue;
		err = parse_event(event, attr, info->extack);
		if (err)
			return err;
		cpumask_or(request->cpus, request->cpus, event->cpus);
		event++;
	}

	nr_cpus = cpumask_weight(request->cpus);
	if (nr_cpus > PSTAT_MAX_CPUS) {
		GENL_SET_ERR_MSG(info, "a session is limited to " __stringify(PSTAT_MAX_CPUS) " CPUs");
		return -E2BIG;
	}
	if (nr_cpus * request->nr_events > PSTAT_MAX_COUNTERS) {
		GENL_SET_ERR_MSG(info, "a session is limited to " __stringify(PSTAT_MAX_COUNTERS)
				 " counters (events times CPUs)");
		return -E2BIG;
	}
	return 0;
}

static int parse_settings(struct pstat_request *request, const struct genl_info *info)
{
	const struct nlattr *interval = info->attrs[PSTAT_A_INTERVAL];

	if (info->attrs[PSTAT_A_SCOPE])
		request->scope = nla_get_u32(info->attrs[PSTAT_A_SCOPE]);
	if (info->attrs[PSTAT_A_LATENCY])
		request->latency = nla_get_u64(info->attrs[PSTAT_A_LATENCY]);
	if (!interval)
		return 0;

	request->interval = nla_get_u64(interval);
	if (request->interval < PSTAT_MIN_INTERVAL || request->interval > PSTAT_MAX_INTERVAL) {
		NL_SET_ERR_MSG_ATTR(info->extack, interval,
				    "the interval is limited to between 1 ms and 365 days");
		return -ERANGE;
	}
	return 0;
}

static int count_events(const struct genl_info *info)
{
	const struct nlattr *attr;
	int left, nr = 0;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		nr += nla_type(attr) == PSTAT_A_EVENT;

	if (!nr) {
		GENL_SET_ERR_MSG(info, "a session needs at least one event");
		return -EINVAL;
	}
	if (nr > PSTAT_MAX_EVENTS) {
		GENL_SET_ERR_MSG(info, "a session is limited to " __stringify(PSTAT_MAX_EVENTS)
				 " events");
		return -E2BIG;
	}
	return nr;
}

struct pstat_request *pstat_request_parse(const struct genl_info *info)
{
	struct pstat_request *request;
	int nr_events, err;

	nr_events = count_events(info);
	if (nr_events < 0)
		return ERR_PTR(nr_events);

	request = kvzalloc(struct_size(request, events, nr_events), GFP_KERNEL_ACCOUNT);
	if (!request)
		return ERR_PTR(-ENOMEM);
	request->nr_events = nr_events;

	err = parse_settings(request, info);
	if (!err)
		err = parse_events(request, info);
	if (err) {
		pstat_request_free(request);
		return ERR_PTR(err);
	}
	return request;
}

void pstat_request_free(struct pstat_request *request)
{
	unsigned int i;

	for (i = 0; i < request->nr_events; i++)
		free_cpumask_var(request->events[i].cpus);
	free_cpumask_var(request->cpus);
	kvfree(request);
}
