// SPDX-License-Identifier: GPL-2.0
/* Every subcommand, every flag, and what each needs and excludes. */
#include <assert.h>
#include <limits.h>

#include "catalog/vendor.h"
#include "cli/flags.h"

#define LIVE	CMD_LIVE
#define COUNT	(LIVE | CMD_DIFF)
#define SHOW	(LIVE | CMD_REPORT)
#define ALL	(~0U)

#define MAX_HZ		1000000
#define DAY_MS		(UINT64_C(24) * 3600 * 1000)
#define MAX_SIZE_MIB	(UINT64_C(1024) * 1024)

#define TOPIC(name_, help_)		{ .name = (name_), .help = (help_) }
#define TO(take_, member)		.take = (take_), .offset = offsetof(struct options, member)
#define SWITCH(member)			TO(take_switch, member)
#define TEXT(member)			TO(take_text, member)
#define TOGGLE(member, to)		TO(take_toggle, member), .min = (to)
#define NUMBER(take_, member, min_, max_)	TO(take_, member), .min = (min_), .max = (max_)
/* A row of aggr_keys[], which has the flag's name less "per-". */
#define SCOPE				TO(take_scope, selection.aggr)
/* The struct syntax that names the flag. */
#define SYNTAX				TO(take_syntax, style.syntax)

const struct subcommand subcommands[] = {
	{ "stat", "[[--] COMMAND...]", "count and print; the default",
	  "  pstat-read -I 500                     DRAM traffic and topdown, twice a second\n"
	  "  pstat-read -- ./bench                 the totals of a command and its children\n"
	  "  pstat-read --explain -- ./bench       why it is slow, in a few sentences\n"
	  "  pstat-read --by line -- ./bench       and where in its code\n"
	  "  pstat-read --top                      who causes the traffic, on a live screen\n"
	  "  pstat-read -a -I 100 -x, -e cycles    events of the machine, as perf's CSV\n" },
	{ "record", "[[--] COMMAND...]", "count, print and store a run",
	  "  pstat-read record -r 5 -o new.data -- ./bench    five runs, to compare\n"
	  "  pstat-read record -q -I 100 --store socket -z    the machine, for a long time\n" },
	{ "report", "[FILE]", "replay a recording, or what perf stat printed",
	  "  pstat-read report -I 1000 --per-socket    pstat.data, by second and socket\n"
	  "  pstat-read report --svg plot.svg FILE     as a timeline\n" },
	{ "script", "[FILE]", "print a recording's raw readings", "" },
	{ "diff", "OLD NEW...", "compare runs, and fail a CI job on a change",
	  "  pstat-read diff old.data new.data    two recordings, or two files of perf's\n"
	  "  pstat-read diff --run ./old ./new    two commands, whose runs alternate\n"
	  "  pstat-read diff history/*.data       where the level changed, oldest first\n"
	  "\n"
	  "A gate of --fail-if names a row. One on missing or doubtful data exits with 1.\n"
	  "  'total_mib>+5%'     it grew by more than 5%\n"
	  "  'ipc<-5%'           it fell by more than 5%\n"
	  "  'backend_bound>+3'  it grew by more than 3; percentages change in points\n"
	  "  'backend_bound>60'  it is above 60 in NEW\n" },
	{ "list", "[TEXT]", "list events and metrics",
	  "  pstat-read list l3_miss    those with that in their name, kind or description\n" },
	{ "info", "", "say what can be measured here, and why not the rest", "" },
	{ "verify", "", "check the counters against known work",
	  "  memory    the memory controllers, on a stream of known size\n"
	  "  counts    instructions and branches, on loops of known length\n"
	  "  topdown   Backend Bound on a pointer chase, Bad Speculation on random branches\n"
	  "  sources   the module against the direct source\n"
	  "  overhead  the CPU time of each source and of perf stat; it cannot fail\n"
	  "\n"
	  "Exit status: 0 pass, 1 fail, 2 usage, 4 nothing could be checked or too busy.\n" },
	{}
};

