// SPDX-License-Identifier: GPL-2.0
/*
 * The metrics that need no table of CPU families, and the list of all that may apply to a plan.
 * Scripts and gates rely on the ids.
 */
#include "catalog/catalog.h"
#include "core/task.h"

#define AMOUNT(id_, title_, formula_, flags_)						\
	{ .id = (id_), .title = (title_), .formula = (formula_), .decimals = 2,		\
	  .flags = METRIC_RESTATES | (flags_) }

#define RATIO(id_, title_, unit_, decimals_, formula_)					\
	{ .id = (id_), .title = (title_), .unit = (unit_), .formula = (formula_),	\
	  .decimals = (decimals_) }

#define PERCENT(id_, title_, unit_, ratio)						\
	{ .id = (id_), .title = (title_), .unit = (unit_), .formula = "100 * " ratio,	\
	  .decimals = 2, .flags = METRIC_PERCENT }

/* perf divides by its clock event, which on a hybrid part also covers the other PMU's CPUs. */
#define GHZ_BY_CLOCK	"cycles / (cpu\\-clock * 1e6) if has_event(cpu\\-clock)"
#define GHZ_BY_OWN_TIME	"cycles / enabled_ns(cycles)"

#define FRONT_STALLS	"stalled\\-cycles\\-frontend"
#define BACK_STALLS	"stalled\\-cycles\\-backend"
#define LARGER(a, b)	"max(first_known(" a ", " b "), first_known(" b ", " a "))"

const struct metric general_metrics[] = {
	{ .id = "elapsed", .title = "Elapsed", .formula = "duration_time", .decimals = 6,
	  .flags = METRIC_RESTATES | METRIC_ON_REQUEST },
	AMOUNT("read_mib", "Read MiB", "data_reads", 0),
	AMOUNT("write_mib", "Write MiB", "data_writes", 0),
	AMOUNT("total_mib", "Total MiB",
	       "data_traffic if has_event(data_traffic) else data_reads + data_writes",
	       METRIC_NOT_IN_TABLE),
	{ .id = "mib_per_s", .title = "MiB/s", .formula = "total_mib / duration_time",
	  .decimals = 1, .digits = 7, .flags = METRIC_RESTATES },
	RATIO("cpus_utilized", "CPUs utilized", NULL, 3, "cpu\\-clock / 1000 / duration_time"),
	{ .id = EACH_EVENT "_per_s", .title = EACH_EVENT "/s",
	  .formula = EACH_EVENT " / duration_time", .decimals = 1, .digits = 10,
	  .flags = METRIC_RESTATES | METRIC_EACH_EVENT },
	RATIO("ghz", "GHz", NULL, 3,
	      GHZ_BY_OWN_TIME " if #hybrid & #has_times else " GHZ_BY_CLOCK
	      " else " GHZ_BY_OWN_TIME),
	RATIO("ipc", "IPC", "insn per cycle", 2, "instructions / cycles"),
	{ .id = "stalls_per_insn", .title = "Stalls/insn", .unit = "stalled cycles per insn",
	  .formula = LARGER(FRONT_STALLS, BACK_STALLS) " / instructions",
	  .beside = "instructions", .decimals = 2 },
	PERCENT("frontend_idle", "Frontend Idle", "frontend cycles idle", FRONT_STALLS " / cycles"),
	PERCENT("backend_idle", "Backend Idle", "backend cycles idle", BACK_STALLS " / cycles"),
	PERCENT("branch_miss_rate", "Branch Miss Rate", "of all branches",
		"branch\\-misses / branches"),
	PERCENT("cache_miss_rate", "Cache Miss Rate", "of all cache refs",
		"cache\\-misses / cache\\-references"),
	PERCENT("l1d_miss_rate", "L1D Miss Rate", "of all L1-dcache accesses",
		"L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads"),
	PERCENT("l1i_miss_rate", "L1I Miss Rate", "of all L1-icache accesses",
		"L1\\-icache\\-load\\-misses / L1\\-icache\\-loads"),
	PERCENT("llc_miss_rate", "LLC Miss Rate", "of all LL-cache accesses",
		"LLC\\-load\\-misses / LLC\\-loads"),
	PERCENT("dtlb_miss_rate", "dTLB Miss Rate", "of all dTLB cache accesses",
		"dTLB\\-load\\-misses / dTLB\\-loads"),
	PERCENT("itlb_miss_rate", "iTLB Miss Rate", "of all iTLB cache accesses",
		"iTLB\\-load\\-misses / iTLB\\-loads"),
	{}
};

#define GROUP_FLAGS	(METRIC_RESTATES | METRIC_ON_REQUEST)

#define RATE(id_, title_, amount, digits_, decimals_)					\
	{ .id = (id_), .title = (title_), .formula = amount " / duration_time",		\
	  .digits = (digits_), .decimals = (decimals_), .flags = GROUP_FLAGS }

