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

/* Each of these events counts lines of 64 bytes. perf prints their names in either case. */
static const struct memory_driver vendor_names[] = {
	{ "uncore_imc_free_running",
	  { "unc_mc0_rdcas_count_freerun", "unc_mc1_rdcas_count_freerun" },
	  { "unc_mc0_wrcas_count_freerun", "unc_mc1_wrcas_count_freerun" }, LPDDR5_CEILING, false },
	{ "uncore_imc", { "unc_m_cas_count_sch0.rd", "unc_m_cas_count_sch1.rd" },
	  { "unc_m_cas_count_sch0.wr", "unc_m_cas_count_sch1.wr" }, SERVER_CEILING, true },
	{ "uncore_imc", { "unc_m_cas_count.rd" }, { "unc_m_cas_count.wr" }, SERVER_CEILING, true },
	{ "uncore_imc", { "unc_m_cas_count_rd" }, { "unc_m_cas_count_wr" }, LPDDR5_CEILING, true },
	{ "amd_umc", { "umc_cas_cmd.rd" }, { "umc_cas_cmd.wr" }, SERVER_CEILING, true },
	{}
};

/*
 * perf adds up a driver's controllers under the bare PMU name. That sum ranks
 * before the single controllers, lest a file with both count them twice. A name
 * without a PMU ranks after either.
 */
static int rank_of(int place, const struct memory_driver *driver, const char *pmu)
{
	return 3 * place + (!*pmu ? 2 : strcmp(pmu, driver->pmu) != 0);
}

static struct memory_role find_role(const char *pmu, const char *base, bool vendors)
{
	const struct memory_driver *driver = vendors ? vendor_names : memory_drivers;
	int (*compare)(const char *a, const char *b) = vendors ? strcasecmp : strcmp;

	for (int place = vendors ? (int)ARRAY_SIZE(memory_drivers) : 0; driver->pmu;
	     driver++, place++) {
		if (*pmu && !pmu_is_instance(pmu, driver->pmu))
			continue;
		for (int i = 0; i < MAX_SCHEDULERS && driver->reads[i]; i++) {
			bool reads = !compare(base, driver->reads[i]);

			if (reads || !compare(base, driver->writes[i]))
				return (struct memory_role){ driver, reads, i, vendors,
							     rank_of(place, driver, pmu) };
		}
	}
	return (struct memory_role){};
}

struct memory_role memory_role_of(const char *pmu, const char *base)
{
	return find_role(pmu, base, false);
}

struct memory_role memory_vendor_role_of(const char *pmu, const char *base)
{
	return find_role(pmu, base, true);
}
