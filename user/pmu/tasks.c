// SPDX-License-Identifier: GPL-2.0
/*
 * Asking /proc about tasks, any of which may end at any moment.
 *
 * /proc has the ids of the PID namespace that mounted it. That is an outer one in a container that
 * has not mounted its own, and there the same number is another task's.
 */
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

/* The inode of the first PID namespace, in every kernel. */
#define FIRST_NAMESPACE	0xeffffffc
/* From Linux 6.9 on, this lets pidfd_open() take any thread. */
#define ANY_THREAD	O_EXCL

/* The one of a task's ids under @key that holds @depth namespaces below that of /proc; or 0. */
static int status_id(int in_proc, const char *key, int depth)
{
	char *ids = sysfs_field(key, "/proc/%d/status", in_proc), *at = ids;
	int id = 0;

	for (int i = 0; ids && i <= depth; i++)
		id = (int)strtol(at, &at, 10);
	free(ids);
	return id;
}

/* How many namespaces lie between that of /proc and ours; -1 if it does not show ours at all. */
static int own_depth(void)
{
	static int depth = -2;
	char *ids;

	if (depth != -2)
		return depth;
	/* There is a tab before each id. A kernel without PID namespaces has no such line. */
	ids = sysfs_field("NSpid:\t", "/proc/self/status");
	depth = access("/proc/self", F_OK) ? -1 : 0;
	for (const char *at = ids; at && *at; at++)
		depth += *at == '\t';
	free(ids);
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
	int fd = (int)syscall(SYS_pidfd_open, id, flags), found;

	if (fd < 0)
		return 0;
	found = (int)sysfs_to_number(sysfs_field("Pid:", "/proc/self/fdinfo/%d", fd), 0);
	close(fd);
	return found > 0 ? found : 0;
}

/* A new array of the *@nr threads in the folder of a process, as /proc numbers them. */
static int *list_threads(int in_proc, int *nr)
{
	struct names names;
	int *tids;

	sysfs_list(&names, "/proc/%d/task", in_proc);
	tids = xcalloc(names.nr, sizeof(*tids));
	for (*nr = 0; *nr < names.nr; (*nr)++)
		tids[*nr] = (int)strtol(names.list[*nr], NULL, 10);
	names_free(&names);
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

/* A name may hold line ends of its own, so only the last byte is dropped. */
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
