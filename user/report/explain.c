// SPDX-License-Identifier: GPL-2.0
/* The answer of --explain: what dominates, how sure that is, where it is in the code, and what to try. */
#include <stdlib.h>

#include "report/evidence.h"
#include "report/fields.h"
#include "report/verdict.h"

/* The kernel's ticks, and our looks at the threads, come every few milliseconds. */
#define TOO_SHORT		(40 * NSEC_PER_MSEC)
#define LONG_ENOUGH		(200 * NSEC_PER_MSEC)
/* A cause dominates with so many percent, and so many times the next one's. */
#define LEAST_DOMINANT		40
#define LEAST_LEAD		1.5
#define CLEAR_LEAD		2
#define LEAST_MENTIONED		15
#define MOST_CAUSES		3
#define MOST_PERCENT		50
#define MANY_WAITS		20
#define NOTABLE_PERCENT		5
#define NEARLY_ALL_PERCENT	95

struct answer {
	struct evidence evidence;
	const struct plan *plan;
	const struct numerals *numerals;
	struct finding list[MOST_CAUSES + 1];
	int nr;
};

/* In each finding's record. */
static const char * const evidence_ids[] = {
	"on_cpu_percent", "runnable_percent", "io_wait_percent", "sleep_percent", "lock_wait_percent", "user_percent",
	"kernel_percent", "steal_percent", "mib_per_s", "percent_of_peak",
};

/* For the deepest node on the path that has any. What memory's traffic calls for is in the verdict. */
static const char * const node_advice[][2] = {
	{ "bad_speculation", "Try to make the branches there predictable, as by sorting the data, or to do without them." },
	{ "machine_clears", "Look for threads that write to the same cache lines, or for code that changes itself." },
	{ "frontend_bound", "Try to make the hot code smaller, as with profile-guided optimisation or less inlining." },
	{ "backend_bound", "Try shorter chains of dependent operations there, or less data." },
	{ "core_bound", "Try shorter chains of dependent operations there, fewer divisions, or vectors." },
	{ "memory_bound", "Try a smaller working set there, or a more regular order of access." },
};

static bool is_machine(const struct plan *plan)
{
	return !plan->per_task && !plan->cgroups.nr && !plan->target_unstated && plan->request != REQUEST_NOTHING;
}

static bool is_command(const struct answer *answer)
{
	const struct plan *plan = answer->plan;

	return plan->command && !plan->pids && !plan->tids && !plan->cgroups.nr && !is_machine(plan) &&
	       !answer->evidence.result->phase && answer->evidence.result->outcome.has_usage;
}

static void put_percent(const struct answer *answer, struct buf *out, const char *before, double percent)
{
	buf_text(out, before);
	buf_fixed(out, percent, 0, 0, answer->numerals);
	buf_char(out, '%');
}

static void put_time(const struct answer *answer, struct buf *out)
{
	double seconds = (double)answer->evidence.result->interval->duration / NSEC_PER_SEC;

	buf_fixed(out, seconds < 1 ? 1000 * seconds : seconds, seconds < 0.01 || seconds >= 1, 0, answer->numerals);
	buf_text(out, seconds < 1 ? " ms" : " s");
}

/* "NAME took 1.0 s, and" or "In 1.0 s, NAME" */
static void put_subject(const struct answer *answer, struct buf *out)
{
	const struct result *result = answer->evidence.result;
	const struct plan *plan = answer->plan;
	char *program = plan->command ? xstrndup(plan->command, strcspn(plan->command, " ")) : NULL;

	buf_char(out, ' ');
	if (is_command(answer)) {
		buf_label(out, program, 0);
		buf_text(out, " took ");
	} else if (result->interval->duration) {
		buf_text(out, "In ");
	}
	if (result->interval->duration)
		put_time(answer, out);
	if (result->nr_runs > 1 && plan->repeats != REPEATS_UNKNOWN)
		buf_printf(out, " (the mean of %d runs)", result->nr_runs);
	if (result->phase) {
		buf_text(out, " of the phase '");
		buf_label(out, result->phase, 0);
		buf_char(out, '\'');
	}
	if (!result->interval->duration) {
		buf_text(out, "It");
	} else if (is_command(answer)) {
		buf_text(out, ", and");
	} else {
		buf_text(out, plan->pids ? ", process " : plan->tids ? ", thread " : plan->cgroups.nr ? ", the cgroup " : ", ");
		buf_label(out, plan->pids ?: plan->tids ?: plan->cgroups.nr ? plan->cgroups.list[0] :
			       is_machine(plan) ? "the machine" : program ?: "it", 0);
	}
	free(program);
}

