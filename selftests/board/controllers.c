// SPDX-License-Identifier: GPL-2.0
/*
 * The memory PMUs that the kernel offers on newer clients and on servers. They see the same
 * traffic as the registers, on every socket. Controllers and channels get unequal shares of
 * it, so that only their sum is right.
 */
#include <linux/bitfield.h>
#include <linux/topology.h>

#include "board.h"

#define READS		BIT(BOARD_DATA_READS)
#define WRITES		BIT(BOARD_DATA_WRITES)

#define EVENT		GENMASK_ULL(7, 0)
#define UMASK		GENMASK_ULL(15, 8)

#define UMC_CAS		0x0a
#define UMC_RDWRMASK	GENMASK_ULL(9, 8)

/* A channel's event is that of channel 0, plus this much for each channel before it. */
#define DF_STRIDE	0x40

#define DF1_EVENT_MID	GENMASK_ULL(35, 32)
#define DF1_EVENT_HIGH	GENMASK_ULL(60, 59)
#define DF1_CHANNEL_0	0x07
#define DF1_REQUESTS	0x38

#define DF4_EVENT_HIGH	GENMASK_ULL(37, 32)
#define DF4_UMASK_HIGH	GENMASK_ULL(27, 24)
#define DF4_CHANNEL_0	0x1f
#define DF4_WRITE	BIT(0)
#define DF4_DATA_BEATS	GENMASK(9, 1)
#define DF4_LOCAL	BIT(10)
#define DF4_REMOTE	BIT(11)

/* HBM moves twice the lines that DDR does, and counts each line as two halves. */
#define HBM_COUNTS_PER_LINE	4

/* What an event counts. */
struct selection {
	unsigned int directions;	/* READS and WRITES; neither for an unknown event */
	unsigned int channel;		/* its place in the kind's weights */
	bool skip_local, skip_remote;
};

struct kind {
	struct board_uncore_type type;
	const char *name;
	unsigned int pmus;		/* numbered ones; 0 for one PMU that has all channels */
	bool pmus_per_socket;		/* every socket has PMUs of its own */
	const u8 *weights;		/* of the channels, ending at 0 */
	unsigned int counts_per_line;
	void (*decode)(const struct kind *kind, u64 config, struct selection *selection);
	u64 read_config, write_config;	/* for decode_intel() */
};

/* What each counter holds beside the traffic. Lowering it is a reset behind perf's back. */
static u64 origin = BIT_ULL(40);

static void decode_intel(const struct kind *kind, u64 config, struct selection *selection)
{
	if (config == kind->read_config)
		selection->directions = READS;
	else if (config == kind->write_config)
		selection->directions = WRITES;
}

/* The umask that is the union of those for reads and writes counts both. */
static void decode_hbm(const struct kind *kind, u64 config, struct selection *selection)
{
	decode_intel(kind, config, selection);
	if (config == (kind->read_config | kind->write_config))
		selection->directions = READS | WRITES;
}

static void decode_umc(const struct kind *kind, u64 config, struct selection *selection)
{
	static const unsigned int by_rdwrmask[] = { READS | WRITES, READS, WRITES, 0 };

	if (FIELD_GET(EVENT, config) == UMC_CAS)
		selection->directions = by_rdwrmask[FIELD_GET(UMC_RDWRMASK, config)];
}

static void decode_df1(const struct kind *kind, u64 config, struct selection *selection)
{
	unsigned int event = FIELD_GET(EVENT, config) | FIELD_GET(DF1_EVENT_MID, config) << 8 |
			     FIELD_GET(DF1_EVENT_HIGH, config) << 12;

	selection->channel = event / DF_STRIDE;
	if (event % DF_STRIDE == DF1_CHANNEL_0 && FIELD_GET(UMASK, config) == DF1_REQUESTS)
		selection->directions = READS | WRITES;
}

