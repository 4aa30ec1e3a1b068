// SPDX-License-Identifier: GPL-2.0
/*
 * The workload of the combinations: job spin|sleep MS FILE [PHASE...]
 *
 * It takes MS in all, or in each phase, and moves 1,000 MiB each time by a write to the board's FILE.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/util.h"
#include "pstat_mark.h"

static void work(bool spins, u64 ms, const char *step)
{
	u64 end = clock_ns(CLOCK_MONOTONIC) + ms * NSEC_PER_MSEC;
	int fd = open(step, O_WRONLY | O_CLOEXEC);

	if (dprintf(fd, "%d\n", 1000 * 16384) < 0 || close(fd))
		err(EXIT_FAILURE, "%s", step);
	while (clock_ns(CLOCK_MONOTONIC) < end)
		if (!spins)
			usleep(10000);
}

int main(int argc, char **argv)
{
	u64 ms;

	if (argc < 4 || !parse_u64(argv[2], 10, &ms))
		errx(EXIT_USAGE, "the top of job.c says how it is called");
	for (int i = 4; i < argc + (argc == 4); i++) {
		if (argv[i] && pstat_mark(argv[i]))
			errx(EXIT_FAILURE, "the mark %s was refused", argv[i]);
		work(!strcmp(argv[1], "spin"), ms, argv[3]);
	}
	return 0;
}
