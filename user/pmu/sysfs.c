// SPDX-License-Identifier: GPL-2.0
/* Reading the files and folders of /sys and /proc. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmu/sysfs.h"

char *sysfs_read(char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	const char *rest = NULL;
	char *line = NULL, *text;
	size_t size;

	free(path);
	if (!file)
		return NULL;
	while (!rest && getline(&line, &size, file) >= 0)
		rest = skip_prefix(line, key);
	text = rest ? xstrndup(rest, strcspn(rest, "\n")) : NULL;
	free(line);
	fclose(file);
	return text;
}

/* Tell an event's own file from those beside it, such as "NAME.scale". */
static int has_no_dot(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

void sysfs_scan(char *path, struct names *names)
{
	struct dirent **entries = NULL;
	int nr = scandir(path, &entries, has_no_dot, versionsort);

	*names = (struct names){};
	for (int i = 0; i < nr; i++) {
		names_add(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(path);
}

long sysfs_to_number(char *text, long fallback)
{
	long number = text ? strtol(text, NULL, 0) : fallback;

	free(text);
	return number;
}

bool sysfs_to_set(char *text, struct cpuset *set)
{
	bool valid = cpuset_parse(set, text ?: "") || (text && !*text);

	free(text);
	return valid;
}
