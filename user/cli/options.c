// SPDX-License-Identifier: GPL-2.0
/* From a command line to struct options. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/nodes.h"
#include "cli/args.h"
#include "cli/flags.h"
#include "cli/limits.h"
#include "cli/metric_args.h"
#include "cli/phase_args.h"
#include "cli/targets.h"
#include "pstat_version.h"

#define MAX_FLAGS	96
#define MAX_INTERVAL_MS	(UINT64_C(24) * 3600 * 1000)

static int take_ms(const char *flag, u64 min, u64 max, u64 *ns)
{
	int err = arg_number(flag, optarg, min, max, ns);

	*ns *= NSEC_PER_MSEC;
	return err;
}

/* The index of @text among three @words, or -1. */
static int take_word(const char *flag, const char *text, const char * const words[3])
{
	for (int i = 0; i < 3; i++)
		if (!strcmp(text, words[i]))
			return i;
	return fail("%s takes %s, %s or %s, not '%s'", flag, words[0], words[1], words[2], text);
}

static int take_aggr(struct options *options, enum aggr aggr)
{
	if (options->has_aggr && options->selection.aggr != aggr)
		return fail("choose one of -A, --per-core, --per-cluster, --per-cache, --per-die, --per-socket, --per-node, --per-thread and --per-channel");
	options->has_aggr = true;
	options->selection.aggr = aggr;
	return 0;
}

static int take_cache(struct options *options)
{
	if (optarg && (!strchr("lL", *optarg) || !*optarg || optarg[1] < '1' ||
		       optarg[1] > '0' + MAX_CACHE_LEVEL || optarg[2]))
		return fail("--per-cache takes L1 to L%d, not '%s'", MAX_CACHE_LEVEL, optarg);
	options->cache_level = optarg ? optarg[1] - '0' : 0;
	return take_aggr(options, AGGR_CACHE);
}

/* As in perf, all the filters of one -e must hold. */
static int take_filter(struct options *options)
{
	char **filter, *old;

	if (!options->nr_events)
		return fail("--filter follows the -e that names its tracepoints");
	filter = &options->filters[options->nr_events - 1];
	old = *filter;
	*filter = old ? xasprintf("(%s) && (%s)", old, optarg) : xstrdup(optarg);
	free(old);
	return 0;
}

static int take_repeat(struct options *options)
{
	int err = arg_int("-r", optarg, 0, MAX_RUNS, &options->nr_runs);

	options->forever = !options->nr_runs;
	options->nr_runs += options->forever;
	return err;
}

static int take_store(struct storage *storage)
{
	if (aggr_parse(optarg, &storage->store))
		return 0;
	return fail("--store takes cpu, core, die, socket or machine, not '%s'", optarg);
}

/* The take_*_flag() functions return 1 for a flag that is not theirs. */
static int take_counting_flag(struct options *options, int id)
{
	static const char * const sources[] = { "auto", "module", "direct" };
	int word;

	switch (id) {
	case 'e':
		options->events[options->nr_events++] = optarg;
		return 0;
	case FLAG_TOPDOWN:
		options->selection.metrics.topdown = true;
		return 0;
	case FLAG_TD_LEVEL:
		options->selection.metrics.topdown = true;
		options->has_level = true;
		return arg_int("--td-level", optarg, 0, MAX_TD_LEVEL, &options->selection.metrics.level);
	case 'M':
		return arg_select_metrics(&options->selection.metrics, optarg);
	case FLAG_METRIC:
		return arg_define_metric(&options->selection.metrics, optarg);
	case 'a':
		options->all_cpus = true;
		return 0;
	case 'C':
		options->cpu_list = optarg;
		return 0;
	case FLAG_SOURCE:
		word = take_word("--source", optarg, sources);
		options->source = word < 0 ? SOURCE_AUTO : word;
		return word < 0 ? -1 : 0;
	case 'I':
		return take_ms("-I", 1, MAX_INTERVAL_MS, &options->interval);
	case FLAG_INTERVAL_COUNT:
		return arg_number("--interval-count", optarg, 1, INT64_MAX, &options->selection.count);
	case FLAG_TIME:
		return arg_time_range(optarg, &options->selection.from, &options->selection.to);
	case FLAG_TIMEOUT:
		return take_ms("--timeout", 1, UINT32_MAX, &options->timeout);
	case 'r':
		return take_repeat(options);
	case 'A':
		return take_aggr(options, AGGR_CPU);
	case FLAG_PER_CORE:
		return take_aggr(options, AGGR_CORE);
	case FLAG_PER_CLUSTER:
		return take_aggr(options, AGGR_CLUSTER);
	case FLAG_PER_CACHE:
		return take_cache(options);
	case FLAG_PER_DIE:
		return take_aggr(options, AGGR_DIE);
	case FLAG_PER_SOCKET:
		return take_aggr(options, AGGR_SOCKET);
	case FLAG_PER_NODE:
		return take_aggr(options, AGGR_NODE);
	case FLAG_PER_THREAD:
		return take_aggr(options, AGGR_TASK);
	case FLAG_PER_CHANNEL:
		return take_aggr(options, AGGR_CHANNEL);
	default:
		return 1;
	}
}

