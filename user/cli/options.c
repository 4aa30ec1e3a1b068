// SPDX-License-Identifier: GPL-2.0
/* From a command line to struct options. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pstat_version.h"
#include "util/path.h"
#include "cli/flags.h"

#define DEFAULT_INTERVAL	NSEC_PER_SEC
#define PROMETHEUS_INTERVAL	(10 * NSEC_PER_SEC)
#define DIFF_RUNS		10
#define DIFF_WARMUPS		1
#define LONG_FLAG		256	/* getopt_long() returns this plus the index of a flag */

struct parser {
	struct options *options;
	struct option longs[MAX_FLAGS];
	char letters[2 * MAX_FLAGS];
	bool given[MAX_FLAGS];
};

static void parser_init(struct parser *parser, unsigned int subcommand)
{
	/* A workload's flags are its own. */
	char *letter = stpcpy(parser->letters, subcommand & CMD_LIVE ? "+:" : ":");
	struct option *longs = parser->longs;

	for (const struct flag *flag = flags; flag->name; flag++) {
		int has_arg = !flag->value ? no_argument : *flag->value == '[' ? optional_argument :
										 required_argument;

		if (!(flag->subcommands & subcommand))
			continue;
		*longs++ = (struct option){ flag->name, has_arg, NULL, LONG_FLAG + (int)(flag - flags) };
		if (flag->letter)
			*letter++ = flag->letter;
		if (flag->letter && has_arg == required_argument)
			*letter++ = ':';
	}
}

/* For what getopt_long() returns, or leaves in optopt. */
static const struct flag *flag_of(int id, unsigned int among)
{
	for (const struct flag *flag = flags; id && flag->name; flag++)
		if (flag->subcommands & among && (id == flag->letter || id == LONG_FLAG + flag - flags))
			return flag;
	return NULL;
}

#define NO_METRICS	"-M opens each event once, and none for a threshold"

static const struct {
	int letter;
	const char *name;
	const char *advice;
} perf_only[] = {
	{ 'b', "bpf-prog", NULL },
	{ 0, "metric-no-merge", NO_METRICS }, { 0, "metric-no-threshold", NO_METRICS },
	{ 0, "group", "write the group as -e '{a,b}'" },
	{ 0, "percore-show-thread", "use --per-core" },
	{ 0, "cputype", "choose the CPUs with -C" },
	{ 'T', "transaction", NULL }, { 0, "iostat", NULL }, { 0, "smi-cost", NULL },
	{ 0, "bpf-counters", "--by cgroup too shares one set of counters" }, { 0, "pfm-events", NULL },
};

/* If perf stat or another subcommand has the flag of that @name or @letter, say so. */
static bool explain_foreign(unsigned int subcommand, struct span name, int letter, const char *word)
{
	const struct flag *flag = letter ? flag_of(letter, ~0U) : find_flag(name, ~0U);

	for (size_t i = 0; subcommand & (CMD_LIVE | CMD_REPORT) && i < ARRAY_SIZE(perf_only); i++) {
		char both[] = { '-', (char)perf_only[i].letter, ' ', '/', ' ', '\0' };

		if (letter ? letter != perf_only[i].letter : !span_is(name, perf_only[i].name))
			continue;
		note("perf stat's %s--%s is not supported: %s", both[1] ? both : "", perf_only[i].name,
		     perf_only[i].advice ?: "--help shows what is");
		return true;
	}
	if (flag)
		note("%s is for 'pstat-read %s', not for 'pstat-read %s'", word,
		     subcommands[__builtin_ctz(flag->subcommands)].name, subcommands[__builtin_ctz(subcommand)].name);
	return flag;
}

