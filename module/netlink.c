// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family's commands and replies. include/pstat.h describes them. */
#include <linux/module.h>
#include <net/genetlink.h>

#include "check.h"
#include "imc.h"
#include "netlink.h"
#include "pmu.h"
#include "pstat_version.h"
#include "registry.h"

#define MAX_PAYLOAD	(PSTAT_MAX_MESSAGE - NLMSG_HDRLEN - GENL_HDRLEN)

static struct genl_family family;

static struct sk_buff *new_message(size_t payload, u32 portid, u32 seq, u8 cmd, gfp_t gfp)
{
	struct sk_buff *msg = genlmsg_new(payload, gfp);

	if (msg && !genlmsg_put(msg, portid, seq, &family, 0, cmd)) {
		nlmsg_free(msg);
		return NULL;
	}
	return msg;
}

static struct sk_buff *new_reply(const struct genl_info *info, size_t payload)
{
	return new_message(payload, info->snd_portid, info->snd_seq, info->genlhdr->cmd,
			   GFP_KERNEL_ACCOUNT);
}

/* Consumes @msg. @err is the result of filling it. */
static int send_reply(struct sk_buff *msg, struct genl_info *info, int err)
{
	if (err) {
		nlmsg_free(msg);
		return err;
	}
	nlmsg_end(msg, nlmsg_hdr(msg));
	return genlmsg_reply(msg, info);
}

/*
 * The only message that is not a reply. It holds no counts, because a closing
 * socket gives up its port ID a moment before its session hears of it.
 */
static int send_ready(struct net *net, u32 portid, gfp_t gfp)
{
	struct sk_buff *msg = new_message(0, 0, 0, PSTAT_CMD_READY, gfp | __GFP_NOWARN);

	return msg ? genlmsg_unicast(net, msg, portid) : -ENOMEM;
}

static int put_bridge(struct sk_buff *msg)
{
	int pmu_type = pstat_pmu_type();
	struct pstat_bridge bridge;

	pstat_imc_describe(&bridge);
	if (nla_put_u32(msg, PSTAT_A_BRIDGE_STATE, bridge.state))
		return -EMSGSIZE;
	if (bridge.state == PSTAT_BRIDGE_ABSENT)
		return 0;

	if (nla_put_u32(msg, PSTAT_A_BRIDGE_VENDOR, bridge.vendor) ||
	    nla_put_u32(msg, PSTAT_A_BRIDGE_DEVICE, bridge.device) ||
	    (bridge.family && nla_put_string(msg, PSTAT_A_BRIDGE_FAMILY, bridge.family)) ||
	    (bridge.inferred && nla_put_flag(msg, PSTAT_A_BRIDGE_INFERRED)) ||
	    (pmu_type >= 0 && nla_put_u32(msg, PSTAT_A_PMU_TYPE, pmu_type)))
		return -EMSGSIZE;
	return 0;
}

