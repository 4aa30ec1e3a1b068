// SPDX-License-Identifier: GPL-2.0
/*
 * An experiment ends when an interval lies far to one side of what is asked, or when it is narrow.
 * Only the first depends on where chance has put the means, and so needs the stricter test of a look.
 */
#include <stdlib.h>

#include "diff/diff.h"
#include "diff/functions.h"
#include "diff/stopping.h"

/* A change is known well within this part of the baseline, or of itself. */
#define OF_BASELINE	0.01
#define OF_CHANGE	0.2
/*
 * Two modes that chance has split unevenly can make an interval narrow, but not the stricter one of a
 * look as well. That is up to this much wider where the noise is normal.
 */
#define STRICTER	2.5

/* With two modes, an @estimate may also lie at one end of its interval. */
static double reach(struct bounds bounds, double estimate)
{
	return fmax(bounds.high - estimate, estimate - bounds.low);
}

static bool is_narrow(double estimate, struct bounds usual, struct bounds of_look, double margin)
{
	return !(reach(usual, estimate) > margin || reach(of_look, estimate) > STRICTER * margin);
}

/* One near its limit is decided once the noise is half of what it allows. */
static bool is_decided(const struct comparison *comparison, const struct gate_result *result)
{
	double base = result->gate->kind == GATE_VALUE ? result->limit : result->values[OLD];
	struct bounds of_look = gate_excess(comparison, result, LOOKS_PART);

	return result->status != GATE_UNDECIDED &&
	       (bounds_leave_out_zero(of_look) ||
		is_narrow(result->values[NEW] - result->limit, gate_excess(comparison, result, 1), of_look,
			  fmax(fabs(result->limit - base) / 2, OF_BASELINE * fabs(base))));
}

static bool is_known_well(const struct comparison *comparison)
{
	const struct pair *elapsed = pair_of_elapsed(comparison);
	struct pair of_look = *elapsed;

	pair_compute(&of_look, comparison, LOOKS_PART * comparison->tail);
	return is_narrow(elapsed->delta, elapsed->bounds, of_look.bounds,
			 fmax(OF_BASELINE * elapsed->values[OLD], OF_CHANGE * fabs(elapsed->delta)));
}

/* From the worst to the best. No number of runs mends a gate that cannot be judged. */
enum state { STATE_HOPELESS, STATE_OPEN, STATE_SETTLED };

static enum state look(const struct diff *diff, int old, int new)
{
	int nr_gates = diff->options->gates.nr;
	struct comparison comparison;
	enum state state;

	comparison_init(&comparison, diff->options, &diff->sets[old], &diff->sets[new],
			nr_gates ? diff->nr - 1 : ranking_nr_pairs(diff));
	pair_up(&comparison);
	if (diff->is_profile)
		functions_add(&comparison, diff->gates);
	if (nr_gates)
		state = gates_judge(&comparison, diff->gates, nr_gates) == GATE_ERROR ? STATE_HOPELESS : STATE_SETTLED;
	else
		state = is_known_well(&comparison) ? STATE_SETTLED : STATE_OPEN;
	for (int i = 0; state == STATE_SETTLED && i < comparison.nr_results; i++)
		state = is_decided(&comparison, &comparison.results[i]) ? state : STATE_OPEN;
	if (state == STATE_SETTLED && comparison.functions && !functions_are_settled(&comparison, LOOKS_PART))
		state = STATE_OPEN;
	comparison_free(&comparison);
	return state;
}

/* Gates hold each command against the first. Without any, each is to be told from the next faster one. */
bool stopping_is_due(const struct diff *diff)
{
	int *order = diff->options->gates.nr || diff->nr == NR_SETS ? NULL : ranking_order(diff);
	enum state state = STATE_SETTLED;

	for (int i = 1; i < diff->nr; i++) {
		enum state own = order ? look(diff, order[i - 1], order[i]) : look(diff, 0, i);

		state = MIN(state, own);
	}
	free(order);
	return state != STATE_OPEN;
}