static void explain_unknown(const struct parser *parser, const char *typed)
{
	struct suggestion hint = { .typed = typed };
	struct buf begun = {};

	for (const struct option *known = parser->longs; known->name; known++) {
		suggestion_offer(&hint, known->name);
		if (skip_prefix(known->name, typed))
			buf_printf(&begun, "%s--%s", begun.len ? ", " : "", known->name);
	}
	if (optopt)
		note("unknown option -%c; see --help", optopt);
	else if (begun.len)
		note("--%s is ambiguous: it may be %s", typed, buf_string(&begun));
	else if (*hint.best)
		note("unknown option --%s; did you mean --%s?", typed, hint.best);
	else
		note("unknown option --%s; see --help", typed);
	buf_free(&begun);
}

/* Explain the '?' or ':' that getopt_long() has just returned for @word. */
static void explain(const struct parser *parser, int result, const char *word)
{
	const char *rest = optopt && optopt < LONG_FLAG ? "" : word + 2;
	char *typed = xstrndup(rest, strcspn(rest, "="));

	if (result == ':')
		note("%s needs a value; see --help", word);
	else if (optopt >= LONG_FLAG)
		note("--%s takes no value", typed);
	else if (!explain_foreign(parser->options->subcommand, span_of(typed), optopt, word))
		explain_unknown(parser, typed);
	free(typed);
}

/* The first in *@list that was given, as people would type it; *@list moves past it. To be freed. */
static char *next_given(const struct parser *parser, const char **list)
{
	struct buf text = {};

	while (**list && !text.len) {
		struct span name = next_item(list, ' ');
		const struct flag *flag = find_flag(name, parser->options->subcommand);

		if (flag && parser->given[flag - flags])
			put_flag(&text, flag, false);
		else if (span_is(name, "COMMAND") && parser->options->command)
			buf_text(&text, "COMMAND");
	}
	return text.len ? (char *)buf_string(&text) : NULL;
}

static int check_rule(const struct parser *parser, const struct rule *rule)
{
	const char *list = rule->flags, *others = rule->others, *wanted = others ?: "";
	char *first = next_given(parser, &list);
	char *other = first ? next_given(parser, others ? &others : &list) : NULL;
	bool broken = first && (rule->kind == NEEDS) == !other;
	const struct flag *flag = broken && !other ? find_flag(next_item(&wanted, ' '), ~0U) : NULL;
	struct buf needed = {};

	if (flag)
		put_flag(&needed, flag, true);
	if (broken && rule->kind == ONE_OF)
		note("choose one of %s and %s", first, other);
	else if (broken && rule->kind == EXCLUDES)
		note("%s %s: drop it, or %s", first, rule->reason, other);
	else if (broken)
		note("%s %s: add %s", first, rule->reason, flag ? buf_string(&needed) : "-- COMMAND");
	buf_free(&needed);
	free(other);
	free(first);
	return -broken;
}

/* A flag that does something else than count goes only with those in @allowed. */
static int check_alone(const struct parser *parser, const char *allowed, const char *what)
{
	const char *other = parser->options->command ? *parser->options->command : NULL;
	bool given[MAX_FLAGS];

	memcpy(given, parser->given, sizeof(given));
	while (*allowed)
		given[find_flag(next_item(&allowed, ' '), CMD_STAT) - flags] = false;
	for (int i = 0; i < MAX_FLAGS; i++)
		if (given[i])
			return fail("%s: drop --%s", what, flags[i].name);
	return other ? fail("%s: drop '%s'", what, other) : 0;
}

