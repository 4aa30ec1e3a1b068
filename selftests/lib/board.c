// SPDX-License-Identifier: GPL-2.0
/* Load modules and write the board's debugfs files, as board.sh does for shell tests. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/board.h"

#define UNLOAD_TRIES	1000
#define UNLOAD_PAUSE_US	10000

static int load(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	err = syscall(SYS_finit_module, fd, parameters, 0) && errno != EEXIST ? -errno : 0;
	close(fd);
	return err;
}

static int unload(const char *name)
{
	for (int i = 0; i < UNLOAD_TRIES; i++) {
		if (!syscall(SYS_delete_module, name, O_NONBLOCK) || errno == ENOENT)
			return 0;
		if (errno != EWOULDBLOCK)
			return -errno;
		usleep(UNLOAD_PAUSE_US);
	}
	return -EBUSY;
}

int uncore_load(void)
{
	if (!access("/sys/module/pstat_uncore", F_OK))
		return 0;
	/* An installed test runs in its collection's folder, below the module. */
	return load(getenv("PSTAT_KO") ?: "../pstat_uncore.ko", "");
}

int uncore_unload(void)
{
	return unload("pstat_uncore");
}

bool board_present(void)
{
	return getenv("PSTAT_BOARD");
}

int board_reset(void)
{
	const char *path = getenv("PSTAT_BOARD_KO");

	if (!path)
		return -ENODEV;
	return uncore_unload() ?: unload("intel_uncore") ?: unload("pstat_board") ?: load(path, "");
}

static int board_open(const char *file, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/kernel/debug/pstat_board/%s", file);
	return open(path, flags | O_CLOEXEC);
}

int board_set(const char *file, const char *format, ...)
{
	int fd = board_open(file, O_WRONLY), err;
	va_list args;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	err = vdprintf(fd, format, args) < 0 ? -errno : 0;
	va_end(args);
	close(fd);
	return err;
}

int board_get(const char *file, uint64_t *value)
{
	int fd = board_open(file, O_RDONLY), err;
	char text[32] = "";

	if (fd < 0)
		return -errno;
	err = read(fd, text, sizeof(text) - 1) < 0 ? -errno : 0;
	close(fd);
	*value = strtoull(text, NULL, 0);
	return err;
}

int board_imc_stop(void)
{
	return board_set("data_reads/rate", "0") ?: board_set("data_writes/rate", "0") ?:
	       board_set("gt_requests/rate", "0") ?: board_set("ia_requests/rate", "0") ?:
	       board_set("io_requests/rate", "0");
}