static int take_mode(struct options *options, char mode)
{
	if (options->mode && options->mode != mode)
		return fail("choose one of --all-user and --all-kernel");
	options->mode = mode;
	return 0;
}

static int take_planning_flag(struct options *options, int id)
{
	switch (id) {
	case FLAG_CATALOG:
		folder_choose(optarg);
		return 0;
	case 'd':
		options->details++;
		return 0;
	case 'n':
		options->null = true;
		return 0;
	case FLAG_ALL_USER:
	case FLAG_ALL_KERNEL:
		return take_mode(options, id == FLAG_ALL_USER ? 'u' : 'k');
	case FLAG_NO_MERGE:
		options->no_merge = true;
		return 0;
	case FLAG_NO_GROUPS:
		options->no_groups = true;
		return 0;
	case FLAG_NO_MULTIPLEX:
		options->no_multiplex = true;
		return 0;
	case FLAG_NO_SCALE:
	case FLAG_SCALE:
		options->no_scale = id == FLAG_NO_SCALE;
		return 0;
	case FLAG_FILTER:
		return take_filter(options);
	case 'S':
		options->sync = true;
		return 0;
	case FLAG_PRE:
		options->pre = optarg;
		return 0;
	case FLAG_POST:
		options->post = optarg;
		return 0;
	default:
		return 1;
	}
}

static int take_style_flag(struct style *style, int id)
{
	static const char * const whens[] = { "auto", "always", "never" };
	int word;

	switch (id) {
	case 'x':
		return arg_separator(optarg, &style->separator);
	case 'j':
		style->json = true;
		return 0;
	case FLAG_METRIC_ONLY:
	case FLAG_NO_METRIC_ONLY:
		style->metric_only = id == FLAG_METRIC_ONLY ? TOGGLE_ON : TOGGLE_OFF;
		return 0;
	case 'B':
	case FLAG_NO_BIG_NUM:
		style->big_num = id == 'B' ? TOGGLE_ON : TOGGLE_OFF;
		return 0;
	case FLAG_COLOR:
		word = take_word("--color", optarg ?: "always", whens);
		style->colour = word < 0 ? TOGGLE_AUTO : word;
		return word < 0 ? -1 : 0;
	case FLAG_SUMMARY:
		style->summary = true;
		return 0;
	case FLAG_NO_CSV_SUMMARY:
		style->no_csv_summary = true;
		return 0;
	case FLAG_TIMESTAMP:
		style->timestamp = true;
		return 0;
	case FLAG_HYBRID_MERGE:
		style->merges_hybrid = true;
		return 0;
	case FLAG_TABLE:
		style->lists_runs = true;
		return 0;
	case FLAG_INTERVAL_CLEAR:
		style->clears = true;
		return 0;
	default:
		return 1;
	}
}

static int take_file_flag(struct options *options, int id)
{
	switch (id) {
	case 'i':
		options->input = optarg;
		return 0;
	case 'o':
		options->output = optarg;
		return 0;
	case FLAG_STORE:
		return take_store(&options->storage);
	case 'z':
		options->storage.compressed = true;
		return 0;
	case FLAG_APPEND:
		options->append = true;
		return 0;
	case FLAG_LOG_FD:
		return arg_int("--log-fd", optarg, 0, INT_MAX, &options->log_fd);
	case FLAG_PROMETHEUS:
		options->prometheus = optarg;
		return 0;
	case FLAG_SVG:
		options->svg = optarg;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case 'v':
		options->verbose = true;
		return 0;
	default:
		return 1;
	}
}

