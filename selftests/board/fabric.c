// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of Zen's data fabric and memory controllers. Each socket has its own, and sees
 * the board's whole traffic. Channels get unequal shares of it, so that only their sum is right.
 */
#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "cpu.h"

#define EVENT		GENMASK_ULL(7, 0)
#define UMASK		GENMASK_ULL(15, 8)

#define UMC_MSRS	0xc0010800
#define UMC_ENABLE	BIT_ULL(31)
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

#define PER_SOCKET	(FABRIC_COUNTERS + UMCS * COUNTERS_PER_UMC)

/* What an event counts. */
struct traffic {
	unsigned int directions;	/* none for an unknown event */
	const u8 *weights;
	unsigned int channel;
	bool skip_local, skip_remote;
};

/* The driver uses these on one CPU of their socket. */
struct traffic_counter {
	u64 select, value;
	struct traffic traffic;
	u64 seen;	/* how much of that traffic there had been when the value was right */
};

static struct traffic_counter *counters;
static u64 (*total_lines)(enum board_register reg);
/* A controller's counter does not wrap: it stops here, until it is written. */
static u64 umc_ceiling;

static struct traffic decode_umc(u64 select, unsigned int umc)
{
	static const unsigned int by_rdwrmask[] = {
		BOARD_READS | BOARD_WRITES, BOARD_READS, BOARD_WRITES, 0
	};
	struct traffic traffic = { .weights = board_pair, .channel = umc };

	if (select & UMC_ENABLE && FIELD_GET(EVENT, select) == UMC_CAS)
		traffic.directions = by_rdwrmask[FIELD_GET(UMC_RDWRMASK, select)];
	return traffic;
}

/* Up to Zen 3, reads and writes are in one count. */
static struct traffic decode_df1(u64 select)
{
	static const u8 weights[] = { 7, 6, 5, 4, 4, 3, 2, 1, 0 };
	unsigned int event = FIELD_GET(EVENT, select) | FIELD_GET(DF1_EVENT_MID, select) << 8 |
			     FIELD_GET(DF1_EVENT_HIGH, select) << 12;
	struct traffic traffic = { .weights = weights, .channel = event / DF_STRIDE };

	if (event % DF_STRIDE == DF1_CHANNEL_0 && FIELD_GET(UMASK, select) == DF1_REQUESTS)
		traffic.directions = BOARD_READS | BOARD_WRITES;
	return traffic;
}

static struct traffic decode_df4(u64 select)
{
	static const u8 weights[] = { 9, 8, 7, 6, 6, 5, 5, 4, 4, 4, 3, 3, 0 };
	unsigned int event = FIELD_GET(EVENT, select) | FIELD_GET(DF4_EVENT_HIGH, select) << 8;
	unsigned int umask = FIELD_GET(UMASK, select) | FIELD_GET(DF4_UMASK_HIGH, select) << 8;
	struct traffic traffic = {
		.weights = weights,
		.channel = event / DF_STRIDE,
		.skip_local = !(umask & DF4_LOCAL),
		.skip_remote = !(umask & DF4_REMOTE),
	};

	if (event % DF_STRIDE == DF4_CHANNEL_0 && (umask & DF4_DATA_BEATS) == DF4_DATA_BEATS)
		traffic.directions = umask & DF4_WRITE ? BOARD_WRITES : BOARD_READS;
	return traffic;
}

static struct traffic decode(u32 msr, u64 select)
{
	if (msr >= UMC_MSRS)
		return decode_umc(select, (msr - UMC_MSRS) / 2 / COUNTERS_PER_UMC);
	if (!(select & ARCH_PERFMON_EVENTSEL_ENABLE))
		return (struct traffic) {};
	return board_model->core->version < 2 ? decode_df1(select) : decode_df4(select);
}

/* Where there is another socket, a quarter of each channel's lines are for that. */
static u64 lines_so_far(const struct traffic *traffic)
{
	u64 (*total)(enum board_register reg) = READ_ONCE(total_lines);
	u64 sum = 0;

	for (int reg = BOARD_DATA_READS; total && reg <= BOARD_DATA_WRITES; reg++) {
		u64 lines, remote;

		if (!(traffic->directions & BIT(reg)))
			continue;
		lines = board_channel_share(total(reg), traffic->weights, traffic->channel);
		remote = topology_max_packages() > 1 ? lines / 4 : 0;
		sum += (traffic->skip_local ? 0 : lines - remote) + (traffic->skip_remote ? 0 : remote);
	}
	return sum;
}

/* The counter to which @msr belongs, brought up to date. Each has its select, and then its count. */
static struct traffic_counter *find_counter(u32 msr)
{
	bool is_umc = msr >= UMC_MSRS;
	u32 n = is_umc ? FABRIC_COUNTERS + (msr - UMC_MSRS) / 2 : (msr - MSR_F15H_NB_PERF_CTL) / 2;
	struct traffic_counter *counter;
	u64 lines;

	if (n >= (is_umc ? PER_SOCKET : FABRIC_COUNTERS))
		return NULL;
	counter = &counters[topology_logical_package_id(smp_processor_id()) * PER_SOCKET + n];
	lines = lines_so_far(&counter->traffic);
	counter->value += lines - counter->seen;
	counter->value = is_umc ? min(counter->value, umc_ceiling) : counter->value & COUNTER_MASK;
	counter->seen = lines;
	return counter;
}

bool fabric_read(u32 msr, u64 *value)
{
	const struct traffic_counter *counter = find_counter(msr);

	if (counter)
		*value = msr & 1 ? counter->value : counter->select;
	return counter;
}

bool fabric_write(u32 msr, u64 value)
{
	struct traffic_counter *counter = find_counter(msr);

	if (!counter)
		return false;
	if (msr & 1) {
		counter->value = value & COUNTER_MASK;
	} else {
		counter->select = value;
		counter->traffic = decode(msr, value);
		counter->seen = lines_so_far(&counter->traffic);
	}
	return true;
}

void fabric_attach(struct dentry *dir, u64 (*total)(enum board_register reg))
{
	WRITE_ONCE(total_lines, total);
	umc_ceiling = COUNTER_MASK;
	debugfs_create_u64("umc_ceiling", 0644, dir, &umc_ceiling);
}

/* The registers are used with interrupts off, which holds a grace period up. */
void fabric_detach(void)
{
	WRITE_ONCE(total_lines, NULL);
	if (counters)
		synchronize_rcu();
}

int fabric_init(void)
{
	counters = kcalloc(topology_max_packages() * PER_SOCKET, sizeof(*counters), GFP_KERNEL);
	return counters ? 0 : -ENOMEM;
}
