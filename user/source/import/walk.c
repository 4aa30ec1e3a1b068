// SPDX-License-Identifier: GPL-2.0
/*
 * From lines to rows, intervals and runs. An interval ends when the time
 * changes, and a run when the time goes back or another heading comes.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "source/import/walk.h"

/* "CPUs utilized" gives the elapsed time if its rounding costs at most 0.1%. */
#define MIN_UTILIZED_STEPS	500

int walk_start(struct walk *walk, struct input *in, const struct import_kind *kind, u64 last_line)
{
	*walk = (struct walk){ .kind = *kind, .last_line = last_line };
	return lines_start(&walk->lines, in);
}

void walk_free(struct walk *walk)
{
	free(walk->command);
	free(walk->cpu_list);
	walk->command = NULL;
	walk->cpu_list = NULL;
}

static int refuse_number(const struct walk *walk, u64 line, const char *written)
{
	return fail("%s:%" PRIu64 ": %s is ambiguous: its last three digits may be decimals or not; write it without grouping, or run perf with LC_ALL=C",
		    walk->lines.in->name, line, written);
}

/* "21.091" is 21091, unless the file or the unit suggests that the point is one. */
static int check_numbers(struct walk *walk, const struct perf_row *row)
{
	char point = row->count.point ?: row->tail.percent.point;
	int mark = row->count.unsure == ',';

	if (row->count.unsure && unit_has_decimals(row->unit))
		return refuse_number(walk, walk->lines.in->number, row->written);
	if (row->count.unsure && !walk->unsure[mark].line) {
		walk->unsure[mark].line = walk->lines.in->number;
		memcpy(walk->unsure[mark].written, row->written, sizeof(row->written));
	}
	if (point)
		walk->point = point;
	mark = walk->point == ',';
	if (walk->point && walk->unsure[mark].line)
		return refuse_number(walk, walk->unsure[mark].line, walk->unsure[mark].written);
	return 0;
}

static void leave_out(struct walk *walk)
{
	if (walk->lines.unfinished)
		walk->cut = true;
	else if (!walk->last_line)
		lines_unreadable(&walk->lines);
}

/* Parse one more line into walk->next. Returns 0 or -1. */
static int read_ahead(struct walk *walk)
{
	struct lines *lines = &walk->lines;
	int ret = lines_next(lines);

	walk->next_kind = LINE_OTHER;
	if (ret <= 0 || (walk->last_line && lines->in->number > walk->last_line)) {
		walk->at_end = true;
		return ret < 0 ? -1 : 0;
	}
	walk->kind.dialect.unfinished = lines->unfinished;
	walk->next_kind = lines->binary ? LINE_UNREADABLE :
			  import_parse(&walk->kind, lines->text, &walk->next);
	if (walk->next_kind == LINE_UNREADABLE) {
		leave_out(walk);
		walk->next_kind = LINE_OTHER;
	}
	if (walk->next_kind == LINE_ROW || walk->next_kind == LINE_ELAPSED)
		return check_numbers(walk, &walk->next);
	return 0;
}

static void add_tail(struct tail *tail, const struct tail *more)
{
	if (more->has_percent && !tail->has_percent) {
		tail->has_percent = true;
		tail->percent = more->percent;
	}
	if (more->has_noise && !tail->has_noise) {
		tail->has_noise = true;
		tail->noise = more->noise;
	}
	tail->doubtful |= more->doubtful;
}

static void offer_elapsed(struct walk *walk, enum clue clue, double ns, const struct tail *tail)
{
	if (clue <= walk->clue || ns < 1 || ns >= (double)INT64_MAX)
		return;
	walk->clue = clue;
	walk->time = llround(ns);
	walk->elapsed_noise = tail ? tail->noise / 100 * ns / NSEC_PER_SEC : 0;
}

/* Whether the row's run time is the elapsed time for each of its CPUs. */
static bool runs_throughout(const struct perf_row *row, const struct event_id *id)
{
	if (!row->cpus || row->tail.percent.whole != 100)
		return false;
	/* Only client parts have these, and one of each. Other uncore rows add up several PMUs. */
	if (id->memory.driver)
		return strstr(row->event, "/data_reads/") || strstr(row->event, "/data_writes/");
	return catalog_event_name(id) && (row->target.cpu >= 0 || row->has_cpus);
}

