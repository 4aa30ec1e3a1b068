// SPDX-License-Identifier: GPL-2.0
/* Following the largest nodes down the tree. */
#include "catalog/catalog.h"
#include "report/topdown.h"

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
