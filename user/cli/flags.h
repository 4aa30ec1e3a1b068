/* SPDX-License-Identifier: GPL-2.0 */
/* The table of flags, which both the parser and --help read. */
#ifndef PSTAT_CLI_FLAGS_H
#define PSTAT_CLI_FLAGS_H

#include "cli/options.h"

/* A flag's id is its letter, or one of these. */
enum {
	FLAG_LONG_ONLY = 256,
	FLAG_APPEND,
	FLAG_COLOR,
	FLAG_INTERVAL_COUNT,
	FLAG_LOG_FD,
	FLAG_METRIC,
	FLAG_METRIC_ONLY,
	FLAG_NO_BIG_NUM,
	FLAG_NO_CSV_SUMMARY,
	FLAG_NO_METRIC_ONLY,
	FLAG_PER_CORE,
	FLAG_PER_DIE,
	FLAG_PER_SOCKET,
	FLAG_PROMETHEUS,
	FLAG_SOURCE,
	FLAG_STORE,
	FLAG_SUMMARY,
	FLAG_SVG,
	FLAG_TD_LEVEL,
	FLAG_TIME,
	FLAG_TIMEOUT,
	FLAG_TIMESTAMP,
	FLAG_TOPDOWN,
	/* These must be spelt in full, so that the others keep their abbreviations. */
	FLAG_IN_FULL,
	FLAG_ALL_KERNEL,
	FLAG_ALL_USER,
	FLAG_BY,
	FLAG_CALIBRATE,
	FLAG_CATALOG,
	FLAG_CONTROL,
	FLAG_EACH_CGROUP,
	FLAG_FILTER,
	FLAG_HYBRID_MERGE,
	FLAG_INTERVAL_CLEAR,
	FLAG_LIMIT,
	FLAG_MARK,
	FLAG_NO_GROUPS,
	FLAG_NO_MERGE,
	FLAG_NO_MULTIPLEX,
	FLAG_NO_SAVE,
	FLAG_NO_SCALE,
	FLAG_PEAK,
	FLAG_PER_CACHE,
	FLAG_PER_CHANNEL,
	FLAG_PER_CLUSTER,
	FLAG_PER_NODE,
	FLAG_PER_THREAD,
	FLAG_PHASE,
	FLAG_POST,
	FLAG_POWER,
	FLAG_PRE,
	FLAG_RESCTRL,
	FLAG_SCALE,
	FLAG_SORT,
	FLAG_TABLE,
	FLAG_TASK,
	FLAG_TOP,
};

struct flag {
	int id;
	unsigned int commands;	/* CMD_* */
	const char *name;
	const char *value;	/* its name in the help, or NULL; "[...]" if optional */
	const char *help;
};

static inline bool flag_needs_full_name(const struct flag *flag)
{
	return flag->id > FLAG_IN_FULL || flag->id == 'd' || flag->id == 'n' || flag->id == 'G' ||
	       flag->id == 't' || flag->id == 'S';
}

/* Up to an empty entry. */
extern const struct flag flags[];

void print_help(unsigned int command, void (*introduce)(void));

/*
 * If the flag that getopt_long() has just refused belongs to perf stat or to
 * another subcommand, say so and return true.
 */
bool explain_foreign_flag(char **argv, unsigned int command);

#endif
