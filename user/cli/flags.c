// SPDX-License-Identifier: GPL-2.0
/* Every flag, with its help, and those of perf stat that we lack. */
#include <getopt.h>
#include <stdio.h>

#include "cli/flags.h"

#define LIVE	CMD_LIVE
#define SHOW	(LIVE | CMD_REPORT)
#define REPLAY	(CMD_REPORT | CMD_SCRIPT)

const struct flag flags[] = {
	{ 'i', REPLAY, "input", "FILE", "read FILE; - is standard input (pstat.data)" },
	{ 'e', LIVE, "event", "LIST", "count these events; see 'pstat-read list'" },
	{ 'e', CMD_REPORT, "event", "LIST", "show only these events" },
	{ FLAG_FILTER, LIVE, "filter", "FILTER", "for the tracepoints of the last -e" },
	{ FLAG_TOPDOWN, SHOW, "topdown", NULL, "show where the pipeline slots go" },
	{ FLAG_TD_LEVEL, SHOW, "td-level", "N", "topdown down to level N, from 1 to 6" },
	{ 'M', SHOW, "metrics", "LIST", "metrics or groups; see 'pstat-read list metric'" },
	{ FLAG_METRIC, SHOW, "metric", "ID=FORMULA",
	  "add a metric, as in 'cpi=cycles/instructions'" },
	{ FLAG_CATALOG, SHOW, "catalog", "DIR", "a kernel's tools/perf/pmu-events/arch" },
	{ 'd', LIVE, "detailed", NULL, "add cache events; up to three times" },
	{ 'n', LIVE, "null", NULL, "count nothing, and only time the workload" },
	{ FLAG_ALL_USER, LIVE, "all-user", NULL, "count only in user mode" },
	{ FLAG_ALL_KERNEL, LIVE, "all-kernel", NULL, "count only in the kernel" },
	{ FLAG_NO_MULTIPLEX, LIVE, "no-multiplex", NULL,
	  "run the workload once per set of counters" },
	{ FLAG_NO_GROUPS, LIVE, "metric-no-group", NULL, "put the metrics' events in no groups" },
	{ 'a', SHOW, "all-cpus", NULL, "the whole machine, which is the default" },
	{ 'C', LIVE, "cpu", "LIST", "only these CPUs, as in 0-2,5" },
	{ FLAG_SOURCE, LIVE, "source", "NAME", "auto, module or direct" },

	{ FLAG_TASK, LIVE, "task", NULL, "only COMMAND and its children" },
	{ 'p', LIVE, "pid", "LIST", "only these processes" },
	{ 't', LIVE, "tid", "LIST", "only these threads" },
	{ 'i', LIVE, "no-inherit", NULL, "leave out the tasks that they start" },
	{ 'G', LIVE, "cgroup", "LIST", "only this cgroup, or one for each event" },
	{ 'G', CMD_REPORT, "cgroup", "NAME", "show only this cgroup" },
	{ FLAG_EACH_CGROUP, LIVE, "for-each-cgroup", "LIST", "every event in each; takes patterns" },
	{ FLAG_BY, SHOW, "by", "KIND", "a line for each process, thread or cgroup" },
	{ FLAG_LIMIT, SHOW, "limit", "N", "with --by, add up all but the first N" },
	{ FLAG_SORT, SHOW, "sort", "ID", "with --by, sort by this metric" },
	{ FLAG_RESCTRL, LIVE, "resctrl", NULL, "with --by, measure traffic where the CPU can" },
	{ FLAG_TOP, CMD_STAT, "top", NULL, "a full-screen view of who causes the traffic" },

	{ FLAG_PEAK, SHOW, "peak", "MIB_PER_S", "hold the traffic against this, or 'auto'" },
	{ FLAG_POWER, SHOW, "power", NULL, "add the watts of the package and of DRAM" },
	{ FLAG_CALIBRATE, CMD_STAT, "calibrate", NULL, "measure what memory can move, and keep that" },
	{ FLAG_NO_SAVE, CMD_STAT, "no-save", NULL, "with --calibrate, keep nothing" },

	{ 'I', LIVE, "interval-print", "MS", "print every MS milliseconds" },
	{ 'I', CMD_REPORT, "interval-print", "MS", "merge to a multiple of the recorded interval" },
	{ FLAG_INTERVAL_COUNT, SHOW, "interval-count", "N", "stop after N intervals" },
	{ FLAG_TIME, CMD_REPORT, "time", "START,STOP", "only this part, in seconds" },
	{ FLAG_TIMEOUT, LIVE, "timeout", "MS", "stop, and end the workload, after MS" },
	{ 'D', LIVE, "delay", "MS", "start counting after MS; with -1, when enabled" },
	{ FLAG_CONTROL, LIVE, "control", "WHERE", "take commands: fifo:CTL[,ACK] or fd:N[,M]" },
	{ FLAG_MARK, CMD_STAT, "mark", "NAME", "inside a workload: begin the phase NAME" },
	{ FLAG_PHASE, CMD_REPORT, "phase", "NAME", "only what was counted in this phase" },
	{ 'r', LIVE, "repeat", "N", "run the workload N times, or with 0 for ever" },
	{ FLAG_TABLE, SHOW, "table", NULL, "with -r, list the time of each run" },
	{ FLAG_PRE, LIVE, "pre", "SHELL", "run this before each run, uncounted" },
	{ FLAG_POST, LIVE, "post", "SHELL", "run this after each run, uncounted" },
	{ 'S', LIVE, "sync", NULL, "write the page cache out before each run" },
	{ FLAG_INTERVAL_CLEAR, SHOW, "interval-clear", NULL, "clear the screen for each interval" },
	{ FLAG_SUMMARY, SHOW, "summary", NULL, "print totals after the intervals" },

	{ 'A', SHOW, "no-aggr", NULL, "figures per CPU" },
	{ FLAG_PER_CORE, SHOW, "per-core", NULL, "figures per core" },
	{ FLAG_PER_CLUSTER, SHOW, "per-cluster", NULL, "figures per cluster of cores" },
	{ FLAG_PER_CACHE, SHOW, "per-cache", "[L2]", "figures per cache; by default the last level" },
	{ FLAG_PER_DIE, SHOW, "per-die", NULL, "figures per die" },
	{ FLAG_PER_SOCKET, SHOW, "per-socket", NULL, "figures per socket" },
	{ FLAG_PER_NODE, SHOW, "per-node", NULL, "figures per NUMA node" },
	{ FLAG_PER_THREAD, SHOW, "per-thread", NULL, "figures per thread of the target" },
	{ FLAG_PER_CHANNEL, SHOW, "per-channel", NULL, "traffic per memory controller" },
	{ FLAG_NO_MERGE, SHOW, "no-merge", NULL, "a row for each PMU of an event" },

	{ FLAG_HYBRID_MERGE, SHOW, "hybrid-merge", NULL, "one row for all kinds of core" },
	{ FLAG_NO_SCALE, SHOW, "no-scale", NULL, "do not correct counts for multiplexing" },
	{ FLAG_SCALE, SHOW, "scale", NULL, "do, which is the default" },
	{ 'x', SHOW, "field-separator", "SEP", "CSV, in perf stat's column order" },
	{ 'j', SHOW, "json-output", NULL, "JSON, with perf stat's keys" },
	{ FLAG_METRIC_ONLY, SHOW, "metric-only", NULL, "a column per metric" },
	{ FLAG_NO_METRIC_ONLY, SHOW, "no-metric-only", NULL, "a row per event" },
	{ FLAG_NO_CSV_SUMMARY, SHOW, "no-csv-summary", NULL, "no 'summary' field in CSV totals" },
	{ FLAG_TIMESTAMP, SHOW, "timestamp", NULL, "add the time in UTC" },
	{ 'B', SHOW, "big-num", NULL, "group digits as the locale does" },
	{ FLAG_NO_BIG_NUM, SHOW, "no-big-num", NULL, "do not group digits" },
	{ FLAG_COLOR, SHOW, "color", "[WHEN]", "auto, always or never" },

	{ 'o', CMD_STAT | CMD_REPORT, "output", "FILE", "print to FILE" },
	{ 'o', CMD_RECORD, "output", "FILE", "record to FILE (pstat.data)" },
	{ FLAG_STORE, CMD_RECORD, "store", "SCOPE",
	  "keep cpu, core, die, socket or machine figures" },
	{ 'z', CMD_RECORD, "compress", NULL, "compress the recording" },
	{ FLAG_APPEND, CMD_STAT | CMD_REPORT, "append", NULL, "add to the file of -o" },
	{ FLAG_LOG_FD, SHOW, "log-fd", "N", "print to this file descriptor" },
	{ FLAG_PROMETHEUS, LIVE, "prometheus", "FILE", "keep FILE current for node_exporter" },
	{ FLAG_SVG, CMD_REPORT, "svg", "FILE", "plot a timeline" },
	{ 'q', LIVE, "quiet", NULL, "print no figures" },
	{ 'v', SHOW, "verbose", NULL, "say which source is used, and why" },
	{ 'h', SHOW | CMD_SCRIPT, "help", NULL, "print this help" },
	{ 'V', CMD_STAT, "version", NULL, "print the version" },
	{}
};