static const char *past_of(const struct answer *answer, enum cause cause)
{
	if (cause == CAUSE_SLEEP && is_machine(answer->plan))
		return "was idle";
	if (cause == CAUSE_SLEEP && !causes_know_waits(&answer->evidence.use))
		return "was off the CPU";
	if (cause == CAUSE_KERNEL && answer->evidence.has_brief_tasks)
		return "ran brief processes";
	if (cause == CAUSE_LOCK && answer->evidence.locks_in_kernel)
		return "contended for a lock";
	return cause == CAUSE_CPU && isnan(answer->evidence.use.system) ? "was on a CPU" : causes[cause].past;
}

static const char *doing_of(const struct answer *answer, enum cause cause)
{
	if (cause == CAUSE_SLEEP && is_machine(answer->plan))
		return "idle";
	if (cause == CAUSE_SLEEP && !causes_know_waits(&answer->evidence.use))
		return "off the CPU";
	return cause == CAUSE_KERNEL && answer->evidence.has_brief_tasks ? "in brief processes" : causes[cause].doing;
}

static void put_function(struct buf *out, const char *before, const char *name)
{
	buf_text(out, before);
	buf_label(out, name, 0);
	buf_text(out, "()");
}

static void put_location(struct buf *out, const struct location *at)
{
	if (at->percent <= MOST_PERCENT || !(at->call || at->symbol))
		return;
	put_function(out, ", mostly in ", at->call ?: at->symbol);
	if (at->call && at->symbol && at->symbol != at->call)
		put_function(out, " from ", at->symbol);
}

/* The first finding's sentence has the subject. */
static void add_cause(struct answer *answer, enum cause cause)
{
	struct evidence *evidence = &answer->evidence;
	struct finding *finding = &answer->list[answer->nr];
	bool is_idle = cause == CAUSE_SLEEP && is_machine(answer->plan);
	u64 waits = evidence->result->outcome.resources[RESOURCE_WAITS];
	struct buf *out = &finding->text;

	*finding = (struct finding){ .id = causes[cause].id, .percent = evidence->percents[cause] };
	if (!is_idle) {
		finding->where = evidence_locate(evidence, cause);
		finding->advice = causes[cause].advice;
	}
	if (cause == CAUSE_KERNEL && evidence->has_brief_tasks) {
		finding->where = (struct locations){};
		finding->advice = "They end before their first sample, so their code is not known. Try to start fewer.";
	}
	if (cause == CAUSE_SLEEP && !is_idle && !causes_know_waits(&evidence->use))
		finding->advice = "This file does not tell what it waited for: run it with --explain.";
	if (answer->nr)
		buf_text(out, " Besides, it");
	else
		put_subject(answer, out);
	/* Its waits are too brief to speak of. */
	if (cause == CAUSE_LOCK && evidence->locks_in_kernel)
		finding->percent = evidence->weights[cause];
	buf_printf(out, " %s", past_of(answer, cause));
	put_percent(answer, out, " for ", finding->percent);
	buf_text(out, answer->nr ? "" : is_command(answer) ? " of that" : " of the time");
	put_location(out, finding->where.list);
	if (!answer->nr && cause >= CAUSE_IO && is_command(answer) && waits >= MANY_WAITS) {
		buf_text(out, ". It blocked ");
		buf_decimal(out, waits, 0, 0, answer->numerals);
		buf_text(out, " times in all");
	}
	if (evidence->weights[cause] - finding->percent >= NOTABLE_PERCENT)
		put_percent(answer, out, ". With the other time that this causes, it is ", evidence->weights[cause]);
	buf_text(out, ".\n");
	answer->nr++;
}

