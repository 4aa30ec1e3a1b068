// SPDX-License-Identifier: GPL-2.0
/* Finding cgroups in their file system. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "pmu/cgroups.h"
#include "pmu/sysfs.h"

#define PATTERN_SIGNS	"{}[]()|*+?^$"

static bool is_version1;

/* A hierarchy of version 1 that has the controller takes it away from version 2. */
const char *cgroups_root(void)
{
	static char root[PATH_MAX];
	const struct mntent *mount;
	FILE *mounts = *root ? NULL : setmntent("/proc/self/mounts", "re");

	while (mounts && (mount = getmntent(mounts))) {
		is_version1 = !strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");
		if (is_version1 || (!*root && !strcmp(mount->mnt_type, "cgroup2")))
			snprintf(root, sizeof(root), "%s", mount->mnt_dir);
		if (is_version1)
			break;
	}
	if (mounts)
		endmntent(mounts);
	return *root ? root : NULL;
}

/* People also paste the whole path. */
char *cgroup_path(const char *name)
{
	const char *below = skip_prefix(name, cgroups_root());

	return xasprintf("%s/%s", cgroups_root(), below && strchr("/", *below) ? below : name);
}

int cgroup_open(const char *name)
{
	char *path = cgroup_path(name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), err = errno;

	free(path);
	return fd < 0 ? -err : fd;
}

FILE *cgroup_open_threads(const char *name)
{
	char *folder = cgroup_path(name);
	char *path = xasprintf("%s/%s", folder, is_version1 ? "tasks" : "cgroup.threads");
	FILE *file = fopen(path, "re");

	free(path);
	free(folder);
	return file;
}

bool cgroup_cpu_time(const char *name, u64 *ns)
{
	char *path = cgroup_path(name);
	long us = sysfs_to_number(sysfs_field("usage_usec ", "%s/cpu.stat", path), -1);

	*ns = us < 0 ? 0 : (u64)us * 1000;
	free(path);
	return us >= 0;
}

u64 cgroup_id(const char *name)
{
	char *path = cgroup_path(name);
	struct stat st;
	bool found = !stat(path, &st) && S_ISDIR(st.st_mode);

	free(path);
	return found ? st.st_ino : 0;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

void cgroups_walk(void (*visit)(const char *name, u64 id, void *arg), void *arg)
{
	char *roots[2] = { xstrdup(cgroups_root()), NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, by_name);
	const FTSENT *entry;

	while (tree && (entry = fts_read(tree))) {
		const char *name = entry->fts_level ? entry->fts_path + strlen(*roots) + 1 : "/";
		u64 id = entry->fts_info == FTS_D ? cgroup_id(name) : 0;

		if (id)
			visit(name, id, arg);
	}
	if (tree)
		fts_close(tree);
	free(*roots);
}

/* Unlike the names of events, these differ by their case. */
static int add_once(const char *name, struct names *names)
{
	int index = names_find_exact(names, name);

	return index < 0 ? names_add(names, name) : index;
}

int cgroups_add(const char *name, struct names *names)
{
	if (*name && !cgroups_root())
		return fail(NO_CGROUPS);
	if (*name && !cgroup_id(name))
		return refuse_usage("there is no cgroup '%s' in %s; 'pstat-read --by cgroup' shows those that run",
				    name, cgroups_root());
	return add_once(name, names);
}

struct search {
	regex_t pattern;
	struct names *names;
	bool found;
};

static void add_if_matching(const char *name, u64 id, void *arg)
{
	struct search *search = arg;

	(void)id;
	if (regexec(&search->pattern, name, 0, NULL, 0))
		return;
	add_once(name, search->names);
	search->found = true;
}

/* As in perf, a pattern is a basic regular expression, and may match any part of a name. */
static int add_matching(const char *pattern, struct names *names)
{
	struct search search = { .names = names };
	int err = regcomp(&search.pattern, pattern + (*pattern == '/' && pattern[1]), REG_NOSUB);
	char cause[128];

	if (err) {
		regerror(err, &search.pattern, cause, sizeof(cause));
		return refuse_usage("--for-each-cgroup: '%s' is no regular expression: %s", pattern,
				    cause);
	}
	cgroups_walk(add_if_matching, &search);
	regfree(&search.pattern);
	return search.found ? 0 : refuse_usage("no cgroup in %s matches '%s'", cgroups_root(),
					       pattern);
}

int cgroups_expand(const char *list, struct names *names)
{
	char *copy = xstrdup(list), *rest = copy;
	int ret = cgroups_root() ? 0 : fail(NO_CGROUPS);

	while (ret >= 0 && rest) {
		const char *word = strsep(&rest, ",");

		if (*word)
			ret = strpbrk(list, PATTERN_SIGNS) ? add_matching(word, names) :
							     cgroups_add(word, names);
	}
	free(copy);
	if (ret >= 0 && !names->nr)
		return refuse_usage("--for-each-cgroup names no cgroup");
	return ret < 0 ? ret : 0;
}
