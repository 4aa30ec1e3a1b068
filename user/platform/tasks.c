// SPDX-License-Identifier: GPL-2.0
/* Asking /proc about tasks, any of which may end at any moment. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "platform/tasks.h"

/* A name may hold line ends of its own, so only the last byte is cut off. */
char *task_name(int tid)
{
	char text[128];
	ssize_t len;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/comm", tid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	len = read(fd, text, sizeof(text));
	close(fd);
	return len > 0 ? xstrndup(text, len - 1) : NULL;
}

int task_process(int tid)
{
	char line[256];
	int pid = 0;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	file = fopen(line, "re");
	if (!file)
		return 0;
	while (!pid && fgets(line, sizeof(line), file)) {
		const char *number = skip_prefix(line, "Tgid:");

		pid = number ? (int)strtol(number, NULL, 10) : 0;
	}
	fclose(file);
	return pid;
}

bool task_exists(int pid, int tid)
{
	return !tgkill(pid, tid, 0) || errno != ESRCH;
}

int *task_threads(int pid, int *nr)
{
	char *path = xasprintf("/proc/%d/task", pid);
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int *tids = NULL;
	u64 tid;

	*nr = 0;
	while (folder && (entry = readdir(folder))) {
		if (!parse_u64(entry->d_name, 10, &tid))
			continue;
		tids = xreallocarray(tids, *nr + 1, sizeof(*tids));
		tids[(*nr)++] = (int)tid;
	}
	if (folder)
		closedir(folder);
	free(path);
	return tids;
}
