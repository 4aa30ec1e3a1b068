// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a session's counters on one CPU.
 *
 * At each deadline a timer on that CPU reads them in its interrupt. Where it cannot,
 * as when one of them is waiting for its turn or the session has taken the slow way, it
 * wakes a thread there, which may sleep.
 * All other readings are taken from the caller's CPU, at the price of an interrupt.
 *
 * Locks nest as session, sampler, then perf's or the timeline's. Making and
 * releasing a counter can take the CPU hotplug lock, so that comes inside too.
 */
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "check.h"
#include "imc.h"
#include "readout.h"
#include "sampler.h"

/* Wait for the timer to finish its reading, or keep it from beginning one. */
static void set_locked(struct pstat_sampler *sampler, bool locked)
{
	raw_spin_lock_irq(&sampler->timer_lock);
	sampler->locked = locked;
	raw_spin_unlock_irq(&sampler->timer_lock);
}

static void lock_sampler(struct pstat_sampler *sampler)
{
	mutex_lock(&sampler->lock);
	set_locked(sampler, true);
}

static void unlock_sampler(struct pstat_sampler *sampler)
{
	set_locked(sampler, false);
	mutex_unlock(&sampler->lock);
}

/* Only this sampler changes which set its CPU's state has, so the other is free to write. */
static struct pstat_value *spare_sums(const struct pstat_sampler *sampler)
{
	return sampler->sums +
	       (sampler->state->values == sampler->sums ? pstat_sampler_nr_events(sampler) : 0);
}

/* Make a reading of the readout that the spare sums hold, which was taken at @time. */
static struct pstat_reading finish_reading(struct pstat_sampler *sampler, ktime_t time, bool defer)
{
	struct pstat_value *sums = spare_sums(sampler);
	struct pstat_reading reading = { .values = sums, .time = time, .flags = sampler->flags };
	unsigned int outages, jumps;

	if (!pstat_readout_to_sums(sampler->counters, pstat_sampler_nr_events(sampler),
				   sampler->state->values, sums, defer))
		reading.flags |= PSTAT_SAMPLE_PARTIAL;
	sampler->flags = 0;

	outages = pstat_imc_outages();
	jumps = pstat_imc_jumps();
	if (sampler->reads_imc && outages != sampler->imc_outages)
		reading.flags |= PSTAT_SAMPLE_DEAD;
	if (sampler->reads_imc && jumps != sampler->imc_jumps)
		reading.flags |= PSTAT_SAMPLE_JUMPED;
	sampler->imc_outages = outages;
	sampler->imc_jumps = jumps;
	return reading;
}

struct visit {
	const struct pstat_counter *counters;
	unsigned int nr;
	struct pstat_value *raw;
	ktime_t time;		/* 0 unless every counter was read */
};

static void pay_visit(void *data)
{
	struct visit *visit = data;

	if (pstat_readout_here(visit->counters, visit->nr, visit->raw))
		visit->time = ktime_get();
}

/*
 * Read out into the spare sums, from any CPU, and return the time. One interrupt
 * serves for all the counters, if they are all counting.
 */
static ktime_t read_out(struct pstat_sampler *sampler, const struct pstat_counter *counters,
			unsigned int nr)
{
	struct visit visit = { .counters = counters, .nr = nr, .raw = spare_sums(sampler) };
	bool slow = READ_ONCE(*sampler->slow);

	lockdep_assert_held(&sampler->lock);

	if (!slow && sampler->cpu != raw_smp_processor_id())
		smp_call_function_single(sampler->cpu, pay_visit, &visit, true);
	if (visit.time)
		return visit.time;
	if (!pstat_readout(counters, nr, visit.raw, slow))
		sampler->flags |= PSTAT_SAMPLE_PARTIAL;
	return ktime_get();
}

static struct pstat_reading read_counters(struct pstat_sampler *sampler, bool defer)
{
	ktime_t time = read_out(sampler, sampler->counters, pstat_sampler_nr_events(sampler));

	return finish_reading(sampler, time, defer);
}

/* Timer, thread and watchdog can all come for one deadline. The first moves it on. */
static bool is_due(const struct pstat_sampler *sampler, ktime_t due)
{
	return READ_ONCE(sampler->state->deadline) <= due;
}

static void sample_if_due(struct pstat_sampler *sampler, ktime_t due)
{
	struct pstat_reading reading;

	if (!is_due(sampler, due))
		return;
	reading = read_counters(sampler, false);
	pstat_timeline_arrive(sampler->timeline, sampler->state, &reading);
}

