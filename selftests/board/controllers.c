// SPDX-License-Identifier: GPL-2.0
/*
 * The memory PMUs that the kernel offers on Intel's newer clients and on its servers, two of each
 * kind. They see the same traffic as the registers, on every socket.
 */
#include "board.h"

/* A sysfs file of a PMU that holds a fixed line of text. */
#define TEXT(file, text)							\
	(&((struct perf_pmu_events_attr[]) { {					\
		.attr = { .attr = { .name = file, .mode = 0444 },		\
			  .show = perf_event_sysfs_show },			\
		.event_str = text,						\
	} })[0].attr.attr)

#define FILES(...) ((struct attribute *[]) { __VA_ARGS__, NULL })

#define PMUS_PER_KIND		2

/* HBM moves twice the lines that DDR does, and counts each line as two halves. */
#define HBM_COUNTS_PER_LINE	4

struct kind {
	struct board_uncore_type type;
	const char *name;
	unsigned int counts_per_line;
	u64 reads, writes, both;	/* the events' configs; the last may be 0 */
};

/* What each counter holds beside the traffic. Lowering it is a reset behind perf's back. */
static u64 origin = BIT_ULL(40);

static const struct kind *to_kind(const struct board_uncore *pmu)
{
	return container_of(pmu->type, struct kind, type);
}

static unsigned int directions(const struct kind *kind, u64 config)
{
	if (config && config == kind->both)
		return BOARD_READS | BOARD_WRITES;
	return config == kind->reads ? BOARD_READS : config == kind->writes ? BOARD_WRITES : 0;
}

static bool is_known(const struct board_uncore *pmu, u64 config)
{
	return directions(to_kind(pmu), config);
}

static u64 traffic_seen(const struct board_uncore *pmu, u64 config)
{
	const struct kind *kind = to_kind(pmu);
	u64 sum = 0;

	for (int reg = BOARD_DATA_READS; reg <= BOARD_DATA_WRITES; reg++) {
		if (directions(kind, config) & BIT(reg))
			sum += board_channel_share(board_imc_total(reg), board_pair, pmu->number);
	}
	return READ_ONCE(origin) + sum * (kind->counts_per_line ?: 1);
}

#define LINE_EVENTS(read, read_terms, write, write_terms)			\
	FILES(TEXT(read, read_terms), TEXT(write, write_terms),			\
	      TEXT(read ".scale", "6.103515625e-5"), TEXT(read ".unit", "MiB"),	\
	      TEXT(write ".scale", "6.103515625e-5"), TEXT(write ".unit", "MiB"))

static struct attribute *imc_format[] = {
	TEXT("event", "config:0-7"),
	TEXT("umask", "config:8-15"),
	NULL
};

static const struct kind kinds[BOARD_MEMORY_KINDS] = {
	[BOARD_FREE_RUNNING] = {
		.name = "uncore_imc_free_running",
		.type.format = imc_format,
		.type.events = LINE_EVENTS("data_read", "event=0xff,umask=0x20",
					   "data_write", "event=0xff,umask=0x30"),
		.type.accepts = is_known,
		.type.value = traffic_seen,
		.reads = 0x20ff,
		.writes = 0x30ff,
	},
	[BOARD_CAS] = {
		.name = "uncore_imc",
		.type.format = imc_format,
		.type.events = LINE_EVENTS("cas_count_read", "event=0x04,umask=0x03",
					   "cas_count_write", "event=0x04,umask=0x0c"),
		.type.accepts = is_known,
		.type.value = traffic_seen,
		.reads = 0x0304,
		.writes = 0x0c04,
	},
	[BOARD_HBM] = {
		.name = "uncore_hbm",
		.type.format = FILES(TEXT("event", "config:0-7"),
				     TEXT("umask", "config:8-15,32-55"),
				     TEXT("edge", "config:18"),
				     TEXT("inv", "config:23"),
				     TEXT("thresh", "config:24-31")),
		.type.counters = 4,
		.type.value = traffic_seen,
		.counts_per_line = HBM_COUNTS_PER_LINE,
		.reads = 0xcf05,
		.writes = 0xf005,
		.both = 0xff05,
	},
};

static int add_kind(const struct kind *kind)
{
	struct board_uncore pmu = { .type = &kind->type };
	int err = 0;

	for (; pmu.number < PMUS_PER_KIND && !err; pmu.number++) {
		snprintf(pmu.name, sizeof(pmu.name), "%s_%u", kind->name, pmu.number);
		err = board_uncore_add(&pmu);
	}
	return err;
}

/* Add the PMUs of each enum board_memory in the mask @wanted. */
int board_controllers_add(struct dentry *dir, unsigned int wanted)
{
	int err = 0;

	debugfs_create_u64("origin", 0644, dir, &origin);
	for (int i = 0; i < BOARD_MEMORY_KINDS && !err; i++) {
		if (wanted & BIT(i))
			err = add_kind(&kinds[i]);
	}
	return err;
}
