// SPDX-License-Identifier: GPL-2.0
/*
 * The check of the memory controllers: count a known amount of traffic with every driver that the
 * machine has, and compare each with that amount and with the others.
 */
#include <stdlib.h>
#include <unistd.h>

#include "peak/workers.h"
#include "pmu/memory.h"
#include "source/perf/attr.h"
#include "verify/probe.h"

#define REST_US		500000

/* How far a count may be off, in percent of the bytes that were streamed. */
#define TOLERANCE	10	/* for what the caches keep, and for other programs */
#define AGREEMENT	2	/* between drivers, which see the same traffic */

enum { EXPECTED, COUNTED, BACKGROUND, ERROR };

enum trial_phase {
	REST_BEFORE,
	READING,
	WRITING,
	REST_AFTER,
	NR_PHASES,
};

/* Reads are not checked while writing: a store may or may not fetch its line first. */
static const struct flow_test {
	enum trial_phase phase;
	bool streamed;
	const char *event;
	const char *title;
} flow_tests[] = {
	{ READING, true,  MEMORY_READS,   "reads while reading" },
	{ READING, false, MEMORY_WRITES,  "writes while reading" },
	{ WRITING, true,  MEMORY_WRITES,  "writes while writing" },
	{ READING, true,  MEMORY_TRAFFIC, "traffic while reading" },
};

struct trial {
	struct probe probe;
	struct exercise exercise;
	double seconds[NR_PHASES];
	double (*mib)[NR_PHASES];	/* per event */
};

/* NAN if the event was not counted. */
static double own_mib(const struct probe *probe, int event)
{
	const struct value *value = &probe->counted.values[event];

	if (!value_counted(value) || (value->flags & READING_DEAD))
		return NAN;
	return value_amount(value, &probe->plan.events[event]);
}

static bool is_additional(const struct event *event)
{
	return event->id.memory.driver->additional;
}

/* With HBM, the buffer may be in either kind of memory. */
static double total_mib(const struct probe *probe, int event)
{
	const struct event *events = probe->plan.events;
	double sum = own_mib(probe, event);

	for (int i = 0; i < probe->plan.nr_events; i++)
		if (events[i].head == i && is_additional(&events[i]) &&
		    events[i].id.memory.flow == events[event].id.memory.flow)
			sum += own_mib(probe, i);
	return sum;
}

static int measure(struct trial *trial, enum trial_phase phase)
{
	struct probe *probe = &trial->probe;

	if (probe_start(probe))
		return -1;
	if (phase == READING)
		exercise_read(&trial->exercise);
	else if (phase == WRITING)
		exercise_write(&trial->exercise);
	else
		usleep(REST_US);
	if (probe_stop(probe))
		return -1;
	trial->seconds[phase] = (double)probe->counted.duration / NSEC_PER_SEC;
	for (int i = 0; i < probe->plan.nr_events; i++)
		trial->mib[i][phase] = total_mib(probe, i);
	return 0;
}

/* @reference is the same quantity from the first driver. */
static void check_event(const struct trial *trial, const struct flow_test *test, int event,
			int reference, struct finding *finding)
{
	const double *mib = trial->mib[event], *seconds = trial->seconds;
	double streamed = (double)(trial->exercise.mib * EXERCISE_PASSES), percent = streamed / 100;
	/* What the rest of the machine would move meanwhile, at its rate before and after. */
	double before = mib[REST_BEFORE] / seconds[REST_BEFORE] * seconds[test->phase];
	double after = mib[REST_AFTER] / seconds[REST_AFTER] * seconds[test->phase];
	bool busy = before + after > streamed || fabs(before - after) > TOLERANCE * percent;
	double *values = finding->values;

	values[EXPECTED] = test->streamed ? streamed : 0;
	values[COUNTED] = mib[test->phase];
	values[BACKGROUND] = (before + after) / 2;
	values[ERROR] = (values[COUNTED] - values[BACKGROUND] - values[EXPECTED]) / percent;
	if (isnan(values[ERROR]))
		finding->grade = GRADE_NOT_COUNTED;
	else if (fabs(values[COUNTED] - trial->mib[reference][test->phase]) > AGREEMENT * percent)
		finding->grade = GRADE_DIFFERS;
	else if (fabs(values[ERROR]) > TOLERANCE)
		finding->grade = busy ? GRADE_TOO_BUSY : GRADE_WRONG;
	else
		finding->grade = GRADE_OK;
}