const struct flag flags[] = {
	TOPIC("events", "what to count"),
	{ "explain", 0, SHOW, NULL, "say why it is slow, and where in the code", SWITCH(layout.explains) },
	{ "event", 'e', COUNT, "LIST", "count these events; see 'pstat-read list'", TO(take_event, events) },
	{ "event", 'e', CMD_REPORT, "LIST", "show only these events", TO(take_event, events) },
	{ "filter", 0, LIVE, "FILTER", "for the tracepoints of the last -e", TO(take_filter, filters) },
	{ "topdown", 0, SHOW | CMD_DIFF, NULL, "show where the pipeline slots go",
	  SWITCH(selection.metrics.topdown) },
	{ "td-level", 0, SHOW | CMD_DIFF, "N", "topdown down to level N, from 1 to 6",
	  NUMBER(take_level, selection.metrics.level, 0, MAX_TD_LEVEL) },
	{ "metrics", 'M', SHOW | CMD_DIFF, "LIST", "metrics or groups; see 'pstat-read list metric'",
	  TO(take_metrics, selection.metrics) },
	{ "metric", 0, SHOW | CMD_DIFF, "ID=FORMULA", "add a metric, as in 'cpi=cycles/instructions'",
	  TO(take_metric, selection.metrics) },
	{ "catalog", 0, SHOW | CMD_DIFF | CMD_LIST, "DIR", "a kernel's tools/perf/pmu-events/arch",
	  .take = take_catalog },
	{ "detailed", 'd', COUNT, NULL, "add cache events; up to three times", TO(take_count, details) },
	{ "null", 'n', COUNT, NULL, "count nothing, and only time the workload", SWITCH(null) },
	{ "all-user", 0, COUNT, NULL, "count only in user mode", SWITCH(all_user) },
	{ "all-kernel", 0, COUNT, NULL, "count only in the kernel", SWITCH(all_kernel) },
	{ "no-multiplex", 0, COUNT, NULL, "run the workload once per set of counters", SWITCH(no_multiplex) },
	{ "metric-no-group", 0, LIVE, NULL, "put the metrics' events in no groups", SWITCH(no_groups) },
	{ "source", 0, LIVE, "auto|module|direct", "where the counts come from", TO(take_word, source) },

	TOPIC("targets", "for whom"),
	{ "all-cpus", 'a', SHOW | CMD_DIFF, NULL, "the whole machine, also with a COMMAND", SWITCH(all_cpus) },
	{ "cpu", 'C', COUNT, "LIST", "only these CPUs, as in 0-2,5", TEXT(cpu_list) },
	{ "task", 0, LIVE, NULL, "only COMMAND, without the machine's traffic", SWITCH(task) },
	{ "pid", 'p', LIVE, "LIST", "only these processes", TO(take_list, pids) },
	{ "tid", 't', LIVE, "LIST", "only these threads", TO(take_list, tids) },
	{ "no-inherit", 'i', LIVE, NULL, "leave out the tasks that they start", SWITCH(no_inherit) },
	{ "cgroup", 'G', LIVE, "LIST", "only this cgroup, or one for each event", TO(take_cgroups, cgroups) },
	{ "cgroup", 'G', CMD_REPORT, "NAME", "show only this cgroup", TO(take_cgroups, cgroups) },
	{ "for-each-cgroup", 0, LIVE, "LIST", "every event in each; takes patterns", TEXT(each_cgroup) },
	{ "by", 0, SHOW, "process|thread|cgroup|function|line|data", "a line for each",
	  TO(take_by, selection.order) },
	{ "by", 0, CMD_DIFF, "function|line|data", "compare the samples of each", TO(take_by, selection.order) },
	{ "limit", 0, SHOW, "N", "with --by, add up all but the first N",
	  NUMBER(take_limit, selection.order.limit, 0, MAX_LIMIT) },
	{ "sort", 0, SHOW, "ID", "with --by, sort by this metric or event", TEXT(selection.order.sort) },
	{ "resctrl", 0, LIVE, NULL, "with --by, measure traffic where the CPU can", SWITCH(resctrl) },
	{ "top", 0, CMD_STAT, NULL, "a full-screen view of who causes the traffic", SWITCH(top) },

	TOPIC("sampling", "where in the code, with --by function, line or data"),
	{ "freq", 'F', COUNT, "HZ", "take so many samples a second (2999)", NUMBER(take_int, sampling.frequency, 1, MAX_HZ) },
	{ "children", 'g', SHOW, NULL, "add callers, and inclusive figures", SWITCH(has_children) },
	{ "call-graph", 0, LIVE, "fp|dwarf", "the same; dwarf needs no frame pointers", TO(take_call_graph, sampling) },
	{ "folded", 0, CMD_REPORT, "FILE", "write the stacks for flame graph tools", TEXT(folded) },

	TOPIC("memory", "its limit, and power"),
	{ "peak", 0, SHOW, "MIB_PER_S|auto", "hold the traffic against this", TO(take_peak, peak) },
	{ "power", 0, SHOW | CMD_DIFF, NULL, "add the watts of the package and of DRAM", SWITCH(power) },
	{ "calibrate", 0, CMD_STAT, NULL, "measure what memory can move, and keep that", SWITCH(calibrate) },
	{ "no-save", 0, CMD_STAT, NULL, "with --calibrate, keep nothing", SWITCH(no_save) },

	TOPIC("time", "intervals, repeats and phases"),
	{ "interval-print", 'I', LIVE, "MS", "print every MS milliseconds", NUMBER(take_ms, interval, 1, DAY_MS) },
	{ "interval-print", 'I', CMD_REPORT, "MS", "merge to a multiple of the recorded interval",
	  NUMBER(take_ms, interval, 1, DAY_MS) },
	{ "interval-count", 0, SHOW, "N", "stop after N intervals",
	  NUMBER(take_u64, selection.count, 1, INT64_MAX) },
	{ "summary", 0, SHOW, NULL, "print totals after the intervals", SWITCH(layout.summary) },
	{ "time", 0, CMD_REPORT | CMD_DIFF, "START,STOP", "only this part, in seconds", TO(take_time, selection) },
	{ "timeout", 0, LIVE, "MS", "stop, and end the workload, after MS", NUMBER(take_ms, timeout, 1, UINT32_MAX) },
	{ "delay", 'D', LIVE, "MS", "start counting after MS; with -1, when enabled",
	  NUMBER(take_delay, delay, 0, UINT32_MAX) },
	{ "control", 0, LIVE, "WHERE", "take commands: fifo:CTL[,ACK] or fd:N[,M]", TO(take_control, control) },
	{ "mark", 0, CMD_STAT, "NAME", "inside a workload: begin the phase NAME", TEXT(mark) },
	{ "phase", 0, CMD_REPORT | CMD_DIFF, "NAME", "only what was counted in this phase", TEXT(selection.phase) },
	{ "repeat", 'r', LIVE, "N", "run the workload N times, or with 0 for ever",
	  NUMBER(take_repeat, nr_runs, 0, MAX_RUNS) },
	{ "repeat", 'r', CMD_DIFF, "N", "with --run, just so many runs of each", NUMBER(take_int, nr_runs, 1, MAX_RUNS) },
	{ "table", 0, SHOW, NULL, "with -r, list the time of each run", SWITCH(layout.lists_runs) },
	{ "pre", 0, COUNT, "SHELL", "run this before each run, uncounted", TEXT(pre) },
	{ "post", 0, COUNT, "SHELL", "run this after each run, uncounted", TEXT(post) },
	{ "sync", 'S', LIVE, NULL, "write the page cache out before each run", SWITCH(sync) },

	TOPIC("scope", "what to add up by"),
	{ "no-aggr", 'A', SHOW, NULL, "values per CPU", SCOPE },
	{ "per-core", 0, SHOW, NULL, "values per core", SCOPE },
	{ "per-cluster", 0, SHOW, NULL, "values per cluster of cores", SCOPE },
	{ "per-cache", 0, SHOW, "[L2]", "values per cache; by default the last level", SCOPE },
	{ "per-die", 0, SHOW, NULL, "values per die", SCOPE },
	{ "per-socket", 0, SHOW, NULL, "values per socket", SCOPE },
	{ "per-node", 0, SHOW, NULL, "values per NUMA node", SCOPE },
	{ "per-thread", 0, SHOW, NULL, "values per thread of the target", SCOPE },
	{ "per-channel", 0, SHOW, NULL, "traffic per memory controller", SCOPE },
	{ "no-merge", 0, SHOW, NULL, "a row for each PMU of an event", SWITCH(no_merge) },
	{ "hybrid-merge", 0, SHOW, NULL, "one row for all kinds of core", SWITCH(layout.merges_hybrid) },
	{ "no-scale", 0, SHOW, NULL, "do not correct counts for multiplexing", SWITCH(no_scale) },
	{ "scale", 0, SHOW, NULL, "do, which is the default", TO(take_off, no_scale) },

	TOPIC("compare", "comparing, and gates"),
	{ "compute", 'c', CMD_DIFF, "delta|ratio|+delta|+ratio", "the result column; + sorts by it",
	  TO(take_word, compute) },
	{ "baseline-only", 'b', CMD_DIFF, NULL, "keep only the rows that OLD has", SWITCH(baseline_only) },
	{ "fail-if", 0, CMD_DIFF, "GATE", "exit with 3 if GATE holds; may be repeated", TO(take_each, gates) },
	{ "significant", 0, CMD_DIFF, NULL, "a gate trips only beyond the noise of the runs", SWITCH(significant) },
	{ "run", 0, CMD_DIFF, NULL, "the operands are commands, each in quotes", SWITCH(run) },
	{ "max-time", 0, CMD_DIFF, "SECONDS", "run them until it is clear, or this long (30)", TO(take_seconds, max_time) },
	{ "warmup", 0, CMD_DIFF, "N", "runs of each that are not compared (1)",
	  NUMBER(take_int, nr_warmups, 0, MAX_RUNS) },
	{ "keep", 0, CMD_DIFF, "DIR", "keep the recordings, as old.data and new.data", TEXT(keep) },
	{ "show-output", 0, CMD_DIFF, NULL, "let the commands print, to standard error", SWITCH(show_output) },

	TOPIC("checks", "what to check"),
	{ "only", 0, CMD_VERIFY, "LIST", "run only these checks, with commas between them", TEXT(only) },
	{ "size", 0, CMD_VERIFY, "MIB", "the buffer (1024, or 16 times the last cache)",
	  NUMBER(take_u64, size, 1, MAX_SIZE_MIB) },

	TOPIC("output", "formats"),
	{ "field-separator", 'x', SHOW | CMD_DIFF, "SEP", "CSV", TO(take_separator, style.separator) },
	{ "json-output", 'j', ALL & ~CMD_SCRIPT, NULL, "a JSON object on each line", SYNTAX },
	{ "markdown", 0, CMD_DIFF, NULL, "a short table for a pull request", SYNTAX },
	{ "metric-only", 0, SHOW, NULL, "a column per metric", TOGGLE(layout.metric_only, TOGGLE_ON) },
	{ "no-metric-only", 0, SHOW, NULL, "a row per event", TOGGLE(layout.metric_only, TOGGLE_OFF) },
	{ "no-csv-summary", 0, SHOW, NULL, "no 'summary' field in CSV totals", SWITCH(layout.no_csv_summary) },
	{ "timestamp", 0, SHOW, NULL, "add the time in UTC", SWITCH(layout.timestamp) },
	{ "big-num", 'B', SHOW, NULL, "group digits as the locale does", TOGGLE(style.big_num, TOGGLE_ON) },
	{ "no-big-num", 0, SHOW, NULL, "do not group digits", TOGGLE(style.big_num, TOGGLE_OFF) },
	{ "color", 0, SHOW, "[auto|always|never]", "colour topdown in text", TO(take_word, style.colour) },
	{ "interval-clear", 0, SHOW, NULL, "clear the screen for each interval", SWITCH(style.clears) },
	{ "quiet", 'q', LIVE, NULL, "print no values", SWITCH(quiet) },
	{ "verbose", 'v', SHOW, NULL, "say which source is used, and why", SWITCH(verbose) },
	{ "verbose", 'v', CMD_DIFF, NULL, "print every row", SWITCH(verbose) },
	{ "help", 'h', ALL, "[TOPIC]", "print the help, or the flags of a topic", .take = take_switch },
	{ "version", 'V', CMD_STAT, NULL, "print the version", .take = take_switch },

	TOPIC("files", "where to read and write"),
	{ "input", 'i', CMD_REPORT | CMD_SCRIPT, "FILE", "read FILE; - is standard input (pstat.data)", TEXT(input) },
	{ "output", 'o', CMD_STAT | CMD_REPORT, "FILE", "print to FILE", TEXT(output) },
	{ "output", 'o', CMD_RECORD, "FILE", "record to FILE (pstat.data)", TEXT(output) },
	{ "append", 0, CMD_STAT | CMD_REPORT, NULL, "add to the file of -o", SWITCH(append) },
	{ "log-fd", 0, SHOW, "N", "print to this file descriptor", NUMBER(take_int, log_fd, 0, INT_MAX) },
	{ "store", 0, CMD_RECORD, "cpu|core|die|socket|machine", "keep only those sums",
	  TO(take_store, storage.store) },
	{ "compress", 'z', CMD_RECORD, NULL, "compress the recording", SWITCH(storage.compressed) },
	{ "label", 0, CMD_RECORD, "TEXT", "name the recording, as diff will show it", TO(take_label, label) },
	{ "prometheus", 0, LIVE, "FILE", "keep FILE current for node_exporter", TEXT(prometheus) },
	{ "svg", 0, CMD_REPORT, "FILE", "plot a timeline", TEXT(svg) },
	{}
};

