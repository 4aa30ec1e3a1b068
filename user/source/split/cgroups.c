// SPDX-License-Identifier: GPL-2.0
/* Naming cgroups: from their file system, or from the record of one that is made during the run. */
#include <search.h>
#include <stdlib.h>

#include "platform/cgroups.h"
#include "source/perf/attr.h"
#include "source/split/cgroups.h"

struct cgroup {
	u64 id;
	struct holder *holder;
	u64 ran;		/* as of the last sweep */

	LIST_ENTRY(cgroup) link;
};

static int by_id(const void *a, const void *b)
{
	u64 x = *(const u64 *)a, y = *(const u64 *)b;

	return (x > y) - (x < y);
}

static struct cgroup *find(const struct cgroups *cgroups, u64 id)
{
	struct cgroup **found = tfind(&id, &cgroups->tree, by_id);

	return found ? *found : NULL;
}

/* A '/' in front keeps a cgroup that is called "(other)" apart from the line of that name. */
static struct cgroup *add(struct cgroups *cgroups, u64 id, const char *name)
{
	struct cgroup *cgroup = xcalloc(1, sizeof(*cgroup));
	char *shown = name ? xasprintf("%s%s", *name == '(' ? "/" : "", name) : NULL;

	cgroup->id = id;
	cgroup->holder = holder_new(&(struct owner){ .kind = OWNER_CGROUP, .name = shown });
	free(shown);
	if (!tsearch(cgroup, &cgroups->tree, by_id))
		out_of_memory();
	LIST_INSERT_HEAD(&cgroups->list, cgroup, link);
	return cgroup;
}

static void add_if_new(const char *name, u64 id, void *cgroups)
{
	if (!find(cgroups, id))
		add(cgroups, id, name);
}

static void walk(struct cgroups *cgroups)
{
	if (!cgroups->walked && cgroups_root())
		cgroups_walk(add_if_new, cgroups);
	cgroups->walked = true;
}

void cgroups_init(struct cgroups *cgroups, struct holders *holders)
{
	*cgroups = (struct cgroups){ .holders = holders };
	if (!(holders->run->split & BIT(OWNER_CGROUP)))
		return;
	walk(cgroups);
	cgroups->walked = false;
}

static void forget(struct cgroups *cgroups, struct cgroup *cgroup)
{
	LIST_REMOVE(cgroup, link);
	tdelete(cgroup, &cgroups->tree, by_id);
	holder_put(cgroups->holders, cgroup->holder);
	free(cgroup);
}

void cgroups_free(struct cgroups *cgroups)
{
	for (struct cgroup *cgroup = LIST_FIRST(&cgroups->list), *next; cgroup; cgroup = next) {
		next = LIST_NEXT(cgroup, link);
		forget(cgroups, cgroup);
	}
}

static void try_first_child(const char *name, u64 id, void *result)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_DUMMY);
	int *err = result, folder, fd;

	(void)id;
	if (*err <= 0 || !strcmp(name, "/"))
		return;
	folder = cgroup_open(name);
	if (folder < 0)
		return;
	attr.disabled = 1;
	fd = attr_open(&attr, folder, 0, -1, PERF_FLAG_PID_CGROUP);
	*err = fd < 0 ? fd : 0;
	if (fd >= 0)
		close(fd);
	close(folder);
}

/* Version 2 gives a cgroup perf's controller only once the root has enabled some other. */
void cgroups_note_if_merged(void)
{
	int err = 1;

	if (!cgroups_root()) {
		note("the cgroups have no names: " NO_CGROUPS);
		return;
	}
	cgroups_walk(try_first_child, &err);
	if (err == -ENOENT)
		note("the kernel counts all cgroups as the root: " NO_CONTROLLER, cgroups_root());
}

void cgroups_made(struct cgroups *cgroups, u64 id, const char *path)
{
	struct cgroup *cgroup = find(cgroups, id);

	if (cgroup && !cgroup->holder->owner.name)
		holder_rename(cgroups->holders, cgroup->holder, path + 1);
	else if (!cgroup)
		add(cgroups, id, path + 1);
}

struct holder *cgroups_get(struct cgroups *cgroups, u64 id)
{
	struct cgroup *cgroup = find(cgroups, id);

	if (!cgroup) {
		walk(cgroups);
		cgroup = find(cgroups, id) ?: add(cgroups, id, id == ROOT_CGROUP_ID ? "/" : NULL);
	}
	return cgroup->holder;
}

/* One that has run since the last sweep is not looked for: its tasks may still be leaving. */
void cgroups_sweep(struct cgroups *cgroups)
{
	for (struct cgroup *cgroup = LIST_FIRST(&cgroups->list), *next; cgroup; cgroup = next) {
		const struct holder *holder = cgroup->holder;
		const char *name = holder->owner.name;

		next = LIST_NEXT(cgroup, link);
		if (holder->ran != cgroup->ran)
			cgroup->ran = holder->ran;
		else if (!name || !cgroups_root() || cgroup_id(name) != cgroup->id)
			forget(cgroups, cgroup);
	}
	cgroups->walked = false;
}