static bool is_estimate(const struct evidence *evidence, enum cause cause)
{
	if (cause == CAUSE_PAGE_FAULTS)
		return isnan(evidence->use.in_faults);
	if (cause == CAUSE_KERNEL)
		return evidence->has_brief_tasks;
	if (cause == CAUSE_LOCK)
		return evidence->locks_in_kernel;
	return cause == CAUSE_SLEEP && !causes_know_waits(&evidence->use);
}

static void judge(const struct answer *answer, struct finding *finding, int nth)
{
	const struct evidence *evidence = &answer->evidence;
	double weight = evidence->weights[evidence->order[nth]], next = evidence->weights[evidence->order[nth + 1]];

	finding->dominates = !nth && weight >= LEAST_DOMINANT && weight >= LEAST_LEAD * next;
	finding->confidence = CONFIDENCE_HIGH;
	finding->confidence -= is_estimate(evidence, evidence->order[nth]) || (finding->dominates && weight < CLEAR_LEAD * next);
	finding->confidence -= result_sampled_time(evidence->result) < LONG_ENOUGH || evidence->result->samples->lost;
}

static const char *advice_for(const struct path *path)
{
	for (int depth = path->nr; depth--;)
		for (size_t i = 0; i < ARRAY_SIZE(node_advice); i++)
			if (!strcmp(path->nodes[depth]->metric->id, node_advice[i][0]))
				return node_advice[i][1];
	return NULL;
}

/* The stalls are those of the time on a CPU, so they go before that finding, which may be NULL. */
static void add_pipeline(struct answer *answer, struct finding *cpu)
{
	struct evidence *evidence = &answer->evidence;
	struct path path;
	struct finding node = verdict_find(&evidence->view, evidence->result, answer->numerals, &path);
	struct finding *place = cpu ?: &answer->list[answer->nr];

	if (!node.id && cpu) {
		buf_append(&cpu->text, &node.text);
		if (cpu == answer->list && !metrics_depth(&evidence->view.metrics))
			buf_text(&cpu->text, " Without topdown's hardware counters, nothing tells what holds that code up.\n");
	}
	if (!node.id && (cpu || !node.text.len)) {
		finding_free(&node);
		return;
	}
	if (node.id) {
		node.where = evidence_locate_path(evidence, &path);
		node.advice = memmem(node.text.data, node.text.len, " Try ", strlen(" Try ")) ? NULL : advice_for(&path);
		node.dominates = !cpu || cpu->dominates;
		node.confidence = cpu ? cpu->confidence : CONFIDENCE_MEDIUM;
	}
	memmove(place + 1, place, (answer->list + answer->nr++ - place) * sizeof(*place));
	*place = node;
}

static struct buf *add_nothing(struct answer *answer)
{
	answer->list[answer->nr] = NO_FINDING;
	return &answer->list[answer->nr++].text;
}

static void find(struct answer *answer)
{
	struct evidence *evidence = &answer->evidence;
	const struct result *result = evidence->result;
	struct finding *cpu = NULL;

	if (result->interval->duration && result_sampled_time(result) < TOO_SHORT) {
		struct buf *out = add_nothing(answer);

		put_subject(answer, out);
		buf_printf(out, "%s too short to tell why.\n", is_command(answer) ? " that is" : " has run for a time");
		answer->list->advice = answer->plan->command ? "If it may be run again, -r 100 adds up so many runs." :
							       "Let it run for longer.";
		return;
	}
	for (int nth = 0; evidence->has_split && nth < MOST_CAUSES; nth++) {
		enum cause cause = evidence->order[nth];

		if (nth && evidence->weights[cause] < LEAST_MENTIONED)
			break;
		add_cause(answer, cause);
		judge(answer, &answer->list[nth], nth);
		cpu = cause == CAUSE_CPU ? &answer->list[nth] : cpu;
	}
	if (cpu || !evidence->has_split)
		add_pipeline(answer, cpu);
	if (!answer->nr) {
		buf_text(add_nothing(answer), " These counts do not tell where the time went.\n");
		answer->list->advice = "Run it with --explain.";
	}
}

