/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The "pstat" generic netlink family, served by pstat_uncore.ko.
 *
 * A client opens a session, starts it, and pulls what the kernel has sampled.
 * A socket has at most one session, which no other socket can reach and which
 * ends when the socket is closed.
 *
 * Every command is a "do" request that needs CAP_PERFMON or CAP_SYS_ADMIN in
 * the initial user namespace (else EPERM). None waits for an interval. A reply
 * is one unicast message of at most PSTAT_MAX_MESSAGE bytes, with the command
 * of its request. An error carries extended-ack text and changes nothing,
 * unless said otherwise. Unknown attributes in a request are refused; those in
 * a reply must be skipped. Times are nanoseconds of CLOCK_MONOTONIC.
 *
 * PSTAT_CMD_DESCRIBE
 * ------------------
 * Needs no session. The reply has:
 *
 *    PSTAT_A_PROTOCOL: u32, PSTAT_GENL_VERSION
 *    PSTAT_A_MODULE_VERSION: string
 *    PSTAT_A_BRIDGE_STATE: u32, enum pstat_bridge_state
 *    PSTAT_A_BRIDGE_VENDOR, PSTAT_A_BRIDGE_DEVICE: u32, unless ABSENT
 *    PSTAT_A_BRIDGE_FAMILY: string, such as "Haswell", if the ID is known
 *    PSTAT_A_BRIDGE_INFERRED: flag, the kernel's own driver lacks this ID
 *    PSTAT_A_PMU_TYPE: u32, perf's type for pstat_uncore, if it is registered
 *    PSTAT_A_SESSIONS: u32, how many are open
 *    PSTAT_A_LIMITS: nested, every PSTAT_A_LIMIT_* as u64
 *    PSTAT_A_CAN_ATTACH: flag, the module knows PSTAT_CMD_ATTACH
 *    PSTAT_A_READOUT: u32, enum pstat_readout; SLOW once any session has had
 *        to take that way. Older modules, which make no check, leave it out.
 *
 * PSTAT_CMD_OPEN
 * --------------
 * Makes the socket's session and its counters. The request has:
 *
 *    PSTAT_A_EVENT: nested, once for each event, at least once
 *        PSTAT_A_EVENT_TYPE: u32, as in struct perf_event_attr
 *        PSTAT_A_EVENT_CONFIG: u64, likewise
 *        PSTAT_A_EVENT_EXCLUDE: u32, PSTAT_EXCLUDE_*, default none
 *        PSTAT_A_EVENT_CPUS: bitmap in which CPU n is bit n % 8 of byte n / 8,
 *            default every present CPU. An offline CPU counts once it is back.
 *            For an uncore event, give the CPUs in its PMU's cpumask file.
 *        PSTAT_A_EVENT_ATTACHED: flag, in place of TYPE, CONFIG and EXCLUDE:
 *            the client opens the counters and sends them with ATTACH
 *    PSTAT_A_SCOPE: u32, enum pstat_scope, default GLOBAL
 *    PSTAT_A_INTERVAL: u64; without it, only READ and MARK make records
 *    PSTAT_A_LATENCY: u64, how long PSTAT_CMD_READY may be held back so that
 *        one wake-up serves several records, default 0
 *
 * The reply has:
 *
 *    PSTAT_A_EVENT_ERRORS: u32 for each event, 0 or the errno with which perf
 *        rejected it. The values of such an event stay zero on every CPU.
 *    PSTAT_A_BUCKET_CPUS: u32 for each bucket, its lowest CPU, ascending. An
 *        offline CPU has no known place, and so a bucket to itself in every
 *        scope but GLOBAL.
 *    PSTAT_A_QUEUE_DEPTH: u32, how many records can wait to be pulled
 *
 * Errors: EEXIST, the socket has a session; E2BIG, too many events, CPUs or
 * counters; ERANGE, the interval; EBUSY, too many sessions or reads a second on
 * this machine, or it is suspending; EOPNOTSUPP, a PMU that traces.
 *
 * The remaining commands fail with ENOTCONN if the socket has no session. Only
 * ATTACH takes attributes.
 *
 * PSTAT_CMD_ATTACH
 * ----------------
 * Gives ATTACHED events their counters on one CPU, at any time. This is the way
 * to count groups, pinned events, config1 and whatever else perf_event_open()
 * allows. The client enables them. The module takes its own references, so the
 * client may close its descriptors. A group is read in one go if its members'
 * events follow their leader's. The request has:
 *
 *    PSTAT_A_CPU: u32
 *    PSTAT_A_FDS: s32 for each event of the session, a descriptor of the
 *        sending task or PSTAT_NO_FD. Without it, the request only asks.
 *
 * The reply has:
 *
 *    PSTAT_A_VACANT_EVENTS: bitmap, the events that still want a counter there
 *
 * A place is vacant from OPEN on, and again after its CPU was offline or the
 * machine has slept. Errors: EBADF, not a perf event; EINVAL, one that samples,
 * or counts for a task, a cgroup or another CPU, or no such place; EEXIST, the
 * place is taken; EBUSY, the machine is suspending. If only the reply fails,
 * the counters stay attached.
 *
 * PSTAT_CMD_START
 * ---------------
 * Sets the time and every value to zero and empties the queue. With an
 * interval, record n is then sampled at time n * interval. It may be repeated.
 * There is no reply.
 *
 * PSTAT_CMD_PULL
 * --------------
 * Takes the oldest samples from the queue: as many as fit, possibly none. A
 * record is one sample for each bucket, in order, and may span replies.
 *
 *    PSTAT_A_SAMPLE: nested, once for each sample
 *        PSTAT_A_SAMPLE_SEQ: u64, the record's number, from 1
 *        PSTAT_A_SAMPLE_TIME: u64, the record's measured time since START
 *        PSTAT_A_SAMPLE_BUCKET: u32, index into PSTAT_A_BUCKET_CPUS
 *        PSTAT_A_SAMPLE_FLAGS: u32, PSTAT_SAMPLE_*
 *        PSTAT_A_SAMPLE_VALUES: struct pstat_value for each event, aligned
 *            only to 4 bytes
 *    PSTAT_A_MORE: flag, pull again without waiting for PSTAT_CMD_READY
 *    PSTAT_A_VACANT_CPUS: bitmap, for as long as any wait for ATTACH
 *    PSTAT_A_READOUT: u32, PSTAT_READOUT_SLOW, once this session takes that way
 *
 * Samples leave the queue only once their reply is in the socket. While the
 * queue is full, counting goes on and no records are made.
 *
 * PSTAT_CMD_READ
 * --------------
 * Ends sampling by interval, queues a record of this moment behind all others,
 * and replies as PULL does. The queue keeps a place for that record, which
 * stays queued if the reply fails. Errors: EINVAL, not started; EBUSY, the
 * records of earlier READs and MARKs fill the queue.
 *
 * PSTAT_CMD_MARK
 * --------------
 * As READ, but sampling by interval goes on and keeps its deadlines. The record
 * has PSTAT_SAMPLE_MARK, and repeats the number of the one before it, or has 0.
 * A counter that has not run since its last reading keeps that time back for its
 * next, so that marks do not starve it.
 *
 * PSTAT_CMD_CLOSE
 * ---------------
 * Ends the session. There is no reply.
 *
 * PSTAT_CMD_READY
 * ---------------
 * Sent by the kernel, with sequence number 0 and no attributes: there are
 * records to pull. It is not sent again until a reply has come without MORE.
 * It can arrive ahead of the ack of START. Besides, it is sent when hotplug or
 * a resume leaves places vacant, even in a session without an interval.
 */
