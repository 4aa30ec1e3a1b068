// SPDX-License-Identifier: GPL-2.0
/* Opening and closing the input of report and script. */
#include <stdlib.h>

#include "cmd/replaying.h"
#include "diff/ranking.h"
#include "util/stream.h"
#include "source/import/format.h"
#include "source/file/format.h"

/* Whether the flags make sense for a profile from perf report, which holds no counts. */
static bool allows_profile(const struct options *options)
{
	const struct selection *selection = &options->selection;

	return !options->nr_events && !options->interval && !options->has_aggr &&
	       !selection->order.by && !selection->order.limit && !selection->order.sort &&
	       !options->cgroups.nr && !selection->count && !selection->from && !selection->to &&
	       !selection->phase && !selection->metrics.selected.nr && !selection->metrics.defined.nr &&
	       !options_extras(options) && !options->output && options->log_fd < 0 && !options->svg;
}

static int list_profile(const struct options *options, struct input *in)
{
	struct table_style style = {
		.separator = options->style.separator,
		.json = options->style.json,
	};

	if (refuse_overwrite("/dev/stdout", &in->stat))
		return EXIT_FAILURE;
	return ranking_print(in, &style);
}

int with_replay(unsigned int command, int argc, char **argv,
		int (*use)(struct options *options, struct replay *replay))
{
	struct options options;
	int status = options_parse(&options, command, argc, argv, NULL);
	struct replay *replay;
	struct input in;
	int profile;

	if (status >= 0)
		goto free_options;
	status = EXIT_FAILURE;
	if (input_open(&in, options.input ?: RECORDING_DEFAULT_PATH))
		goto free_options;
	profile = command == CMD_REPORT && allows_profile(&options) ? import_is_profile(&in) : 0;
	if (profile > 0)
		status = list_profile(&options, &in);
	replay = profile ? NULL : replay_open(&in);
	if (!replay)
		goto close_input;

	status = abs(use(&options, replay));
	/* What could be read has been shown, but a script must learn that it was not all. */
	if (!status && replay->damaged)
		status = EXIT_FAILURE;
	source_close(&replay->source);
close_input:
	input_close(&in);
free_options:
	options_free(&options);
	return status;
}
