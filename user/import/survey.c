// SPDX-License-Identifier: GPL-2.0
/* What can only be known after the last line: events, places, the interval, what is missing. */
#include <inttypes.h>
#include <stdlib.h>

#include "import/survey.h"
#include "import/walk.h"

/* The interval is estimated from this many at the start. */
#define MAX_STEPS	15

struct survey {
	struct replay *replay;
	struct layout *layout;
	struct walk walk;
	u64 nr_intervals, nr_runs;
	bool has_noise, has_times;

	u64 first_time, last_time;
	u64 steps[MAX_STEPS];
	int nr_steps;

	/* Rows of this interval; the fewest that one has had, and where that one ended. */
	int nr_rows, fewest_rows;
	u64 fewest_line;
	int last_rows;
	u64 last_line;
};

static int add_row(struct survey *survey)
{
	struct walk *walk = &survey->walk;
	struct cell cell;

	/* A name that the end of the file has cut short is not a new event. */
	if (walk->row_unfinished && survey->nr_intervals) {
		if (!layout_find(survey->layout, &walk->row, &cell)) {
			walk->cut = true;
			return 0;
		}
	} else if (layout_add(survey->layout, &walk->row)) {
		return -1;
	}
	survey->nr_rows++;
	survey->has_noise |= walk->row.tail.has_noise;
	survey->has_times |= walk->row.running != 0;
	return 0;
}

static void end_interval(struct survey *survey)
{
	u64 time = survey->walk.time;

	if (!survey->nr_intervals)
		survey->first_time = time;
	else if (!survey->nr_runs && survey->nr_steps < MAX_STEPS)
		survey->steps[survey->nr_steps++] = time - survey->last_time;
	if (survey->nr_intervals &&
	    (!survey->fewest_line || survey->last_rows < survey->fewest_rows)) {
		survey->fewest_rows = survey->last_rows;
		survey->fewest_line = survey->last_line;
	}
	survey->last_time = time;
	survey->last_rows = survey->nr_rows;
	survey->last_line = survey->walk.row_line;
	survey->nr_rows = 0;
	survey->nr_intervals++;
	layout_next_interval(survey->layout);
}

static int walk_file(struct survey *survey)
{
	for (;;) {
		switch (walk_next(&survey->walk)) {
		case WALK_ROW:
			if (add_row(survey))
				return -1;
			break;
		case WALK_INTERVAL_END:
			end_interval(survey);
			break;
		case WALK_RUN_END:
			survey->nr_runs++;
			break;
		case WALK_END:
			return 0;
		default:
			return -1;
		}
	}
}

static int compare_steps(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

/* The median. A single step tells nothing: the last is often a part of an interval. */
static u64 usual_step(struct survey *survey)
{
	if (survey->nr_steps < 2)
		return survey->first_time;
	qsort(survey->steps, survey->nr_steps, sizeof(*survey->steps), compare_steps);
	return survey->steps[survey->nr_steps / 2];
}

/* perf sleeps for the interval after its own work, so take the roundest time just below. */
static u64 requested_interval(u64 step)
{
	static const u64 units_ms[] = { 1000, 100, 10, 5 };
	u64 ms = (step + NSEC_PER_MSEC / 4) / NSEC_PER_MSEC;
	u64 slack = step / 100 + NSEC_PER_MSEC * 9 / 10;

	for (size_t i = 0; i < ARRAY_SIZE(units_ms); i++) {
		u64 round = (ms - ms % units_ms[i]) * NSEC_PER_MSEC;

		if (round && round + slack >= step)
			return round;
	}
	return (ms ?: 1) * NSEC_PER_MSEC;
}

static void describe_time(struct survey *survey, struct run *run)
{
	u64 step = usual_step(survey);

	/* A dump gives a whole run a time too. */
	run->whole_run = !survey->walk.timed ||
			 (!run->prescaled && survey->nr_intervals == survey->nr_runs);
	if (run->whole_run)
		return;
	run->interval = requested_interval(step);
	/* The tail of a log: its first counts do not reach back to time zero. */
	if (run->prescaled && survey->nr_runs == 1 && survey->first_time / 19 > step / 10 &&
	    survey->first_time - step > NSEC_PER_SEC / 2) {
		run->start = survey->first_time - step;
		note("%s begins in the middle of a run; its first interval is taken to be as long as the others",
		     survey->replay->in->name);
	}
}

static int check_complete(struct survey *survey)
{
	struct replay *replay = survey->replay;
	const char *name = replay->in->name;
	int nr_cells = survey->layout->nr_cells;
	/* perf leaves out the threads that counted nothing. */
	bool sparse = replay->run.prescaled && replay->run.places[0].thread >= 0;
	bool holes = !sparse && survey->fewest_line && survey->fewest_rows < nr_cells;
	bool short_end = !sparse && survey->last_rows < nr_cells;

	if (replay->run.whole_run && (holes || short_end))
		return fail("%s holds runs with different events; put each in a file of its own",
			    name);
	if (holes)
		note("%s:%" PRIu64 ": the interval that ends here has only %d of the %d rows, so the totals are short",
		     name, survey->fewest_line, survey->fewest_rows, nr_cells);
	replay->damaged = holes || survey->walk.lines.nr_unreadable;
	replay->cut = short_end || survey->walk.cut;
	if (replay->cut)
		note("%s is cut short: %s", name, replay->run.whole_run ?
		     "the end of perf's output is missing" : "its last interval lacks rows");
	return 0;
}

static int describe_run(struct survey *survey, enum import_format format)
{
	struct run *run = &survey->replay->run;
	struct walk *walk = &survey->walk;
	const char *name = survey->replay->in->name;

	if (!run->nr_events)
		return fail("%s holds no counts that can be read; %s", name, format == IMPORT_JSON ?
			    "JSON must have one object to a line, as perf writes it" :
			    "save perf's output unchanged, and without --metric-only");
	run->prescaled = format != IMPORT_DUMP;
	run->ratio_only = run->prescaled && !survey->has_times;
	run->per_task = walk->per_task || run->places[0].thread >= 0;
	run->command = walk->command;
	run->cpu_list = walk->cpu_list;
	walk->command = NULL;
	walk->cpu_list = NULL;
	if (survey->nr_runs > 1)
		note("%s holds %" PRIu64 " runs, which are taken as repeats of one", name,
		     survey->nr_runs);
	else if (!walk->timed)
		run->repeats = walk->repeats ?: survey->has_noise ? REPEATS_UNKNOWN : 0;
	run->elapsed_noise = walk->elapsed_noise;
	layout_finish(survey->layout, !run->prescaled);
	describe_time(survey, run);
	return check_complete(survey);
}

int import_survey(struct replay *replay, const struct import_kind *kind, struct layout *layout)
{
	struct survey survey = { .replay = replay, .layout = layout };
	int err = walk_start(&survey.walk, replay->in, kind, 0) ?: walk_file(&survey) ?:
		  describe_run(&survey, kind->format);

	walk_free(&survey.walk);
	return err;
}