/* What the other sentences leave out. */
static void put_split(const struct answer *answer, struct buf *out)
{
	const struct evidence *evidence = &answer->evidence;
	double steal = evidence_metric(evidence, "steal_percent");
	const char *before = " Its time: ";

	for (int cause = 0; evidence->has_split && cause < NR_CAUSES; cause++) {
		if (evidence->percents[cause] < 0.5)
			continue;
		put_percent(answer, out, before, evidence->percents[cause]);
		buf_printf(out, " %s", doing_of(answer, cause));
		before = ", ";
	}
	buf_text(out, evidence->has_split ? ".\n" : "");
	if (evidence->use.cpus > 1.1 || (is_machine(answer->plan) && evidence->use.cpus >= 0)) {
		buf_text(out, " It kept ");
		buf_fixed(out, evidence->use.cpus, 1, 0, answer->numerals);
		buf_text(out, " CPUs busy.\n");
	}
	if (steal >= NOTABLE_PERCENT) {
		put_percent(answer, out, " The host has stolen ", steal);
		buf_text(out, " of the CPUs' time.\n");
	}
}

static void put_usage(const struct answer *answer, struct buf *out)
{
	const struct outcome *outcome = &answer->evidence.result->outcome;
	static const char * const words[][2] = {
		{ "had ", " resident at most" }, { "read ", " from storage" }, { "wrote ", " to storage" },
	};
	int nr = 0, nth = 0;

	if (!is_command(answer) || !outcome->has_resources)
		return;
	for (int i = 0; i < NR_SIZES; i++)
		nr += outcome_mib(outcome, i) >= 0.5;
	for (int i = 0; i < NR_SIZES; i++) {
		if (!(outcome_mib(outcome, i) >= 0.5))
			continue;
		buf_printf(out, "%s%s", !nth ? " It " : nth + 1 < nr ? ", " : ", and ", words[i][0]);
		buf_fixed(out, outcome_mib(outcome, i), 0, 0, answer->numerals);
		buf_printf(out, " MiB%s%s", words[i][1], ++nth == nr ? ".\n" : "");
	}
}

static void put_who(const struct answer *answer, struct buf *out, const struct locations *where)
{
	const struct plan *plan = answer->plan;

	if (!where->comm || (plan->per_task && where->comm_percent >= NEARLY_ALL_PERCENT &&
			     (!is_command(answer) || memmem(plan->command, strcspn(plan->command, " "), where->comm, strlen(where->comm)))))
		return;
	put_percent(answer, out, " ", where->comm_percent);
	buf_text(out, " of that is due to ");
	buf_label(out, where->comm, 0);
	if (where->pid)
		buf_printf(out, " (pid %d)", where->pid);
	buf_text(out, ".\n");
}

static void put_confidence(const struct answer *answer, struct buf *out, const struct finding *finding)
{
	static const char * const words[] = { " That is uncertain", " That is likely", " That is clear" };
	const struct evidence *evidence = &answer->evidence;
	const struct locations *where = &finding->where;

	buf_text(out, finding->dominates ? words[finding->confidence] : " Nothing dominates");
	if (result_sampled_time(evidence->result) && result_sampled_time(evidence->result) < LONG_ENOUGH)
		buf_text(out, ", in so short a run");
	else if (evidence->result->samples->lost)
		buf_text(out, ", though samples were lost");
	else if (evidence->has_split && *evidence->order == CAUSE_PAGE_FAULTS && isnan(evidence->use.in_faults))
		buf_text(out, ", from how often they come");
	if (where->nr) {
		buf_text(out, ". By ");
		buf_decimal(out, where->samples, 0, 0, answer->numerals);
		buf_printf(out, " sample%s of ", where->samples == 1 ? "" : "s");
		buf_label(out, where->event, 0);
	}
	buf_text(out, where->nr ? ":\n" : ".\n");
}