/* Returns the number of drivers. */
static int check_flow(const struct trial *trial, const struct flow_test *test,
		      struct findings *findings)
{
	const struct probe *probe = &trial->probe;
	int reference = -1, nr = 0;

	for (int i = 0; i < probe->plan.nr_events; i++) {
		const struct event *event = &probe->plan.events[i];

		if (!event_id_is(&event->id, test->event) || event->head != i || is_additional(event))
			continue;
		if (!nr++)
			reference = i;
		check_event(trial, test, i, reference,
			    findings_add(findings, probe_origin(probe), test->title, event->name));
	}
	return nr;
}

static void judge(const struct trial *trial, struct findings *findings)
{
	int nr_drivers = 0;

	findings->facts[MEMORY_BUFFER] = (double)trial->exercise.mib;
	findings->facts[MEMORY_PASSES] = EXERCISE_PASSES;
	findings->facts[MEMORY_CACHE] = (double)trial->exercise.cache_mib;
	findings->facts[MEMORY_READ_TIME] = trial->seconds[READING];
	findings->facts[MEMORY_WRITE_TIME] = trial->seconds[WRITING];
	for (size_t i = 0; i < ARRAY_SIZE(flow_tests); i++)
		nr_drivers = check_flow(trial, &flow_tests[i], findings) ?: nr_drivers;
	findings_sum_up(findings);
	if (findings->grade == GRADE_OK && nr_drivers == 1)
		reason_set(&findings->why,
			   "the counts match the traffic; there is no second driver to compare with");
}

static void stream_and_judge(struct trial *trial, struct findings *findings)
{
	int err = 0;

	trial->mib = xcalloc(trial->probe.plan.nr_events, sizeof(*trial->mib));
	for (int phase = 0; phase < NR_PHASES && !err; phase++)
		err = measure(trial, phase);
	if (err)
		findings_conclude(findings, GRADE_NOT_COUNTED, SEE_STDERR);
	else
		judge(trial, findings);
	free(trial->mib);
}

static void check_memory(u64 mib, struct findings *findings)
{
	struct trial trial = {};
	int err;

	if (!memory_driver_find()) {
		memory_explain_absence(&findings->why);
		return;
	}
	err = probe_open(&trial.probe, &findings->why);
	if (err) {
		findings->grade = attr_is_denied(err) ? GRADE_NOT_CHECKED : GRADE_NOT_COUNTED;
		return;
	}
	if (!exercise_init(&trial.exercise, mib, &findings->why)) {
		stream_and_judge(&trial, findings);
		exercise_free(&trial.exercise);
	}
	probe_close(&trial.probe);
}

const struct check memory_check = {
	.key = "memory",
	.title = "Memory",
	.caption = "MiB",
	.columns = {
		[EXPECTED] = { "expected_mib", .forms = { FORM("expected", 0, 1) } },
		[COUNTED] = { "counted_mib", .forms = { FORM("counted", 0, 1) } },
		[BACKGROUND] = { "background_mib", .forms = { FORM("background", 0, 1) } },
		[ERROR] = { "error_percent", .forms = { FORM("error", 0, 1) } },
	},
	.facts = {
		[MEMORY_BUFFER] = "buffer_mib",
		[MEMORY_PASSES] = "passes",
		[MEMORY_CACHE] = "cache_mib",
		[MEMORY_READ_TIME] = "read_seconds",
		[MEMORY_WRITE_TIME] = "write_seconds",
	},
	.reasons = {
		[GRADE_OK] = "the counts match the traffic, and the drivers agree",
		[GRADE_TOO_BUSY] = "too much other traffic to tell: stop other work and try again; on an idle machine, the counters are wrong",
		[GRADE_WRONG] = "the counts do not match the traffic",
		[GRADE_DIFFERS] = "the drivers disagree about the same traffic",
		[GRADE_NOT_COUNTED] = "a counter did not answer; see dmesg",
	},
	.run = check_memory,
};