/* Those rules that depend on a flag's value. */
static int check_values(const struct options *options)
{
	enum aggr aggr = options->selection.aggr, store = options->storage.store;
	enum task_kind by = options->selection.order.by;
	enum sort_key key = options->selection.order.key;

	if (options->cgroups.nr > 1 && options->subcommand == CMD_REPORT)
		return fail("-G shows one cgroup of the file: name only one");
	if (options->layout.explains && options->interval && options->style.separator)
		return fail("CSV has one table, and --explain's findings are not the intervals of -I: drop -I, or use -j");
	if (!(options->subcommand & CMD_LIVE))
		return 0;
	if (options->layout.explains && options->cgroups.nr > 1)
		return fail("--explain looks at one cgroup: name only that, with -G");
	if (options->top && !isatty(STDOUT_FILENO))
		return fail("--top needs a terminal: use --by process for lines of text, or --topdown for topdown");
	if ((by || key) && options->cgroups.nr > 1)
		return fail("--by looks inside one cgroup: name only that, with -G; --by cgroup shows them all");
	if (by && options->prometheus && by != TASK_CGROUP)
		return fail("--prometheus would make a series of each %s that ever runs: use --by cgroup",
			    task_kind_names[by]);
	if (!by && !key &&
	    (options->selection.order.limit || options->selection.order.sort || options->resctrl))
		return fail("--limit, --sort and --resctrl are for --by and --top: add --by thread");
	if (options->style.clears && !options->interval)
		return fail("--interval-clear is for the intervals of -I: add -I MS");
	if (!options->nr_runs && options->subcommand == CMD_RECORD)
		return fail("a recording states how many runs it has: give -r a number above 0");
	if (options_follow_tasks(options) && store != AGGR_CPU && store != AGGR_GLOBAL)
		return fail("--task, -p and -t follow tasks to any CPU: use --store machine, or no --store");
	if (store != AGGR_CPU && (aggr_keys[aggr].is_summed ? aggr > store : store < AGGR_CORE))
		return fail("--store %s keeps no values per %s: use --store %s", aggr_keys[store].name,
			    aggr_keys[aggr].name, aggr_keys[aggr_keys[aggr].is_summed ? aggr : AGGR_CORE].name);
	if (options->subcommand == CMD_RECORD && options->command && !strcmp(options->output ?: "", "-"))
		return fail("the workload's output would mix with the recording: give -o a file");
	return 0;
}

static int take_operands(struct options *options, char **operands, int nr)
{
	const char *name = subcommands[__builtin_ctz(options->subcommand)].name;

	options->operands = operands;
	options->nr_operands = nr;
	if (!nr || options->subcommand == CMD_DIFF)
		return 0;
	if (options->subcommand & (CMD_INFO | CMD_VERIFY))
		return fail("%s takes no argument such as '%s'; see --help", name, *operands);
	if (options->subcommand == CMD_LIST)
		return nr > 1 ? fail("list takes one text to look for") : 0;
	if (!(options->subcommand & CMD_LIVE) && (options->input || nr > 1))
		return fail("name only one input; 'pstat-read diff' compares two");
	if (options->subcommand & CMD_LIVE)
		options->command = operands;
	else
		options->input = *operands;
	return 0;
}

void select_each_thread(struct selection *selection, struct layout_options *layout)
{
	selection->aggr = AGGR_GLOBAL;
	selection->order.by = TASK_THREAD;
	selection->order.limit = selection->order.limit ?: MAX_LIMIT;
	if (layout->metric_only == TOGGLE_AUTO)
		layout->metric_only = TOGGLE_OFF;
}

/* Whether a flag names another target than COMMAND, or asks for what only CPUs or cgroups have. */
static bool names_the_machine(const struct options *options)
{
	enum aggr store = options->storage.store;

	return options->all_cpus || options->cpu_list || options->pids || options->tids ||
	       options_name_cgroups(options) || options->selection.order.by == TASK_CGROUP ||
	       (options->has_aggr && options->selection.aggr != AGGR_TASK) ||
	       options->source == SOURCE_MODULE || (store != AGGR_CPU && store != AGGR_GLOBAL);
}