static bool sample_in_irq(struct pstat_sampler *sampler)
{
	struct pstat_reading reading;
	bool done;

	raw_spin_lock(&sampler->timer_lock);
	done = !sampler->locked && !READ_ONCE(*sampler->slow) &&
	       pstat_readout_here(sampler->counters, pstat_sampler_nr_events(sampler),
				  spare_sums(sampler));
	if (done) {
		reading = finish_reading(sampler, ktime_get(), false);
		pstat_timeline_arrive_in_irq(sampler->timeline, sampler->state, &reading);
	}
	raw_spin_unlock(&sampler->timer_lock);
	return done;
}

/* Only the timer moves itself on, so nothing starts it while it runs. */
static enum hrtimer_restart sampler_timer(struct hrtimer *timer)
{
	struct pstat_sampler *sampler = container_of(timer, struct pstat_sampler, timer);
	ktime_t expired = hrtimer_get_expires(timer), next;

	if (is_due(sampler, expired) && !sample_in_irq(sampler) && sampler->thread) {
		WRITE_ONCE(sampler->thread_wanted, true);
		wake_up_process(sampler->thread);
	}

	next = READ_ONCE(sampler->state->deadline);
	if (next == KTIME_MAX)
		return HRTIMER_NORESTART;
	if (next > expired)
		hrtimer_set_expires(timer, next);
	else
		hrtimer_forward_now(timer, sampler->timeline->interval);
	return HRTIMER_RESTART;
}

