// SPDX-License-Identifier: GPL-2.0
/* pstat-read diff: its command line, and which kind of files it was given. */
#include <stdlib.h>

#include "catalog/folder.h"
#include "cli/args.h"
#include "cli/metric_args.h"
#include "cmd/commands.h"
#include "cmd/diff_run.h"
#include "util/path.h"
#include "util/span.h"
#include "source/import/format.h"

#define DEFAULT_RUNS	10
#define DEFAULT_WARMUPS	1

static const char help[] =
	"Usage: pstat-read diff [OPTION...] OLD NEW\n"
	"       pstat-read diff --run [OPTION...] 'OLD COMMAND' 'NEW COMMAND'\n"
	"\n"
	"Compare two runs: their elapsed time, totals and metrics. Each file is a\n"
	"recording or the output of perf stat or perf script; - is standard input.\n"
	"Two outputs of perf report --stdio are compared symbol by symbol.\n"
	"\n"
	"  -c, --compute [+]delta|ratio  the result column (delta); + sorts by it\n"
	"  -b, --baseline-only           keep only the rows that OLD has\n"
	"      --time START,STOP         compare only these seconds of each run\n"
	"      --phase NAME              compare only this phase of each\n"
	"  -M, --metrics LIST            print only these metrics; gates see every row\n"
	"      --metric ID=FORMULA       add a metric, as in 'cpi=cycles/instructions'\n"
	"      --catalog DIR             a kernel's tools/perf/pmu-events/arch\n"
	"  -x, --field-separator SEP     print CSV\n"
	"  -j, --json-output             print a JSON object per line\n"
	"      --markdown                print a short table for a pull request\n"
	"      --fail-if GATE            exit with 3 if GATE holds; may be repeated\n"
	"      --significant             a gate trips only beyond the noise of the runs\n"
	"  -h, --help\n"
	"\n"
	"To measure two commands, whose runs alternate, and compare those:\n"
	"      --run                     OLD and NEW are commands, each in quotes\n"
	"  -r, --repeat N                the runs of each (10)\n"
	"      --warmup N                runs of each before those, not compared (1)\n"
	"      --keep DIR                keep the recordings, as old.data and new.data\n"
	"      --show-output             let the commands print, to standard error\n"
	"      --pre SHELL               run this before each run, uncounted\n"
	"      --post SHELL              run this after each run, uncounted\n"
	"  -a, --all-cpus                count the whole machine, and memory's traffic\n"
	"  -C, --cpu LIST                count these CPUs\n"
	"  -e, --event LIST              count these events; -M counts its metrics\n"
	"      --topdown                 count topdown, also beside -e or -M\n"
	"      --td-level N              topdown down to level N, from 1 to 6\n"
	"  -d, --detailed                add cache events; up to three times\n"
	"  -n, --null                    count nothing, and only time the commands\n"
	"      --all-user                count only in user mode\n"
	"      --all-kernel              count only in the kernel\n"
	"      --no-multiplex            run each command once per set of counters\n"
	"      --power                   with -a, add the watts of the package and DRAM\n"
	"\n"
	"A gate names a row, and needs quotes in a shell:\n"
	"  'total_mib>+5%'     it grew by more than 5%\n"
	"  'ipc<-5%'           it fell by more than 5%\n"
	"  'backend_bound>+3'  it grew by more than 3; shares change in points\n"
	"  'backend_bound>60'  it is above 60 in NEW\n"
	"  'user>+10%'         its user time grew by more than 10%; so with system\n"
	"A gate on missing or doubtful data exits with 1.\n";

enum {
	OPT_TIME = 256,
	OPT_FAIL_IF,
	OPT_METRIC,
	OPT_CATALOG,
	OPT_PHASE,
	OPT_MARKDOWN,
	OPT_SIGNIFICANT,
	OPT_RUN,
	/* From here on they need --run. */
	OPT_WARMUP,
	OPT_KEEP,
	OPT_SHOW_OUTPUT,
	/* These are only handed on to record. */
	OPT_PRE,
	OPT_POST,
	OPT_TOPDOWN,
	OPT_TD_LEVEL,
	OPT_ALL_USER,
	OPT_ALL_KERNEL,
	OPT_NO_MULTIPLEX,
	OPT_POWER,
};

struct diff_line {
	struct diff_options options;
	struct experiment experiment;
	const char *keep;
	const char *needs_run;	/* the name of such a flag that was given, or NULL */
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
	{ "phase",		required_argument,	NULL, OPT_PHASE },
	{ "markdown",		no_argument,		NULL, OPT_MARKDOWN },
	{ "significant",	no_argument,		NULL, OPT_SIGNIFICANT },
	{ "run",		no_argument,		NULL, OPT_RUN },
	{ "repeat",		required_argument,	NULL, 'r' },
	{ "warmup",		required_argument,	NULL, OPT_WARMUP },
	{ "keep",		required_argument,	NULL, OPT_KEEP },
	{ "show-output",	no_argument,		NULL, OPT_SHOW_OUTPUT },
	{ "pre",		required_argument,	NULL, OPT_PRE },
	{ "post",		required_argument,	NULL, OPT_POST },
	{ "all-cpus",		no_argument,		NULL, 'a' },
	{ "cpu",		required_argument,	NULL, 'C' },
	{ "event",		required_argument,	NULL, 'e' },
	{ "topdown",		no_argument,		NULL, OPT_TOPDOWN },
	{ "td-level",		required_argument,	NULL, OPT_TD_LEVEL },
	/* The abbreviation that those two would make ambiguous. */
	{ "t",			required_argument,	NULL, OPT_TIME },
	{ "detailed",		no_argument,		NULL, 'd' },
	{ "null",		no_argument,		NULL, 'n' },
	{ "all-user",		no_argument,		NULL, OPT_ALL_USER },
	{ "all-kernel",		no_argument,		NULL, OPT_ALL_KERNEL },
	{ "no-multiplex",	no_argument,		NULL, OPT_NO_MULTIPLEX },
	{ "power",		no_argument,		NULL, OPT_POWER },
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
	case OPT_PHASE:
		options->selection.phase = optarg;
		return 0;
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
	case OPT_MARKDOWN:
		options->markdown = true;
		return 0;
	case OPT_SIGNIFICANT:
		options->significant = true;
		return 0;
	case OPT_RUN:
		options->experiment = true;
		return 0;
	default:
		return arg_bad_option(option, argv, long_options);
	}
}

