// SPDX-License-Identifier: GPL-2.0
/* pstat-read [stat]: count and print. */
#include "cli/commands.h"
#include "live/session.h"

int cmd_stat(int argc, char **argv)
{
	struct options options;
	int status = options_parse(&options, CMD_STAT, argc, argv);

	if (status < 0)
		status = live_count(&options, NULL);
	options_free(&options);
	return status;
}
