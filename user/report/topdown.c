// SPDX-License-Identifier: GPL-2.0
/* Following the largest nodes down the tree. */
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "report/topdown.h"

/* Of an event that has just been switched on: about one of the kernel's time slices. */
#define LEAST_RUNNING	(4 * NSEC_PER_MSEC)

bool is_part_of(const struct binding *part, const struct binding *node)
{
	const struct metric *metric = part->metric;

	return metric->level == node->metric->level + 1 && part->context == node->context &&
	       metric->parent && !strcmp(metric->parent, node->metric->id);
}

const struct binding *largest_part(const struct metrics *metrics, const struct metric_value *mvals,
				   const struct binding *node)
{
	bool any_shown = false;
	int largest = -1;

	for (int i = 0; i < metrics->nr; i++) {
		if (!is_part_of(&metrics->bindings[i], node))
			continue;
		any_shown |= metrics->bindings[i].shown;
		if (!isnan(mvals[i].value) &&
		    (largest < 0 || mvals[i].value > mvals[largest].value))
			largest = i;
	}
	return any_shown && largest >= 0 ? &metrics->bindings[largest] : NULL;
}

/* The largest of the parts of @parent, or else of level 1, whose value has @colour. */
static const struct binding *largest_past(const struct metrics *metrics,
					  const struct metric_value *mvals, int context,
					  const struct binding *parent, enum colour colour)
{
	int largest = -1;

	for (int i = 0; i < metrics->nr; i++) {
		const struct binding *node = &metrics->bindings[i];
		bool belongs = parent ? is_part_of(node, parent) && node->shown :
				       node->metric->level == 1 && node->context == context;

		if (belongs && mvals[i].colour == colour &&
		    (largest < 0 || mvals[i].value > mvals[largest].value))
			largest = i;
	}
	return largest < 0 ? NULL : &metrics->bindings[largest];
}

struct path path_find(const struct metrics *metrics, const struct metric_value *mvals, int context)
{
	const struct binding *node = largest_past(metrics, mvals, context, NULL, COLOUR_RED);
	enum colour colour = node ? COLOUR_RED : COLOUR_GREEN;
	struct path path = {};

	if (metrics_depth(metrics) <= LAST_BUILT_IN_LEVEL) {
		const struct binding *part = node ? largest_part(metrics, mvals, node) : NULL;

		if (node)
			path.nodes[path.nr++] = node;
		if (part && !mvals[binding_index(metrics, part)].doubtful)
			path.nodes[path.nr++] = part;
		return path;
	}
	for (node = node ?: largest_past(metrics, mvals, context, NULL, colour); node;
	     node = largest_past(metrics, mvals, context, node, colour))
		path.nodes[path.nr++] = node;
	return path;
}

const struct binding *busiest_node(const struct metrics *metrics, const struct metric_value *mvals,
				   const struct pmu *pmu)
{
	const struct binding *busiest = NULL;
	double most = 0;

	for (int i = 0; i < metrics->nr_shown; i++) {
		const struct binding *node = metrics->shown[i];
		double slots = mvals[binding_index(metrics, node)].slots;

		if (node->metric->level == 1 && node->metric->flags & METRIC_GOOD && slots > most &&
		    (!pmu || !strcmp(pmu_label(pmu), pmu_label(node->pmu)))) {
			most = slots;
			busiest = node;
		}
	}
	return busiest;
}

bool is_in_tree(const struct metrics *metrics, const struct binding *node)
{
	for (int i = 0; node->metric->level > 1 && i < metrics->nr_shown; i++)
		if (is_part_of(node, metrics->shown[i]))
			return is_in_tree(metrics, metrics->shown[i]);
	return node->metric->level == 1;
}

bool tree_is_deep(const struct metrics *metrics)
{
	for (int i = 0; i < metrics->nr_shown; i++)
		if (metrics->shown[i]->metric->level > 2 && is_in_tree(metrics, metrics->shown[i]))
			return true;
	return false;
}

int path_sampled_event(const struct plan *plan, const struct path *path)
{
	const struct plan *events = plan->sampling.plan;

	for (int depth = path->nr; events && depth--;) {
		for (int i = 0; i < events->nr_events; i++) {
			const struct event *event = &events->events[i];

			if (!event->unsupported && groups_have(event->locates, path->nodes[depth]->metric->id) &&
			    !strcmp(pmu_label(&event->id.pmu), pmu_label(path->nodes[depth]->pmu)))
				return i;
		}
	}
	return -1;
}

/* A plan whose metrics have been bound once cannot fail here. */
void whole_metrics_init(struct metrics *metrics, const struct plan *plan)
{
	metrics_init(metrics, plan, &(struct metric_choice){ .keeps_the_rest = true, .groups = ~0U });
}

/* An event that was on only for a while stands for the rest of the run too, or else for none of it. */
static void extend(const struct metrics *metrics, struct value *value, u64 duration)
{
	struct value own = *value;

	if (!value_counted(value) || value->starved >= value->enabled)
		return;
	own.enabled -= own.starved;
	value->count = (u128)(wide_to_double(own.count) * wide_to_double(value->enabled) / wide_to_double(own.enabled));
	value->running = (u128)(wide_to_double(value->enabled) * value_percent_running(&own) / 100);
	value->starved = 0;
	value->flags &= ~VALUE_STARVED;
	if (own.starved && (own.running < LEAST_RUNNING || count_is_thin(metrics, value, duration)))
		value->running = 0;
}

struct metric_value *whole_compute(const struct metrics *metrics, const struct interval *interval)
{
	struct metric_value *mvals = xcalloc(metrics->nr, sizeof(*mvals));
	const struct plan *plan = metrics->plan;
	struct value *sums = xcalloc(plan->nr_events, sizeof(*sums));
	struct scopes whole;

	scopes_init(&whole, plan, AGGR_GLOBAL);
	for (int i = 0; i < interval->nr_values; i++)
		value_add(&sums[i % plan->nr_events], &interval->values[i]);
	for (int i = 0; plan->explains && i < plan->nr_events; i++)
		if (plan->events[plan_counted_as(plan, i)].encoding.on_demand)
			extend(metrics, &sums[i], interval->duration);
	metrics_compute(metrics, whole.list, sums, interval->duration, false, mvals);
	scopes_free(&whole);
	free(sums);
	return mvals;
}
