// SPDX-License-Identifier: GPL-2.0
/* It has an aggregate of its own, since the run's gets a record only once its samples have their names. */
#include <stdlib.h>

#include "aggr/aggr.h"
#include "report/topdown.h"
#include "live/descent.h"

struct descent {
	struct aggregate aggr;
	struct metrics metrics;
	bool *counted;		/* per event */
	bool sampled[MAX_SAMPLED];
};

struct descent *descent_new(const struct plan *plan)
{
	struct descent *descent;

	if (!plan->explains || !plan->machine.cores.nr)
		return NULL;
	descent = xcalloc(1, sizeof(*descent));
	descent->counted = xcalloc(plan->nr_events, sizeof(*descent->counted));
	whole_metrics_init(&descent->metrics, plan);
	if (!aggr_init(&descent->aggr, plan, &(struct selection){}) && !aggr_begin(&descent->aggr, NULL))
		return descent;
	descent_free(descent);
	return NULL;
}

void descent_free(struct descent *descent)
{
	if (!descent)
		return;
	aggr_close(&descent->aggr, true);
	metrics_free(&descent->metrics);
	free(descent->counted);
	free(descent);
}

static void follow(struct descent *descent, const struct path *path)
{
	struct metrics *metrics = &descent->metrics;
	int event = path_sampled_event(metrics->plan, path);

	for (int depth = 0; depth < path->nr; depth++)
		for (int i = 0; i < metrics->nr_shown; i++)
			if (is_part_of(metrics->shown[i], path->nodes[depth]))
				metrics_mark_events(metrics, metrics->shown[i], descent->counted);
	if (event >= 0)
		descent->sampled[event] = true;
}

/* The answer will go by the totals, so this does too. Each kind of core has its own way. */
static void choose(struct descent *descent)
{
	const struct scope_totals *of = descent->aggr.whole.of;
	const struct metrics *metrics = &descent->metrics;
	const struct plan *plan = metrics->plan;
	struct metric_value *mvals;
	struct interval sum;

	scopes_init_interval(&descent->aggr.views->scopes, plan, &sum);
	interval_add(&sum, &of->summary.sum);
	interval_add(&sum, &of->run);
	mvals = whole_compute(metrics, &sum);
	memset(descent->counted, 0, plan->nr_events * sizeof(*descent->counted));
	memset(descent->sampled, 0, sizeof(descent->sampled));
	for (int i = 0; i < metrics->nr_shown; i++) {
		struct path path;

		if (!metrics_leads_level1(metrics, i))
			continue;
		path = path_find(metrics, mvals, metrics->shown[i]->context);
		follow(descent, &path);
	}
	for (int i = 0; i < plan->nr_events; i++)
		descent->counted[plan_counted_as(plan, i)] |= descent->counted[i];
	interval_free(&sum);
	free(mvals);
}

int descent_add(struct descent *descent, const struct record *record)
{
	struct record counts = { .type = record->type, .targets = record->targets, .snapshot = record->snapshot };

	if (record->type == RECORD_MARK)
		return 0;
	if (aggr_add(&descent->aggr, &counts))
		return -1;
	if (record->type == RECORD_SNAPSHOT && !record->snapshot.on_demand)
		choose(descent);
	return 0;
}

int descent_steer(const struct descent *descent, struct source *source)
{
	return source->ops->select(source, descent->counted, descent->sampled);
}