#ifndef _UAPI_PSTAT_H
#define _UAPI_PSTAT_H

#include <linux/types.h>

#define PSTAT_GENL_NAME		"pstat"
#define PSTAT_GENL_VERSION	1
/*
 * The counters of this PMU's instances stop for good at 2^48, on kernels from 6.7 on that lack commit
 * 2492e5aba2be. One that has passed PSTAT_RENEW_AT is replaced at the next PULL, as after hotplug.
 * That leaves it two days at 50 GB/s.
 */
#define PSTAT_STOPPING_PMU	"amd_umc"
#define PSTAT_RENEW_AT		(1ULL << 46)

#define PSTAT_PMU_NAME		"pstat_uncore"

#define PSTAT_MAX_MESSAGE	32000
#define PSTAT_NO_FD		(-1)

/* Limits on one session. A loaded module gives its own in PSTAT_A_LIMITS. */
#define PSTAT_MAX_EVENTS	256
#define PSTAT_MAX_CPUS		4096
#define PSTAT_MAX_COUNTERS	262144		/* events times CPUs */
#define PSTAT_MIN_INTERVAL	1000000ULL	/* 1 ms */
#define PSTAT_MAX_INTERVAL	31536000000000000ULL	/* 365 days */
#define PSTAT_MAX_QUEUE_DEPTH	1024
#define PSTAT_MAX_QUEUE_BYTES	67108864	/* 64 MiB */

