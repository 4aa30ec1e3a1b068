// SPDX-License-Identifier: GPL-2.0
/* Every flag, with its help, and those of perf stat that we lack. */
#include <getopt.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/flags.h"

#define LIVE	(CMD_STAT | CMD_RECORD)
#define SHOW	(LIVE | CMD_REPORT)
#define REPLAY	(CMD_REPORT | CMD_SCRIPT)

const struct flag flags[] = {
	{ 'i', "input", "FILE", REPLAY, "read FILE; - is standard input (pstat.data)" },
	{ 'e', "event", "LIST", LIVE, "count these events; see 'pstat-read list'" },
	{ 'e', "event", "LIST", CMD_REPORT, "show only these events" },
	{ FLAG_TOPDOWN, "topdown", NULL, SHOW, "show where the pipeline slots go" },
	{ FLAG_TD_LEVEL, "td-level", "N", SHOW, "topdown level 1 or 2; 0 is the deepest" },
	{ 'a', "all-cpus", NULL, SHOW, "the whole machine, which is the default" },
	{ 'C', "cpu", "LIST", LIVE, "only these CPUs, as in 0-2,5" },
	{ FLAG_SOURCE, "source", "NAME", LIVE, "auto, module or direct" },

	{ 'I', "interval-print", "MS", LIVE, "print every MS milliseconds" },
	{ 'I', "interval-print", "MS", CMD_REPORT, "merge to a multiple of the recorded interval" },
	{ FLAG_INTERVAL_COUNT, "interval-count", "N", SHOW, "stop after N intervals" },
	{ FLAG_TIME, "time", "START,STOP", CMD_REPORT, "only this part, in seconds" },
	{ FLAG_TIMEOUT, "timeout", "MS", LIVE, "stop, and end the workload, after MS" },
	{ 'D', "delay", "MS", LIVE, "start counting only after MS" },
	{ 'r', "repeat", "N", LIVE, "run the workload N times; print mean and spread" },
	{ FLAG_SUMMARY, "summary", NULL, SHOW, "print totals after the intervals" },

	{ 'A', "no-aggr", NULL, SHOW, "figures per CPU" },
	{ FLAG_PER_CORE, "per-core", NULL, SHOW, "figures per core" },
	{ FLAG_PER_DIE, "per-die", NULL, SHOW, "figures per die" },
	{ FLAG_PER_SOCKET, "per-socket", NULL, SHOW, "figures per socket" },

	{ 'x', "field-separator", "SEP", SHOW, "CSV, in perf stat's column order" },
	{ 'j', "json-output", NULL, SHOW, "JSON, with perf stat's keys" },
	{ FLAG_METRIC_ONLY, "metric-only", NULL, SHOW, "a column per metric" },
	{ FLAG_NO_METRIC_ONLY, "no-metric-only", NULL, SHOW, "a row per event" },
	{ FLAG_NO_CSV_SUMMARY, "no-csv-summary", NULL, SHOW, "no 'summary' field in CSV totals" },
	{ FLAG_TIMESTAMP, "timestamp", NULL, SHOW, "add the time in UTC" },
	{ 'B', "big-num", NULL, SHOW, "group digits as the locale does" },
	{ FLAG_NO_BIG_NUM, "no-big-num", NULL, SHOW, "do not group digits" },
	{ FLAG_COLOR, "color", "[WHEN]", SHOW, "auto, always or never" },

	{ 'o', "output", "FILE", CMD_STAT | CMD_REPORT, "print to FILE" },
	{ 'o', "output", "FILE", CMD_RECORD, "record to FILE (pstat.data)" },
	{ FLAG_APPEND, "append", NULL, CMD_STAT | CMD_REPORT, "add to the file of -o" },
	{ FLAG_LOG_FD, "log-fd", "N", SHOW, "print to this file descriptor" },
	{ FLAG_PROMETHEUS, "prometheus", "FILE", LIVE, "keep FILE current for node_exporter" },
	{ FLAG_SVG, "svg", "FILE", CMD_REPORT, "plot a timeline" },
	{ 'q', "quiet", NULL, LIVE, "print no figures" },
	{ 'v', "verbose", NULL, SHOW, "say which source is used, and why" },
	{ 'h', "help", NULL, SHOW | CMD_SCRIPT, "print this help" },
	{ 'V', "version", NULL, CMD_STAT, "print the version" },
	{}
};

#define PER_TASK	"counting is system-wide; narrow it with -C"
#define NO_METRICS	"use --topdown, --td-level or --metric-only"

static const struct {
	int letter;
	const char *name;
	const char *advice;
} perf_only[] = {
	{ 'p', "pid", PER_TASK }, { 't', "tid", PER_TASK }, { 'G', "cgroup", PER_TASK },
	{ 'i', "no-inherit", PER_TASK }, { 'b', "bpf-prog", PER_TASK },
	{ 0, "per-thread", PER_TASK }, { 0, "for-each-cgroup", PER_TASK },
	{ 'M', "metrics", NO_METRICS }, { 0, "metric-no-group", NO_METRICS },
	{ 0, "metric-no-merge", NO_METRICS }, { 0, "metric-no-threshold", NO_METRICS },
	{ 'd', "detailed", "name the cache events with -e" },
	{ 'g', "group", "write the group as -e '{a,b}'" },
	{ 0, "all-user", "add :u to the events" }, { 0, "all-kernel", "add :k to the events" },
	{ 0, "per-node", "use --per-socket" }, { 0, "per-cache", "use --per-die" },
	{ 0, "per-cluster", "use --per-core" }, { 0, "percore-show-thread", "use --per-core" },
	{ 0, "no-merge", "name each PMU with -e" }, { 0, "cputype", "choose the CPUs with -C" },
	{ 0, "scale", "counts are always scaled" }, { 0, "no-scale", "see 'pstat-read script'" },
	{ 'n', "null", NULL }, { 'S', "sync", NULL }, { 'T', "transaction", NULL },
	{ 0, "control", NULL }, { 0, "filter", NULL }, { 0, "hybrid-merge", NULL },
	{ 0, "interval-clear", NULL }, { 0, "iostat", NULL }, { 0, "pre", NULL },
	{ 0, "post", NULL }, { 0, "smi-cost", NULL }, { 0, "table", NULL },
	{ 0, "bpf-counters", NULL }, { 0, "pfm-events", NULL },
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

void print_help(unsigned int command)
{
	printf("Usage: %s [FLAGS] %s\n\n", command_name(command),
	       command & LIVE ? "[[--] COMMAND...]" : "[FILE]");
	if (command == CMD_STAT) {
		puts("Shows DRAM traffic and where the CPU's pipeline slots go. Try: pstat-read -I 500\n\nSubcommands, each with its own --help:");
		for (const struct command *sub = commands; sub->name; sub++)
			printf("  %-8s%s\n", sub->name, sub->help);
		puts("");
	}
	puts("Flags:");
	for (const struct flag *flag = flags; flag->name; flag++)
		if (flag->commands & command)
			print_flag(flag);
}
