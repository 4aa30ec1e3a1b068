// SPDX-License-Identifier: GPL-2.0
/*
 * The check of the memory controllers: count a known amount of traffic with every driver that the
 * machine has, and compare each with that amount and with the others.
 */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "live/choice.h"
#include "peak/workers.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/events.h"
#include "verify/check.h"
#include "verify/probe.h"

#define REST_US		500000

/* How far a count may be off, in percent of the bytes that were streamed. */
#define TOLERANCE	10	/* for what the caches keep, and for other programs */
#define AGREEMENT	2	/* between drivers, which see the same traffic */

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
	struct plan plan;
	struct scopes scopes;
	struct source_request request;
	struct exercise exercise;
	struct interval phases[NR_PHASES];
	double streamed;	/* MiB in each phase that streams */
	struct findings *findings;
};

/* AMD's fabric takes turns on its counters, so it is too rough to be held against the UMCs. */
static int plan_drivers(struct plan *plan)
{
	int err = machine_describe(plan, NULL);

	for (const struct memory_driver *d = memory_drivers; d->pmu && !err; d++)
		if (d->bytes ? d == memory_driver_find() : memory_driver_present(d))
			err = plan_memory(plan, d);
	return err;
}

static int count_phase(struct trial *trial, struct source *source, enum trial_phase phase)
{
	if (source->ops->start(source))
		return -1;
	if (phase == READING)
		exercise_read(&trial->exercise);
	else if (phase == WRITING)
		exercise_write(&trial->exercise);
	else
		usleep(REST_US);
	scopes_init_interval(&trial->scopes, &trial->plan, &trial->phases[phase]);
	return read_whole_run(source, &trial->scopes, &trial->phases[phase]);
}

static int measure(struct trial *trial, enum trial_phase phase)
{
	struct source *source = source_reopen(&trial->request, &trial->plan, 0);
	int err;

	if (!source)
		return -1;
	err = count_phase(trial, source, phase);
	source->ops->close(source);
	return err;
}

static double seconds(const struct trial *trial, enum trial_phase phase)
{
	return (double)trial->phases[phase].duration / NSEC_PER_SEC;
}

/* NAN if the event was not counted. */
static double own_mib(const struct trial *trial, enum trial_phase phase, int event)
{
	const struct value *value = &trial->phases[phase].values[event];

	if (!value_counted(value) || (value->flags & READING_DEAD))
		return NAN;
	return value_amount(value, &trial->plan.events[event]);
}

static bool is_additional(const struct event *event)
{
	return event->id.memory.driver->additional;
}

/* With HBM, the buffer may be in either kind of memory. */
static double mib(const struct trial *trial, enum trial_phase phase, int event)
{
	const struct event *events = trial->plan.events;
	double sum = own_mib(trial, phase, event);

	for (int i = 0; i < trial->plan.nr_events; i++)
		if (events[i].head == i && is_additional(&events[i]) &&
		    events[i].id.memory.flow == events[event].id.memory.flow)
			sum += own_mib(trial, phase, i);
	return sum;
}

/* What the rest of the machine would move during @phase, at its rate in @rest. */
static double background(const struct trial *trial, enum trial_phase rest, enum trial_phase phase, int event)
{
	return mib(trial, rest, event) / seconds(trial, rest) * seconds(trial, phase);
}

/* @reference is the same quantity from the first driver. */
static void check_event(struct trial *trial, const struct flow_test *test, int event, int reference)
{
	double before = background(trial, REST_BEFORE, test->phase, event);
	double after = background(trial, REST_AFTER, test->phase, event);
	double counted = mib(trial, test->phase, event), others = (before + after) / 2;
	double expected = test->streamed ? trial->streamed : 0, percent = trial->streamed / 100;
	double error = (counted - others - expected) / percent;
	bool busy = others > trial->streamed / 2 || fabs(before - after) > TOLERANCE * percent;
	struct origin origin = { .cpu = -1, .source = trial->request.choice == SOURCE_MODULE ? "module" : "direct" };
	struct finding *finding = findings_add(trial->findings, origin, test->title,
					       trial->plan.events[event].name);

	finding->figures[MEMORY_EXPECTED] = expected;
	finding->figures[MEMORY_COUNTED] = counted;
	finding->figures[MEMORY_BACKGROUND] = others;
	finding->figures[MEMORY_ERROR] = error;
	if (isnan(error))
		finding->grade = GRADE_NOT_COUNTED;
	else if (fabs(counted - mib(trial, test->phase, reference)) > AGREEMENT * percent)
		finding->grade = GRADE_DIFFERS;
	else if (fabs(error) > TOLERANCE)
		finding->grade = busy ? GRADE_TOO_BUSY : GRADE_WRONG;
	else
		finding->grade = GRADE_OK;
}

