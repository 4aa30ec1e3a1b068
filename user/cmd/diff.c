// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff: reading the files, and choosing how they are compared. */
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/diff.h"
#include "diff/stopping.h"
#include "source/import/import.h"
#include "util/path.h"

/* Finding a history's levels takes a time that grows with the square of this. */
#define MAX_FILES	10000

struct file {
	struct input in;
	bool is_open;
	struct replay *replay;	/* NULL for a profile that perf has printed */
};

static int file_open(struct file *file, const struct operand *operand, bool is_growing)
{
	int is_printed;

	if (input_open(&file->in, operand->path))
		return EXIT_FAILURE;
	file->is_open = true;
	file->in.name = operand->name ?: file->in.name;
	is_printed = refuse_overwrite("/dev/stdout", &file->in.stat) ?: import_is_profile(&file->in);
	file->replay = is_printed ? NULL : replay_open(&file->in);
	if (file->replay)
		file->replay->is_growing = is_growing;
	return is_printed > 0 || file->replay ? 0 : EXIT_FAILURE;
}

static int file_load(struct file *file, struct dataset *set, const struct diff *diff)
{
	struct selection selection = diff->options->selection;

	/* --topdown and --td-level say what to count, and all that was counted is compared. */
	selection.metrics.topdown = false;
	selection.metrics.level = 0;
	selection.metrics.keeps_the_rest = true;
	selection.order = (struct order){};
	selection.keeps_samples = diff->nr == NR_SETS;
	return file->replay ? -dataset_load(set, file->replay, &selection) : 0;
}

/* The first flag that has no meaning without counts, or NULL. */
static const char *flag_for_counts(const struct options *options)
{
	const struct metric_choice *metrics = &options->selection.metrics;

	return metrics->selected.nr ? "-M" : metrics->defined.nr ? "--metric" :
	       options->style.syntax == &markdown_syntax ? "--markdown" :
	       options->significant ? "--significant" : options->gates.nr ? "--fail-if" : NULL;
}

/* Recordings with samples also have their time, which is compared where a flag is only for counts. */
static bool has_profile(const struct options *options, const struct replay *replay)
{
	return !replay || options->selection.order.key ||
	       (replay->plan.sampling.plan && !replay->plan.sampling.has_waits && !flag_for_counts(options));
}

/* Unless --by says otherwise, two recordings are compared by the key that both were made with. */
static enum sort_key choose_key(const struct options *options, const struct file files[NR_SETS])
{
	const struct replay *old = files[OLD].replay, *new = files[NEW].replay;
	bool agree = old && new && old->plan.sampling.key && old->plan.sampling.key == new->plan.sampling.key;

	return options->selection.order.key ?: agree ? old->plan.sampling.key : SORT_FUNCTION;
}

static int check_printed(const struct options *options)
{
	const struct selection *selection = &options->selection;
	const char *flag = flag_for_counts(options);

	if (flag && strcmp(flag, "--fail-if") != 0) {
		note("%s needs counts, and these files are profiles", flag);
		return EXIT_USAGE;
	}
	if (flag || selection->from || selection->to || selection->phase) {
		note("%s applies to counts, and these files are profiles", flag ?: selection->phase ? "--phase" : "--time");
		return EXIT_FAILURE;
	}
	if (selection->order.key > SORT_FUNCTION) {
		note("perf's profiles have only functions: drop --by %s", sort_key_words[selection->order.key]);
		return EXIT_FAILURE;
	}
	return 0;
}

static int load_two(struct diff *diff, struct file files[NR_SETS])
{
	const struct options *options = diff->options;
	bool old = has_profile(options, files[OLD].replay), new = has_profile(options, files[NEW].replay);
	int status = 0;

	if (old != new) {
		note("%s is a profile and %s holds counts: compare two of a kind",
		     files[old ? OLD : NEW].in.name, files[old ? NEW : OLD].in.name);
		return EXIT_FAILURE;
	}
	diff->is_profile = old && choose_key(options, files) == SORT_FUNCTION;
	if (!files[OLD].replay || !files[NEW].replay)
		status = check_printed(options);
	for (int set = OLD; old && !status && set < NR_SETS; set++)
		if (files[set].replay && replay_check_key(files[set].replay, choose_key(options, files)))
			status = EXIT_FAILURE;
	return status ?: file_load(&files[OLD], &diff->sets[OLD], diff) ?: file_load(&files[NEW], &diff->sets[NEW], diff);
}

/* Each is closed once it has been read, as there may be more than can be open. */
static int load_one_of_many(struct diff *diff, struct file *file, struct dataset *set)
{
	int status;

	if (!file->replay) {
		note("%s is a profile that perf has printed, and only two of those can be compared", file->in.name);
		return EXIT_FAILURE;
	}
	status = file_load(file, set, diff);
	input_close(&file->in);
	return status;
}

