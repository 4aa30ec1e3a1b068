/* SPDX-License-Identifier: GPL-2.0 */
/* What a command line says. It does not change once it is parsed. */
#ifndef PSTAT_CLI_OPTIONS_H
#define PSTAT_CLI_OPTIONS_H

#include "source/file/writer.h"
#include "source/source.h"
#include "report/layout.h"
#include "render/printer.h"

#define CMD_STAT	BIT(0)
#define CMD_RECORD	BIT(1)
#define CMD_REPORT	BIT(2)
#define CMD_SCRIPT	BIT(3)
#define CMD_DIFF	BIT(4)
#define CMD_LIST	BIT(5)
#define CMD_INFO	BIT(6)
#define CMD_VERIFY	BIT(7)
#define CMD_LIVE	(CMD_STAT | CMD_RECORD)

#define MAX_RUNS	100000

/* --control: where commands come from, and where they are acknowledged. */
struct control_place {
	bool given;
	char *fifos[2];		/* NULL with descriptors; the second may be NULL anyway */
	int fds[2];		/* the second is -1 if there is none */
};

/* The values of diff -c. */
enum compute { COMPUTE_DELTA, COMPUTE_RATIO, COMPUTE_SORTED_DELTA, COMPUTE_SORTED_RATIO };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, so its members go by topic */
struct options {
	unsigned int subcommand;	/* CMD_* */
	char **operands;	/* up to a NULL */
	int nr_operands;

	/* What to count */
	struct names events;	/* each -e */
	struct names filters;	/* of each; empty if it has none */
	enum source_choice source;
	int details;		/* how many -d */
	bool all_user, all_kernel;
	bool null;
	bool no_merge;
	bool no_groups;
	bool no_multiplex;
	bool no_scale;
	bool power;
	bool auto_peak;
	struct sampling sampling;	/* without its key and its plan */
	bool has_children;
	double peak;		/* MiB/s; 0 if none was given */

	/* For whom */
	char **command;		/* or NULL */
	bool task;		/* COMMAND is followed */
	bool with_machine;	/* and the machine's devices are counted beside it */
	bool all_cpus;
	const char *cpu_list;
	char *pids, *tids;	/* or NULL */
	struct names cgroups;	/* of -G, with "" for each empty place */
	const char *each_cgroup;
	bool no_inherit;
	bool resctrl;

	/* When, in ns; 0 if not given */
	u64 interval;
	u64 timeout;
	u64 delay;
	int nr_runs;		/* 0: one after another for ever, each with its own totals */
	bool starts_disabled;	/* -D -1 */
	struct control_place control;
	const char *pre, *post;	/* shell commands, or NULL */
	bool sync;

	/* What to show, and where */
	struct selection selection;
	int cache_level;	/* of --per-cache; 0 for the last */
	bool has_aggr;
	bool has_level;
	struct layout_options layout;
	struct style style;
	const char *input;
	const char *output;
	int log_fd;		/* or -1 */
	bool append;
	bool quiet;
	bool verbose;
	bool top;
	struct storage storage;
	const char *label;
	const char *prometheus;
	const char *svg;
	const char *folded;

	/* In place of counting */
	const char *mark;
	bool calibrate;
	bool no_save;

	/* diff */
	enum compute compute;
	bool baseline_only;
	struct names gates;	/* each --fail-if */
	bool significant;
	bool run;
	bool sequential;	/* --run without -r: @nr_runs come before the first look at the results */
	u64 max_time;		/* ns; 0 if not given */
	int nr_warmups;
	const char *keep;
	bool show_output;

	/* verify */
	u64 size;		/* MiB, or 0 */
	const char *only;
};

static inline bool options_follow_tasks(const struct options *options)
{
	return options->task || options->pids || options->tids;
}

static inline bool options_name_cgroups(const struct options *options)
{
	return options->cgroups.nr || options->each_cgroup;
}

/* Whether it asks for a profile, which has nothing but samples. */
static inline bool options_sample(const struct options *options)
{
	return options->selection.order.key && !options->top;
}

/* The GROUP_* of metrics that the flags ask for. */
unsigned int options_groups(const struct options *options);

/* Returns -1 to go on, or the status to exit with. Free @options either way. */
int options_parse(struct options *options, unsigned int subcommand, int argc, char **argv);
void options_free(struct options *options);
/* Of stat, without acting on any flag. */
int options_first_operand(int argc, char **argv);

/* Make --per-thread mean --by thread, with every thread and in perf's rows. */
void select_each_thread(struct selection *selection, struct layout_options *layout);

/*
 * The renderer that prints to @path, else to --log-fd, else to @fd, for a layout that @has_columns
 * or rows. NULL after printing an error.
 */
struct renderer *options_printer(const struct options *options, bool has_columns, const char *path, int fd);

/* The exit status of a command that printed through stdio. */
int finish_stdout(void);

#endif
