// SPDX-License-Identifier: GPL-2.0
/*
 * RAPL's PMU. Every socket draws a constant power, and an event's energy is that power times
 * its running time on perf's own clock.
 */
#include <linux/math64.h>

#include "board.h"

#define COUNTS_PER_JOULE	BIT_ULL(32)
#define FILES_PER_DOMAIN	3

#define DOMAIN(name, event, power) { event, power, {					\
	BOARD_TEXT(name, "event=" #event), BOARD_TEXT(name ".unit", "Joules"),		\
	BOARD_TEXT(name ".scale", "2.3283064365386962890625e-10") } }

static const struct domain {
	u64 config;
	unsigned int watts;
	struct attribute *files[FILES_PER_DOMAIN];
} domains[BOARD_POWER_DOMAINS] = {
	[BOARD_PKG] = DOMAIN("energy-pkg", 0x02, 65),
	[BOARD_RAM] = DOMAIN("energy-ram", 0x03, 12),
};

static struct attribute *event_files[BOARD_POWER_DOMAINS * FILES_PER_DOMAIN + 1];
static unsigned int present;

static const struct domain *find_domain(u64 config)
{
	for (int i = 0; i < BOARD_POWER_DOMAINS; i++) {
		if (present & BIT(i) && domains[i].config == config)
			return &domains[i];
	}
	return NULL;
}

static bool is_present(const struct board_uncore *pmu, u64 config)
{
	return find_domain(config);
}

static u64 energy(const struct board_uncore *pmu, struct perf_event *event)
{
	u64 per_second = find_domain(event->attr.config)->watts * COUNTS_PER_JOULE;

	return mul_u64_u64_div_u64(board_event_time(event), per_second, NSEC_PER_SEC);
}

static const struct board_uncore_type rapl = {
	.format = FILES(BOARD_TEXT("event", "config:0-7")),
	.events = event_files,
	.accepts = is_present,
	.value = energy,
};

/* Add the PMU with each enum board_power in the mask @wanted, unless there is none. */
int board_power_add(unsigned int wanted)
{
	struct board_uncore pmu = { .name = "power", .type = &rapl, .socket = BOARD_EVERY_SOCKET };
	struct attribute **next = event_files;

	present = wanted;
	for (int i = 0; i < BOARD_POWER_DOMAINS; i++) {
		if (present & BIT(i)) {
			memcpy(next, domains[i].files, sizeof(domains[i].files));
			next += FILES_PER_DOMAIN;
		}
	}
	return present ? board_uncore_add(&pmu) : 0;
}