/* CSV and JSON do not state the elapsed time, but a row may determine it. */
static void deduce_elapsed(struct walk *walk, const struct perf_row *row)
{
	double count = number_value(&row->count), utilized = number_value(&row->utilized);
	struct event_id id;

	if (row->flags)
		return;
	event_identify(&id, row->event, NULL);
	if (skip_prefix(row->event, "duration_time") && !row->count.billionths)
		offer_elapsed(walk, CLUE_DURATION, count, &row->tail);
	if (runs_throughout(row, &id))
		offer_elapsed(walk, CLUE_RUN_TIME, (double)row->running / row->cpus, NULL);
	if (id.traits & EVENT_CLOCK && !*row->label && !strcmp(row->unit, "msec") &&
	    utilized * pow(10, row->utilized.decimals) >= MIN_UTILIZED_STEPS)
		offer_elapsed(walk, CLUE_UTILIZED, count * NSEC_PER_MSEC / utilized, NULL);
}

/* Hand out walk->next, with what the lines after it add. */
static enum walk_step take_row(struct walk *walk)
{
	walk->row = walk->next;
	walk->row_line = walk->lines.in->number;
	walk->row_unfinished = walk->lines.unfinished;
	do {
		if (read_ahead(walk))
			return WALK_ERROR;
		if (walk->next_kind == LINE_TAIL)
			add_tail(&walk->row.tail, &walk->next.tail);
	} while (walk->next_kind == LINE_TAIL);

	walk->timed = walk->row.timed;
	if (walk->timed)
		walk->time = walk->row.time;
	else
		deduce_elapsed(walk, &walk->row);
	walk->has_rows = true;
	walk->in_interval = true;
	walk->in_run = true;
	return WALK_ROW;
}

static char *copy_span(struct span span)
{
	return span.at ? xstrndup(span.at, span.len) : NULL;
}

static int take_heading(struct walk *walk, const struct perf_row *row)
{
	if (walk->kind.format != IMPORT_TEXT)
		return 0;
	if (walk->headed) {
		if (walk->command && row->command.at && !span_is(row->command, walk->command))
			return input_fail(walk->lines.in,
					  "a run of another command begins here; put each in a file of its own");
		return 0;
	}
	walk->headed = true;
	walk->command = copy_span(row->command);
	walk->cpu_list = copy_span(row->cpu_list);
	walk->per_task = row->per_task;
	walk->repeats = row->repeats;
	return 0;
}

/* A line that is not a row of this run. Returns 0 or -1. */
static int take_other(struct walk *walk)
{
	const struct perf_row *row = &walk->next;

	switch (walk->next_kind) {
	case LINE_HEADING:
		return take_heading(walk, row);
	case LINE_ELAPSED:
		if (!walk->timed && walk->in_run)
			offer_elapsed(walk, CLUE_FOOTER, (double)row->time, &row->tail);
		break;
	case LINE_USER:
		walk->outcome.has_usage = true;
		walk->outcome.user = row->time;
		break;
	case LINE_SYSTEM:
		walk->outcome.system = row->time;
		break;
	default:
		break;
	}
	return 0;
}

static bool run_ends(const struct walk *walk)
{
	if (walk->at_end)
		return true;
	if (!walk->timed)
		return walk->next_kind == LINE_HEADING;
	return walk->next_kind == LINE_ROW && walk->next.timed && walk->next.time < walk->time;
}

static bool interval_ends(const struct walk *walk)
{
	return run_ends(walk) ||
	       (walk->timed && walk->next_kind == LINE_ROW && walk->next.timed &&
		walk->next.time != walk->time);
}

/* What a run leaves in @walk stays there until the step after its end. */
static void begin_run(struct walk *walk)
{
	walk->time = 0;
	walk->clue = CLUE_NONE;
	walk->outcome = (struct outcome){};
}

enum walk_step walk_next(struct walk *walk)
{
	if (!walk->in_run)
		begin_run(walk);
	for (;;) {
		if (walk->in_interval && interval_ends(walk)) {
			walk->in_interval = false;
			return WALK_INTERVAL_END;
		}
		if (walk->in_run && run_ends(walk)) {
			walk->in_run = false;
			walk->cut |= walk->headed && !walk->timed && walk->clue != CLUE_FOOTER;
			return WALK_RUN_END;
		}
		if (walk->at_end)
			return WALK_END;

		if (walk->next_kind == LINE_ROW && walk->next.timed && walk->has_rows &&
		    !walk->timed)
			return input_fail(walk->lines.in,
					  "intervals follow the totals of another run; put each in a file of its own");
		/* After intervals, rows without a time are --summary's, and repeat them. */
		if (walk->next_kind == LINE_ROW && (walk->next.timed || !walk->timed))
			return take_row(walk);
		if (take_other(walk) || read_ahead(walk))
			return WALK_ERROR;
	}
}