static bool gives_metric(const struct diff *diff, const char *id)
{
	for (const struct dataset *set = diff->sets; set < diff->sets + diff->nr; set++)
		for (int i = 0; i < set->nr_items; i++)
			if (set->items[i].asked && item_is(&set->items[i], id))
				return true;
	note("%s file gives the metric %s", diff->nr == NR_SETS ? "neither" : "no", id);
	return false;
}

static bool gives_all_asked(const struct diff *diff)
{
	const struct metric_choice *choice = &diff->options->selection.metrics;
	bool all = true;

	for (int i = 0; all && i < choice->selected.nr; i++)
		all = gives_metric(diff, choice->selected.list[i]);
	for (int i = 0; all && i < choice->defined.nr; i++)
		all = gives_metric(diff, choice->defined.list[i].id);
	return all;
}

/* Functions are compared with their noise wherever that can be known, or a flag goes by it. */
static bool has_only_percentages(const struct diff *diff, const struct file files[NR_SETS])
{
	const struct dataset *sets = diff->sets;

	if (!has_profile(diff->options, files[OLD].replay))
		return false;
	return !diff->is_profile || !sets[OLD].replay || !sets[NEW].replay ||
	       (!flag_for_counts(diff->options) && MIN(sets[OLD].runs, sets[NEW].runs) < LEAST_RUNS);
}

static int print_diff(struct diff *diff, struct file *files)
{
	bool is_experiment = true;

	if (diff->nr == NR_SETS && has_only_percentages(diff, files))
		return diff_profiles(diff, (struct input *[]){ &files[OLD].in, &files[NEW].in },
				     choose_key(diff->options, files));
	if (!gives_all_asked(diff))
		return EXIT_FAILURE;
	for (int i = 1; i < diff->nr; i++)
		is_experiment &= have_alternated(diff->sets, &diff->sets[i]);
	return diff->nr == NR_SETS ? diff_counts(diff) : is_experiment ? diff_ranking(diff) : diff_history(diff);
}

int diff_files(struct diff *diff, const struct operand *operands, bool are_growing)
{
	struct file *files = xcalloc(diff->nr, sizeof(*files));
	int status = 0;

	diff->sets = xcalloc(diff->nr, sizeof(*diff->sets));
	for (int i = 0; !status && i < diff->nr; i++)
		status = file_open(&files[i], &operands[i], are_growing) ?:
			 diff->nr > NR_SETS ? load_one_of_many(diff, &files[i], &diff->sets[i]) : 0;
	if (!status && diff->nr == NR_SETS)
		status = load_two(diff, files);
	if (!status)
		status = !are_growing ? print_diff(diff, files) : stopping_is_due(diff) ? 0 : EXIT_UNDECIDED;
	for (int i = 0; i < diff->nr; i++) {
		dataset_free(&diff->sets[i]);
		if (files[i].replay)
			source_close(&files[i].replay->source);
		if (files[i].is_open)
			input_close(&files[i].in);
	}
	names_free(&diff->warnings);
	free(diff->sets);
	free(files);
	return status;
}

static int compare_files(struct diff *diff)
{
	struct operand *operands;
	int nr_piped = 0, status;

	for (int i = 0; i < diff->nr; i++)
		nr_piped += !strcmp(diff->options->operands[i], "-");
	if (diff->nr < NR_SETS)
		return -refuse_usage("diff takes two files, OLD and NEW, or more, as in: pstat-read diff pstat.data.old pstat.data");
	if (diff->nr > MAX_FILES)
		return -refuse_usage("diff takes at most %d files: leave the oldest out", MAX_FILES);
	if (nr_piped > 1)
		return -refuse_usage("only one of the files can be standard input");
	operands = xcalloc(diff->nr, sizeof(*operands));
	for (int i = 0; i < diff->nr; i++)
		operands[i].path = diff->options->operands[i];
	status = diff_files(diff, operands, false);
	free(operands);
	return status;
}

/* Those rules that depend on the operands, or on the value of --by. */
static int check_flags(const struct options *options)
{
	enum sort_key key = options->selection.order.key;

	if (options->nr_operands > NR_SETS && (key || options->compute || options->baseline_only))
		return fail("%s is for two %s: drop it, or name only those",
			    key ? "comparing samples" : options->compute ? "-c" : "-b", options->run ? "commands" : "files");
	if (key > SORT_FUNCTION && flag_for_counts(options))
		return fail("--by %s compares only percentages: use --by function, or drop %s", sort_key_words[key],
			    flag_for_counts(options));
	return 0;
}

int cmd_diff(const struct options *options)
{
	struct gate *gates = xcalloc(options->gates.nr, sizeof(*gates));
	struct diff diff = { .options = options, .gates = gates, .nr = options->nr_operands };
	int status = EXIT_USAGE, nr = 0;

	while (nr < options->gates.nr && !gate_parse(&gates[nr], options->gates.list[nr]))
		nr++;
	if (nr == options->gates.nr && !check_flags(options))
		status = options->run ? diff_commands(&diff) : compare_files(&diff);
	while (nr--)
		gate_free(&gates[nr]);
	free(gates);
	return status;
}