static int take_flag(struct options *options, unsigned int command, int id)
{
	int ret = take_counting_flag(options, id);

	if (ret > 0)
		ret = targets_take_flag(options, command, id);
	if (ret > 0)
		ret = limits_take_flag(options, id);
	if (ret > 0)
		ret = phase_take_flag(options, id);
	if (ret > 0)
		ret = take_planning_flag(options, id);
	if (ret > 0)
		ret = take_style_flag(&options->style, id);
	return ret > 0 ? take_file_flag(options, id) : ret;
}

static bool is_spelt_out(const struct flag *flag, char **argv)
{
	for (; *argv; argv++) {
		const char *rest = skip_prefix(*argv, "--");

		rest = rest ? skip_prefix(rest, flag->name) : NULL;
		if (rest && strchr("=", *rest))
			return true;
	}
	return false;
}

/* Without @argv, the tables have every flag. */
static void make_getopt_tables(unsigned int command, char **argv, char *letters,
			       struct option *longs)
{
	/* A workload's flags are its own. */
	letters = stpcpy(letters, command & CMD_LIVE ? "+:" : ":");
	for (const struct flag *flag = flags; flag->name; flag++) {
		int has_arg = !flag->value ? no_argument :
			      *flag->value == '[' ? optional_argument : required_argument;

		if (!(flag->commands & command))
			continue;
		if (!argv || !flag_needs_full_name(flag) || is_spelt_out(flag, argv))
			*longs++ = (struct option){ flag->name, has_arg, NULL, flag->id };
		if (flag->id >= FLAG_LONG_ONLY)
			continue;
		*letters++ = (char)flag->id;
		if (flag->value)
			*letters++ = ':';
	}
}

static int take_operands(struct options *options, unsigned int command, char **operands)
{
	if (!*operands)
		return 0;
	if (command & CMD_LIVE) {
		options->command = operands;
		return 0;
	}
	if (options->input || operands[1])
		return fail("name only one input; 'pstat-read diff' compares two");
	options->input = *operands;
	return 0;
}

static int check_counting(const struct options *options)
{
	const struct metric_choice *choice = &options->selection.metrics;

	if (options->null && (options->nr_events || options->details || choice->topdown ||
			      choice->selected.nr || choice->defined.nr))
		return fail("-n counts nothing: drop it, or the events and metrics");
	if (options->no_multiplex && !options->command)
		return fail("--no-multiplex runs a workload several times: add -- COMMAND");
	if (options->no_multiplex && (options->interval || options->prometheus))
		return fail("--no-multiplex gives only totals: drop %s",
			    options->interval ? "-I" : "--prometheus");
	if (options->no_multiplex && options->no_groups)
		return fail("--no-multiplex counts in groups: drop --metric-no-group");
	if (options->style.lists_runs && options->nr_runs < 2)
		return fail("--table lists the runs of -r: add -r N");
	if (options->style.clears && !options->interval && (options->command || options->timeout))
		return fail("--interval-clear is for the intervals of -I: add -I MS");
	return 0;
}

static int check_combination(const struct options *options, unsigned int command)
{
	bool live = command & CMD_LIVE;

	if (options->style.json && options->style.separator)
		return fail("choose one of -x and -j");
	if (!style_is_text(&options->style) && (options->style.lists_runs || options->style.clears))
		return fail("%s is for text, not for -x or -j",
			    options->style.clears ? "--interval-clear" : "--table");
	if (options->output && options->log_fd >= 0 && command != CMD_RECORD)
		return fail("choose one of -o and --log-fd");
	if (options->append && !options->output && options->log_fd < 0)
		return fail("--append needs a file: add -o FILE");
	if (live && options->selection.count && !options->interval && !options->prometheus)
		return fail("--interval-count counts the intervals of -I: add -I MS");
	if ((options->nr_runs > 1 || options->forever) && !options->command)
		return fail("-r repeats a workload: add -- COMMAND");
	if (options->no_scale && options->storage.store != AGGR_CPU)
		return fail("--store scales what it adds up: drop it, or --no-scale");
	if (options->forever && command == CMD_RECORD)
		return fail("a recording states how many runs it has: give -r a number above 0");
	if (options->style.merges_hybrid && options->style.metric_only == TOGGLE_ON)
		return fail("--hybrid-merge adds counts up, and --metric-only shows none: choose one");
	if (aggr_is_readers_own(options->selection.aggr) && options->storage.store < AGGR_CORE)
		return fail("--store %s keeps no figures per %s: use --store core",
			    aggr_names[options->storage.store], aggr_names[options->selection.aggr]);
	if (options->selection.aggr == AGGR_CHANNEL && options->storage.store != AGGR_CPU)
		return fail("--store adds the memory controllers up: drop it, or --per-channel");
	if (options->selection.aggr == AGGR_TASK && options->storage.store != AGGR_CPU)
		return fail("--store adds the threads up: drop it, or --per-thread");
	if (options->selection.aggr > options->storage.store && options->storage.store != AGGR_CPU)
		return fail("--store %s keeps no figures per %s: use --store %s, or a larger scope",
			    aggr_names[options->storage.store], aggr_names[options->selection.aggr],
			    aggr_names[options->selection.aggr]);
	if (command == CMD_RECORD && options->command && options->output &&
	    !strcmp(options->output, "-"))
		return fail("the workload's output would mix with the recording: give -o a file");
	return live ? check_counting(options) : 0;
}