/* More than a memory controller with 32-bit registers can move: two channels of DDR4-5300. */
#define PSTAT_MAX_IMC_MIB_PER_S	81920
/* The same for those with 64-bit registers, from Tiger Lake on: far above any LPDDR5X. */
#define PSTAT_MAX_WIDE_IMC_MIB_PER_S	(1 << 20)

/* Limits on all sessions together. */
#define PSTAT_MAX_SESSIONS	64
#define PSTAT_MAX_READ_RATE	256000		/* events times intervals a second */

/**
 * struct pstat_value - one event, summed over a bucket's CPUs since START
 * @count: what the counters counted
 * @scaled: @count, corrected for multiplexing
 * @enabled: time for which the event was to be counted
 * @running: the part of @enabled for which it had a counter
 * @starved: the part of @enabled that lies in intervals in which a CPU never
 *	gave it a counter, and of which @scaled therefore knows nothing
 *
 * Each CPU scales each interval from its own differences: 0 if running is 0,
 * count if running >= enabled, else count * enabled / running, rounded down and
 * at most 2^64 - 1. All five sums wrap modulo 2^64.
 */
struct pstat_value {
	__u64 count;
	__u64 scaled;
	__u64 enabled;
	__u64 running;
	__u64 starved;
};

enum pstat_bridge_state {
	PSTAT_BRIDGE_OK,
	/* The PMU is not registered: */
	PSTAT_BRIDGE_ABSENT,		/* nothing at PCI 0000:00:00.0 */
	PSTAT_BRIDGE_UNKNOWN,		/* not an ID that the module knows */
	PSTAT_BRIDGE_MCHBAR_DISABLED,
	PSTAT_BRIDGE_MCHBAR_INVALID,	/* zero, all ones or not mappable */
	/* The PMU is registered, but its counts stand still: */
	PSTAT_BRIDGE_DEAD,		/* no memory controller answers */
	PSTAT_BRIDGE_REMOVED,
};

/* How a session reads the counters of other PMUs than pstat_uncore. */
enum pstat_readout {
	/* In the timer's interrupt, from perf's structures, while they are counting. */
	PSTAT_READOUT_FAST,
	/*
	 * In a thread, with perf_event_read_value() alone, and a group's members one by one.
	 * A fast reading has differed from that function's, or the kernel allows none.
	 */
	PSTAT_READOUT_SLOW,
};

enum pstat_scope {
	PSTAT_SCOPE_GLOBAL,
	PSTAT_SCOPE_SOCKET,
	PSTAT_SCOPE_DIE,
	PSTAT_SCOPE_CORE,
	PSTAT_SCOPE_CPU,
};

enum pstat_exclude {
	PSTAT_EXCLUDE_USER	= 1 << 0,
	PSTAT_EXCLUDE_KERNEL	= 1 << 1,
	PSTAT_EXCLUDE_HV	= 1 << 2,
	PSTAT_EXCLUDE_IDLE	= 1 << 3,
	PSTAT_EXCLUDE_HOST	= 1 << 4,
	PSTAT_EXCLUDE_GUEST	= 1 << 5,
};

/* Each flag speaks of the time since the previous record. */
enum pstat_sample_flags {
	/*
	 * A CPU of the bucket was read more than half an interval or 50 ms after
	 * its deadline, or missed this record or the last. No count is lost.
	 */
	PSTAT_SAMPLE_LATE	= 1 << 0,
	/* The bucket's pstat_uncore events stood still: in a suspend, or see DEAD and REMOVED. */
	PSTAT_SAMPLE_DEAD	= 1 << 1,
	/* The record spans several intervals, and its number skips as many. */
	PSTAT_SAMPLE_MERGED	= 1 << 2,
	/*
	 * A CPU of the bucket lacked counters for a time: the machine was
	 * suspending, they could not be made when the CPU came back, or they had
	 * not been attached, or a pinned one has lost its place. Or one was reset,
	 * and what it had counted is lost.
	 */
	PSTAT_SAMPLE_PARTIAL	= 1 << 3,
	/*
	 * The bucket's pstat_uncore events may be far off. A register moved faster
	 * than PSTAT_MAX_IMC_MIB_PER_S, as when it is reset, or went unread for as
	 * long as it takes to wrap at that rate. With 64-bit registers, a count moved
	 * faster than PSTAT_MAX_WIDE_IMC_MIB_PER_S, a register went backwards, or
	 * one of the controllers has stopped answering.
	 */
	PSTAT_SAMPLE_JUMPED	= 1 << 4,
	/* A CPU of the bucket is back, and has run for a time without its counters. */
	PSTAT_SAMPLE_REJOINED	= 1 << 5,
	/* PSTAT_CMD_MARK made the record, which ends no interval. */
	PSTAT_SAMPLE_MARK	= 1 << 6,
};

