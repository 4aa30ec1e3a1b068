// SPDX-License-Identifier: GPL-2.0
/* Reading the one-line files of /sys and /proc. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/sysfs.h"

static __printf(1, 0) char *first_line(const char *path_fmt, va_list args)
{
	char path[PATH_MAX], *line = NULL;
	size_t size;
	FILE *file;

	vsnprintf(path, sizeof(path), path_fmt, args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getline(&line, &size, file) < 0) {
		free(line);
		line = NULL;
	} else {
		line[strcspn(line, "\n")] = '\0';
	}
	fclose(file);
	return line;
}

char *sysfs_text(const char *path_fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, path_fmt);
	line = first_line(path_fmt, args);
	va_end(args);
	return line;
}

long sysfs_number(long fallback, const char *path_fmt, ...)
{
	va_list args;
	long number;
	char *line;

	va_start(args, path_fmt);
	line = first_line(path_fmt, args);
	va_end(args);
	number = line ? strtol(line, NULL, 0) : fallback;
	free(line);
	return number;
}