static void start_timer(void *data)
{
	struct pstat_sampler *sampler = data;

	hrtimer_start(&sampler->timer, READ_ONCE(sampler->state->deadline),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Set the timer to the CPU's deadline. While its CPU is away, any other will do. */
void pstat_sampler_arm(struct pstat_sampler *sampler)
{
	hrtimer_cancel(&sampler->timer);
	if (READ_ONCE(sampler->state->deadline) != KTIME_MAX &&
	    smp_call_function_single(sampler->cpu, start_timer, sampler, true))
		start_timer(sampler);
}

static int sampler_thread(void *data)
{
	struct pstat_sampler *sampler = data;

	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		if (!xchg(&sampler->thread_wanted, false)) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);

		lock_sampler(sampler);
		sample_if_due(sampler, ktime_get());
		unlock_sampler(sampler);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* Stand in for a thread that its CPU does not run. One that is reading needs no help. */
void pstat_sampler_rescue(struct pstat_sampler *sampler, ktime_t due)
{
	if (!is_due(sampler, due) || !mutex_trylock(&sampler->lock))
		return;
	set_locked(sampler, true);
	sample_if_due(sampler, due);
	unlock_sampler(sampler);
}

static int spawn_thread(struct pstat_sampler *sampler)
{
	struct task_struct *thread;

	thread = kthread_create(sampler_thread, sampler, "pstat/%u", sampler->cpu);
	if (IS_ERR(thread))
		return PTR_ERR(thread);

	kthread_bind(thread, sampler->cpu);
	/* Ahead of the workload, and behind every other real-time task. */
	sched_set_fifo_low(thread);
	sampler->thread = thread;
	/* Until it first runs, it would count as blocked. */
	wake_up_process(thread);
	return 0;
}

static void stop_thread(struct pstat_sampler *sampler)
{
	if (!sampler->thread)
		return;

	/* Its own CPU may be one that never lets it run. This one evidently has time. */
	set_cpus_allowed_ptr(sampler->thread, cpumask_of(raw_smp_processor_id()));
	kthread_stop(sampler->thread);
	sampler->thread = NULL;
}

static ktime_t read_and_post(struct pstat_sampler *sampler, bool defer)
{
	struct pstat_reading reading;

	lock_sampler(sampler);
	reading = read_counters(sampler, defer);
	pstat_timeline_post(sampler->timeline, sampler->state, &reading);
	unlock_sampler(sampler);
	return reading.time;
}

/* Read the counters outside of any tick. Returns the time. */
ktime_t pstat_sampler_read(struct pstat_sampler *sampler)
{
	return read_and_post(sampler, false);
}

/* The same for a mark. Marks can be closer together than a multiplexed counter's turns. */
ktime_t pstat_sampler_mark(struct pstat_sampler *sampler)
{
	return read_and_post(sampler, true);
}

static void check_counters(struct pstat_sampler *sampler, struct pstat_counter *counters,
			   unsigned int nr)
{
	if (!*sampler->slow && !pstat_check_counters(counters, nr, spare_sums(sampler)))
		WRITE_ONCE(*sampler->slow, true);
}

/* Check the counters that were disabled or waiting when they were installed. */
void pstat_sampler_check(struct pstat_sampler *sampler)
{
	lock_sampler(sampler);
	check_counters(sampler, sampler->counters, pstat_sampler_nr_events(sampler));
	unlock_sampler(sampler);
}

/* Have @counters go on from this moment, whatever their last readings were. Returns the time. */
static ktime_t take_baselines(struct pstat_sampler *sampler, struct pstat_counter *counters,
			      unsigned int nr)
{
	ktime_t time = read_out(sampler, counters, nr);
	const struct pstat_value *baseline = spare_sums(sampler);

	for (; nr; nr--, counters++, baseline++) {
		counters->count = baseline->count;
		counters->enabled = baseline->enabled;
		counters->running = baseline->running;
	}
	return time;
}

/* Count from zero, from the time that is returned. */
ktime_t pstat_sampler_zero(struct pstat_sampler *sampler)
{
	struct pstat_reading reading;
	ktime_t time;

	lock_sampler(sampler);
	time = take_baselines(sampler, sampler->counters, pstat_sampler_nr_events(sampler));
	reading = finish_reading(sampler, time, false);
	memset(spare_sums(sampler), 0, pstat_sampler_nr_events(sampler) * sizeof(*sampler->sums));
	pstat_timeline_post(sampler->timeline, sampler->state, &reading);
	unlock_sampler(sampler);
	return reading.time;
}

/* Take over those of @nr @counters that are open, for the events from @first on. */
void pstat_sampler_install(struct pstat_sampler *sampler, unsigned int first,
			   struct pstat_counter *counters, unsigned int nr)
{
	unsigned int i;

	lock_sampler(sampler);
	check_counters(sampler, counters, nr);
	/* Together, so that a group's members begin at the same moment. */
	take_baselines(sampler, counters, nr);
	for (i = 0; i < nr; i++) {
		if (!counters[i].event)
			continue;
		sampler->counters[first + i] = counters[i];
		sampler->reads_imc |= counters[i].is_imc;
		sampler->wears |= counters[i].wears;
		/* START discards this for the counters that come before it. */
		sampler->flags |= PSTAT_SAMPLE_REJOINED;
	}
	unlock_sampler(sampler);
}

/* Drops whatever the counter has counted since it was last read. */
void pstat_sampler_close(struct pstat_sampler *sampler, unsigned int index)
{
	struct pstat_counter counter;

	lock_sampler(sampler);
	counter = sampler->counters[index];
	sampler->counters[index].event = NULL;
	unlock_sampler(sampler);

	pstat_counter_close(&counter);
}

static bool has_counters(const struct pstat_sampler *sampler)
{
	unsigned int i;

	for (i = 0; i < pstat_sampler_nr_events(sampler); i++)
		if (sampler->counters[i].event)
			return true;
	return false;
}

/* Bring the CPU's state, the timer and the thread in line with the counters that there now are. */
int pstat_sampler_settle(struct pstat_sampler *sampler, u32 lacking)
{
	bool active = has_counters(sampler);
	int err = 0;

	pstat_timeline_set_cpu(sampler->timeline, sampler->state, active, lacking);

	if (!active || !sampler->timeline->interval) {
		hrtimer_cancel(&sampler->timer);
		stop_thread(sampler);
	} else if (!sampler->thread) {
		hrtimer_cancel(&sampler->timer);
		err = spawn_thread(sampler);
	} else {
		/* Hotplug unbinds a thread. While its CPU is away, this fails and any CPU will do. */
		set_cpus_allowed_ptr(sampler->thread, cpumask_of(sampler->cpu));
	}

	pstat_sampler_arm(sampler);
	return err;
}

struct pstat_sampler *pstat_sampler_create(struct pstat_timeline *timeline,
					   struct pstat_cpu_state *state, unsigned int cpu, bool *slow)
{
	struct pstat_sampler *sampler;

	sampler = kzalloc_node(struct_size(sampler, counters, timeline->nr_events),
			       GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
	if (!sampler)
		return NULL;

	sampler->sums = kcalloc_node(2 * timeline->nr_events, sizeof(*sampler->sums),
				     GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
	if (!sampler->sums) {
		kfree(sampler);
		return NULL;
	}

	sampler->cpu = cpu;
	sampler->timeline = timeline;
	sampler->state = state;
	sampler->slow = slow;
	mutex_init(&sampler->lock);
	raw_spin_lock_init(&sampler->timer_lock);
	hrtimer_setup(&sampler->timer, sampler_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	state->values = sampler->sums;
	state->deadline = KTIME_MAX;
	return sampler;
}

/* The timeline must be stopped. */
void pstat_sampler_destroy(struct pstat_sampler *sampler)
{
	unsigned int i;

	if (!sampler)
		return;

	hrtimer_cancel(&sampler->timer);
	stop_thread(sampler);
	for (i = 0; i < pstat_sampler_nr_events(sampler); i++)
		pstat_counter_close(&sampler->counters[i]);
	mutex_destroy(&sampler->lock);
	kfree(sampler->sums);
	kfree(sampler);
}