enum pstat_cmd {
	PSTAT_CMD_DESCRIBE = 1,
	PSTAT_CMD_OPEN,
	PSTAT_CMD_START,
	PSTAT_CMD_PULL,
	PSTAT_CMD_READ,
	PSTAT_CMD_CLOSE,
	PSTAT_CMD_READY,
	PSTAT_CMD_MARK,
	PSTAT_CMD_ATTACH,

	__PSTAT_CMD_MAX,
	PSTAT_CMD_MAX = __PSTAT_CMD_MAX - 1
};

enum pstat_attr {
	PSTAT_A_PAD = 1,
	PSTAT_A_EVENT,
	PSTAT_A_SCOPE,
	PSTAT_A_INTERVAL,
	PSTAT_A_LATENCY,
	PSTAT_A_EVENT_ERRORS,
	PSTAT_A_BUCKET_CPUS,
	PSTAT_A_QUEUE_DEPTH,
	PSTAT_A_SAMPLE,
	PSTAT_A_MORE,
	PSTAT_A_PROTOCOL,
	PSTAT_A_MODULE_VERSION,
	PSTAT_A_BRIDGE_STATE,
	PSTAT_A_BRIDGE_VENDOR,
	PSTAT_A_BRIDGE_DEVICE,
	PSTAT_A_BRIDGE_FAMILY,
	PSTAT_A_BRIDGE_INFERRED,
	PSTAT_A_PMU_TYPE,
	PSTAT_A_SESSIONS,
	PSTAT_A_LIMITS,
	PSTAT_A_CAN_ATTACH,
	PSTAT_A_CPU,
	PSTAT_A_FDS,
	PSTAT_A_VACANT_EVENTS,
	PSTAT_A_VACANT_CPUS,
	PSTAT_A_READOUT,

	__PSTAT_A_MAX,
	PSTAT_A_MAX = __PSTAT_A_MAX - 1
};

enum pstat_event_attr {
	PSTAT_A_EVENT_TYPE = 1,
	PSTAT_A_EVENT_CONFIG,
	PSTAT_A_EVENT_EXCLUDE,
	PSTAT_A_EVENT_CPUS,
	PSTAT_A_EVENT_ATTACHED,

	__PSTAT_A_EVENT_MAX,
	PSTAT_A_EVENT_MAX = __PSTAT_A_EVENT_MAX - 1
};

enum pstat_sample_attr {
	PSTAT_A_SAMPLE_PAD = 1,
	PSTAT_A_SAMPLE_SEQ,
	PSTAT_A_SAMPLE_TIME,
	PSTAT_A_SAMPLE_BUCKET,
	PSTAT_A_SAMPLE_FLAGS,
	PSTAT_A_SAMPLE_VALUES,

	__PSTAT_A_SAMPLE_MAX,
	PSTAT_A_SAMPLE_MAX = __PSTAT_A_SAMPLE_MAX - 1
};

enum pstat_limit_attr {
	PSTAT_A_LIMIT_PAD = 1,
	PSTAT_A_LIMIT_EVENTS,
	PSTAT_A_LIMIT_CPUS,
	PSTAT_A_LIMIT_COUNTERS,
	PSTAT_A_LIMIT_MIN_INTERVAL,
	PSTAT_A_LIMIT_MAX_INTERVAL,
	PSTAT_A_LIMIT_QUEUE_DEPTH,
	PSTAT_A_LIMIT_QUEUE_BYTES,
	PSTAT_A_LIMIT_SESSIONS,
	PSTAT_A_LIMIT_READ_RATE,

	__PSTAT_A_LIMIT_MAX,
	PSTAT_A_LIMIT_MAX = __PSTAT_A_LIMIT_MAX - 1
};

#endif /* _UAPI_PSTAT_H */
