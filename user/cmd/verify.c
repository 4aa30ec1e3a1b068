// SPDX-License-Identifier: GPL-2.0
/* pstat-read verify: run the checks of user/verify/, and print what they find. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/survey.h"
#include "render/printer.h"
#include "pstat_version.h"
#include "verify/check.h"

static const struct check * const checks[] = {
	&memory_check, &counts_check, &topdown_check, &sources_check, &overhead_check,
};

#define NR_CHECKS	((int)ARRAY_SIZE(checks))

struct verification {
	struct survey survey;
	u64 mib;
	struct test_cpus cpus;
	struct findings list[NR_CHECKS];	/* of the checks that were chosen */
	int nr;
};

/* Sets the bits of @only, by the order of checks[]. */
static int parse_only(const char *list, unsigned int *only)
{
	for (const char *word = list;; word++) {
		size_t len = strcspn(word, ",");
		int i = 0;

		while (i < NR_CHECKS &&
		       (strlen(checks[i]->key) != len || strncmp(checks[i]->key, word, len) != 0))
			i++;
		if (i == NR_CHECKS)
			return fail("--only takes memory, counts, topdown, sources or overhead, not '%.*s'",
				    (int)len, word);
		*only |= BIT(i);
		word += len;
		if (!*word)
			return 0;
	}
}

/* Each part is shown as soon as it is there, and never while something is being counted. */
static int verify_as_text(struct verification *verification, const struct style *style)
{
	struct report report = {};
	int status;

	survey_print(report_text(&report), &verification->survey);
	status = print_report(style, &report);
	for (int i = 0; !status && i < verification->nr; i++) {
		struct findings *findings = &verification->list[i];
		struct table table = {};

		check_run(findings, &verification->cpus, verification->mib);
		findings_report(&report, &table, findings, terminal_columns(STDOUT_FILENO));
		/* The memory's part ends with its own verdict, so by itself it needs no summary. */
		if (i == verification->nr - 1 && findings->check != &memory_check)
			findings_summary(report_finding(&report, "verify"), verification->list, i + 1);
		status = print_report(style, &report);
		table_free(&table);
	}
	return status;
}

static int verify_as_json(struct verification *verification)
{
	const struct survey *survey = &verification->survey;
	struct buf out = {};
	struct json_writer json = { .out = &out };

	for (int i = 0; i < verification->nr; i++)
		check_run(&verification->list[i], &verification->cpus, verification->mib);
	jsonw_begin(&json, NULL, '{');
	jsonw_begin(&json, "machine", '{');
	jsonw_text(&json, "reader", PSTAT_VERSION);
	jsonw_text(&json, "module", unless_empty(survey->version));
	jsonw_text(&json, "kernel", survey->kernel.release);
	jsonw_text(&json, "cpu", unless_empty(survey->cpu_name));
	jsonw_end(&json, '}');
	findings_json(&json, verification->list, verification->nr);
	jsonw_end(&json, '}');
	puts(buf_string(&out));
	buf_free(&out);
	return finish_stdout();
}

int cmd_verify(const struct options *options)
{
	struct verification verification = { .mib = options->size };
	unsigned int only = 0;
	enum grade grade;
	int status;

	if (options->only && parse_only(options->only, &only))
		return EXIT_USAGE;
	for (int i = 0; i < NR_CHECKS; i++)
		if (!only || only & BIT(i))
			verification.list[verification.nr++].check = checks[i];
	if (survey_take(&verification.survey))
		return EXIT_FAILURE;
	status = style_is_json(&options->style) ? verify_as_json(&verification) :
				       verify_as_text(&verification, &options->style);

	grade = overall_grade(verification.list, verification.nr);
	for (int i = 0; i < verification.nr; i++)
		findings_free(&verification.list[i]);
	free(verification.cpus.list);
	if (status || grade == GRADE_WRONG)
		return EXIT_FAILURE;
	return grade == GRADE_OK ? EXIT_SUCCESS : EXIT_UNDECIDED;
}