/* Returns the number of drivers. */
static int check_flow(struct trial *trial, const struct flow_test *test)
{
	int reference = -1, nr = 0;

	for (int i = 0; i < trial->plan.nr_events; i++) {
		const struct event *event = &trial->plan.events[i];

		if (!event_id_is(&event->id, test->event) || event->head != i || is_additional(event))
			continue;
		if (!nr++)
			reference = i;
		check_event(trial, test, i, reference);
	}
	return nr;
}

static void judge(struct trial *trial)
{
	struct findings *findings = trial->findings;
	int nr_drivers = 0;

	findings->facts[MEMORY_BUFFER] = (double)trial->exercise.mib;
	findings->facts[MEMORY_PASSES] = EXERCISE_PASSES;
	findings->facts[MEMORY_CACHE] = (double)trial->exercise.cache_mib;
	findings->facts[MEMORY_READ_TIME] = seconds(trial, READING);
	findings->facts[MEMORY_WRITE_TIME] = seconds(trial, WRITING);
	for (size_t i = 0; i < ARRAY_SIZE(flow_tests); i++)
		nr_drivers = check_flow(trial, &flow_tests[i]) ?: nr_drivers;

	if (findings_have(findings, GRADE_NOT_COUNTED))
		findings_conclude(findings, RESULT_FAIL, "a counter did not answer; see dmesg");
	else if (findings_have(findings, GRADE_DIFFERS))
		findings_conclude(findings, RESULT_FAIL, "the drivers disagree about the same traffic");
	else if (findings_have(findings, GRADE_WRONG))
		findings_conclude(findings, RESULT_FAIL, "the counts do not match the traffic");
	else if (findings_have(findings, GRADE_TOO_BUSY))
		findings_conclude(findings, RESULT_INCONCLUSIVE,
				  "too much other traffic to tell: stop other work and try again; on an idle machine, the counters are wrong");
	else if (nr_drivers == 1)
		findings_conclude(findings, RESULT_PASS,
				  "the counts match the traffic; there is no second driver to compare with");
	else
		findings_conclude(findings, RESULT_PASS,
				  "the counts match the traffic, and the drivers agree");
}

static void stream_and_judge(struct trial *trial, u64 size)
{
	int err = 0;

	if (exercise_init(&trial->exercise, size, &trial->findings->why))
		return;
	trial->streamed = (double)(trial->exercise.mib * EXERCISE_PASSES);
	for (int phase = 0; phase < NR_PHASES && !err; phase++)
		err = measure(trial, phase);
	exercise_free(&trial->exercise);
	if (err)
		findings_conclude(trial->findings, RESULT_FAIL, SEE_STDERR);
	else
		judge(trial);
}

/* Returns whether the counters open. If not, the findings say why. */
static bool prepare(struct trial *trial)
{
	struct findings *findings = trial->findings;
	struct source *source;
	int err;

	if (!memory_driver_find()) {
		memory_explain_absence(&findings->why);
		return false;
	}
	if (plan_drivers(&trial->plan) || scopes_init(&trial->scopes, &trial->plan, AGGR_GLOBAL)) {
		findings_conclude(findings, RESULT_FAIL, SEE_STDERR);
		return false;
	}
	err = source_open(&source, &trial->request, &trial->plan, &findings->why);
	if (!err)
		source->ops->close(source);
	else if (err != -EPERM && err != -EACCES)
		findings->result = RESULT_FAIL;
	return !err;
}

static void check_memory(const struct setting *setting, struct findings *findings)
{
	struct trial trial = { .request.choice = SOURCE_AUTO, .findings = findings };
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	bool known = !sched_getaffinity(0, sizeof(allowed), allowed);

	plan_init(&trial.plan);
	if (prepare(&trial))
		stream_and_judge(&trial, setting->size);
	/* The exercise has pinned us to one CPU, and the later checks need them all. */
	if (known)
		sched_setaffinity(0, sizeof(allowed), allowed);
	for (int phase = 0; phase < NR_PHASES; phase++)
		interval_free(&trial.phases[phase]);
	scopes_free(&trial.scopes);
	plan_free(&trial.plan);
}

const struct check memory_check = {
	.key = "memory",
	.title = "Memory",
	.headings = (const struct heading[]){
		[MEMORY_EXPECTED] = { .key = "expected_mib" },
		[MEMORY_COUNTED] = { .key = "counted_mib" },
		[MEMORY_BACKGROUND] = { .key = "background_mib" },
		[MEMORY_ERROR] = { .key = "error_percent" },
		{}
	},
	.facts = (const char * const[]){
		[MEMORY_BUFFER] = "buffer_mib",
		[MEMORY_PASSES] = "passes",
		[MEMORY_CACHE] = "cache_mib",
		[MEMORY_READ_TIME] = "read_seconds",
		[MEMORY_WRITE_TIME] = "write_seconds",
		NULL
	},
	.run = check_memory,
};