#define NO_METRICS	"-M opens each event once, and none for a threshold"

static const struct {
	int letter;
	const char *name;
	const char *advice;
} perf_only[] = {
	{ 'b', "bpf-prog", NULL },
	{ 0, "metric-no-merge", NO_METRICS }, { 0, "metric-no-threshold", NO_METRICS },
	{ 'g', "group", "write the group as -e '{a,b}'" },
	{ 0, "percore-show-thread", "use --per-core" },
	{ 0, "cputype", "choose the CPUs with -C" },
	{ 'T', "transaction", NULL }, { 0, "iostat", NULL }, { 0, "smi-cost", NULL },
	{ 0, "bpf-counters", "--by cgroup too shares one set of counters" }, { 0, "pfm-events", NULL },
};

static bool was_typed(const char *word, int letter, const char *name)
{
	const char *rest = skip_prefix(word, "--");

	if (optopt)
		return optopt == letter;
	rest = rest ? skip_prefix(rest, name) : NULL;
	return rest && (!*rest || *rest == '=');
}

static const char *command_name(unsigned int mask)
{
	if (mask & CMD_STAT)
		return "pstat-read";
	if (mask & CMD_RECORD)
		return "pstat-read record";
	return mask & CMD_REPORT ? "pstat-read report" : "pstat-read script";
}

