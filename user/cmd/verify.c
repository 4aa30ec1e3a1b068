// SPDX-License-Identifier: GPL-2.0
/* pstat-read verify: run the checks of user/verify/, and print what they find. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/survey.h"
#include "util/stream.h"
#include "pstat_version.h"
#include "verify/print.h"

#define EXIT_SKIP	4	/* kselftest's */

static const struct check * const checks[] = {
	&memory_check, &counts_check, &topdown_check, &sources_check, &overhead_check,
};

#define NR_CHECKS	((int)ARRAY_SIZE(checks))

struct verification {
	struct setting setting;
	unsigned int only;	/* bits by the order of checks[]; 0 for all */
	bool json;
	bool has_sites;
	struct checked done[NR_CHECKS];
	int nr_done;
};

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
static void show(struct buf *out)
{
	fputs(buf_string(out), stdout);
	fflush(stdout);
	out->len = 0;
}

static const struct checked *run_check(struct verification *verification, const struct check *check)
{
	struct checked *checked = &verification->done[verification->nr_done++];
	struct sites *sites = &verification->setting.sites;

	checked->check = check;
	if (check->on_cores && !verification->has_sites) {
		sites_find(sites);
		verification->has_sites = true;
	}
	if (check->on_cores && !sites->nr)
		findings_conclude(&checked->findings, RESULT_NOT_CHECKED, sites->why.text);
	else
		check->run(&verification->setting, &checked->findings);
	return checked;
}

static enum conclusion whole_result(const struct verification *verification)
{
	enum conclusion whole = RESULT_NOT_CHECKED;

	for (int i = 0; i < verification->nr_done; i++)
		whole = MAX(whole, verification->done[i].findings.result);
	return whole == RESULT_MEASURED ? RESULT_NOT_CHECKED : whole;
}

static void print_json(struct buf *out, const struct verification *verification,
		       const struct survey *survey)
{
	buf_text(out, "{\"machine\": {");
	json_put_text(out, "reader", PSTAT_VERSION);
	json_put_text(out, "module", survey->version);
	json_put_text(out, "kernel", survey->kernel.release);
	json_put_text(out, "cpu", survey->cpu_name);
	buf_char(out, '}');
	checked_print_json(out, verification->done, verification->nr_done, whole_result(verification));
	buf_text(out, "}\n");
}

static void verify(struct verification *verification, const struct survey *survey)
{
	int columns = terminal_columns(STDOUT_FILENO);
	struct buf out = {};

	if (!verification->json)
		survey_print(survey);
	for (int i = 0; i < NR_CHECKS; i++) {
		const struct checked *checked;

		if (verification->only && !(verification->only & BIT(i)))
			continue;
		show(&out);
		checked = run_check(verification, checks[i]);
		if (!verification->json)
			checked_print_table(&out, checked, columns);
	}
	/* The memory's part ends with its own verdict, so by itself it needs no summary. */
	if (verification->json)
		print_json(&out, verification, survey);
	else if (verification->nr_done > 1 || verification->done->check != &memory_check)
		checked_print_summary(&out, verification->done, verification->nr_done,
				      whole_result(verification), columns);
	show(&out);
	buf_free(&out);
}

int cmd_verify(const struct options *options)
{
	struct verification verification = { .setting.size = options->size, .json = options->style.json };
	struct survey survey;
	enum conclusion whole;
	int status;

	if (options->only && parse_only(options->only, &verification.only))
		return EXIT_USAGE;
	if (survey_take(&survey))
		return EXIT_FAILURE;
	verify(&verification, &survey);

	whole = whole_result(&verification);
	status = whole == RESULT_PASS ? EXIT_SUCCESS : whole == RESULT_FAIL ? EXIT_FAILURE : EXIT_SKIP;
	for (int i = 0; i < verification.nr_done; i++)
		findings_free(&verification.done[i].findings);
	sites_free(&verification.setting.sites);
	return finish_stdout() ?: status;
}