/* What the flags of a live run imply. */
static void settle(struct options *options)
{
	struct selection *selection = &options->selection;

	if ((options->pids || options->tids) && (options->all_cpus || options->cpu_list)) {
		note("%s overrides %s", options->pids ? "-p" : "-t", options->all_cpus ? "-a" : "-C");
		options->all_cpus = false;
		options->cpu_list = NULL;
	}
	if (options->command && !options->task && !options->null && !names_the_machine(options)) {
		options->task = true;
		options->with_machine = !selection->order.by && !selection->order.key &&
					selection->aggr != AGGR_TASK;
	}
	options->with_machine |= options->layout.explains && (options->pids || options->tids);
	/* Where perf opens events on every thread that there is, --by also has those that come later. */
	if (selection->aggr == AGGR_TASK && !options->pids && !options->tids)
		select_each_thread(selection, &options->layout);
	if (options->top && !selection->order.by)
		selection->order.by = TASK_PROCESS;
	if (!options->interval && options->prometheus) {
		options->interval = PROMETHEUS_INTERVAL;
		options->quiet = true;
	}
	/* With nothing to end the run, show it as it goes. A script that controls it wants totals. */
	if (!options->interval && options->subcommand == CMD_STAT && !options->layout.explains &&
	    (options->top || !(options->command || options->timeout || options->control.given ||
			       options_follow_tasks(options))))
		options->interval = DEFAULT_INTERVAL;
	options->layout.intervals = options->interval != 0;
	selection->merge = options->interval != 0;
}

/* The flags that only make sense for counts. */
#define NOT_WITH_SAMPLES	"topdown td-level metrics metric detailed null no-multiplex metric-no-group resctrl " \
				"peak power store prometheus svg for-each-cgroup no-scale no-aggr per-core per-cluster " \
				"per-cache per-die per-socket per-node per-thread per-channel"

/* As with perf record, a flag of sampling asks for a profile. These rules depend on the value of --by. */
static int check_sampling(const struct parser *parser)
{
	const char *implying = "children call-graph freq folded", *excluded = NOT_WITH_SAMPLES;
	struct options *options = parser->options;
	struct order *order = &options->selection.order;
	char *flag, *other = NULL;
	int err = 0;

	order->no_merge = options->no_merge;
	options->selection.keeps_samples = options->layout.explains;
	if (options->layout.explains)
		return 0;
	flag = next_given(parser, &implying);
	if (options->has_children && !options->sampling.call_graph)
		options->sampling.call_graph = CALL_GRAPH_FP;
	if (flag && order->by && !options->top)
		err = fail("%s is for samples, and --by %s has counts: use --by function", flag, task_kind_names[order->by]);
	if (flag && !order->key && !options->top && options->subcommand != CMD_REPORT)
		order->key = SORT_FUNCTION;
	if (!err && !options->top && (order->key || flag))
		other = next_given(parser, &excluded);
	if (other)
		err = fail("%s%s takes samples, which have no counts, metrics or scopes: drop it, or %s", flag ?: "--by ",
			   flag ? "" : sort_key_words[order->key], other);
	free(other);
	free(flag);
	return err;
}

static int check(struct parser *parser)
{
	struct options *options = parser->options;

	if (options->mark)
		return check_alone(parser, "mark", "--mark goes inside the workload, as in pstat-read -- sh -c 'pstat-read --mark steady; ./bench', and takes one name and nothing else");
	if (options->calibrate &&
	    check_alone(parser, "calibrate no-save field-separator json-output quiet verbose all-cpus per-node",
			"--calibrate runs a load of its own, and counts nothing"))
		return -1;
	for (const struct rule *rule = rules; rule->flags; rule++)
		if (rule->subcommands & options->subcommand && check_rule(parser, rule))
			return -1;
	if (check_sampling(parser))
		return -1;
	if (options->subcommand & CMD_LIVE)
		settle(options);
	if (options->run && !options->nr_runs) {
		options->sequential = true;
		options->nr_runs = DIFF_RUNS;
	}
	/* --per-thread has become --by, and is held to that flag's rules. */
	if (options->selection.order.by && options->subcommand & CMD_LIVE &&
	    (options->nr_runs != 1 || options->no_multiplex || options->each_cgroup || options->null))
		return fail("a line for each %s cannot match the tasks of several runs or cgroups, and needs counts: drop -r, --no-multiplex, --for-each-cgroup or -n",
			    task_kind_names[options->selection.order.by]);
	return check_values(options);
}