static const struct option *find_option(int option)
{
	const struct option *known = long_options;

	while (known->val != option)
		known++;
	return known;
}

/* It is for record to check the value. */
static void hand_on(struct experiment *experiment, int option)
{
	const struct option *known = find_option(option);
	char *flag = xasprintf("--%s", known->name);

	names_add(&experiment->flags, flag);
	if (known->has_arg)
		names_add(&experiment->flags, optarg);
	experiment->whole_machine |= option == 'a' || option == 'C';
	free(flag);
}

static int set_run_option(struct diff_line *line, int option)
{
	line->needs_run = find_option(option)->name;
	switch (option) {
	case 'r':
		return arg_int("-r", optarg, 1, MAX_RUNS, &line->experiment.nr_runs);
	case OPT_WARMUP:
		return arg_int("--warmup", optarg, 0, MAX_RUNS, &line->experiment.nr_warmups);
	case OPT_KEEP:
		line->keep = optarg;
		return *optarg ? 0 : fail("--keep takes a folder, such as . for this one");
	case OPT_SHOW_OUTPUT:
		line->experiment.shows_output = true;
		return 0;
	default:
		hand_on(&line->experiment, option);
		return 0;
	}
}

static int take_commands(struct diff_line *line, int nr, char **texts)
{
	if (nr != NR_SIDES)
		return fail("--run takes two commands, each in quotes, as in: pstat-read diff --run './old 5' './new 5'");
	for (int side = OLD; side < NR_SIDES; side++) {
		if (!*skip_blanks(texts[side]))
			return fail("the %s command of --run is empty", side == OLD ? "old" : "new");
		line->experiment.commands[side] = texts[side];
	}
	if (line->options.significant && line->experiment.nr_runs < LEAST_RUNS)
		return fail("-r %d is too few runs for --significant to tell a change from noise: use %d or more",
			    line->experiment.nr_runs, LEAST_RUNS);
	return 0;
}

static int check_files(const struct diff_line *line, int nr, char **paths)
{
	if (line->needs_run)
		return fail("--%s is for measuring two commands: add --run, or drop it", line->needs_run);
	if (nr != NR_SIDES)
		return fail("diff takes two files, OLD and NEW, as in: pstat-read diff pstat.data.old pstat.data");
	if (!strcmp(paths[OLD], "-") && !strcmp(paths[NEW], "-"))
		return fail("only one of the two files can be standard input");
	return 0;
}

/* Returns 0, 1 for --help, or -1. The files or commands are left at argv[optind]. */
static int parse_options(struct diff_line *line, int argc, char **argv)
{
	struct diff_options *options = &line->options;
	int option;

	while ((option = getopt_long(argc, argv, ":c:bM:x:jhr:aC:e:dn", long_options, NULL)) != -1) {
		bool needs_run = option > OPT_RUN || (option < OPT_TIME && strchr("raCedn", option));

		if (option == 'h')
			return 1;
		if (option == 'M' || option == OPT_METRIC)
			hand_on(&line->experiment, option);
		if (needs_run ? set_run_option(line, option) : set_option(options, option, argv))
			return -1;
	}
	if (options->style.json && options->style.separator)
		return fail("-x and -j are two formats: choose one");
	if (options->markdown && !table_is_text(&options->style))
		return fail("--markdown and %s are two formats: choose one",
			    options->style.json ? "-j" : "-x");
	return options->experiment ? take_commands(line, argc - optind, argv + optind) :
				     check_files(line, argc - optind, argv + optind);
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

int cmd_diff(int argc, char **argv)
{
	struct diff_line line = {
		.options.selection.metrics.keeps_the_rest = true,
		.experiment = { .nr_runs = DEFAULT_RUNS, .nr_warmups = DEFAULT_WARMUPS },
	};
	int ret = parse_options(&line, argc, argv), status = EXIT_SUCCESS;
	struct diff_options *options = &line.options;

	if (ret < 0)
		status = EXIT_USAGE;
	else if (ret)
		fputs(help, stdout);
	else if (options->experiment)
		status = diff_run(options, &line.experiment, line.keep);
	else
		status = compare_files(options, argv + optind);

	for (int i = 0; i < options->nr_gates; i++)
		gate_free(&options->gates[i]);
	free(options->gates);
	arg_free_metrics(&options->selection.metrics);
	names_free(&line.experiment.flags);
	return finish_stdout() ?: status;
}