#define ENERGY(id_, title_, formula_)							\
	{ .id = (id_), .title = (title_), .formula = (formula_), .decimals = 2,		\
	  .flags = GROUP_FLAGS | METRIC_NOT_IN_TABLE }

/*
 * MPERF and ref-cycles both go at the TSC's rate while a CPU is not halted. Only the second is
 * a core PMU's event, and so tells the kinds of core apart.
 */
#define BY_MSRS		"has_event(msr@mperf@) & has_event(msr@aperf@) & (1 - #hybrid)"

#define BY_IDLE_TIME	"has_event(idle_time) & (1 - has_event(ref\\-cycles)) & (1 - (" BY_MSRS "))"
#define HELPER(id_, formula_) \
	{ .id = (id_), .formula = (formula_), .flags = METRIC_HELPER | METRIC_ON_REQUEST }

#define OF_TIME(id_, title_, fraction)							\
	{ .id = (id_), .title = (title_), .formula = "100 * " fraction, .decimals = 1,	\
	  .flags = GROUP_FLAGS | METRIC_PERCENT }
/* The kernel brings these up to date only now and then. */
#define OF_OWN_TIME(id, title, timer)	OF_TIME(id, title, "min(" timer " / enabled_ns(" timer "), 1)")

/* These come after all others, and only with the GROUP_* that each belongs to, or with -M. */
static const struct grouped_metric {
	unsigned int group;
	struct metric row;
} grouped_metrics[] = {
	{ GROUP_RATES, RATE("read_mib_per_s", "Read MiB/s", "read_mib", 7, 1) },
	{ GROUP_RATES, RATE("write_mib_per_s", "Write MiB/s", "write_mib", 7, 1) },
	{ GROUP_PEAK, { .id = "percent_of_peak", .title = "Of peak", .unit = "of peak", .decimals = 1,
			.formula = "100 * mib_per_s / #peak_mib_per_s",
			.flags = GROUP_FLAGS | METRIC_PERCENT | METRIC_OF_PEAK } },
	{ GROUP_BUSY, HELPER("tsc_ticks_per_ns",
			     "msr@tsc@ / enabled_ns(msr@tsc@) if has_event(msr@tsc@) else #system_tsc_freq / 1e9") },
	{ GROUP_BUSY, HELPER("unhalted_share", "max(1 - idle_time / enabled_ns(idle_time), 0) if " BY_IDLE_TIME
			     " else (msr@mperf@ / enabled_ns(msr@mperf@) if " BY_MSRS
			     " else ref\\-cycles / enabled_ns(ref\\-cycles)) / tsc_ticks_per_ns") },
	/* The two counts are not read in the same instant. */
	{ GROUP_BUSY, { .id = "busy_percent", .title = "Busy", .unit = "busy",
			.formula = "100 * (min(unhalted_share, 1) if unhalted_share < 1.02 else unhalted_share)",
			.beside = "cycles", .decimals = 1, .digits = 6,
			.flags = GROUP_FLAGS | METRIC_PERCENT } },
	{ GROUP_BUSY, { .id = "busy_ghz", .title = "Busy GHz", .unit = "GHz while busy",
			.formula = "(msr@aperf@ / msr@mperf@ if " BY_MSRS
				   " else cycles / ref\\-cycles) * tsc_ticks_per_ns",
			.beside = "cycles", .decimals = 3, .flags = GROUP_FLAGS } },
	{ GROUP_POWER, RATE("package_watts", "Package W", "package_joules", 0, 2) },
	{ GROUP_POWER, RATE("dram_watts", "DRAM W", "dram_joules", 0, 2) },
	{ GROUP_POWER, ENERGY("package_joules", "Package J", "power@energy\\-pkg@") },
	{ GROUP_POWER, ENERGY("dram_joules", "DRAM J", "power@energy\\-ram@") },
	{ GROUP_STATES, HELPER("split_time",
			       "in_user_time + in_kernel_time + runnable_time + io_wait_time + lock_wait_time + sleep_time") },
	{ GROUP_STATES, OF_TIME("on_cpu_percent", "On CPU", "(in_user_time + in_kernel_time) / split_time") },
	{ GROUP_STATES, OF_TIME("runnable_percent", "Runnable", "runnable_time / split_time") },
	{ GROUP_STATES, OF_TIME("io_wait_percent", "I/O wait", "io_wait_time / split_time") },
	{ GROUP_STATES, OF_TIME("sleep_percent", "Asleep", "(sleep_time + lock_wait_time) / split_time") },
	{ GROUP_STATES, OF_TIME("lock_wait_percent", "Lock wait", "lock_wait_time / split_time") },
	{ GROUP_STATES, OF_TIME("user_percent", "In user mode", "in_user_time / split_time") },
	{ GROUP_STATES, OF_TIME("kernel_percent", "In kernel", "in_kernel_time / split_time") },
	{ GROUP_PRESSURE, OF_OWN_TIME("steal_percent", "Steal", "steal_time") },
	{ GROUP_PRESSURE, OF_OWN_TIME("cpu_pressure_percent", "CPU pressure", "cpu_pressure_time") },
	{ GROUP_PRESSURE, OF_OWN_TIME("io_pressure_percent", "I/O pressure", "io_pressure_time") },
	{ GROUP_PRESSURE, OF_OWN_TIME("memory_pressure_percent", "Memory pressure", "memory_pressure_time") },
	{}
};