int options_parse(struct options *options, unsigned int subcommand, int argc, char **argv)
{
	struct parser parser = { .options = options };
	int id;

	*options = (struct options){
		.subcommand = subcommand,
		.nr_runs = subcommand != CMD_DIFF,
		.nr_warmups = DIFF_WARMUPS,
		.log_fd = -1,
		.storage.store = AGGR_CPU,
	};
	parser_init(&parser, subcommand);
	while ((id = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		const struct flag *flag = flag_of(id, subcommand);
		int ret;

		if (!flag) {
			explain(&parser, id, argv[optind - 1]);
			return EXIT_USAGE;
		}
		if (flag->letter == 'h')
			return print_help(subcommand, optarg ?: optind + 1 == argc && *argv[optind] != '-' ?
							       argv[optind] : NULL);
		if (flag->letter == 'V')
			return puts("pstat-read " PSTAT_VERSION) < 0 ? EXIT_FAILURE : finish_stdout();
		ret = flag->take(options, flag, (char *)options + flag->offset);
		if (ret < 0)
			return EXIT_USAGE;
		/* Of two flags that set one member, such as --scale and --no-scale, the last counts. */
		for (const struct flag *other = flags; other->name; other++)
			parser.given[other - flags] &= other->offset != flag->offset || flag->value ||
						       flag->take == take_scope || flag->take == take_syntax;
		parser.given[flag - flags] = ret != AS_IF_ABSENT;
	}
	return take_operands(options, argv + optind, argc - optind) || check(&parser) ? EXIT_USAGE : -1;
}

int options_first_operand(int argc, char **argv)
{
	struct parser parser = {};
	int first;

	parser_init(&parser, CMD_STAT);
	while (getopt_long(argc, argv, parser.letters, parser.longs, NULL) != -1)
		;
	first = optind;
	optind = 0;
	return first;
}

void options_free(struct options *options)
{
	metric_list_free(&options->selection.metrics.defined);
	names_free(&options->selection.metrics.selected);
	names_free(&options->events);
	names_free(&options->filters);
	names_free(&options->cgroups);
	names_free(&options->gates);
	free(options->control.fifos[0]);
	free(options->control.fifos[1]);
	free(options->pids);
	free(options->tids);
}

unsigned int options_groups(const struct options *options)
{
	bool peak = options->peak > 0 || options->auto_peak;

	return (peak ? GROUP_PEAK : 0) | (options->power ? GROUP_POWER : 0) |
	       (peak || options->selection.aggr == AGGR_CHANNEL ? GROUP_RATES : 0);
}

struct renderer *options_printer(const struct options *options, bool has_columns, const char *path, int fd)
{
	struct style style = options->style;
	struct stream stream;
	struct stat st;

	if (options->log_fd >= 0)
		fd = options->log_fd;
	if (path && strcmp(path, "-") != 0 ? stream_open(&stream, path, options->append) :
					     stream_adopt(&stream, path ? STDOUT_FILENO : fd))
		return NULL;
	if (options->append && !stream.path)
		stream.continued = !fstat(stream.fd, &st) && st.st_size;
	/* Ungrouped digits keep a table narrow. */
	if (has_columns && style.big_num == TOGGLE_AUTO)
		style.big_num = TOGGLE_OFF;
	return printer_new(&style, &stream);
}

int finish_stdout(void)
{
	if ((!fflush(stdout) && !ferror(stdout)) || errno == EPIPE)
		return EXIT_SUCCESS;
	note("cannot write to the output: %s", strerror(errno));
	return EXIT_FAILURE;
}
