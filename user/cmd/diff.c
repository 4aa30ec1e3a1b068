// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff: its command line, and which kind of files it was given. */
#include <stdlib.h>

#include "catalog/folder.h"
#include "cli/args.h"
#include "cli/metric_args.h"
#include "cmd/commands.h"
#include "diff/options.h"
#include "lib/path.h"
#include "source/import/format.h"

static const char help[] =
	"Usage: pstat-read diff [OPTION...] OLD NEW\n"
	"\n"
	"Compare two runs: their elapsed time, totals and metrics. Each file is a\n"
	"recording or the output of perf stat or perf script; - is standard input.\n"
	"Two outputs of perf report --stdio are compared symbol by symbol.\n"
	"\n"
	"  -c, --compute [+]delta|ratio  the result column (delta); + sorts by it\n"
	"  -b, --baseline-only           keep only the rows that OLD has\n"
	"      --time START,STOP         compare only these seconds of each run\n"
	"  -M, --metrics LIST            print only these metrics; gates see every row\n"
	"      --metric ID=FORMULA       add a metric, as in 'cpi=cycles/instructions'\n"
	"      --catalog DIR             a kernel's tools/perf/pmu-events/arch\n"
	"  -x, --field-separator SEP     print CSV\n"
	"  -j, --json-output             print a JSON object per line\n"
	"      --fail-if GATE            exit with 3 if GATE holds; may be repeated\n"
	"  -h, --help\n"
	"\n"
	"A gate names a row, and needs quotes in a shell:\n"
	"  'total_mib>+5%'     it grew by more than 5%\n"
	"  'ipc<-5%'           it fell by more than 5%\n"
	"  'backend_bound>+3'  it grew by more than 3; shares change in points\n"
	"  'backend_bound>60'  it is above 60 in NEW\n"
	"A gate on missing or doubtful data exits with 1.\n";

enum {
	OPT_TIME = 256,
	OPT_FAIL_IF,
	OPT_METRIC,
	OPT_CATALOG,
};

static const struct option long_options[] = {
	{ "compute",		required_argument,	NULL, 'c' },
	{ "baseline-only",	no_argument,		NULL, 'b' },
	{ "time",		required_argument,	NULL, OPT_TIME },
	{ "metrics",		required_argument,	NULL, 'M' },
	{ "metric",		required_argument,	NULL, OPT_METRIC },
	{ "catalog",		required_argument,	NULL, OPT_CATALOG },
	/* The abbreviation that --catalog would make ambiguous. */
	{ "c",			required_argument,	NULL, 'c' },
	{ "field-separator",	required_argument,	NULL, 'x' },
	{ "json-output",	no_argument,		NULL, 'j' },
	{ "fail-if",		required_argument,	NULL, OPT_FAIL_IF },
	{ "help",		no_argument,		NULL, 'h' },
	{}
};

static int set_compute(struct diff_options *options, const char *text)
{
	options->sorted = *text == '+';
	options->ratio = !strcmp(text + options->sorted, "ratio");
	if (!options->ratio && strcmp(text + options->sorted, "delta") != 0)
		return fail("-c takes delta or ratio, after a + to sort by it: not '%s'", text);
	return 0;
}

static int add_gate(struct diff_options *options, const char *text)
{
	options->gates = xreallocarray(options->gates, options->nr_gates + 1,
				       sizeof(*options->gates));
	if (gate_parse(&options->gates[options->nr_gates], text))
		return -1;
	options->nr_gates++;
	return 0;
}

static int set_option(struct diff_options *options, int option, char **argv)
{
	switch (option) {
	case 'c':
		return set_compute(options, optarg);
	case 'b':
		options->baseline_only = true;
		return 0;
	case OPT_TIME:
		return arg_time_range(optarg, &options->selection.from, &options->selection.to);
	case 'M':
		return arg_select_metrics(&options->selection.metrics, optarg);
	case OPT_METRIC:
		return arg_define_metric(&options->selection.metrics, optarg);
	case OPT_CATALOG:
		folder_choose(optarg);
		return 0;
	case 'x':
		return arg_separator(optarg, &options->style.separator);
	case 'j':
		options->style.json = true;
		return 0;
	case OPT_FAIL_IF:
		return add_gate(options, optarg);
	default:
		return arg_bad_option(option, argv, long_options);
	}
}

/* Returns 0, 1 for --help, or -1. The files are left at argv[optind]. */
static int parse_options(struct diff_options *options, int argc, char **argv)
{
	int option;

	while ((option = getopt_long(argc, argv, ":c:bM:x:jh", long_options, NULL)) != -1) {
		if (option == 'h')
			return 1;
		if (set_option(options, option, argv))
			return -1;
	}
	if (options->style.json && options->style.separator)
		return fail("-x and -j are two formats: choose one");
	if (argc - optind != NR_SIDES)
		return fail("diff takes two files, OLD and NEW, as in: pstat-read diff pstat.data.old pstat.data");
	if (!strcmp(argv[optind], "-") && !strcmp(argv[optind + 1], "-"))
		return fail("only one of the two files can be standard input");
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

int cmd_diff(int argc, char **argv)
{
	struct diff_options options = { .selection.metrics.keeps_the_rest = true };
	int ret = parse_options(&options, argc, argv), status = EXIT_SUCCESS;

	if (ret < 0)
		status = EXIT_USAGE;
	else if (ret)
		fputs(help, stdout);
	else
		status = compare_files(&options, argv + optind);

	for (int i = 0; i < options.nr_gates; i++)
		gate_free(&options.gates[i]);
	free(options.gates);
	arg_free_metrics(&options.selection.metrics);
	return finish_stdout() ?: status;
}
