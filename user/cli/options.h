/* SPDX-License-Identifier: GPL-2.0 */
/* The flags that counting, recording and replaying share. */
#ifndef PSTAT_CLI_OPTIONS_H
#define PSTAT_CLI_OPTIONS_H

#include "output/layout.h"
#include "aggr/pipeline.h"
#include "source/file/writer.h"
#include "source/source.h"

#define CMD_STAT	BIT(0)
#define CMD_RECORD	BIT(1)
#define CMD_REPORT	BIT(2)
#define CMD_SCRIPT	BIT(3)
#define CMD_LIVE	(CMD_STAT | CMD_RECORD)

/* --control: where commands come from, and where they are acknowledged. */
struct control_place {
	bool given;
	char *fifos[2];		/* NULL with descriptors; the second may be NULL anyway */
	int fds[2];		/* the second is -1 if there is none */
};

struct options {
	/* What to count */
	const char **events;	/* each -e */
	char **filters;		/* of each, or NULL */
	int nr_events;
	bool all_cpus;
	const char *cpu_list;
	enum source_choice source;
	char **command;		/* or NULL */
	char *pre, *post;	/* shell commands, or NULL */
	int details;		/* how many -d */
	char mode;		/* as plan.mode */
	bool null;
	bool no_merge;
	bool no_groups;
	bool no_multiplex;
	bool no_scale;
	bool sync;

	/* For whom */
	bool task;
	char *pids, *tids;	/* or NULL */
	struct names cgroups;	/* of -G, with "" for each empty place */
	const char *each_cgroup;
	bool no_inherit;
	bool resctrl;
	bool top;
	bool forced_task;	/* @task was not asked for, but more is not permitted */
	bool forced_mode;	/* the same for @mode */

	/* Memory's limit */
	bool calibrate;
	bool no_save;
	bool power;
	bool auto_peak;
	double peak;		/* MiB/s; 0 if none was given */

	/* When, in ns; 0 if not given */
	u64 interval;
	u64 timeout;
	u64 delay;
	const char *experiment;	/* as plan.experiment */
	int nr_runs;
	bool forever;		/* -r 0: one run after another, each with its own totals */
	bool starts_disabled;	/* -D -1 */
	struct control_place control;
	const char *mark;	/* to make, in place of counting */

	/* What to show, and where */
	struct selection selection;
	int cache_level;	/* of --per-cache; 0 for the last */
	bool has_aggr;
	bool has_level;
	struct style style;
	const char *input;
	const char *output;
	int log_fd;		/* or -1 */
	bool append;
	bool quiet;
	bool verbose;
	struct storage storage;
	const char *prometheus;
	const char *svg;
};

static inline bool options_follow_tasks(const struct options *options)
{
	return options->task || options->pids || options->tids;
}

static inline bool options_name_cgroups(const struct options *options)
{
	return options->cgroups.nr || options->each_cgroup;
}

/* Whether the command line says what is counted, be it the whole machine. */
static inline bool options_name_a_target(const struct options *options)
{
	return options->all_cpus || options->cpu_list || options_follow_tasks(options) ||
	       options_name_cgroups(options) || options->selection.order.by;
}

/* The GROUP_* that the flags ask for. */
unsigned int options_extras(const struct options *options);
/* Whether the figures go as text to a terminal, if they go to @path, else to --log-fd, else to @fd. */
bool options_print_to_terminal(const struct options *options, const char *path, int fd);

/*
 * Returns -1 to go on, or the status to exit with. Free @options either way. For --help,
 * @introduce prints what stands between the usage line and the flags; it may be NULL.
 */
int options_parse(struct options *options, unsigned int command, int argc, char **argv,
		  void (*introduce)(void));
void options_free(struct options *options);
/* Of a command that counts, without acting on any flag. */
int options_first_operand(unsigned int command, int argc, char **argv);

/* The sink that prints to @path, else to --log-fd, else to @fd. NULL after printing an error. */
struct sink *options_layout(const struct options *options, const char *path, int fd);

#endif
