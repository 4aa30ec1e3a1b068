// SPDX-License-Identifier: GPL-2.0
/*
 * A group outlives the process that made it. So each of ours is locked for as long as its maker
 * lives, and one that can be locked was left behind. Groups are made and removed under the lock on
 * the root that the kernel's documentation asks of all tools, so none is seen before it is locked.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pmu/sysfs.h"
#include "pmu/tasks.h"
#include "source/resctrl/resctrl.h"

#define ROOT		"/sys/fs/resctrl"
#define PREFIX		"pstat-read-"
#define TOTAL_BYTES	"mbm_total_bytes"

/* Other tools hold the lock for moments. */
#define LOCK_TRIES	100
#define LOCK_PAUSE_US	10000

/* What the file of one L3 cache held when it was last read. */
struct cache_bytes {
	enum { CACHE_FAILED, CACHE_COUNTED, CACHE_UNAVAILABLE, CACHE_UNASSIGNED } state;
	u64 bytes;
};

/* A descriptor that holds the lock on the folder, or a negative errno. */
static int lock_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), err;

	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	err = -errno;
	if (fd >= 0)
		close(fd);
	return err;
}

static void remove_leftovers(void)
{
	int root = lock_folder(ROOT);
	glob_t found = {};

	for (int i = 0; root == -EWOULDBLOCK && i < LOCK_TRIES; i++) {
		usleep(LOCK_PAUSE_US);
		root = lock_folder(ROOT);
	}
	if (root < 0)
		return;
	glob(ROOT "/{.,*}/mon_groups/" PREFIX "[0-9]*-[0-9]*", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = lock_folder(found.gl_pathv[i]);

		if (fd < 0)
			continue;
		rmdir(found.gl_pathv[i]);
		close(fd);
	}
	globfree(&found);
	close(root);
}

/* A thread with an RMID of its own would no longer count for the group of its CPU. */
static bool finds_monitor_of_cpus(struct reason *why)
{
	glob_t found = {};
	bool any = false;

	glob(ROOT "/{.,*}/mon_groups/*/cpus_list", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; !any && i < found.gl_pathc; i++) {
		char *cpus = sysfs_text("%s", found.gl_pathv[i]);

		any = cpus && *cpus;
		if (any)
			reason_set(why, "another monitor watches the CPUs %s, and would lose their traffic",
				   cpus);
		free(cpus);
	}
	globfree(&found);
	return any;
}

static bool measures_traffic(void)
{
	glob_t found = {};
	bool any = !glob(ROOT "/mon_data/mon_L3_*/" TOTAL_BYTES, 0, NULL, &found);

	globfree(&found);
	return any;
}

int resctrl_prepare(struct reason *why)
{
	long nr_rmids = sysfs_number(0, ROOT "/info/L3_MON/num_rmids");

	if (access(ROOT, F_OK))
		return refuse(why, 0, "this CPU or kernel has no resctrl");
	if (access(ROOT "/info", F_OK))
		return refuse(why, 0, "resctrl is not mounted: run 'mount -t resctrl none " ROOT "'");
	if (nr_rmids <= 0 || !measures_traffic())
		return refuse(why, 0, "this CPU's resctrl does not monitor memory bandwidth");
	if (faccessat(AT_FDCWD, ROOT "/mon_groups", W_OK, AT_EACCESS))
		return refuse(why, 0, "cannot make groups in " ROOT ": %s; run as root",
			      strerror(errno));
	remove_leftovers();
	return finds_monitor_of_cpus(why) ? 0 : (int)nr_rmids;
}

static char *path_of(const struct resctrl_group *group)
{
	return xasprintf(ROOT "/%s/mon_groups/%s", group->control, group->name);
}

/* Readers in two containers may have one process id, so a name has the time of the first too. */
static const char *own_prefix(void)
{
	static char prefix[64];

	if (!*prefix)
		snprintf(prefix, sizeof(prefix), PREFIX "%d-%llu-", getpid(),
			 (unsigned long long)(clock_ns(CLOCK_BOOTTIME) / NSEC_PER_MSEC));
	return prefix;
}

static __printf(3, 4) bool write_file(int folder, const char *path, const char *fmt, ...)
{
	int fd = openat(folder, path, O_WRONLY | O_CLOEXEC);
	va_list args;
	bool written;

	if (fd < 0)
		return false;
	va_start(args, fmt);
	written = vdprintf(fd, fmt, args) > 0;
	va_end(args);
	close(fd);
	return written;
}

