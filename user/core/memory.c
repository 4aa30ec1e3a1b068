// SPDX-License-Identifier: GPL-2.0
/* The table of memory drivers. */
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/pmu.h"

#define CHANNEL_INFIX	"_ch"

const char * const flow_names[NR_FLOWS] = { MEMORY_READS, MEMORY_WRITES, MEMORY_TRAFFIC };

#define NAMED(pmu_, reads, writes, ceiling_, per_channel_)		\
	{ .pmu = (pmu_), .events = { { reads }, { writes } },		\
	  .ceiling = (ceiling_), .per_channel = (per_channel_) }

#define SPLIT(pmu_, reads0, reads1, writes0, writes1, ceiling_, per_channel_)	\
	{ .pmu = (pmu_), .events = { { reads0, reads1 }, { writes0, writes1 } },	\
	  .ceiling = (ceiling_), .per_channel = (per_channel_) }

#define BOTH(pmu_, ...)							\
	{ .pmu = (pmu_), .events[FLOW_BOTH] = { __VA_ARGS__ },		\
	  .ceiling = SERVER_CEILING, .per_channel = true }
#define TERMS(pmu_, bytes_, reads, writes)						\
	.pmu = (pmu_), .events = { { reads }, { writes } }, .bytes = (bytes_),		\
	.ceiling = SERVER_CEILING

/* Zen 1 to 3 count "requests with data", in either direction. */
#define OLD_FABRIC(cpus_)								\
	{ .pmu = "amd_df", .events[FLOW_BOTH] = { "umask=0x38" }, .bytes = 64,		\
	  .channels = 8, .first_event = 0x07, .cpus = (cpus_), .ceiling = SERVER_CEILING }

/* A burst on a pseudo-channel of HBM2e is half a line. */
#define HBM(pmu_)									\
	{ TERMS(pmu_, 32, "event=0x05,umask=0xcf", "event=0x05,umask=0xf0"),		\
	  .cpus = "GenuineIntel-6-8F", .additional = true }

#define IMX8(chip, bytes_) \
	{ TERMS("imx8_ddr", bytes_, "read-cycles", "write-cycles"), .identifier = (chip) }

/*
 * From Tiger Lake on, the kernel's driver comes before the module: it tells the two
 * controllers apart, and scripts know its events' names.
 */
const struct memory_driver memory_drivers[] = {
	NAMED("uncore_imc_free_running", "data_read", "data_write", LPDDR5_CEILING, false),
	NAMED(PSTAT_PMU_NAME, "data_reads", "data_writes", CLIENT_CEILING, false),
	NAMED("uncore_imc", "data_reads", "data_writes", CLIENT_CEILING, false),
	SPLIT("uncore_imc", "cas_count_read_sch0", "cas_count_read_sch1",
	      "cas_count_write_sch0", "cas_count_write_sch1", SERVER_CEILING, true),
	NAMED("uncore_imc", "cas_count_read", "cas_count_write", SERVER_CEILING, true),
	HBM("uncore_hbm"),
	HBM("uncore_type_14"),	/* in kernels that have no name for it */

	{ TERMS("amd_umc", 64, "event=0xa,rdwrmask=1", "event=0xa,rdwrmask=2") },
	{ .pmu = "amd_df", .bytes = 64, .channels = 12, .first_event = 0x1f, .has_remote = true,
	  .events = { { "umask=0x7fe", "umask=0xbfe" }, { "umask=0x7ff", "umask=0xbff" } },
	  .cpus = "AuthenticAMD-25-[1A][[:xdigit:]]", .ceiling = SERVER_CEILING },
	OLD_FABRIC("AuthenticAMD-25-[2345]?[[:xdigit:]]"),
	OLD_FABRIC("AuthenticAMD-23-[[:xdigit:]]+"),

	{ .pmu = "ali_drw", .events = { { "hif_rd" }, { "hif_wr", "hif_rmw" } }, .bytes = 64,
	  .ceiling = SERVER_CEILING },
	IMX8("i.MX8MM", 16),
	IMX8("i.MX8MQ", 16),
	IMX8("i.MX8MN", 8),
	{ TERMS("imx8_ddr", 1, "axid-read,axi_mask=0xffff", "axid-write,axi_mask=0xffff"),
	  .identifier = "i.MX8MP" },
	{ TERMS("imx9_ddr", 32, "eddrtq_pm_rd_beat_filt0", "eddrtq_pm_wr_beat_filt"),
	  .identifier = "imx95" },
	{}
};

