// SPDX-License-Identifier: GPL-2.0
/* Opening and closing the input of report and script. */
#include <stdlib.h>

#include "cli/input.h"
#include "recording/format.h"

int with_input(unsigned int command, int argc, char **argv,
	       int (*use)(struct options *options, struct replay *replay))
{
	struct options options;
	int status = options_parse(&options, command, argc, argv);
	struct replay *replay;
	struct input in;

	if (status >= 0)
		goto free_options;
	status = EXIT_FAILURE;
	if (input_open(&in, options.input ?: RECORDING_DEFAULT_PATH))
		goto free_options;
	replay = replay_open(&in);
	if (!replay)
		goto close_input;

	status = abs(use(&options, replay));
	/* What could be read has been shown, but a script must learn that it was not all. */
	if (!status && replay->damaged)
		status = EXIT_FAILURE;
	replay->ops->close(replay);
close_input:
	input_close(&in);
free_options:
	options_free(&options);
	return status;
}