static void decode_df4(const struct kind *kind, u64 config, struct selection *selection)
{
	unsigned int event = FIELD_GET(EVENT, config) | FIELD_GET(DF4_EVENT_HIGH, config) << 8;
	unsigned int umask = FIELD_GET(UMASK, config) | FIELD_GET(DF4_UMASK_HIGH, config) << 8;

	selection->channel = event / DF_STRIDE;
	selection->skip_local = !(umask & DF4_LOCAL);
	selection->skip_remote = !(umask & DF4_REMOTE);
	if (event % DF_STRIDE == DF4_CHANNEL_0 && (umask & DF4_DATA_BEATS) == DF4_DATA_BEATS)
		selection->directions = umask & DF4_WRITE ? WRITES : READS;
}

/* Lines are dealt out in rounds, so every share only grows and the shares add up exactly. */
static u64 channel_share(u64 lines, const u8 *weights, unsigned int channel)
{
	unsigned int round = 0, first = 0, weight = 0;

	for (unsigned int i = 0; weights[i]; round += weights[i++]) {
		if (i == channel) {
			first = round;
			weight = weights[i];
		}
	}
	return lines / round * weight + clamp_t(u64, lines % round, first, first + weight) - first;
}

static const struct kind *to_kind(const struct board_uncore *pmu)
{
	return container_of(pmu->type, struct kind, type);
}

static struct selection decode(const struct board_uncore *pmu, u64 config)
{
	struct selection selection = { .channel = pmu->number };

	to_kind(pmu)->decode(to_kind(pmu), config, &selection);
	return selection;
}

static bool is_known(const struct board_uncore *pmu, u64 config)
{
	return decode(pmu, config).directions;
}

static u64 traffic_seen(const struct board_uncore *pmu, struct perf_event *event)
{
	struct selection selection = decode(pmu, event->attr.config);
	const struct kind *kind = to_kind(pmu);
	u64 sum = 0;

	for (int reg = BOARD_DATA_READS; reg <= BOARD_DATA_WRITES; reg++) {
		u64 lines, remote;

		if (!(selection.directions & BIT(reg)))
			continue;
		lines = channel_share(board_imc_total(reg), kind->weights, selection.channel);
		remote = lines / 4;
		if (!selection.skip_local)
			sum += lines - remote;
		if (!selection.skip_remote)
			sum += remote;
	}
	return READ_ONCE(origin) + sum * (kind->counts_per_line ?: 1);
}

#define LINE_EVENTS(read, read_terms, write, write_terms)				\
	FILES(BOARD_TEXT(read, read_terms), BOARD_TEXT(write, write_terms),		\
	      BOARD_TEXT(read ".scale", "6.103515625e-5"), BOARD_TEXT(read ".unit", "MiB"),	\
	      BOARD_TEXT(write ".scale", "6.103515625e-5"), BOARD_TEXT(write ".unit", "MiB"))

#define AMD_TYPE(nr_counters, ...) {							\
	.format = FILES(__VA_ARGS__), .counters = nr_counters, .reads_on_own_cpu = true,	\
	.value = traffic_seen }

static struct attribute *intel_format[] = {
	BOARD_TEXT("event", "config:0-7"),
	BOARD_TEXT("umask", "config:8-15"),
	NULL
};

static const u8 pair[] = { 3, 1, 0 };

