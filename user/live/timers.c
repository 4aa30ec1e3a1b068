// SPDX-License-Identifier: GPL-2.0
/* Times from /proc, at a workload's end from the kernel exactly, and those of waiting from the samples. */
#include <stdlib.h>
#include <sys/param.h>

#include "core/generic.h"
#include "live/timers.h"

#define OF_CPU_TIME	(BIT(TIMER_USER) | BIT(TIMER_SYSTEM))
#define OF_EACH_CPU	(BIT(TIMER_IDLE) | BIT(TIMER_STEAL))

struct timer_state {
	struct reading reading;
	u64 before;
	bool has_before;
};

static struct cpu_times times_of_tasks(const struct plan *plan)
{
	struct cpu_times sum = { .is_known = true };

	for_each_target(target, &plan->targets) {
		const struct task_id *task = &target->task;

		if (task->tid && !target->since && (plan->tids || task->pid == task->tid))
			sum.is_known &= procstat_add_task(&sum, task->pid, task->tid, plan->tids);
	}
	return sum;
}

static struct cpu_times times_of_cpus(const struct timers *timers, const struct plan *plan)
{
	struct cpu_times sum = { .is_known = timers->mean.is_known };

	for (int cpu = 0; cpu < timers->nr_cpus; cpu++) {
		if (!plan_has_cpu(plan, cpu))
			continue;
		sum.user += timers->cpus[cpu].user;
		sum.system += timers->cpus[cpu].system;
	}
	return sum;
}

/* As in perf, it is the workload's where there is one. */
static struct cpu_times times_used(const struct timers *timers, const struct plan *plan,
				   const struct workload *workload)
{
	struct cpu_times own = {};

	if (plan->pids || plan->tids)
		return times_of_tasks(plan);
	if (!workload->argv)
		return times_of_cpus(timers, plan);
	own.is_known = workload->pid && procstat_add_task(&own, workload->pid, workload->pid, false);
	return own.is_known ? own : (struct cpu_times){ .is_known = workload->outcome.has_usage,
							.user = workload->outcome.user,
							.system = workload->outcome.system };
}

static u64 time_in_state(const struct plan *plan, const struct samples *samples, enum timer timer)
{
	int event = samples && plan->sampling.has_waits ? plan_find_spelling(plan->sampling.plan, timer_names[timer]) : -1;
	u64 ns = 0;

	if (event < 0)
		return 0;
	for_each_hit(hit, samples)
		ns += hit->event == (u32)event ? hit->period : 0;
	return ns;
}

/* Set @ns to where the clock of a @timer stands. False if that is unknown, as for a CPU that is offline. */
static bool read_clock(const struct timers *timers, const struct plan *plan, const struct target *target,
		       enum timer timer, u64 *ns)
{
	const struct cpu_times *cpu = target->id.cpu < 0 ? &timers->mean : &timers->cpus[target->id.cpu];

	if (BIT(timer) & OF_CPU_TIME) {
		*ns = timer == TIMER_USER ? timers->used.user : timers->used.system;
		return timers->used.is_known;
	}
	if (BIT(timer) & OF_EACH_CPU) {
		*ns = timer == TIMER_IDLE ? cpu->idle : cpu->steal;
		return cpu->is_known;
	}
	return procstat_pressure(timer_resource(timer),
				 target->kind == TARGET_CGROUP ? plan->cgroups.list[target->id.cgroup] : NULL, ns);
}

static void follow_clock(struct timer_state *state, enum timer timer, bool is_known, u64 ns, u64 time)
{
	struct reading *reading = &state->reading;

	if (is_known && state->has_before) {
		reading->count += ns - MIN(state->before, ns);
		/* CPU time that could not be read for a while is all there afterwards. */
		reading->running = BIT(timer) & OF_CPU_TIME ? time : reading->running + time - reading->enabled;
	}
	if (is_known)
		state->before = state->has_before ? MAX(state->before, ns) : ns;
	state->has_before = is_known || BIT(timer) & OF_CPU_TIME;
	reading->enabled = time;
}

static void read_timer(const struct timers *timers, const struct plan *plan, const struct workload *workload,
		       const struct target *target, const struct counter *counter, const struct record *record)
{
	enum timer timer = plan->events[counter->event].encoding.config[0];
	struct timer_state *state = &timers->states[counter->reading];
	struct reading *reading = &state->reading;
	u64 time = record->snapshot.time, ns = 0;

	if (timer == TIMER_SWITCHES && !workload->outcome.has_usage)
		return;
	if (timer == TIMER_DURATION) {
		reading->count = time;
	} else if (timer == TIMER_SWITCHES) {
		reading->count = workload->switches;
	} else if (timer_is_state(timer)) {
		reading->count += time_in_state(plan, record->samples, timer);
	} else {
		bool is_known = read_clock(timers, plan, target, timer, &ns);

		follow_clock(state, timer, is_known, ns, time);
		return;
	}
	reading->enabled = time;
	reading->running = time;
}

void timers_read(struct timers *timers, const struct plan *plan, const struct workload *workload,
		 struct record *record)
{
	if (timers->kinds & OF_EACH_CPU || (timers->kinds & OF_CPU_TIME && !plan->per_task))
		timers->mean = procstat_cpus(timers->cpus, timers->nr_cpus);
	if (timers->kinds & OF_CPU_TIME)
		timers->used = times_used(timers, plan, workload);
	for_each_target(target, &plan->targets) {
		for_each_counter(counter, target) {
			const struct event *event = &plan->events[counter->event];
			struct reading *readings = record->snapshot.readings;
			unsigned int flags = readings ? readings[counter->reading].flags : 0;

			if (event->encoding.type != TYPE_TIMER || event->unsupported)
				continue;
			read_timer(timers, plan, workload, target, counter, record);
			if (!readings)
				continue;
			readings[counter->reading] = timers->states[counter->reading].reading;
			readings[counter->reading].flags = flags;
		}
	}
}

void timers_start(struct timers *timers, const struct plan *plan, const struct workload *workload)
{
	*timers = (struct timers){};
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].encoding.type == TYPE_TIMER && !plan->events[i].unsupported)
			timers->kinds |= BIT(plan->events[i].encoding.config[0]);
	if (!timers->kinds)
		return;
	for_each_target(target, &plan->targets)
		timers->nr_cpus = MAX(timers->nr_cpus, target->id.cpu + 1);
	timers->cpus = xcalloc(timers->nr_cpus, sizeof(*timers->cpus));
	timers->states = xcalloc(plan->targets.nr_readings, sizeof(*timers->states));
	timers_read(timers, plan, workload, &(struct record){});
}

void timers_free(struct timers *timers)
{
	free(timers->states);
	free(timers->cpus);
}
