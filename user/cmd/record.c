// SPDX-License-Identifier: GPL-2.0
/* pstat-read record: count, print and store. */
#include "cmd/commands.h"
#include "live/live.h"
#include "source/file/format.h"

int cmd_record(int argc, char **argv)
{
	struct options options;
	int status = options_parse(&options, CMD_RECORD, argc, argv, NULL);

	if (status < 0)
		status = live_count(&options, options.output ?: RECORDING_DEFAULT_PATH);
	options_free(&options);
	return status;
}