bool explain_foreign_flag(char **argv, unsigned int command)
{
	const char *word = argv[optind - 1];

	for (const struct flag *flag = flags; flag->name; flag++)
		if ((flag->commands & command) && was_typed(word, flag->id, flag->name))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(perf_only); i++) {
		char letter[] = { '-', (char)perf_only[i].letter, ' ', '/', ' ', '\0' };

		if (!was_typed(word, perf_only[i].letter, perf_only[i].name))
			continue;
		note("perf stat's %s--%s is not supported: %s", letter[1] ? letter : "",
		     perf_only[i].name, perf_only[i].advice ?: "--help shows what is");
		return true;
	}
	for (const struct flag *flag = flags; flag->name; flag++) {
		if (!was_typed(word, flag->id, flag->name))
			continue;
		note("%s is for '%s', not for '%s'", word, command_name(flag->commands),
		     command_name(command));
		return true;
	}
	return false;
}

static void print_flag(const struct flag *flag)
{
	const char *value = flag->value ?: "";
	int width = flag->id < FLAG_LONG_ONLY ? printf("  -%c, ", flag->id) : printf("      ");

	if (*value == '[')
		width += printf("--%s[=%s", flag->name, value + 1);
	else
		width += printf("--%s %s", flag->name, value);
	printf("%*s%s\n", 30 - width, "", flag->help);
}

void print_help(unsigned int command, void (*introduce)(void))
{
	printf("Usage: %s [FLAGS] %s\n\n", command_name(command),
	       command & LIVE ? "[[--] COMMAND...]" : "[FILE]");
	if (introduce)
		introduce();
	puts("Flags:");
	for (const struct flag *flag = flags; flag->name; flag++)
		if (flag->commands & command)
			print_flag(flag);
}
