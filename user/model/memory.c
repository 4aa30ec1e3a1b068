// SPDX-License-Identifier: GPL-2.0
/* The table of memory drivers. */
#include <string.h>

#include "model/memory.h"
#include "model/pmu.h"
#include "pstat.h"

/*
 * The ceilings in MiB/s lie well above two channels of DDR4, the widest LPDDR5X
 * client and a server with 16 sockets.
 */
#define CLIENT_CEILING	PSTAT_MAX_IMC_MIB_PER_S
#define LPDDR5_CEILING	(1 << 20)
#define SERVER_CEILING	(16 << 20)

const struct memory_driver memory_drivers[] = {
	{ "pstat_uncore", { "data_reads" }, { "data_writes" }, CLIENT_CEILING, false },
	{ "uncore_imc", { "data_reads" }, { "data_writes" }, CLIENT_CEILING, false },
	{ "uncore_imc_free_running", { "data_read" }, { "data_write" }, LPDDR5_CEILING, false },
	{ "uncore_imc", { "cas_count_read_sch0", "cas_count_read_sch1" },
	  { "cas_count_write_sch0", "cas_count_write_sch1" }, SERVER_CEILING, true },
	{ "uncore_imc", { "cas_count_read" }, { "cas_count_write" }, SERVER_CEILING, true },
	{}
};

/*
 * perf adds up a driver's controllers under the bare PMU name. That sum ranks
 * before the single controllers, lest a file with both count them twice. A name
 * without a PMU ranks after either.
 */
static int rank_of(const struct memory_driver *driver, const char *pmu)
{
	return 3 * (int)(driver - memory_drivers) + (!*pmu ? 2 : strcmp(pmu, driver->pmu) != 0);
}

struct memory_role memory_role_of(const char *pmu, const char *base)
{
	for (const struct memory_driver *driver = memory_drivers; driver->pmu; driver++) {
		if (*pmu && !pmu_is_instance(pmu, driver->pmu))
			continue;
		for (int i = 0; i < MAX_SCHEDULERS && driver->reads[i]; i++) {
			bool reads = !strcmp(base, driver->reads[i]);

			if (reads || !strcmp(base, driver->writes[i]))
				return (struct memory_role){ driver, reads, i,
							     rank_of(driver, pmu) };
		}
	}
	return (struct memory_role){};
}
