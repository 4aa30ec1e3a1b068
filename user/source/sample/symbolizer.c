// SPDX-License-Identifier: GPL-2.0
/* The resolver is this thread's or that of one job, and never both's. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#include "source/sample/resolve.h"
#include "source/sample/symbolizer.h"

/*
 * Reading symbols takes up to seconds of a CPU, for which the workload might have to wait. Where that
 * is what is measured, it is put off until the run has ended, or is so long that it does not matter.
 */
#define IDLES_FOR	(20 * NSEC_PER_SEC)

struct held {
	STAILQ_ENTRY(held) link;
	struct record record;
	struct samples samples;
	u32 nr_nodes;		/* that must have names before it can go on */
};

STAILQ_HEAD(held_list, held);

struct symbolizer {
	struct stacks stacks;
	struct resolver resolver;
	struct held_list queue;
	struct held *given;
	struct samples named;	/* of that one */

	bool idles;
	struct batch batch;
	pthread_t job;
	bool has_job, job_is_done;
};

struct symbolizer *symbolizer_new(const struct plan *plan)
{
	struct symbolizer *symbolizer = xcalloc(1, sizeof(*symbolizer));

	stacks_init(&symbolizer->stacks);
	resolver_init(&symbolizer->resolver, plan->sampling.has_lines);
	symbolizer->idles = plan->sampling.has_waits && plan->whole_run;
	stacks_mute(&symbolizer->stacks, symbolizer->idles);
	STAILQ_INIT(&symbolizer->queue);
	symbolizer->named = NO_SAMPLES;
	return symbolizer;
}

static void held_free(struct held *held)
{
	if (!held)
		return;
	free(held->record.snapshot.readings);
	samples_free(&held->samples);
	free(held);
}

static void join(struct symbolizer *symbolizer)
{
	if (symbolizer->has_job)
		pthread_join(symbolizer->job, NULL);
	symbolizer->has_job = false;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	join(symbolizer);
	for (struct held *held = STAILQ_FIRST(&symbolizer->queue), *next; held; held = next) {
		next = STAILQ_NEXT(held, link);
		held_free(held);
	}
	held_free(symbolizer->given);
	samples_free(&symbolizer->named);
	resolver_free(&symbolizer->resolver);
	stacks_free(&symbolizer->stacks);
	free(symbolizer);
}

struct stacks *symbolizer_stacks(struct symbolizer *symbolizer)
{
	return &symbolizer->stacks;
}

void symbolizer_add(struct symbolizer *symbolizer, const struct record *record)
{
	struct held *held = xcalloc(1, sizeof(*held));
	size_t nr_readings = record->snapshot.readings ? record->targets->nr_readings : 0;

	if (symbolizer->idles && record->snapshot.time >= IDLES_FOR) {
		symbolizer->idles = false;
		stacks_mute(&symbolizer->stacks, false);
	}
	held->record = *record;
	held->record.snapshot.readings = xmemdup(record->snapshot.readings,
						 nr_readings * sizeof(struct reading));
	held->samples = NO_SAMPLES;
	if (record->type == RECORD_SNAPSHOT && record->samples)
		samples_add(&held->samples, record->samples);
	for_each_hit(hit, &held->samples)
		held->nr_nodes = hit->stack < held->nr_nodes ? held->nr_nodes : hit->stack + 1;
	STAILQ_INSERT_TAIL(&symbolizer->queue, held, link);
}

static void *run_job(void *arg)
{
	struct symbolizer *symbolizer = arg;

	resolver_take(&symbolizer->resolver, &symbolizer->batch, false);
	__atomic_store_n(&symbolizer->job_is_done, true, __ATOMIC_RELEASE);
	eventfd_write(symbolizer->stacks.news_fd, 1);
	return NULL;
}

/* With @at_once, or if there is no thread to be had, it is done when this returns. */
static void resolve(struct symbolizer *symbolizer, bool at_once)
{
	symbolizer->batch = resolver_fetch(&symbolizer->resolver, &symbolizer->stacks);
	symbolizer->job_is_done = false;
	symbolizer->has_job = !at_once && !thread_start(&symbolizer->job, 0, run_job, symbolizer);
	if (!symbolizer->has_job)
		resolver_take(&symbolizer->resolver, &symbolizer->batch, at_once);
}

static const struct record *give(struct symbolizer *symbolizer, struct held *held)
{
	struct samples *named = &symbolizer->named;

	STAILQ_REMOVE_HEAD(&symbolizer->queue, link);
	held_free(symbolizer->given);
	symbolizer->given = held;
	samples_clear(named);
	named->symbols = &symbolizer->resolver.symbols;
	named->lost = held->samples.lost;
	memcpy(named->throttled, held->samples.throttled, sizeof(named->throttled));
	for_each_hit(hit, &held->samples)
		samples_add_hit(named, &(struct hit){ symbolizer->resolver.stacks[hit->stack], hit->event,
						      hit->samples, hit->period });
	held->record.samples = named;
	return &held->record;
}

const struct record *symbolizer_next(struct symbolizer *symbolizer, bool waits)
{
	struct held *held = STAILQ_FIRST(&symbolizer->queue);
	eventfd_t news;

	eventfd_read(symbolizer->stacks.news_fd, &news);
	if (symbolizer->has_job && !waits && !__atomic_load_n(&symbolizer->job_is_done, __ATOMIC_ACQUIRE))
		return NULL;
	join(symbolizer);
	if (held && waits && (held->record.type == RECORD_RUN_END || held->samples.hits.nr))
		resolve(symbolizer, true);
	if (held && held->nr_nodes <= symbolizer->resolver.nr_nodes)
		return give(symbolizer, held);
	if (!waits && !symbolizer->idles && (held || stacks_have_news(&symbolizer->stacks)))
		resolve(symbolizer, false);
	return held && !symbolizer->has_job && (waits || !symbolizer->idles) ? give(symbolizer, held) : NULL;
}
