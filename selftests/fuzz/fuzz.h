/* SPDX-License-Identifier: GPL-2.0 */
/* Handing the fuzzer's bytes to the reader: as a file to a subcommand, or as an argument. */
#ifndef PSTAT_FUZZ_H
#define PSTAT_FUZZ_H

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds @data until the next call. */
static inline char *as_file(const uint8_t *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

/* A new string. */
static inline char *as_argument(const uint8_t *data, size_t size)
{
	return xstrndup(size ? (const char *)data : "", size);
}

static inline int call(char **argv)
{
	int argc = 0;

	while (argv[argc])
		argc++;
	optind = 0;
	return cmd_main(argc, argv);
}

/* Replay a file, in a format that its size picks, and compare it with itself. */
static inline void replay_and_compare(char *path, size_t size)
{
	static char *const flags[] = { "--summary", "-x,", "-j", "--metric-only" };
	int status;

	call((char *[]){ "pstat-read", "report", flags[size % ARRAY_SIZE(flags)], path, NULL });
	status = call((char *[]){ "pstat-read", "diff", "-j", "--fail-if", "cycles>+0",
						"--fail-if", "elapsed<-0%", path, path, NULL });
	assert(status == EXIT_SUCCESS || status == EXIT_FAILURE);
}

#endif
