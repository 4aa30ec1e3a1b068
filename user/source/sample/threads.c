// SPDX-License-Identifier: GPL-2.0
/* A thread that has not run since it was seen to wait still does, so an idle one costs a single read. */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "pmu/cgroups.h"
#include "pmu/sysfs.h"
#include "pmu/tasks.h"
#include "source/sample/threads.h"

/* So often we may have taken a thread's CPU ourselves, between two looks. */
#define OWN_SWITCHES	2
/* A wait that ends while it is read tends to recur at once. These looks only learn its stack. */
#define MOST_TRIES	8

/* The fields of a thread's schedstat. */
enum { RAN, QUEUED, NR_SLICES };

static int by_tid(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static struct thread *find(const struct threads *threads, int tid)
{
	struct thread **found = tfind(&tid, &threads->tree, by_tid);

	return found ? *found : NULL;
}

static bool read_counts(const struct thread *thread, u64 counts[3])
{
	char text[80], *at = text;
	ssize_t len = pread(thread->fd, text, sizeof(text) - 1, 0);

	text[len > 0 ? len : 0] = '\0';
	for (int i = RAN; i <= NR_SLICES; i++)
		counts[i] = strtoull(at, &at, 10);
	return len > 0;
}

static void end(struct threads *threads, struct thread *thread)
{
	if (!thread->has_ended)
		tdelete(thread, &threads->tree, by_tid);
	thread->has_ended = true;
	close_fd(&thread->fd);
}

/* NULL if it has gone. Its counts are those of a thread that was born at @time. */
static struct thread *add(struct threads *threads, int pid, int tid, u64 time)
{
	struct thread thread = { .tid = tid, .pid = pid, .in_proc = task_in_proc(pid, tid), .read_at = time };
	char *path = xasprintf("/proc/%d/task/%d/schedstat", thread.in_proc, thread.in_proc);

	thread.fd = pid == getpid() ? -1 : open(path, O_RDONLY | O_CLOEXEC);
	free(path);
	if (thread.fd < 0)
		return NULL;
	threads->list = xgrow(threads->list, threads->nr, sizeof(struct thread *));
	threads->list[threads->nr] = xmemdup(&thread, sizeof(thread));
	if (!tsearch(threads->list[threads->nr], &threads->tree, by_tid))
		out_of_memory();
	return threads->list[threads->nr++];
}

void threads_add(struct threads *threads, int pid, int tid)
{
	struct thread *thread = find(threads, tid);

	if (!thread) {
		thread = add(threads, pid ?: task_process(tid), tid, clock_ns(CLOCK_MONOTONIC));
		if (thread)
			read_counts(thread, thread->counts);
	}
	if (thread)
		thread->is_listed = true;
}

void threads_take_fork(struct threads *threads, const struct task_record *record, u64 time)
{
	bool is_ours = threads->plan->per_task ? !threads->plan->no_inherit : !!find(threads, record->parent_tid);

	if (is_ours && record->tid > 0 && !find(threads, record->tid))
		add(threads, record->pid, record->tid, time);
}

static void add_if_within(const char *name, u64 id, void *arg)
{
	struct threads *threads = arg;
	const char *own = threads->plan->cgroups.list[0], *rest = skip_prefix(name, own);
	FILE *file = !strcmp(own, "/") || (rest && (!*rest || *rest == '/')) ? cgroup_open_threads(name) : NULL;
	char line[16];

	(void)id;
	while (file && fgets(line, sizeof(line), file))
		threads_add(threads, 0, (int)strtol(line, NULL, 10));
	if (file)
		fclose(file);
}

static void add_all(struct threads *threads)
{
	struct names names;
	u64 pid;

	sysfs_list(&names, "/proc");
	for (int i = 0; i < names.nr; i++) {
		int nr = 0, *tids = parse_u64(names.list[i], 10, &pid) ? task_threads((int)pid, &nr) : NULL;

		while (nr--)
			threads_add(threads, (int)pid, tids[nr]);
		free(tids);
	}
	names_free(&names);
}

void threads_list(struct threads *threads)
{
	for (size_t i = 0; i < threads->nr; i++)
		threads->list[i]->is_listed = false;
	if (threads->plan->cgroups.nr)
		cgroups_walk(add_if_within, threads);
	else
		add_all(threads);
	for (size_t i = 0; i < threads->nr; i++)
		if (!threads->list[i]->is_listed)
			end(threads, threads->list[i]);
}

/* One that has no room goes with the last that has. */
static void count_wait(struct thread *thread, u64 now)
{
	int at = 0;

	while (at < thread->nr_waits && memcmp(&thread->waits[at].wait, &thread->last, sizeof(thread->last)) != 0)
		at++;
	if (at == thread->nr_waits && at < MAX_WAITS)
		thread->waits[thread->nr_waits++] = (struct seen_wait){ thread->last, 0 };
	thread->waits[at - (at == MAX_WAITS)].nr++;
	thread->last_at = now;
}

static struct wait *find_known(struct thread *thread, u32 spot)
{
	for (struct wait *known = thread->known; spot && known < thread->known + MAX_WAITS; known++)
		if (known->spot == spot)
			return known;
	return NULL;
}

static enum sighting look_and_learn(struct thread *thread, const struct blocked *blocked, struct wait *wait)
{
	enum sighting seen = blocked_look(blocked, wait);

	if (seen == SEEN_WAITING && wait->node)
		*(find_known(thread, wait->spot) ?: &thread->known[thread->nr_known++ % MAX_WAITS]) = *wait;
	return seen;
}

/*
 * Returns whether it was seen in a wait, which is then its last. One that ends too soon is taken for
 * the one before at that spot. Of all the threads of a machine, most have been asleep for days.
 */
static bool look(struct threads *threads, struct thread *thread)
{
	struct blocked blocked = {
		threads->stacks, threads->processes, &threads->plan->sampling, thread->pid, thread->tid,
		thread->in_proc, !threads->plan->per_task && !thread->ran_at,
	};
	struct wait wait, next, *known;
	enum sighting seen = look_and_learn(thread, &blocked, &wait);
	int tries = seen == SEEN_WOKEN || seen == SEEN_WAKING ? MOST_TRIES : 0;

	while (!(known = find_known(thread, wait.spot)) && tries--)
		look_and_learn(thread, &blocked, &next);
	thread->is_waiting = seen == SEEN_WAITING;
	if (seen == SEEN_ENDED)
		end(threads, thread);
	if (seen < SEEN_WOKEN || (seen == SEEN_WOKEN && !known))
		return false;
	thread->last = seen < SEEN_WAITING && known ? *known : wait;
	return true;
}

static bool poll_thread(struct threads *threads, struct thread *thread, u64 now)
{
	u64 counts[3], *before = thread->counts;
	bool has_run, switches;

	if (!read_counts(thread, counts)) {
		end(threads, thread);
		return true;
	}
	switches = counts[NR_SLICES] - before[NR_SLICES] > OWN_SWITCHES;
	has_run = counts[RAN] != before[RAN] || counts[NR_SLICES] != before[NR_SLICES];
	thread->runnable += counts[QUEUED] - before[QUEUED];
	thread->rest += (int64_t)(now - thread->read_at - (counts[RAN] - before[RAN]) - (counts[QUEUED] - before[QUEUED]));
	thread->read_at = now;
	thread->ran_at = has_run ? now : thread->ran_at;
	memcpy(before, counts, sizeof(counts));
	if ((has_run || !thread->is_waiting) && !look(threads, thread))
		return switches;
	count_wait(thread, now);
	return has_run;
}

bool threads_poll(struct threads *threads, u64 now)
{
	bool any = false;

	for (size_t i = 0; i < threads->nr; i++)
		if (!threads->list[i]->has_ended)
			any |= poll_thread(threads, threads->list[i], now);
	return any;
}

void threads_forget_waits(struct threads *threads)
{
	for (size_t i = 0; i < threads->nr; i++) {
		threads->list[i]->last_at = 0;
		threads->list[i]->rest = 0;
	}
}

void threads_reap(struct threads *threads)
{
	size_t nr = 0;

	for (size_t i = 0; i < threads->nr; i++) {
		if (threads->list[i]->has_ended)
			free(threads->list[i]);
		else
			threads->list[nr++] = threads->list[i];
	}
	threads->nr = nr;
}

void threads_free(struct threads *threads)
{
	for (size_t i = 0; i < threads->nr; i++)
		end(threads, threads->list[i]);
	threads_reap(threads);
	free(threads->list);
	threads->list = NULL;
}
