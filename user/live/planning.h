/* SPDX-License-Identifier: GPL-2.0 */
/* From the command line to the plan of a live run. */
#ifndef PSTAT_LIVE_PLANNING_H
#define PSTAT_LIVE_PLANNING_H

#include "cli/options.h"

/* How much a plan asks the kernel for. Each is tried if the one before is refused. */
enum privilege {
	PRIVILEGE_ALL,
	PRIVILEGE_OWN_TASKS,	/* a command, without the machine's devices */
	PRIVILEGE_USER_MODE,
};

struct planning {
	const struct options *options;
	enum privilege privilege;
	bool lost_devices;	/* a plan with more privilege had some */
	bool samples_in_software;	/* the machine cannot sample its cycles */
	const char *experiment;	/* as plan.experiment */
	struct selection selection;	/* the options', with the groups of metrics that text shows */

	/* The rest is set by plan_make(). */
	struct plan plan;
	int nr_named;		/* the first events, which -e has named */
	/* Why a part of the default output was not planned; empty if it was. */
	struct reason no_bandwidth, no_topdown, no_peak, no_power, no_traffic;
};

/* Returns 0 or, after printing an error, -1 or -EXIT_USAGE. plan_free() is due either way. */
int plan_make(struct planning *planning);
/* The kernel has refused the plan. Lower the privilege, or return false if that cannot help. */
bool plan_ask_for_less(struct planning *planning);
/* The source is open. If it cannot sample the default events, have the next plan take others, and return true. */
bool plan_ask_for_software(struct planning *planning);

/* Once the counters are open. Fails, with a message, if none of them counts. */
int check_countable(const struct planning *planning);
/* Say what was given up for want of privilege, if anything. */
void note_privilege(const struct planning *planning);
/* Say which peak --peak auto has found, and in one line what was wanted but cannot be shown. */
void note_shortfall(const struct planning *planning, const struct view *view);

#endif
