// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff: its command line, and which kind of files it was given. */
#include <stdlib.h>

#include "catalog/vendor.h"
#include "cmd/commands.h"
#include "diff/options.h"
#include "util/path.h"
#include "util/span.h"
#include "source/import/import.h"

static int check_operands(const struct options *flags)
{
	char **operands = flags->operands;

	if (flags->nr_operands != NR_SIDES)
		return flags->run ? fail("--run takes two commands, each in quotes, as in: pstat-read diff --run './old 5' './new 5'") :
		       fail("diff takes two files, OLD and NEW, as in: pstat-read diff pstat.data.old pstat.data");
	if (!flags->run)
		return strcmp(operands[OLD], "-") || strcmp(operands[NEW], "-") ? 0 :
		       fail("only one of the two files can be standard input");
	for (int side = OLD; side < NR_SIDES; side++)
		if (!*skip_blanks(operands[side]))
			return fail("the %s command of --run is empty", side == OLD ? "old" : "new");
	if (flags->keep && !*flags->keep)
		return fail("--keep takes a folder, such as . for this one");
	if (flags->significant && flags->nr_runs < LEAST_RUNS)
		return fail("-r %d is too few runs for --significant to tell a change from noise: use %d or more",
			    flags->nr_runs, LEAST_RUNS);
	return 0;
}

static int compare_inputs(const struct diff_options *options, struct input inputs[NR_SIDES])
{
	const struct metric_choice *metrics = &options->selection.metrics;
	int old = import_is_profile(&inputs[OLD]);
	int new = old < 0 ? -1 : import_is_profile(&inputs[NEW]);

	if (new < 0)
		return EXIT_FAILURE;
	if (old != new) {
		note("%s is a profile and %s holds counts: compare two of a kind",
		     inputs[old ? OLD : NEW].name, inputs[old ? NEW : OLD].name);
		return EXIT_FAILURE;
	}
	if (old && (metrics->selected.nr || metrics->defined.nr)) {
		note("-M and --metric need counts, and these files are profiles");
		return EXIT_USAGE;
	}
	if (old && (options->markdown || options->significant)) {
		note("--%s needs counts, and these files are profiles",
		     options->markdown ? "markdown" : "significant");
		return EXIT_USAGE;
	}
	return old ? diff_profiles(options, inputs) : diff_counts(options, inputs);
}

static int compare_files(const struct diff_options *options, char **paths)
{
	struct input inputs[NR_SIDES];
	int status = EXIT_FAILURE;

	if (input_open(&inputs[OLD], paths[OLD]))
		return status;
	if (!input_open(&inputs[NEW], paths[NEW])) {
		if (!refuse_overwrite("/dev/stdout", &inputs[OLD].stat) &&
		    !refuse_overwrite("/dev/stdout", &inputs[NEW].stat))
			status = compare_inputs(options, inputs);
		input_close(&inputs[NEW]);
	}
	input_close(&inputs[OLD]);
	return status;
}

int cmd_diff(const struct options *flags)
{
	struct diff_options options = {
		.ratio = flags->compute == COMPUTE_RATIO || flags->compute == COMPUTE_SORTED_RATIO,
		.sorted = flags->compute >= COMPUTE_SORTED_DELTA,
		.baseline_only = flags->baseline_only,
		.significant = flags->significant,
		.markdown = flags->style.markdown,
		.experiment = flags->run,
		.selection = flags->selection,
		.style = { .separator = flags->style.separator, .json = flags->style.json },
		.gates = xcalloc(flags->gates.nr, sizeof(struct gate)),
	};
	int status = EXIT_USAGE;

	/* --topdown and --td-level say what to count, and all that was counted is compared. */
	options.selection.metrics.topdown = false;
	options.selection.metrics.level = 0;
	options.selection.metrics.keeps_the_rest = true;
	while (options.nr_gates < flags->gates.nr &&
	       !gate_parse(&options.gates[options.nr_gates], flags->gates.list[options.nr_gates]))
		options.nr_gates++;
	if (options.nr_gates == flags->gates.nr && !check_operands(flags))
		status = flags->run ? diff_run(flags, &options) : compare_files(&options, flags->operands);
	for (int i = 0; i < options.nr_gates; i++)
		gate_free(&options.gates[i]);
	free(options.gates);
	return finish_stdout() ?: status;
}
