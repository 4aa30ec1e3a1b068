/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_SAMPLER_H
#define PSTAT_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/mutex.h>

#include "counter.h"
#include "timeline.h"

/* A session's counters on one CPU. */
struct pstat_sampler {
	unsigned int cpu;
	struct pstat_timeline *timeline;
	struct pstat_cpu_state *state;
	bool *slow;			/* the session's */
	struct hrtimer timer;		/* started and cancelled under the session's lock */
	struct task_struct *thread;	/* changed under that too, while the timer is off */
	bool thread_wanted;

	struct mutex lock;		/* among tasks; see lock_sampler() */
	raw_spinlock_t timer_lock;	/* guards locked, and the timer's use of the rest */
	bool locked;

	struct pstat_value *sums;	/* two sets: the CPU's, and the next */
	u32 flags;			/* for the next reading */
	bool reads_imc;
	bool wears;			/* some counter does */
	unsigned int imc_outages;
	unsigned int imc_jumps;
	struct pstat_counter counters[];	/* changed only under the session's lock too */
};

static inline unsigned int pstat_sampler_nr_events(const struct pstat_sampler *sampler)
{
	return sampler->timeline->nr_events;
}

/* The session's lock must be held for all but pstat_sampler_rescue(). */
struct pstat_sampler *pstat_sampler_create(struct pstat_timeline *timeline,
					   struct pstat_cpu_state *state, unsigned int cpu, bool *slow);
void pstat_sampler_destroy(struct pstat_sampler *sampler);

void pstat_sampler_install(struct pstat_sampler *sampler, unsigned int first,
			   struct pstat_counter *counters, unsigned int nr);
void pstat_sampler_close(struct pstat_sampler *sampler, unsigned int index);
int pstat_sampler_settle(struct pstat_sampler *sampler, u32 lacking);

void pstat_sampler_check(struct pstat_sampler *sampler);
ktime_t pstat_sampler_zero(struct pstat_sampler *sampler);
ktime_t pstat_sampler_read(struct pstat_sampler *sampler);
ktime_t pstat_sampler_mark(struct pstat_sampler *sampler);
void pstat_sampler_arm(struct pstat_sampler *sampler);
void pstat_sampler_rescue(struct pstat_sampler *sampler, ktime_t due);

#endif
