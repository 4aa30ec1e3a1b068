// SPDX-License-Identifier: GPL-2.0
/* Cgroups get their names from their file system, or from the record of one that is made. */
#include <search.h>
#include <stdlib.h>

#include "pmu/cgroups.h"
#include "source/perf/attr.h"
#include "source/switch/cgroups.h"

/* This is looked up at each switch, so a thread has one slot, which it may lose to another. */
#define NR_SLOTS	32768

struct last_seen {
	int tid;
	u64 cgroup;
};

struct cgroup {
	u64 id;
	struct entity *entity;
	bool wanted;
	u64 ran;		/* as of the last pruning */

	LIST_ENTRY(cgroup) link;
};

static int by_id(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}

static struct cgroup *find(const struct cgroups *cgroups, u64 id)
{
	struct cgroup **found = tfind(&id, &cgroups->tree, by_id);

	return found ? *found : NULL;
}

/* What follows @folder in @path, with no '/' in front; or NULL if @path does not lie in it. */
static const char *below(const char *path, const char *folder)
{
	const char *rest = skip_prefix(path, folder);

	return rest && strchr("/", *rest) ? rest + !!*rest : NULL;
}

/* A '/' in front keeps a cgroup that is called "(other)" apart from the line of that name. */
static struct cgroup *add(struct cgroups *cgroups, u64 id, const char *name)
{
	struct cgroup *cgroup = xcalloc(1, sizeof(*cgroup));
	char *shown = name ? xasprintf("%s%s", *name == '(' ? "/" : "", name) : NULL;

	cgroup->id = id;
	cgroup->wanted = !cgroups->within ||
			 (name && *cgroups->within && below(name, cgroups->within));
	cgroup->entity = entity_new(&(struct task_id){ .kind = TASK_CGROUP, .name = shown });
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

u64 cgroups_see_thread(struct cgroups *cgroups, int tid, u64 id)
{
	struct last_seen *slot = &cgroups->threads[tid % NR_SLOTS];
	u64 left = slot->tid == tid && slot->cgroup != id ? slot->cgroup : 0;

	*slot = (struct last_seen){ tid, id };
	return left;
}

void cgroups_fork(struct cgroups *cgroups, int tid, int parent_tid)
{
	const struct last_seen *parent = &cgroups->threads[parent_tid % NR_SLOTS];

	cgroups_see_thread(cgroups, tid, parent->tid == parent_tid ? parent->cgroup : 0);
}

/* The user may have spelt it in another way. A parent comes before its children. */
static void add_first(const char *name, u64 id, void *arg)
{
	struct cgroups *cgroups = arg;
	const struct names *asked = &cgroups->entities->plan->cgroups;
	FILE *threads = cgroup_open_threads(name);
	char line[32];

	if (cgroups->within && !*cgroups->within && id == cgroup_id(asked->list[0])) {
		free(cgroups->within);
		cgroups->within = strcmp(name, "/") ? xstrdup(name) : NULL;
	}
	add(cgroups, id, name);
	while (threads && fgets(line, sizeof(line), threads))
		cgroups_see_thread(cgroups, (int)strtol(line, NULL, 10), id);
	if (threads)
		fclose(threads);
}

void cgroups_init(struct cgroups *cgroups, struct entities *entities)
{
	const struct plan *plan = entities->plan;

	*cgroups = (struct cgroups){ .entities = entities };
	if (!cgroups_are_needed(plan))
		return;
	cgroups->threads = xcalloc(NR_SLOTS, sizeof(*cgroups->threads));
	if (!cgroups_root())
		return;
	cgroups->within = plan->cgroups.nr ? xstrdup("") : NULL;
	cgroups_walk(add_first, cgroups);
	if (cgroup_id("/") != ROOT_CGROUP_ID)
		cgroups->outside = entity_new_outside(TASK_CGROUP);
}

static void forget(struct cgroups *cgroups, struct cgroup *cgroup)
{
	LIST_REMOVE(cgroup, link);
	tdelete(cgroup, &cgroups->tree, by_id);
	entity_put(cgroups->entities, cgroup->entity);
	free(cgroup);
}

void cgroups_free(struct cgroups *cgroups)
{
	for (struct cgroup *cgroup = LIST_FIRST(&cgroups->list), *next; cgroup; cgroup = next) {
		next = LIST_NEXT(cgroup, link);
		forget(cgroups, cgroup);
	}
	entity_put(cgroups->entities, cgroups->outside);
	free(cgroups->threads);
	free(cgroups->above);
	free(cgroups->within);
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

/* A record's path is from the hierarchy's own root. Where ours is, only a cgroup below it tells. */
static void find_our_root(struct cgroups *cgroups, u64 id, const char *path)
{
	for (const char *end = path; end && !cgroups->above; end = strchr(end + 1, '/'))
		if (cgroup_id(end) == id)
			cgroups->above = xstrndup(path, end - path);
}

void cgroups_made(struct cgroups *cgroups, u64 id, const char *path)
{
	struct cgroup *cgroup = find(cgroups, id);
	const char *name = path + 1;

	if (cgroups->outside) {
		find_our_root(cgroups, id, path);
		name = cgroups->above ? below(path, cgroups->above) : NULL;
		if (!name && cgroups->above)
			return;
	}
	if (cgroup && name && !cgroup->entity->task.name)
		entity_rename(cgroups->entities, cgroup->entity, name);
	else if (!cgroup)
		add(cgroups, id, name);
}

struct entity *cgroups_get(struct cgroups *cgroups, u64 id)
{
	struct cgroup *cgroup = find(cgroups, id);

	if (!cgroup) {
		walk(cgroups);
		cgroup = find(cgroups, id);
	}
	if (!cgroup && cgroups->outside)
		return cgroups->entities->plan->cgroups.nr ? NULL : cgroups->outside;
	cgroup = cgroup ?: add(cgroups, id, id == ROOT_CGROUP_ID ? "/" : NULL);
	return cgroup->wanted ? cgroup->entity : NULL;
}

/* One that has run since the last pruning is not looked for: its tasks may still be leaving. */
void cgroups_prune(struct cgroups *cgroups)
{
	for (struct cgroup *cgroup = LIST_FIRST(&cgroups->list), *next; cgroup; cgroup = next) {
		const struct entity *entity = cgroup->entity;
		const char *name = entity->task.name;

		next = LIST_NEXT(cgroup, link);
		if (entity->ran != cgroup->ran && (name || !cgroups->outside))
			cgroup->ran = entity->ran;
		else if (!name || !cgroups_root() || cgroup_id(name) != cgroup->id)
			forget(cgroups, cgroup);
	}
	cgroups->walked = false;
}