/* Each of these events counts lines of 64 bytes. perf prints their names in either case. */
static const struct memory_driver vendor_names[] = {
	SPLIT("uncore_imc_free_running",
	      "unc_mc0_rdcas_count_freerun", "unc_mc1_rdcas_count_freerun",
	      "unc_mc0_wrcas_count_freerun", "unc_mc1_wrcas_count_freerun", LPDDR5_CEILING, false),
	SPLIT("uncore_imc", "unc_m_cas_count_sch0.rd", "unc_m_cas_count_sch1.rd",
	      "unc_m_cas_count_sch0.wr", "unc_m_cas_count_sch1.wr", SERVER_CEILING, true),
	NAMED("uncore_imc", "unc_m_cas_count.rd", "unc_m_cas_count.wr", SERVER_CEILING, true),
	NAMED("uncore_imc", "unc_m_cas_count_rd", "unc_m_cas_count_wr", LPDDR5_CEILING, true),
	NAMED("amd_umc", "umc_cas_cmd.rd", "umc_cas_cmd.wr", SERVER_CEILING, true),
	BOTH("uncore_imc", "unc_m_cas_count_sch0.all", "unc_m_cas_count_sch1.all"),
	BOTH("uncore_imc", "unc_m_cas_count.all"),
	BOTH("amd_umc", "umc_cas_cmd.all"),
	{}
};

enum flow flow_of(const char *name)
{
	enum flow flow = 0;

	while (flow < NR_FLOWS && strcmp(name, flow_names[flow]) != 0)
		flow++;
	return flow;
}

char *memory_base(const struct memory_driver *driver, enum flow flow, int channel)
{
	return driver->channels ? xasprintf("%s" CHANNEL_INFIX "%d", flow_names[flow], channel) :
				  xstrdup(flow_names[flow]);
}

/* The reverse of that. Terms that a user has spelt out stay the plain events that they are. */
static bool is_own_base(struct memory_role *role, const char *base)
{
	const char *rest = skip_prefix(base, flow_names[role->flow]);
	u64 channel;

	if (!rest || !*rest)
		return rest;
	rest = skip_prefix(rest, CHANNEL_INFIX);
	if (!rest || !parse_u64(rest, 10, &channel) || channel >= (u64)role->driver->channels)
		return false;
	role->channel = (int)channel;
	return true;
}

/*
 * perf adds up a driver's controllers under the bare PMU name. That sum ranks
 * before the single controllers, lest a file with both count them twice. A name
 * without a PMU ranks after either.
 */
static int rank_of(int place, const struct memory_driver *driver, const char *pmu)
{
	return 3 * place + (!*pmu ? 2 : strcmp(pmu, driver->pmu) != 0);
}

static bool plays(struct memory_role *role, const char *base)
{
	const char *event = role->driver->events[role->flow][role->scheduler];

	if (!event)
		return false;
	if (role->driver->bytes)
		return is_own_base(role, base);
	return !(role->vendors ? strcasecmp : strcmp)(base, event);
}

static struct memory_role find_role(const char *pmu, const char *base, bool vendors)
{
	struct memory_role role = { vendors ? vendor_names : memory_drivers, .vendors = vendors };

	for (int place = vendors ? (int)ARRAY_SIZE(memory_drivers) : 0; role.driver->pmu;
	     role.driver++, place++) {
		if (*pmu ? !pmu_is_instance(pmu, role.driver->pmu) :
			   role.driver->bytes && strcmp(base, MEMORY_TRAFFIC) != 0)
			continue;
		role.rank = rank_of(place, role.driver, pmu);
		for (role.flow = 0; role.flow < NR_FLOWS; role.flow++)
			for (role.scheduler = 0; role.scheduler < MAX_PARTS; role.scheduler++)
				if (plays(&role, base))
					return role;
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
