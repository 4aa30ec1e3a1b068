// SPDX-License-Identifier: GPL-2.0
/* Putting the change of time and its cause into words. It claims no more than the counts show. */
#include "diff/cause.h"
#include "diff/change.h"
#include "diff/sentence.h"

/* Beside the time, a change of fewer percent is not worth a clause. */
#define NOTABLE_CHANGE	2

static double percent_of(const double values[NR_SIDES])
{
	return 100 * (values[NEW] / values[OLD] - 1);
}

/* " (BEFORE1.50 to 1.20AFTER)" */
static void write_from_to(struct buf *out, const char *before, const struct item *item,
			  const double values[NR_SIDES], const char *after)
{
	buf_printf(out, " (%s", before);
	change_write_amount(out, item, values[OLD], USUAL_DIGITS);
	buf_text(out, " to ");
	change_write_amount(out, item, values[NEW], USUAL_DIGITS);
	buf_printf(out, "%s)", after);
}

static void write_work(struct buf *out, const struct cause *cause, bool slower)
{
	bool counted = cause->kind == CAUSE_INSTRUCTIONS;

	buf_printf(out, ", %sbecause it %s ", cause->alone ? "" : "mostly ",
		   counted ? "executes" : "retires");
	change_write_percent(out, fabs(percent_of(cause->values)));
	buf_printf(out, " %s %s%s", slower ? "more" : "fewer", counted ? "instructions" : "operations",
		   cause->alone ? ", not because of stalls" : "");
}

static void write_cause(struct buf *out, const struct cause *cause, bool slower)
{
	static const struct item plain = { .unit = "", .decimals = 2 };
	const char *more = slower ? "more" : "less";

	switch (cause->kind) {
	case CAUSE_UNKNOWN:
		break;
	case CAUSE_WAITING:
		buf_printf(out, ", mostly because it spends %s time waiting, off the CPU", more);
		break;
	case CAUSE_PARALLELISM:
		buf_printf(out, ", mostly because it keeps %s CPUs busy", slower ? "fewer" : "more");
		write_from_to(out, "", &plain, cause->values, "");
		break;
	case CAUSE_CLOCK:
		buf_printf(out, ", mostly because the CPU's clock is %s", slower ? "lower" : "higher");
		write_from_to(out, "", &plain, cause->values, " GHz");
		break;
	case CAUSE_INSTRUCTIONS:
	case CAUSE_RETIRING:
		write_work(out, cause, slower);
		break;
	case CAUSE_SHARE:
		buf_printf(out, ", mostly because of a %s in ", slower ? "rise" : "fall");
		buf_label(out, cause->item->title, 0);
		write_from_to(out, "", cause->item, cause->values, "");
		break;
	case CAUSE_IPC:
		buf_printf(out, ", mostly because an instruction takes %s cycles",
			   slower ? "more" : "fewer");
		write_from_to(out, "IPC ", &plain, cause->values, "");
		break;
	case CAUSE_CPU_TIME:
		buf_text(out, ", as it takes ");
		change_write_percent(out, fabs(percent_of(cause->values)));
		buf_printf(out, " %s CPU time", more);
		break;
	case CAUSE_USER:
	case CAUSE_SYSTEM:
		buf_printf(out, ", mostly because it spends %s time in %s", more,
			   cause->kind == CAUSE_USER ? "user mode" : "the kernel");
		write_from_to(out, "", cause->item, cause->values, "");
		break;
	}
}

/* "OPENING12.3% more NOUN", if the quantity @name has changed. */
static bool write_beside(struct buf *out, const struct comparison *comparison, const char *name,
			 const char *opening, const char *less, const char *noun)
{
	struct total total = total_of(comparison, name);
	double percent = percent_of(total.values);

	if (!total.changed || !isfinite(percent) || fabs(percent) < NOTABLE_CHANGE)
		return false;
	buf_text(out, opening);
	change_write_percent(out, fabs(percent));
	buf_printf(out, " %s %s", percent > 0 ? "more" : less, noun);
	return true;
}

static void write_interval(struct buf *out, const struct pair *elapsed, const char *subject)
{
	if (!pair_has_bounds(elapsed))
		return;
	buf_printf(out, " (%s", subject);
	change_write_bounds(out, elapsed, false);
	buf_char(out, ')');
}

static void write_no_change(struct buf *out, const struct comparison *comparison,
			    const struct pair *elapsed)
{
	if (isnan(elapsed->delta)) {
		buf_text(out, "The files do not tell which is faster");
	} else {
		buf_text(out, "The change of time, ");
		change_write(out, elapsed, elapsed->delta, false);
		buf_printf(out, ", is %s", elapsed->within_noise ? "within the noise" :
								   "too small to call");
		write_interval(out, elapsed, "");
	}
	if (!write_beside(out, comparison, "total_mib", ", but new has ", "less", "memory traffic"))
		write_beside(out, comparison, "instructions", ", but new executes ", "fewer",
			     "instructions");
}

static void write_change(struct buf *out, const struct comparison *comparison,
			 const struct pair *elapsed)
{
	struct cause cause = cause_find(comparison);
	bool slower = elapsed->delta > 0;

	buf_text(out, "New is ");
	change_write_percent(out, fabs(change_size(elapsed)));
	buf_text(out, slower ? " slower" : " faster");
	write_interval(out, elapsed, "time ");
	write_cause(out, &cause, slower);
	if (!write_beside(out, comparison, "total_mib", ", with ", "less", "memory traffic") &&
	    cause.kind == CAUSE_UNKNOWN)
		buf_text(out, ", and the counts do not show why");
	if (!pair_has_bounds(elapsed))
		buf_printf(out, "; it takes %d runs of each (-r) to tell that from noise", LEAST_RUNS);
}

/* Only a recording is sure to name its command, if it had one. A phase is a piece of work too. */
static bool times_a_command(const struct comparison *comparison, const struct side *side)
{
	return comparison->options->selection.phase || side->replay->plan.command ||
	       !*side->replay->plan.machine.cpu.vendor;
}

static const struct pair *find_elapsed(const struct comparison *comparison)
{
	const struct pair *pair = comparison->pairs;

	while (pair_item(pair)->kind != ITEM_TIME)
		pair++;
	return pair;
}

void sentence_write(struct buf *out, const struct comparison *comparison)
{
	const struct pair *elapsed = find_elapsed(comparison);
	const char *phase = comparison->options->selection.phase;
	struct reason why;

	if (phase) {
		buf_text(out, "Phase '");
		buf_label(out, phase, 0);
		buf_text(out, "': ");
	}
	if (!side_is_sound(&comparison->sides[OLD], &why) ||
	    !side_is_sound(&comparison->sides[NEW], &why)) {
		buf_text(out, "No verdict: ");
		buf_label(out, why.text, 0);
	} else if (!times_a_command(comparison, &comparison->sides[OLD]) ||
		   !times_a_command(comparison, &comparison->sides[NEW]) ||
		   comparison->options->selection.to) {
		buf_text(out, "These are not two commands from start to end, so neither is called faster");
		write_beside(out, comparison, "mib_per_s", ", but new has ", "less",
			     "memory traffic per second");
	} else if (pair_is_doubtful(elapsed)) {
		buf_text(out, "No verdict: it is so brief that its marks take much of its time");
	} else if (change_is_real(elapsed)) {
		write_change(out, comparison, elapsed);
	} else {
		write_no_change(out, comparison, elapsed);
	}
	buf_char(out, '.');
}
