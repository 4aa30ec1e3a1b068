/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptors of the sampled events, and the two rings of each CPU that they write to. */
#ifndef PSTAT_SOURCE_SAMPLE_EVENTS_H
#define PSTAT_SOURCE_SAMPLE_EVENTS_H

#include "core/plan.h"
#include "source/perf/ring.h"
#include "source/sample/threads.h"

/* In words of a record: where a sample has its time, and what follows the time in any other. */
#define SAMPLE_TIME_AT		4
#define WORDS_AFTER_TIME	1

/* What maps and tasks do has a ring of its own, so that a flood of samples costs no symbols. */
enum { RING_SAMPLES, RING_SIDE_BAND, RINGS_PER_CPU };

struct cpu_ring {
	struct ring ring;
	int fd;			/* of an event that only holds the ring, and so outlasts any task */
	int cpu;
	bool was_full;		/* and the kernel has yet to say what it has lost */
};

#define SIDE_BAND	(-1)

struct sampler {
	u64 id;
	int event;		/* in sampling.plan, or SIDE_BAND */
	int fd;
	u64 enabled, running;	/* as last read */
};

struct samplers {
	const struct plan *plan;	/* the run's, which says for whom */
	struct cpu_ring *rings;		/* RINGS_PER_CPU for each target of sampling.plan */
	int nr_rings;
	struct hashset open;		/* of struct sampler, by id */
	u32 stack_size;
	size_t most_record;		/* bytes in a sample */
};

/* Those with a @why return as source_open_direct() does. */
void samplers_init(struct samplers *samplers, const struct plan *plan);
/* @plan is sampling.plan. Mark its events that cannot be sampled, and give the rest their precision. */
int samplers_try(const struct samplers *samplers, struct plan *plan, struct reason *why);
/* They are off at first. samplers_close() is due either way, and they may be opened again after that. */
int samplers_open(struct samplers *samplers, struct reason *why);
void samplers_close(struct samplers *samplers);
/* For the workload. With @at_exec, sampling begins when it runs its program. */
int samplers_attach(struct samplers *samplers, int pid, bool at_exec, struct reason *why);

/* Switch an @event that is sampled on demand on or off. It is opened for the @threads if the plan follows tasks. */
void samplers_select(struct samplers *samplers, int event, bool on, const struct threads *threads);

/* Switch the events of one ring on or off. */
void samplers_switch(const struct samplers *samplers, int ring, bool on);
/* The event that has this @id in its records. */
int samplers_event(struct samplers *samplers, u64 id);
/* Returns its event. */
int samplers_parse(struct samplers *samplers, const struct perf_event_header *record, struct sample *sample);
/* What corrects the periods of @event, since the last call, for multiplexing. */
double samplers_scaling(const struct samplers *samplers, int event);

#endif
