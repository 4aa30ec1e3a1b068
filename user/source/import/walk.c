// SPDX-License-Identifier: GPL-2.0
/*
 * From lines to rows, intervals and runs. An interval ends when the time
 * changes, and a run when the time goes back or another heading comes.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "core/generic.h"
#include "source/import/walk.h"

/* "CPUs utilized" gives the elapsed time if its rounding costs at most 0.1%. */
#define MIN_UTILIZED_STEPS	500

int walk_start(struct walk *walk, struct replay *replay, const struct dialect *dialect,
	       u64 last_line)
{
	*walk = (struct walk){ .replay = replay, .dialect = *dialect, .last_line = last_line };
	return lines_start(&walk->lines, replay->in);
}

void walk_free(struct walk *walk)
{
	value_list_free(&walk->row.metrics);
	value_list_free(&walk->next.metrics);
	value_list_free(&walk->dialect.titles);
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
	walk->lost_rows = true;
	if (walk->lines.unfinished)
		walk->cut = true;
	else if (!walk->last_line)
		lines_unreadable(&walk->lines);
}

/* The interval of a row that is left out stays, or the next one would take over its time. */
static void keep_interval(struct walk *walk)
{
	u64 time = walk->next.time;

	if (walk->lines.binary || walk->lines.unfinished || !walk->next.timed || !walk->timed ||
	    time <= walk->time)
		return;
	row_clear(&walk->next);
	walk->next.timed = true;
	walk->next.time = time;
	walk->next_kind = LINE_ROW;
}

/*
 * perf names a group of metrics only once. For further CPUs and intervals, its lines look like
 * more about the row before. Topdown nodes stand beside a vendor's events, and never a generic one.
 */
static bool stands_alone(const struct walk *walk, const struct perf_row *tail)
{
	const struct perf_row *row = &walk->row;
	struct generic_event generic;
	struct event_id id;

	if (!walk->after_row || (*tail->label && strcmp(tail->label, row->label) != 0) ||
	    (tail->timed && tail->time != row->time))
		return true;
	/* Another of the group's events, which may have run for another part of the time. */
	if (!*row->event)
		return tail->tail.has_percent && row->tail.has_percent;
	if (tail->metrics.list->kind != TITLE_TOPDOWN)
		return false;
	event_identify(&id, row->event, NULL);
	return generic_find(id.base, &generic);
}

/* A line of metrics, without a count, that is a row of its own. */
static void place_metrics(struct walk *walk)
{
	struct perf_row *next = &walk->next;

	/* The end of the file may have cut the title short. */
	if (walk->lines.unfinished && next->metrics.nr && walk->dialect.format != IMPORT_JSON &&
	    !next->in_table && next->metrics.list[next->metrics.nr - 1].kind != TITLE_TOPDOWN &&
	    next->metrics.list[next->metrics.nr - 1].kind != TITLE_GENERAL)
		next->metrics.nr--;
	if (walk->next_kind == LINE_TAIL && next->metrics.nr && stands_alone(walk, next) &&
	    (walk->after_row || title_is_perfs(next->metrics.list)))
		walk->next_kind = LINE_ROW;
	if (walk->next_kind == LINE_ROW && !*next->event && !next->in_table && !*next->cgroup &&
	    !next->states_cgroup)
		ARRAY_APPEND(next->cgroup, span_of(walk->row.cgroup));
}

/* perf stat --null prints no row. Its time becomes the count that perf has for it. */
static void place_null_run(struct walk *walk)
{
	struct perf_row *next = &walk->next;

	if (walk->next_kind != LINE_ELAPSED || walk->in_run || !walk->headed || walk->timed ||
	    walk->lost_rows || walk->dialect.titles.nr)
		return;
	walk->next_kind = LINE_ROW;
	next->is_footer = true;
	next->count = (struct number){ .whole = next->time };
	ARRAY_APPEND(next->unit, span_of("ns"));
	ARRAY_APPEND(next->event, span_of("duration_time"));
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
	walk->dialect.unfinished = lines->unfinished;
	walk->next_kind = lines->binary ? LINE_UNREADABLE :
			  import_parse(&walk->dialect, lines->text, &walk->next);
	if (walk->next_kind == LINE_UNREADABLE) {
		leave_out(walk);
		walk->next_kind = LINE_OTHER;
		keep_interval(walk);
	}
	place_metrics(walk);
	place_null_run(walk);
	if (walk->next_kind == LINE_ROW || walk->next_kind == LINE_ELAPSED)
		return check_numbers(walk, &walk->next);
	return 0;
}

