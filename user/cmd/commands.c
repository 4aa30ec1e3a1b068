// SPDX-License-Identifier: GPL-2.0
/* The table of subcommands. */
#include "cmd/commands.h"

const struct command commands[] = {
	{ "stat", cmd_stat, "count and print; the default" },
	{ "record", cmd_record, "count, print and store a run" },
	{ "report", cmd_report, "replay a recording, or what perf stat printed" },
	{ "script", cmd_script, "print a recording's raw readings" },
	{ "diff", cmd_diff, "compare two runs, and fail a CI job on a change" },
	{ "list", cmd_list, "list events and metrics" },
	{ "info", cmd_info, "say what can be measured here, and why not the rest" },
	{ "verify", cmd_verify, "check the counters against known work" },
	{}
};