static const struct kind kinds[BOARD_MEMORY_KINDS] = {
	[BOARD_FREE_RUNNING] = {
		.name = "uncore_imc_free_running",
		.type.format = intel_format,
		.type.events = LINE_EVENTS("data_read", "event=0xff,umask=0x20",
					   "data_write", "event=0xff,umask=0x30"),
		.type.accepts = is_known,
		.type.value = traffic_seen,
		.pmus = 2,
		.weights = pair,
		.decode = decode_intel,
		.read_config = 0x20ff,
		.write_config = 0x30ff,
	},
	[BOARD_CAS] = {
		.name = "uncore_imc",
		.type.format = intel_format,
		.type.events = LINE_EVENTS("cas_count_read", "event=0x04,umask=0x03",
					   "cas_count_write", "event=0x04,umask=0x0c"),
		.type.accepts = is_known,
		.type.value = traffic_seen,
		.pmus = 2,
		.weights = pair,
		.decode = decode_intel,
		.read_config = 0x0304,
		.write_config = 0x0c04,
	},
	[BOARD_HBM] = {
		.name = "uncore_hbm",
		.type.format = FILES(BOARD_TEXT("event", "config:0-7"),
				     BOARD_TEXT("umask", "config:8-15,32-55"),
				     BOARD_TEXT("edge", "config:18"),
				     BOARD_TEXT("inv", "config:23"),
				     BOARD_TEXT("thresh", "config:24-31")),
		.type.counters = 4,
		.type.value = traffic_seen,
		.pmus = 2,
		.weights = pair,
		.counts_per_line = HBM_COUNTS_PER_LINE,
		.decode = decode_hbm,
		.read_config = 0xcf05,
		.write_config = 0xf005,
	},
	[BOARD_UMC] = {
		.name = "amd_umc",
		.type.format = FILES(BOARD_TEXT("event", "config:0-7"),
				     BOARD_TEXT("rdwrmask", "config:8-9")),
		.type.counters = 4,
		.type.reads_on_own_cpu = true,
		.type.value = traffic_seen,
		/* As on the kernels that lack commit 2492e5aba2be. */
		.type.stops_at = BIT_ULL(48),
		.pmus = 2,
		.pmus_per_socket = true,
		.weights = pair,
		.decode = decode_umc,
	},
	[BOARD_DF1] = {
		.name = "amd_df",
		.type = AMD_TYPE(4, BOARD_TEXT("event", "config:0-7,32-35,59-60"),
				 BOARD_TEXT("umask", "config:8-15")),
		.weights = (const u8[]) { 7, 6, 5, 4, 4, 3, 2, 1, 0 },
		.decode = decode_df1,
	},
	[BOARD_DF4] = {
		.name = "amd_df",
		.type = AMD_TYPE(16, BOARD_TEXT("event", "config:0-7,32-37"),
				 BOARD_TEXT("umask", "config:8-15,24-27")),
		.weights = (const u8[]) { 9, 8, 7, 6, 6, 5, 5, 4, 4, 4, 3, 3, 0 },
		.decode = decode_df4,
	},
};

static int add_kind(const struct kind *kind)
{
	unsigned int sockets = kind->pmus_per_socket ? topology_max_packages() : 1;
	struct board_uncore pmu = { .type = &kind->type, .socket = BOARD_EVERY_SOCKET };
	int err = 0;

	if (!kind->pmus) {
		strscpy(pmu.name, kind->name, sizeof(pmu.name));
		return board_uncore_add(&pmu);
	}
	for (unsigned int i = 0; i < sockets * kind->pmus && !err; i++) {
		snprintf(pmu.name, sizeof(pmu.name), "%s_%u", kind->name, i);
		pmu.number = i % kind->pmus;
		if (kind->pmus_per_socket)
			pmu.socket = i / kind->pmus;
		err = board_uncore_add(&pmu);
	}
	return err;
}

/* Add the PMUs of each enum board_memory in the mask @wanted. */
int board_controllers_add(struct dentry *dir, unsigned int wanted)
{
	int err = 0;

	if (wanted & BIT(BOARD_DF1) && wanted & BIT(BOARD_DF4)) {
		pr_err("df1 and df4 are both named amd_df\n");
		return -EINVAL;
	}
	debugfs_create_u64("origin", 0644, dir, &origin);
	for (int i = 0; i < BOARD_MEMORY_KINDS && !err; i++) {
		if (wanted & BIT(i))
			err = add_kind(&kinds[i]);
	}
	return err;
}