static int put_limits(struct sk_buff *msg)
{
	static const u64 limits[PSTAT_A_LIMIT_MAX + 1] = {
		[PSTAT_A_LIMIT_EVENTS] = PSTAT_MAX_EVENTS,
		[PSTAT_A_LIMIT_CPUS] = PSTAT_MAX_CPUS,
		[PSTAT_A_LIMIT_COUNTERS] = PSTAT_MAX_COUNTERS,
		[PSTAT_A_LIMIT_MIN_INTERVAL] = PSTAT_MIN_INTERVAL,
		[PSTAT_A_LIMIT_MAX_INTERVAL] = PSTAT_MAX_INTERVAL,
		[PSTAT_A_LIMIT_QUEUE_DEPTH] = PSTAT_MAX_QUEUE_DEPTH,
		[PSTAT_A_LIMIT_QUEUE_BYTES] = PSTAT_MAX_QUEUE_BYTES,
		[PSTAT_A_LIMIT_SESSIONS] = PSTAT_MAX_SESSIONS,
		[PSTAT_A_LIMIT_READ_RATE] = PSTAT_MAX_READ_RATE,
	};
	struct nlattr *nest = nla_nest_start(msg, PSTAT_A_LIMITS);
	int type;

	if (!nest)
		return -EMSGSIZE;
	for (type = PSTAT_A_LIMIT_EVENTS; type <= PSTAT_A_LIMIT_MAX; type++)
		if (nla_put_u64_64bit(msg, type, limits[type], PSTAT_A_LIMIT_PAD))
			return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static int put_description(struct sk_buff *msg)
{
	if (nla_put_u32(msg, PSTAT_A_PROTOCOL, PSTAT_GENL_VERSION) ||
	    nla_put_string(msg, PSTAT_A_MODULE_VERSION, PSTAT_VERSION) ||
	    nla_put_u32(msg, PSTAT_A_SESSIONS, pstat_registry_count()) ||
	    nla_put_flag(msg, PSTAT_A_CAN_ATTACH) ||
	    nla_put_u32(msg, PSTAT_A_READOUT, pstat_check_readout()))
		return -EMSGSIZE;
	return put_bridge(msg) ?: put_limits(msg);
}

static int describe(struct genl_info *info)
{
	struct sk_buff *msg = new_reply(info, GENLMSG_DEFAULT_SIZE);

	return msg ? send_reply(msg, info, put_description(msg)) : -ENOMEM;
}

static int put_layout(struct sk_buff *msg, const struct pstat_session *session)
{
	const struct pstat_timeline *timeline = &session->timeline;
	struct nlattr *errors, *cpus;
	unsigned int i;

	errors = nla_reserve(msg, PSTAT_A_EVENT_ERRORS, timeline->nr_events * sizeof(u32));
	cpus = nla_reserve(msg, PSTAT_A_BUCKET_CPUS, timeline->queue.nr_buckets * sizeof(u32));
	if (!errors || !cpus)
		return -EMSGSIZE;

	for (i = 0; i < timeline->nr_events; i++)
		((u32 *)nla_data(errors))[i] = -session->request->events[i].error;
	/* Downwards, so that each bucket is left with its lowest CPU. */
	for (i = timeline->nr_cpus; i--;)
		((u32 *)nla_data(cpus))[timeline->cpus[i].bucket] = session->samplers[i]->cpu;

	return nla_put_u32(msg, PSTAT_A_QUEUE_DEPTH, timeline->queue.depth);
}

static int reply_layout(const struct pstat_session *session, struct genl_info *info)
{
	const struct pstat_timeline *timeline = &session->timeline;
	struct sk_buff *msg;

	msg = new_reply(info, nla_total_size(timeline->nr_events * sizeof(u32)) +
			      nla_total_size(timeline->queue.nr_buckets * sizeof(u32)) +
			      nla_total_size(sizeof(u32)));
	return msg ? send_reply(msg, info, put_layout(msg, session)) : -ENOMEM;
}

static int open_session(struct sock *sk, struct genl_info *info)
{
	struct pstat_request *request = pstat_request_parse(info);
	struct pstat_session *session;
	int err;

	if (IS_ERR(request))
		return PTR_ERR(request);

	session = pstat_session_create(request, sk, info->snd_portid, send_ready);
	if (IS_ERR(session)) {
		pstat_request_free(request);
		return PTR_ERR(session);
	}

	mutex_lock(&session->lock);
	err = pstat_registry_add(session, info->extack);
	if (!err) {
		err = pstat_session_open(session, info->extack) ?: reply_layout(session, info);
		if (err)
			pstat_registry_close(session);
	}
	pstat_registry_release(session);
	return err;
}

/* x86 is little-endian, so the kernel's bitmaps are those of the protocol. */
static int attach(struct pstat_session *session, struct genl_info *info)
{
	const struct nlattr *cpu = info->attrs[PSTAT_A_CPU], *fds = info->attrs[PSTAT_A_FDS];
	unsigned int nr_events = session->timeline.nr_events;
	DECLARE_BITMAP(vacant, PSTAT_MAX_EVENTS) = { };
	struct sk_buff *msg;
	int err;

	if (!cpu || (fds && nla_len(fds) != nr_events * sizeof(s32))) {
		GENL_SET_ERR_MSG(info, "attaching needs a CPU, and a descriptor or -1 for each event");
		return -EINVAL;
	}

	/* First, so that a lack of memory changes nothing. */
	msg = new_reply(info, nla_total_size(sizeof(vacant)));
	if (!msg)
		return -ENOMEM;
	err = pstat_session_attach(session, nla_get_u32(cpu), fds ? nla_data(fds) : NULL, vacant,
				   info->extack) ?:
	      nla_put(msg, PSTAT_A_VACANT_EVENTS, BITS_TO_BYTES(nr_events), vacant);
	return send_reply(msg, info, err);
}

/* A sample's attributes, up to its values. x86 needs no padding before those of 64 bits. */
struct sample_attrs {
	struct nlattr nest;
	struct nlattr seq_attr;
	u64 seq;
	struct nlattr time_attr;
	u64 time;
	struct nlattr bucket_attr;
	u32 bucket;
	struct nlattr flags_attr;
	u32 flags;
	struct nlattr values_attr;
	struct pstat_value values[];
} __packed;

#define ATTR(type, size)	{ .nla_len = NLA_HDRLEN + (size), .nla_type = (type) }

/* The caller has made room. One nla_put() for each attribute would cost more than the copy. */
static void put_sample(struct sk_buff *msg, const struct pstat_sample *sample,
		       unsigned int nr_events)
{
	size_t values_size = nr_events * sizeof(*sample->values);
	struct sample_attrs *attrs = skb_put(msg, sizeof(*attrs) + values_size);
	unsigned int i;

	*attrs = (struct sample_attrs){
		.nest = ATTR(NLA_F_NESTED | PSTAT_A_SAMPLE, sizeof(*attrs) - NLA_HDRLEN + values_size),
		.seq_attr = ATTR(PSTAT_A_SAMPLE_SEQ, sizeof(u64)),
		.seq = sample->seq,
		.time_attr = ATTR(PSTAT_A_SAMPLE_TIME, sizeof(u64)),
		.time = sample->time,
		.bucket_attr = ATTR(PSTAT_A_SAMPLE_BUCKET, sizeof(u32)),
		.bucket = sample->bucket,
		.flags_attr = ATTR(PSTAT_A_SAMPLE_FLAGS, sizeof(u32)),
		.flags = sample->flags,
		.values_attr = ATTR(PSTAT_A_SAMPLE_VALUES, values_size),
	};
	for (i = 0; i < nr_events; i++)
		attrs->values[i] = sample->values[i];
}

static int reply_samples(struct pstat_session *session, struct genl_info *info)
{
	size_t vacant_size = cpumask_empty(session->vacant) ? 0 : BITS_TO_BYTES(nr_cpu_ids);
	size_t other_size = nla_total_size(0) + (vacant_size ? nla_total_size(vacant_size) : 0) +
			    (session->slow ? nla_total_size(sizeof(u32)) : 0);
	struct pstat_timeline *timeline = &session->timeline;
	size_t attr_size = sizeof(struct sample_attrs) +
			   timeline->nr_events * sizeof(struct pstat_value);
	const struct pstat_queue *queue = &timeline->queue;
	u64 i, nr, queued = pstat_timeline_queued(timeline);
	struct sk_buff *msg;
	int err = 0;

	nr = min_t(u64, queued, (MAX_PAYLOAD - other_size) / attr_size);
	msg = new_reply(info, nr * attr_size + other_size);
	if (!msg)
		return -ENOMEM;

	for (i = 0; i < nr; i++)
		put_sample(msg, pstat_queue_at(queue, queue->head + i), timeline->nr_events);
	if (nr < queued)
		err = nla_put_flag(msg, PSTAT_A_MORE);
	if (!err && vacant_size)
		err = nla_put(msg, PSTAT_A_VACANT_CPUS, vacant_size, cpumask_bits(session->vacant));
	if (!err && session->slow)
		err = nla_put_u32(msg, PSTAT_A_READOUT, PSTAT_READOUT_SLOW);

	err = send_reply(msg, info, err);
	if (!err)
		pstat_timeline_dequeue(timeline, nr, nr < queued);
	return err;
}

static int command_session(struct sock *sk, struct genl_info *info)
{
	struct pstat_session *session = pstat_registry_acquire(sk);
	int err = 0;

	if (!session) {
		GENL_SET_ERR_MSG(info, "this socket has no session");
		return -ENOTCONN;
	}

	switch (info->genlhdr->cmd) {
	case PSTAT_CMD_START:
		pstat_session_start(session);
		break;
	case PSTAT_CMD_PULL:
		pstat_session_renew(session);
		err = reply_samples(session, info);
		break;
	case PSTAT_CMD_READ:
		err = pstat_session_read(session, info->extack) ?:
		      reply_samples(session, info);
		break;
	case PSTAT_CMD_MARK:
		err = pstat_session_mark(session, info->extack) ?:
		      reply_samples(session, info);
		break;
	case PSTAT_CMD_ATTACH:
		err = attach(session, info);
		break;
	case PSTAT_CMD_CLOSE:
		pstat_registry_close(session);
		break;
	}
	pstat_registry_release(session);
	return err;
}

/*
 * Every command enters here. GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, and
 * the type of pre_doit differs between kernels.
 */
static int doit(struct sk_buff *skb, struct genl_info *info)
{
	int err;

	if (!netlink_capable(skb, CAP_PERFMON) && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		GENL_SET_ERR_MSG(info, "CAP_PERFMON or CAP_SYS_ADMIN is needed");
		return -EPERM;
	}

	if (info->genlhdr->cmd == PSTAT_CMD_DESCRIBE)
		err = describe(info);
	else if (info->genlhdr->cmd == PSTAT_CMD_OPEN)
		err = open_session(NETLINK_CB(skb).sk, info);
	else
		err = command_session(NETLINK_CB(skb).sk, info);

	if (err == -ENOMEM)
		GENL_SET_ERR_MSG(info, "the kernel or this cgroup is out of memory");
	return err;
}

static const struct nla_policy no_attrs[PSTAT_A_PAD + 1];

static const struct nla_policy attach_policy[PSTAT_A_FDS + 1] = {
	[PSTAT_A_CPU] = { .type = NLA_U32 },
	[PSTAT_A_FDS] = { .type = NLA_BINARY, .len = PSTAT_MAX_EVENTS * sizeof(s32) },
};

static const struct genl_ops ops[] = {
	{ .cmd = PSTAT_CMD_DESCRIBE, .doit = doit },
	{
		.cmd = PSTAT_CMD_OPEN,
		.doit = doit,
		.policy = pstat_request_policy,
		.maxattr = ARRAY_SIZE(pstat_request_policy) - 1,
	},
	{ .cmd = PSTAT_CMD_START, .doit = doit },
	{ .cmd = PSTAT_CMD_PULL, .doit = doit },
	{ .cmd = PSTAT_CMD_READ, .doit = doit },
	{ .cmd = PSTAT_CMD_CLOSE, .doit = doit },
	{ .cmd = PSTAT_CMD_MARK, .doit = doit },
	{
		.cmd = PSTAT_CMD_ATTACH,
		.doit = doit,
		.policy = attach_policy,
		.maxattr = ARRAY_SIZE(attach_policy) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = PSTAT_GENL_NAME,
	.version = PSTAT_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	/* Handlers sleep, and must not do so under the lock of all generic netlink. */
	.parallel_ops = true,
	.policy = no_attrs,
	.maxattr = ARRAY_SIZE(no_attrs) - 1,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init pstat_netlink_init(void)
{
	return genl_register_family(&family);
}

void pstat_netlink_uninit(void)
{
	genl_unregister_family(&family);
}
