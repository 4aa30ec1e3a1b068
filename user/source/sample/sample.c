// SPDX-License-Identifier: GPL-2.0
/* The source of a profile. Another keeps the deadlines and counts, and each of its snapshots gets the samples. */
#include <math.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "pmu/cgroups.h"
#include "pmu/machine.h"
#include "source/open.h"
#include "source/perf/attr.h"
#include "source/sample/collect.h"
#include "source/sample/symbolizer.h"

struct sample_source {
	struct source source;
	struct source *counts;
	struct collector collector;
	struct samples cut;	/* up to the snapshot that is due, or was given last */
	bool has_cut;		/* the former */
	bool starts_at_exec;
	bool selected[MAX_SAMPLED];
	bool misses_cpus;	/* one has come or gone, and the kernel samples there no more */
};

static struct sample_source *to_sample(struct source *source)
{
	return container_of(source, struct sample_source, source);
}

static int start_collector(struct sample_source *ss)
{
	int err = collector_start(&ss->collector);

	return err ? fail("cannot start the thread that reads the samples: %s", strerror(-err)) : 0;
}

/* Take the samples that there are now. Unless that @is_exact, the last few ms of waits may come with the next. */
static void cut(struct sample_source *ss, bool is_exact)
{
	struct collector *collector = &ss->collector;
	struct samples *samples = &ss->cut, empty;
	double scalings[MAX_SAMPLED] = {};

	samples_clear(samples);
	empty = *samples;
	pthread_mutex_lock(&collector->stacks->lock);
	collector_drain(collector);
	waits_poll(&collector->waits, &collector->samples, is_exact);
	*samples = collector->samples;
	collector->samples = empty;
	pthread_mutex_unlock(&collector->stacks->lock);
	samples->lost = samples->lost ?: ss->misses_cpus;
	for (u32 i = 0; i < samples->hits.nr; i++) {
		struct hit *hit = hashset_at(&samples->hits, i);
		double *scaling = &scalings[hit->event];

		*scaling = *scaling > 0 ? *scaling : samplers_scaling(&collector->samplers, (int)hit->event);
		hit->period = (u64)round((double)hit->period * *scaling);
	}
}

static int sample_attach(struct source *source, int pid, bool at_exec)
{
	struct sample_source *ss = to_sample(source);
	const struct plan *plan = source->plan;
	struct reason why;

	if (ss->counts->ops->attach(ss->counts, pid, at_exec))
		return -1;
	if (!plan->per_task || plan->pids || plan->tids)
		return 0;
	ss->starts_at_exec = at_exec;
	if (samplers_attach(&ss->collector.samplers, pid, at_exec, &why))
		return fail("%s", why.text);
	if (plan->sampling.has_waits)
		waits_follow(&ss->collector.waits, pid, pid);
	return start_collector(ss);
}

/* First the records of what changes, and then what there is, so that no mapping falls between. */
static int follow_maps(struct sample_source *ss)
{
	struct collector *collector = &ss->collector;
	const struct plan *plan = ss->source.plan;

	if (plan->per_task && !plan->pids && !plan->tids)
		return 0;
	pthread_mutex_lock(&collector->stacks->lock);
	samplers_switch(&collector->samplers, RING_SIDE_BAND, true);
	if (!plan->per_task)
		processes_read_all(&collector->processes);
	for_each_target(target, &plan->targets)
		if (plan->per_task && target->task.pid)
			processes_get(&collector->processes, target->task.pid);
	pthread_mutex_unlock(&collector->stacks->lock);
	return start_collector(ss);
}

static int sample_start(struct source *source)
{
	struct sample_source *ss = to_sample(source);
	bool samples = !source->plan->sampling.awaits_focus;

	if (samples && follow_maps(ss))
		return -1;
	cut(ss, true);
	if (source->plan->sampling.has_waits) {
		pthread_mutex_lock(&ss->collector.stacks->lock);
		waits_start(&ss->collector.waits);
		pthread_mutex_unlock(&ss->collector.stacks->lock);
	}
	if (ss->counts->ops->start(ss->counts))
		return -1;
	if (samples && !ss->starts_at_exec)
		samplers_switch(&ss->collector.samplers, RING_SAMPLES, true);
	return 0;
}

static enum record_type sample_next(struct source *source)
{
	struct sample_source *ss = to_sample(source);
	enum record_type type = source_next(ss->counts);

	if (type != RECORD_SNAPSHOT)
		return type;
	if (!ss->has_cut)
		cut(ss, !source->plan->whole_run);
	ss->has_cut = false;
	source->record = ss->counts->record;
	source->record.samples = &ss->cut;
	return type;
}

static int sample_read_now(struct source *source)
{
	struct sample_source *ss = to_sample(source);
	int err = ss->counts->ops->read_now(ss->counts);

	cut(ss, true);
	ss->has_cut = true;
	return err;
}

static int sample_stop(struct source *source)
{
	struct sample_source *ss = to_sample(source);
	int err = ss->counts->ops->stop(ss->counts);

	samplers_switch(&ss->collector.samplers, RING_SAMPLES, false);
	memset(ss->selected, 0, sizeof(ss->selected));
	cut(ss, true);
	ss->has_cut = true;
	return err;
}