/* Only in a plan that is split by tasks or cgroups. */
static const struct metric task_traffic = {
	.id = TRAFFIC_METRIC, .title = "Traffic MiB/s", .decimals = 1, .digits = 7,
	.formula = "first_known(measured\\-traffic, estimated\\-traffic) / duration_time",
	.flags = METRIC_RESTATES | METRIC_ON_REQUEST,
};

/* @models ends with 0. */
static bool is_intel_model(const struct cpu_id *cpu, const int *models)
{
	while (*models && *models != cpu->model)
		models++;
	return *models && cpu->family == 6 && !strcmp(cpu->vendor, INTEL);
}

bool cpu_has_two_schedulers(const struct cpu_id *cpu)
{
	/* Granite Rapids and its D model, Sierra Forest, Grand Ridge and Clearwater Forest. */
	return is_intel_model(cpu, (const int[]){ 0xad, 0xae, 0xaf, 0xb6, 0xdd, 0 });
}

double traffic_ceiling(const struct cpu_id *cpu, const struct event_id *id)
{
	/* Tiger, Alder, Raptor and Meteor Lake, where the module reads faster controllers. */
	static const int wide[] = { 0x8c, 0x8d, 0x97, 0x9a, 0xbe, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0 };

	/* Our own output has these names for the controllers of any machine. */
	if (!*id->pmu.name && flow_of(id->base) < NR_FLOWS)
		return SERVER_CEILING;
	if (!strcmp(id->pmu.name, PSTAT_PMU_NAME) && is_intel_model(cpu, wide))
		return LPDDR5_CEILING;
	return id->memory.driver->ceiling;
}

unsigned int catalog_group_of(const char *id)
{
	const struct grouped_metric *metric = grouped_metrics;

	while (metric->group && strcasecmp(metric->row.id, id) != 0)
		metric++;
	return metric->group;
}

bool catalog_is_general(const char *id)
{
	for (const struct metric *row = general_metrics; row->id; row++)
		if (!strcasecmp(row->id, id))
			return true;
	return catalog_group_of(id);
}

static void add_if_new(struct metric_list *metrics, const struct metric *row)
{
	if (!metric_list_find(metrics, row->id))
		metric_list_add(metrics, row);
}

/* Those whose METRIC_FALLBACK is @fallback. The user's own give way to what is @defined anew. */
static void add_recorded(struct metric_list *metrics, const struct plan *plan,
			 const struct metric_list *defined, unsigned int fallback)
{
	for (int i = 0; i < plan->formulas.recorded.nr; i++) {
		const struct metric *row = &plan->formulas.recorded.list[i];

		if ((row->flags & METRIC_FALLBACK) == fallback &&
		    !(row->flags & (METRIC_USERS | METRIC_FALLBACK) && defined &&
		      metric_list_find(defined, row->id)))
			metric_list_add(metrics, row);
	}
}

void catalog_metrics_for(struct metric_list *metrics, const struct plan *plan,
			 const struct metric_list *defined)
{
	add_recorded(metrics, plan, defined, 0);
	for (const struct metric *row = general_metrics; row->id; row++)
		add_if_new(metrics, row);
	catalog_add_topdown(metrics, &plan->machine.cpu);
	if (plan->split)
		add_if_new(metrics, &task_traffic);
	for (int i = 0; i < plan->formulas.adopted.nr; i++)
		if (!catalog_is_general(plan->formulas.adopted.list[i].id))
			metric_list_add(metrics, &plan->formulas.adopted.list[i]);
	add_recorded(metrics, plan, defined, METRIC_FALLBACK);
	for (const struct grouped_metric *metric = grouped_metrics; metric->group; metric++)
		add_if_new(metrics, &metric->row);
	for (int i = 0; defined && i < defined->nr; i++)
		metric_list_add(metrics, &defined->list[i]);
}

void catalog_all_metrics(struct metric_list *metrics)
{
	for (const struct metric *row = general_metrics; row->id; row++)
		metric_list_add(metrics, row);
	catalog_all_nodes(metrics);
	for (const struct grouped_metric *metric = grouped_metrics; metric->group; metric++)
		if (!(metric->row.flags & METRIC_HELPER))
			metric_list_add(metrics, &metric->row);
}