static void add_tail(struct perf_row *row, const struct perf_row *line)
{
	const struct tail *more = &line->tail;
	struct tail *tail = &row->tail;

	for (int i = 0; i < line->metrics.nr; i++)
		value_list_append(&row->metrics, line->metrics.list[i]);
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

static void offer_elapsed(struct walk *walk, enum time_source time_source, double ns,
			  const struct tail *tail)
{
	if (time_source <= walk->time_source || ns < 1 || ns >= (double)INT64_MAX)
		return;
	walk->time_source = time_source;
	walk->time = llround(ns);
	walk->elapsed_noise = tail ? tail->noise / 100 * ns / NSEC_PER_SEC : 0;
}

/* Whether the row's run time is the elapsed time for each of its CPUs. */
static bool runs_throughout(const struct perf_row *row, const struct event_id *id)
{
	if (!row->cpus || *row->cgroup || row->tail.percent.whole != 100)
		return false;
	/* Only client parts have these, and one of each. Other uncore rows add up several PMUs. */
	if (id->memory.driver)
		return strstr(row->event, "/data_reads/") || strstr(row->event, "/data_writes/");
	return catalog_event_name(id) && (row->target.cpu >= 0 || row->has_cpus);
}

/* perf's "CPUs utilized" beside @row, or 0 if it has too few digits. */
static double utilized_by(const struct perf_row *row)
{
	const struct printed_value *metric = row->metrics.list;

	if (!row->metrics.nr || strcmp(metric->id, "cpus_utilized") != 0)
		return 0;
	return metric->value * pow(10, metric->decimals) >= MIN_UTILIZED_STEPS ? metric->value : 0;
}

/* CSV and JSON do not state the elapsed time, but a row may determine it. */
static void deduce_elapsed(struct walk *walk, const struct perf_row *row)
{
	double count = number_value(&row->count), utilized = utilized_by(row);
	struct event_id id;

	if (row->flags || !*row->event)
		return;
	event_identify(&id, row->event, NULL);
	if (!strcmp(id.base, "duration_time") && !row->count.billionths)
		offer_elapsed(walk, row->is_footer ? TIME_FROM_FOOTER : TIME_FROM_DURATION, count,
			      &row->tail);
	if (runs_throughout(row, &id))
		offer_elapsed(walk, TIME_FROM_RUN_TIME, (double)row->running / row->cpus, NULL);
	if (id.traits & EVENT_CLOCK && !*row->label && !strcmp(row->unit, "msec") &&
	    utilized > 0 && walk->dialect.format != IMPORT_TEXT)
		offer_elapsed(walk, TIME_FROM_UTILIZED, count * NSEC_PER_MSEC / utilized, NULL);
}

/* Hand out walk->next, with what the lines after it add. */
static enum walk_step take_row(struct walk *walk)
{
	struct value_list spare = walk->row.metrics;

	walk->row = walk->next;
	walk->next.metrics = spare;
	walk->after_row = true;
	walk->in_run = true;
	walk->row_line = walk->lines.in->number;
	walk->row_unfinished = walk->lines.unfinished;
	do {
		if (read_ahead(walk))
			return WALK_ERROR;
		if (walk->next_kind == LINE_TAIL)
			add_tail(&walk->row, &walk->next);
	} while (walk->next_kind == LINE_TAIL);
	walk->after_row = false;

	walk->timed = walk->row.timed;
	if (walk->timed)
		walk->time = walk->row.time;
	else
		deduce_elapsed(walk, &walk->row);
	walk->has_rows = true;
	walk->in_interval = true;
	return WALK_ROW;
}

/* The first heading describes the plan, in the first pass. */
static int take_heading(struct walk *walk, const char *subject)
{
	struct plan *plan = &walk->replay->plan, other = {};
	bool differs;

	parse_subject(subject, walk->headed || walk->last_line ? &other : plan);
	walk->headed = true;
	differs = other.command && plan->command && strcmp(other.command, plan->command) != 0;
	plan_free(&other);
	if (!differs)
		return 0;
	return input_fail(walk->lines.in,
			  "a run of another command begins here; put each in a file of its own");
}

/* A line that is not a row of this run. Returns 0 or -1. */
static int take_other(struct walk *walk)
{
	const struct perf_row *row = &walk->next;

	switch (walk->next_kind) {
	case LINE_HEADING:
		return row->subject ? take_heading(walk, row->subject) : 0;
	case LINE_ELAPSED:
		if (!walk->timed && walk->in_run)
			offer_elapsed(walk, TIME_FROM_FOOTER, (double)row->time, &row->tail);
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
	walk->time_source = TIME_UNKNOWN;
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
			walk->cut |= walk->headed && !walk->timed &&
				     walk->time_source != TIME_FROM_FOOTER;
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
