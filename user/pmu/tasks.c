// SPDX-License-Identifier: GPL-2.0
/*
 * Asking /proc about tasks, any of which may end at any moment.
 *
 * /proc has the ids of the PID namespace that mounted it. That is an outer one in a container that
 * has not mounted its own, and there the same number is another task's.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu/sysfs.h"
#include "pmu/tasks.h"

#define MAX_DEPTH	33	/* of PID namespaces, with the first */
/* The inode of the first, in every kernel. */
#define FIRST_NAMESPACE	0xeffffffc
/* From Linux 6.9 on, this lets pidfd_open() take any thread. */
#define ANY_THREAD	O_EXCL

/* The numbers after @key in the file @path_fmt of @id. Returns how many there are. */
static int read_ids(const char *path_fmt, int id, const char *key, int ids[MAX_DEPTH])
{
	char line[512], *at = NULL, *end;
	FILE *file;
	int nr = 0;

	snprintf(line, sizeof(line), path_fmt, id);
	file = fopen(line, "re");
	while (file && !at && fgets(line, sizeof(line), file))
		at = skip_prefix(line, key) ? line + strlen(key) : NULL;
	for (; at && nr < MAX_DEPTH; at = end) {
		ids[nr] = (int)strtol(at, &end, 10);
		if (end == at)
			break;
		nr++;
	}
	if (file)
		fclose(file);
	return nr;
}

/* The one of a task's ids under @key that holds @depth namespaces below that of /proc; or 0. */
static int status_id(int in_proc, const char *key, int depth)
{
	int ids[MAX_DEPTH];

	return read_ids("/proc/%d/status", in_proc, key, ids) > depth ? ids[depth] : 0;
}

/* How many namespaces lie between that of /proc and ours; -1 if it does not show ours at all. */
static int own_depth(void)
{
	static int depth = -2;
	int ids[MAX_DEPTH];

	if (depth == -2 && access("/proc/self", F_OK))
		depth = -1;
	else if (depth == -2)
		depth = (read_ids("/proc/self/status", 0, "NSpid:", ids) ?: 1) - 1;
	return depth;
}

bool tasks_are_shown(void)
{
	return own_depth() >= 0;
}

bool tasks_are_confined(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) || st.st_ino != FIRST_NAMESPACE;
}

u64 task_clock_offset(void)
{
	char *line = sysfs_text("/proc/self/timens_offsets"), *at = line ? strchr(line, ' ') : NULL;
	u64 offset = at ? (u64)strtoll(at, &at, 10) * NSEC_PER_SEC : 0;

	offset += at ? strtoull(at, NULL, 10) : 0;
	free(line);
	return offset;
}

static int by_pidfd(int id, unsigned int flags)
{
	int ids[MAX_DEPTH], fd = (int)syscall(SYS_pidfd_open, id, flags);
	bool found = fd >= 0 && read_ids("/proc/self/fdinfo/%d", fd, "Pid:", ids) && ids[0] > 0;

	if (fd >= 0)
		close(fd);
	return found ? ids[0] : 0;
}

/* A new array of the *@nr threads in the folder of a process, as /proc numbers them. */
static int *list_threads(int in_proc, int *nr)
{
	char *path = xasprintf("/proc/%d/task", in_proc);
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

int task_in_proc(int pid, int tid)
{
	int found, nr, *tids;

	if (own_depth() <= 0)
		return own_depth() ? 0 : tid;
	found = by_pidfd(tid, 0) ?: by_pidfd(tid, ANY_THREAD);
	if (found || !pid)
		return found;
	tids = list_threads(by_pidfd(pid, 0), &nr);
	while (nr-- && !found)
		found = status_id(tids[nr], "NSpid:", own_depth()) == tid ? tids[nr] : 0;
	free(tids);
	return found;
}

/* A name may hold line ends of its own, so only the last byte is cut off. */
char *task_name(int pid, int tid)
{
	char text[128];
	ssize_t len;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/comm", task_in_proc(pid, tid));
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	len = read(fd, text, sizeof(text));
	close(fd);
	return len > 0 ? xstrndup(text, len - 1) : NULL;
}

int task_process(int tid)
{
	return own_depth() > 0 ? status_id(task_in_proc(0, tid), "NStgid:", own_depth()) :
				 status_id(task_in_proc(0, tid), "Tgid:", 0);
}

bool task_exists(int pid, int tid)
{
	return !tgkill(pid, tid, 0) || errno != ESRCH;
}

int *task_threads(int pid, int *nr)
{
	int *tids = list_threads(task_in_proc(pid, pid), nr), nr_listed = *nr;

	if (own_depth() <= 0)
		return tids;
	*nr = 0;
	for (int i = 0; i < nr_listed; i++) {
		tids[*nr] = status_id(tids[i], "NSpid:", own_depth());
		*nr += tids[*nr] != 0;
	}
	return tids;
}

bool task_descends(int pid, int ancestor)
{
	int at = task_in_proc(pid, pid), goal = task_in_proc(ancestor, ancestor);

	while (at && at != goal)
		at = status_id(at, "PPid:", 0);
	return at;
}

static void add_children(struct handles *handles, int in_proc)
{
	int nr, *tids = list_threads(in_proc, &nr);

	for (int i = 0; i < nr; i++) {
		char *list = sysfs_text("/proc/%d/task/%d/children", in_proc, tids[i]), *at = list;

		for (int child; at && (child = (int)strtol(at, &at, 10));) {
			char *path = xasprintf("/proc/%d", child);

			handles->fds = xreallocarray(handles->fds, handles->nr + 1, sizeof(int));
			handles->fds[handles->nr++] = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
			free(path);
			add_children(handles, child);
		}
		free(list);
	}
	free(tids);
}

void handles_add_descendants(struct handles *handles, int pid)
{
	add_children(handles, task_in_proc(pid, pid));
}

bool handles_signal(const struct handles *handles, int number)
{
	bool any = false;

	for (int i = 0; i < handles->nr; i++)
		any |= !syscall(SYS_pidfd_send_signal, handles->fds[i], number, NULL, 0);
	return any;
}

void handles_close(struct handles *handles)
{
	while (handles->nr--)
		if (handles->fds[handles->nr] >= 0)
			close(handles->fds[handles->nr]);
	free(handles->fds);
	*handles = (struct handles){};
}
