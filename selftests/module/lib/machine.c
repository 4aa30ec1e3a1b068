// SPDX-License-Identifier: GPL-2.0
/* Read and write sysfs, procfs and the kernel's log. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine.h"

static __printf(2, 0) int open_path(int flags, const char *format, va_list args)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, args);
	return open(path, flags | O_CLOEXEC);
}

long read_number(const char *path_format, ...)
{
	char text[32] = "";
	va_list args;
	long value;
	int fd;

	va_start(args, path_format);
	fd = open_path(O_RDONLY, path_format, args);
	va_end(args);
	if (fd < 0)
		return -errno;
	value = read(fd, text, sizeof(text) - 1) < 0 ? -errno : strtol(text, NULL, 0);
	close(fd);
	return value;
}

int write_text(const char *text, const char *path_format, ...)
{
	va_list args;
	int fd, err;

	va_start(args, path_format);
	fd = open_path(O_WRONLY, path_format, args);
	va_end(args);
	if (fd < 0)
		return -errno;
	err = write_all(fd, text, strlen(text));
	close(fd);
	return err;
}

int set_cpu_online(int cpu, bool online)
{
	return write_text(online ? "1" : "0", "/sys/devices/system/cpu/cpu%d/online", cpu);
}

int set_other_cpus_online(bool online)
{
	int err = 0;

	for (int cpu = 1; cpu < sysconf(_SC_NPROCESSORS_CONF) && !err; cpu++)
		err = set_cpu_online(cpu, online);
	return err;
}

int run_on_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}

int suspend_machine(void)
{
	return write_text("1", "/sys/module/suspend/parameters/pm_test_delay") ?:
	       write_text("0", "/sys/power/sync_on_suspend") ?:
	       write_text("deep", "/sys/power/mem_sleep") ?:
	       write_text("processors", "/sys/power/pm_test") ?:
	       write_text("mem", "/sys/power/state") ?: write_text("none", "/sys/power/pm_test");
}

const char *module_log(void)
{
	static char lines[4096];
	static int fd = -1;
	char record[8192];
	ssize_t len;

	if (fd < 0) {
		fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		lseek(fd, 0, SEEK_END);
	}

	lines[0] = '\0';
	while ((len = read(fd, record, sizeof(record) - 1)) > 0) {
		const char *text;

		record[len] = '\0';
		text = strstr(record, ";pstat_uncore: ");
		/* The kernel speaks of tainting under the module's name. */
		if (text && !strstr(text, "taint"))
			strncat(lines, text + 1, sizeof(lines) - strlen(lines) - 1);
	}
	return lines;
}