static_assert(ARRAY_SIZE(flags) <= MAX_FLAGS, "raise MAX_FLAGS");

#define CPU_SCOPES	"no-aggr per-core per-cluster per-cache per-die per-socket per-node"
#define SCOPES		CPU_SCOPES " per-thread per-channel"
#define TARGETS		"task pid tid cgroup for-each-cgroup"

const struct rule rules[] = {
	{ SHOW, SCOPES, ONE_OF, NULL, NULL },
	{ LIVE, TARGETS, ONE_OF, NULL, NULL },
	{ COUNT, "all-user all-kernel", ONE_OF, NULL, NULL },
	{ ALL, "field-separator json-output markdown", ONE_OF, NULL, NULL },
	{ CMD_STAT | CMD_REPORT, "output log-fd", ONE_OF, NULL, NULL },
	/* Before what those flags need, since adding that would not help. */
	{ SHOW, "explain", EXCLUDES,
	  "event metrics metric detailed null by top limit sort children folded svg prometheus no-multiplex metric-no-group all-kernel cpu for-each-cgroup store no-scale no-metric-only hybrid-merge table " SCOPES,
	  "chooses for itself what to count and to show" },
	{ CMD_DIFF, "repeat max-time warmup keep show-output pre post all-cpus cpu event topdown td-level detailed null all-user all-kernel no-multiplex power freq",
	  NEEDS, "run", "is for measuring commands" },
	{ CMD_STAT, "no-save", NEEDS, "calibrate", "is for a calibration" },
	{ LIVE, "task", NEEDS, "COMMAND", "follows a workload" },
	{ LIVE, "repeat", NEEDS, "COMMAND", "repeats a workload" },
	{ LIVE, "no-multiplex", NEEDS, "COMMAND", "runs a workload several times" },
	{ LIVE, "table", NEEDS, "repeat", "lists the runs of -r" },
	{ LIVE, "interval-count", NEEDS, "interval-print prometheus", "counts the intervals of -I" },
	{ SHOW, "append", NEEDS, "output log-fd", "needs a file" },
	{ LIVE, "limit sort resctrl", NEEDS, "by top per-thread freq children call-graph", "is for --by and --top" },
	{ LIVE, "per-thread", NEEDS, "all-cpus cpu COMMAND by " TARGETS, "needs to know whose threads" },
	{ CMD_DIFF, "power", NEEDS, "all-cpus cpu", "is for a whole machine" },

	{ CMD_STAT, "top", EXCLUDES,
	  "COMMAND output log-fd quiet prometheus field-separator json-output " TARGETS " " SCOPES,
	  "fills the terminal with all tasks, and is not --topdown" },
	{ COUNT, "null", EXCLUDES, "event detailed topdown td-level metrics metric peak power per-channel by top",
	  "counts nothing" },
	{ LIVE, "task", EXCLUDES, "all-cpus cpu", "leaves the machine out" },
	{ LIVE, "by", EXCLUDES, SCOPES, "has a line for each task, cgroup or place" },
	{ LIVE, "peak power per-channel", EXCLUDES, TARGETS,
	  "is for a whole machine, and cannot follow a task or cgroup" },
	{ LIVE, "task pid tid", EXCLUDES, CPU_SCOPES, "follows tasks to any CPU" },
	{ SHOW, "per-channel", EXCLUDES, "power topdown td-level", "shows only memory traffic" },
	{ LIVE, "by", EXCLUDES, "for-each-cgroup", "looks inside only one cgroup, that of -G" },
	{ LIVE, "by", EXCLUDES, "no-multiplex", "cannot match the tasks of several runs" },
	{ LIVE, "no-multiplex", EXCLUDES, "pid tid", "needs the same work in each run" },
	{ LIVE, "no-multiplex", EXCLUDES, "interval-print prometheus", "gives only totals" },
	{ LIVE, "no-multiplex", EXCLUDES, "metric-no-group", "counts in groups" },
	{ CMD_RECORD, "store", EXCLUDES, "by per-thread per-channel", "adds tasks and memory controllers up" },
	{ CMD_RECORD, "store", EXCLUDES, "no-scale", "scales what it adds up" },
	{ SHOW, "metric-only", EXCLUDES, "hybrid-merge", "shows none of the counts that are merged" },
	{ SHOW, "table interval-clear", EXCLUDES, "field-separator json-output", "is for text" },
	{ CMD_REPORT, "svg", EXCLUDES, "output no-aggr per-core per-cluster per-cache per-die per-node per-thread per-channel",
	  "plots the whole machine and prints nothing" },
	{ CMD_REPORT, "folded", EXCLUDES, "output log-fd svg field-separator json-output interval-print limit",
	  "writes all the stacks and prints nothing" },
	{}
};