/*
 * In the mode "mbm_event" a group counts only with a counter of its own, and is made even if none
 * is left. On AMD in the other mode, the first reading only assigns one.
 */
static bool start_counting(struct resctrl_group *group)
{
	u64 bytes = 0;

	write_file(group->fd, "mbm_L3_assignments", TOTAL_BYTES ":*=e\n");
	resctrl_group_read(group, &bytes);
	resctrl_group_read(group, &bytes);
	for (size_t i = 0; i < group->nr_caches; i++)
		if (group->caches[i].state == CACHE_UNASSIGNED)
			return false;
	return true;
}

int resctrl_group_make(struct resctrl_group *group, const char *control)
{
	static unsigned int nr_made;
	int root = lock_folder(ROOT), err;
	char *path;

	if (root < 0)
		return root;
	*group = (struct resctrl_group){};
	snprintf(group->control, sizeof(group->control), "%s", control);
	snprintf(group->name, sizeof(group->name), "%s%u", own_prefix(), ++nr_made);
	path = path_of(group);
	err = mkdir(path, 0755) ? -errno : 0;
	group->fd = err ?: lock_folder(path);
	if (!err && group->fd < 0) {
		err = group->fd;
		rmdir(path);
	}
	if (!err && !start_counting(group)) {
		resctrl_group_remove(group);
		err = -ENOSPC;
	}
	free(path);
	close(root);
	return err;
}

void resctrl_group_remove(struct resctrl_group *group)
{
	char *path = path_of(group);

	if (rmdir(path) && errno != ENOENT)
		note("cannot remove %s: %s", path, strerror(errno));
	close(group->fd);
	free(group->caches);
	free(path);
}

static struct cache_bytes read_cache(const char *path)
{
	char *text = sysfs_text("%s", path);
	struct cache_bytes cache = { .state = CACHE_FAILED };

	if (text && parse_u64(text, 10, &cache.bytes))
		cache.state = CACHE_COUNTED;
	else if (text && !strcmp(text, "Unavailable"))
		cache.state = CACHE_UNAVAILABLE;
	else if (text && !strcmp(text, "Unassigned"))
		cache.state = CACHE_UNASSIGNED;
	free(text);
	return cache;
}

/*
 * On AMD a cache is unavailable for as long as the group does not run there. When that changes, its
 * count may jump or start again.
 */
bool resctrl_group_read(struct resctrl_group *group, u64 *bytes)
{
	char *pattern = xasprintf("/proc/self/fd/%d/mon_data/mon_L3_*/" TOTAL_BYTES, group->fd);
	bool whole = true, any = false;
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	if (found.gl_pathc != group->nr_caches) {
		free(group->caches);
		group->nr_caches = found.gl_pathc;
		group->caches = xcalloc(group->nr_caches, sizeof(*group->caches));
	}
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct cache_bytes last = group->caches[i], now = read_cache(found.gl_pathv[i]);
		bool counted = last.state == CACHE_COUNTED && now.state == CACHE_COUNTED &&
			       now.bytes >= last.bytes;

		*bytes += counted ? now.bytes - last.bytes : 0;
		whole &= counted ||
			 (last.state == CACHE_UNAVAILABLE && now.state == CACHE_UNAVAILABLE);
		any |= counted;
		group->caches[i] = now;
	}
	globfree(&found);
	free(pattern);
	return whole && any;
}

bool resctrl_locate(int pid, int tid, struct resctrl_location *location)
{
	char *path = xasprintf("/proc/%d/cpu_resctrl_groups", task_in_proc(pid, tid));
	FILE *file = fopen(path, "re");
	int nr;

	free(path);
	*location = (struct resctrl_location){};
	if (!file)
		return false;
	nr = fscanf(file, "res:%255[^\n] mon:%255[^\n]", location->control, location->monitor);
	fclose(file);
	return nr > 0;
}

bool resctrl_location_is_taken(const struct resctrl_location *location)
{
	return *location->monitor && !skip_prefix(location->monitor, own_prefix());
}

/* Linux 6.1 takes one thread with each write. */
bool resctrl_join(const struct resctrl_group *group, int tid)
{
	return write_file(group->fd, "tasks", "%d\n", tid);
}

bool resctrl_leave(const struct resctrl_location *location, int tid)
{
	char *path = xasprintf(ROOT "/%s/tasks", location->control);
	bool moved = write_file(AT_FDCWD, path, "%d\n", tid);

	free(path);
	return moved;
}