int options_parse(struct options *options, unsigned int command, int argc, char **argv,
		  void (*introduce)(void))
{
	struct option longs[MAX_FLAGS] = {};
	char letters[2 * MAX_FLAGS] = "";
	int id, counting_flag = 0, nr_flags = 0;

	*options = (struct options){
		.events = xcalloc(argc, sizeof(*options->events)),
		.filters = xcalloc(argc, sizeof(*options->filters)),
		.nr_runs = 1,
		.log_fd = -1,
		.storage.store = AGGR_CPU,
	};
	make_getopt_tables(command, argv, letters, longs);
	while ((id = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		int ret = take_flag(options, command, id);

		if (id == 'h')
			print_help(command, introduce);
		if (id == 'V')
			puts("pstat-read " PSTAT_VERSION);
		if (id == 'h' || id == 'V')
			return finish_stdout();
		if (ret > 0 && (id == ':' || !explain_foreign_flag(argv, command))) {
			make_getopt_tables(command, NULL, letters, longs);
			arg_bad_option(id, argv, longs);
		}
		if (ret)
			return EXIT_USAGE;
		if (!limits_suits_calibration(id))
			counting_flag = id;
		nr_flags++;
	}
	if (options->mark && (nr_flags > 1 || argv[optind])) {
		note("--mark takes one name and nothing else; it goes inside the workload, as in: pstat-read -- sh -c 'pstat-read --mark steady; ./bench'");
		return EXIT_USAGE;
	}
	if (take_operands(options, command, argv + optind) ||
	    limits_check(options, counting_flag) || targets_settle(options, command) ||
	    check_combination(options, command))
		return EXIT_USAGE;
	return -1;
}

int options_first_operand(unsigned int command, int argc, char **argv)
{
	struct option longs[MAX_FLAGS] = {};
	char letters[2 * MAX_FLAGS] = "";
	int first;

	make_getopt_tables(command, argv, letters, longs);
	while (getopt_long(argc, argv, letters, longs, NULL) != -1)
		;
	first = optind;
	optind = 0;
	return first;
}

void options_free(struct options *options)
{
	arg_free_metrics(&options->selection.metrics);
	names_free(&options->cgroups);
	free(options->control.fifos[0]);
	free(options->control.fifos[1]);
	free(options->pids);
	free(options->tids);
	while (options->nr_events)
		free(options->filters[--options->nr_events]);
	free(options->filters);
	free(options->events);
}

unsigned int options_extras(const struct options *options)
{
	bool peak = options->peak > 0 || options->auto_peak;

	return (peak ? GROUP_PEAK : 0) | (options->power ? GROUP_POWER : 0) |
	       (peak || options->selection.aggr == AGGR_CHANNEL ? GROUP_RATES : 0);
}

bool options_print_to_terminal(const struct options *options, const char *path, int fd)
{
	if (path)
		fd = strcmp(path, "-") ? path_descriptor(path) : STDOUT_FILENO;
	else if (options->log_fd >= 0)
		fd = options->log_fd;
	return style_is_text(&options->style) && !options->quiet && isatty(fd);
}

struct sink *options_layout(const struct options *options, const char *path, int fd)
{
	struct stream stream;
	struct stat st;

	if (options->log_fd >= 0)
		fd = options->log_fd;
	if (path && strcmp(path, "-") != 0 ? stream_open(&stream, path, options->append) :
					     stream_adopt(&stream, path ? STDOUT_FILENO : fd))
		return NULL;
	if (options->append && !stream.path)
		stream.continued = !fstat(stream.fd, &st) && st.st_size;
	return layout_sink(&options->style, &stream);
}