/* A task's events outlast a CPU's absence, but a CPU's own do not. A new CPU has none at all. */
static int sample_refresh(struct source *source)
{
	struct sample_source *ss = to_sample(source);
	const struct plan *plan = source->plan->sampling.plan;
	struct cpuset online;
	bool knows = machine_online(&online);

	for (int cpu = 0; knows && cpu < MAX_CPUS; cpu++)
		if (plan_has_cpu(plan, cpu) ? !online.has[cpu] && !source->plan->per_task :
					      online.has[cpu] && !source->plan->cpu_list)
			ss->misses_cpus = true;
	return ss->counts->ops->refresh(ss->counts);
}

static struct filter filter_for(const struct task_id *task)
{
	const char *cpu = task->kind == TASK_CPU ? skip_prefix(task_id_name(task), "CPU") : NULL;
	bool is_cgroup = task->kind == TASK_CGROUP;
	u64 id = is_cgroup && cgroups_root() ? cgroup_id(task_id_name(task)) : 0;

	return (struct filter){
		.pid = task->pid,
		.tid = task->tid,
		.has_cpu = cpu,
		.cpu = cpu ? (int)strtol(cpu, NULL, 10) : 0,
		/* One that has gone has no samples. */
		.cgroup = is_cgroup && !id ? UINT64_MAX : id,
	};
}

static void sample_focus(struct source *source, const struct task_id *task)
{
	struct sample_source *ss = to_sample(source);
	struct collector *collector = &ss->collector;
	struct reason why;

	collector_stop(collector);
	samplers_close(&collector->samplers);
	cut(ss, true);
	processes_free(&collector->processes);
	if (!task)
		return;
	collector->filter = filter_for(task);
	if (samplers_open(&collector->samplers, &why))
		note("%s", why.text);
	else if (!follow_maps(ss))
		samplers_switch(&collector->samplers, RING_SAMPLES, true);
}

static int sample_select(struct source *source, const bool *counted, const bool *sampled)
{
	struct sample_source *ss = to_sample(source);
	struct collector *collector = &ss->collector;

	pthread_mutex_lock(&collector->stacks->lock);
	for (int i = 0; i < source->plan->sampling.plan->nr_events; i++)
		if (ss->selected[i] != sampled[i])
			samplers_select(&collector->samplers, i, sampled[i], &collector->waits.threads);
	memcpy(ss->selected, sampled, sizeof(ss->selected));
	pthread_mutex_unlock(&collector->stacks->lock);
	return ss->counts->ops->select(ss->counts, counted, NULL);
}

static void sample_close(struct source *source)
{
	struct sample_source *ss = to_sample(source);

	collector_free(&ss->collector);
	source_close(ss->counts);
	samples_free(&ss->cut);
	close_fd(&source->fd);
	free(ss);
}

static const struct source_ops sample_ops = {
	.attach = sample_attach,
	.start = sample_start,
	.next = sample_next,
	.read_now = sample_read_now,
	.stop = sample_stop,
	.refresh = sample_refresh,
	.focus = sample_focus,
	.select = sample_select,
	.close = sample_close,
};

static int follow_threads(struct sample_source *ss, struct reason *why)
{
	if (access("/proc/self/schedstat", R_OK))
		return refuse(why, -EIO, "cannot tell where the time goes without /proc/PID/schedstat: mount /proc, on a kernel with CONFIG_SCHED_INFO");
	for_each_target(target, &ss->source.plan->targets)
		if (target->task.tid)
			waits_follow(&ss->collector.waits, target->task.pid, target->task.tid);
	return 0;
}

int source_add_sampling(struct source **source, const struct open_args *args, struct reason *why)
{
	struct sample_source *ss = xcalloc(1, sizeof(*ss));
	struct stacks *stacks = symbolizer_stacks(args->symbolizer);
	struct epoll_event input = { .events = EPOLLIN };
	int fd = epoll_create1(EPOLL_CLOEXEC), err = 0;

	*ss = (struct sample_source){
		.source = { .ops = &sample_ops, .plan = args->plan, .fd = fd },
		.counts = *source,
		.cut = NO_SAMPLES,
	};
	collector_init(&ss->collector, stacks, args->plan);
	if (epoll_ctl(fd, EPOLL_CTL_ADD, ss->counts->fd, &input) ||
	    epoll_ctl(fd, EPOLL_CTL_ADD, stacks->news_fd, &input))
		err = refuse(why, -EIO, "cannot wait for samples: %s", strerror(errno));
	if (!err && args->draft)
		err = samplers_try(&ss->collector.samplers, args->draft->sampling.plan, why);
	if (!err && !args->plan->sampling.awaits_focus)
		err = samplers_open(&ss->collector.samplers, why);
	if (!err && args->plan->sampling.has_waits)
		err = follow_threads(ss, why);
	*source = err ? NULL : &ss->source;
	if (err)
		sample_close(&ss->source);
	return err;
}
