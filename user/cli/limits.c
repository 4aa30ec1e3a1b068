// SPDX-License-Identifier: GPL-2.0
/* --peak, --power, --calibrate, and what they and --per-channel do not go with. */
#include <stdlib.h>

#include "cli/args.h"
#include "cli/flags.h"
#include "cli/limits.h"

static int take_peak(struct options *options)
{
	char *end;

	options->auto_peak = !strcmp(optarg, "auto");
	options->peak = options->auto_peak ? 0 : strtod(optarg, &end);
	if (options->auto_peak || (!*end && options->peak >= 1 && options->peak <= MAX_PEAK_MIB_PER_S))
		return 0;
	return fail("--peak takes auto, or the machine's MiB/s from 1 to %.0f, as in 24414: not '%.100s'",
		    MAX_PEAK_MIB_PER_S, optarg);
}

int limits_take_flag(struct options *options, int id)
{
	switch (id) {
	case FLAG_PEAK:
		return take_peak(options);
	case FLAG_POWER:
		options->power = true;
		return 0;
	case FLAG_CALIBRATE:
		options->calibrate = true;
		return 0;
	case FLAG_NO_SAVE:
		options->no_save = true;
		return 0;
	default:
		return 1;
	}
}

bool limits_suits_calibration(int id)
{
	return id == FLAG_CALIBRATE || id == FLAG_NO_SAVE || id == 'x' || id == 'j' || id == 'q' ||
	       id == 'v' || id == 'a' || id == FLAG_PER_NODE;
}

static int check_calibration(const struct options *options, int counting_flag)
{
	const struct flag *flag = flags;

	if (options->command)
		return fail("--calibrate runs a load of its own: drop '%s'", *options->command);
	if (!counting_flag)
		return 0;
	while (flag->id != counting_flag || !(flag->commands & CMD_STAT))
		flag++;
	return fail("--calibrate counts nothing: drop --%s, or use it in a second run", flag->name);
}

int limits_check(const struct options *options, int counting_flag)
{
	bool channels = options->selection.aggr == AGGR_CHANNEL;
	const char *flag = channels ? "--per-channel" : options->power ? "--power" : "--peak";

	if (options->calibrate)
		return check_calibration(options, counting_flag);
	if (options->no_save)
		return fail("--no-save is for --calibrate");
	if (!options_extras(options))
		return 0;
	if (options->null)
		return fail("-n counts nothing: drop it, or %s", flag);
	if (options_follow_tasks(options) || options_name_cgroups(options))
		return fail("%s is for a whole machine, and cannot follow a task or cgroup: use -a, or --top",
			    flag);
	if (channels && (options->power || options->selection.metrics.topdown))
		return fail("--per-channel shows only memory traffic: drop %s, or use --per-socket",
			    options->power ? "--power" : "--topdown");
	return 0;
}