static void add_text(struct layout *layout, const struct answer *answer)
{
	const struct finding *first = answer->list, *next = first + 1, *end = first + answer->nr;
	const struct locations *where = &first->where;
	struct report *report = &layout->report;

	buf_char(report_text(report), '\n');
	/* A node's finding comes before that of the CPU time, whose sentence has the subject. */
	if (first->id && next < end && !strcmp(next->id, causes[CAUSE_CPU].id) && *answer->evidence.order == CAUSE_CPU)
		finding_report(report, next++);
	finding_report(report, first);
	put_who(answer, report_text(report), where);
	if (first->id)
		put_confidence(answer, report_text(report), first);
	if (where->nr) {
		table_free(&layout->profile);
		finding_fill_table(&layout->profile, first, where->comm_percent < NEARLY_ALL_PERCENT);
		buf_char(report_text(report), '\n');
		report_table(report, &layout->profile);
		buf_char(report_text(report), '\n');
	}
	if (where->nr && !where->list->symbol) {
		buf_text(report_text(report), " With the debug symbols of ");
		buf_label(&report->text, where->list->object, 0);
		buf_text(&report->text, ", its functions would have names.\n");
	}
	if (first->advice)
		buf_printf(report_text(report), " %s\n", first->advice);
	if (!first->id)
		return;
	buf_char(report_text(report), '\n');
	for (; next < end; next++)
		finding_report(report, next);
	put_split(answer, report_text(report));
	put_usage(answer, report_text(report));
}

static void add_records(struct layout *layout, const struct answer *answer)
{
	const struct result *result = answer->evidence.result;
	struct table *table = &layout->profile;
	struct column column = { .decimals = DATA_DECIMALS };

	table_free(table);
	finding_add_columns(table);
	table_add_columns(table, (struct column[]){ { .key = "duration" }, { CPU_METRIC, .decimals = DATA_DECIMALS } }, 2);
	for (size_t i = 0; i < ARRAY_SIZE(evidence_ids) + NR_SIZES; i++) {
		column.key = i < ARRAY_SIZE(evidence_ids) ? evidence_ids[i] : size_keys[i - ARRAY_SIZE(evidence_ids)];
		table_add_columns(table, &column, 1);
	}
	for (int nth = 0; nth < answer->nr; nth++) {
		struct cell *cell = finding_add_record(table, &answer->list[nth]);

		*cell++ = cell_seconds(result->interval->duration);
		*cell++ = cell_number(answer->evidence.use.cpus, 0, 0);
		for (size_t i = 0; i < ARRAY_SIZE(evidence_ids); i++)
			*cell++ = cell_number(evidence_metric(&answer->evidence, evidence_ids[i]), 0, 0);
		for (int i = 0; i < NR_SIZES; i++)
			*cell++ = cell_number(outcome_mib(&result->outcome, i), 0, 0);
	}
	for (int nth = 0; nth < answer->nr; nth++)
		finding_add_locations(table, &answer->list[nth]);
	report_table(&layout->report, table);
}

int explain_render(struct layout *layout, const struct result *result)
{
	struct answer answer = { .plan = result->view->plan, .numerals = layout->numerals };
	int ret;

	evidence_init(&answer.evidence, result);
	find(&answer);
	(layout->format == FORMAT_TEXT ? add_text : add_records)(layout, &answer);
	layout->report.is_final = true;
	ret = report_render(&layout->report, layout->renderer);
	while (answer.nr)
		finding_free(&answer.list[--answer.nr]);
	evidence_free(&answer.evidence);
	return ret;
}
