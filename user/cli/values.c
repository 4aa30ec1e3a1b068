// SPDX-License-Identifier: GPL-2.0
/* Checking and storing the values of flags. */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "core/generic.h"
#include "catalog/catalog.h"
#include "catalog/vendor.h"
#include "metrics/compiler.h"
#include "cli/flags.h"

#define MAX_STACK_SIZE	65528	/* the kernel's limit */
#define MAX_LABEL	1024

/* Each function here has every parameter of a take_fn, and few need them all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Say that the value is wrong, and what the flag takes. Returns -1. */
static int refuse_value(const struct flag *flag, const char *wanted)
{
	struct buf name = {};

	put_flag(&name, flag, false);
	note("%s takes %s, not '%.200s'", buf_string(&name), wanted, optarg);
	buf_free(&name);
	return -1;
}

int take_switch(struct options *options, const struct flag *flag, void *to)
{
	*(bool *)to = true;
	return 0;
}

int take_off(struct options *options, const struct flag *flag, void *to)
{
	*(bool *)to = false;
	return 0;
}

int take_toggle(struct options *options, const struct flag *flag, void *to)
{
	*(enum toggle *)to = flag->min;
	return 0;
}

int take_count(struct options *options, const struct flag *flag, void *to)
{
	++*(int *)to;
	return 0;
}

int take_u64(struct options *options, const struct flag *flag, void *to)
{
	struct reason wanted;
	u64 *value = to;

	if (parse_u64(optarg, 10, value) && *value >= flag->min && *value <= flag->max)
		return 0;
	reason_set(&wanted, "a whole number from %" PRIu64 " to %" PRIu64, flag->min, flag->max);
	return refuse_value(flag, wanted.text);
}

int take_int(struct options *options, const struct flag *flag, void *to)
{
	u64 number = 0;
	int err = take_u64(options, flag, &number);

	*(int *)to = (int)number;
	return err;
}

int take_ms(struct options *options, const struct flag *flag, void *to)
{
	int err = take_u64(options, flag, to);

	*(u64 *)to *= NSEC_PER_MSEC;
	return err;
}

/* It stores the index of the word, as an enum. Where the word is optional, the second is the default. */
int take_word(struct options *options, const struct flag *flag, void *to)
{
	const char *words = flag->value + (*flag->value == '[');
	struct buf wanted = {};
	int err = -1;

	for (int index = 0; err && *words && *words != ']'; index++) {
		struct span word = { words, strcspn(words, "|]") };

		words += word.len + (words[word.len] == '|');
		if (optarg ? span_is(word, optarg) : index == 1) {
			*(int *)to = index;
			err = 0;
		}
		buf_printf(&wanted, "%s%.*s", !index ? "" : *words && *words != ']' ? ", " : " or ",
			   (int)word.len, word.at);
	}
	if (err)
		refuse_value(flag, buf_string(&wanted));
	buf_free(&wanted);
	return err;
}

int take_text(struct options *options, const struct flag *flag, void *to)
{
	*(const char **)to = optarg;
	return 0;
}

/* An empty one is most likely a variable that was not set. */
int take_label(struct options *options, const struct flag *flag, void *to)
{
	return *optarg && strlen(optarg) <= MAX_LABEL ? take_text(options, flag, to) :
	       fail("--label takes a text of 1 to %d bytes, such as a commit's id", MAX_LABEL);
}

/* perf lets a list go on in a further flag. */
int take_list(struct options *options, const struct flag *flag, void *to)
{
	char **list = to, *old = *list;

	*list = old ? xasprintf("%s,%s", old, optarg) : xstrdup(optarg);
	free(old);
	return 0;
}

int take_each(struct options *options, const struct flag *flag, void *to)
{
	names_add(to, optarg);
	return 0;
}

int take_cgroups(struct options *options, const struct flag *flag, void *to)
{
	char *copy = xstrdup(optarg), *rest = copy;

	while (rest)
		names_add(to, strsep(&rest, ","));
	free(copy);
	return 0;
}

int take_event(struct options *options, const struct flag *flag, void *to)
{
	names_add(&options->filters, "");
	return take_each(options, flag, to);
}

/* As in perf, all the filters of one -e must hold. */
int take_filter(struct options *options, const struct flag *flag, void *to)
{
	char **filter, *old;

	if (!options->filters.nr)
		return fail("--filter follows the -e that names its tracepoints");
	filter = &options->filters.list[options->filters.nr - 1];
	old = *filter;
	*filter = *old ? xasprintf("(%s) && (%s)", old, optarg) : xstrdup(optarg);
	free(old);
	return 0;
}

int take_scope(struct options *options, const struct flag *flag, void *to)
{
	char level[] = "L1";

	options->has_aggr = true;
	aggr_find(skip_prefix(flag->name, "per-") ?: "cpu", to);
	for (options->cache_level = 0; optarg && options->cache_level++ < MAX_CACHE_LEVEL; level[1]++)
		if (!strcasecmp(optarg, level))
			return 0;
	return optarg ? refuse_value(flag, "L1 to L4") : 0;
}

int take_store(struct options *options, const struct flag *flag, void *to)
{
	int index;

	if (take_word(options, flag, &index))
		return -1;
	aggr_find(optarg, to);
	return index ? 0 : AS_IF_ABSENT;
}

int take_by(struct options *options, const struct flag *flag, void *to)
{
	struct order *order = to;
	int index;

	order->by = task_kind_of(optarg);
	for (order->key = SORT_DATA; order->key && strcmp(optarg, sort_key_words[order->key]) != 0;)
		order->key--;
	return take_word(options, flag, &index);
}

/* As in perf, "dwarf,SIZE" says how much of the stack each sample copies. */
int take_call_graph(struct options *options, const struct flag *flag, void *to)
{
	const char *size = skip_prefix(optarg, "dwarf,");
	struct sampling *sampling = to;
	u64 bytes = 0;

	sampling->call_graph = strcmp(optarg, "fp") ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
	if (size ? !parse_u64(size, 10, &bytes) || !bytes || bytes > MAX_STACK_SIZE :
		   strcmp(optarg, call_graph_words[sampling->call_graph]) != 0)
		return refuse_value(flag, "fp, dwarf, or dwarf,SIZE with up to 65528 bytes of the stack");
	sampling->stack_size = (int)roundup(bytes, sizeof(u64));
	return 0;
}

int take_limit(struct options *options, const struct flag *flag, void *to)
{
	int err = take_int(options, flag, to);

	*(int *)to = *(int *)to ?: MAX_LIMIT;
	return err;
}

int take_level(struct options *options, const struct flag *flag, void *to)
{
	options->selection.metrics.topdown = true;
	options->has_level = true;
	return take_int(options, flag, to);
}

int take_repeat(struct options *options, const struct flag *flag, void *to)
{
	return take_int(options, flag, to) ?: *(int *)to == 1 ? AS_IF_ABSENT : 0;
}

int take_peak(struct options *options, const struct flag *flag, void *to)
{
	char *end;

	options->auto_peak = !strcmp(optarg, "auto");
	options->peak = options->auto_peak ? 0 : strtod(optarg, &end);
	if (options->auto_peak || (!*end && options->peak >= 1 && options->peak <= MAX_PEAK_MIB_PER_S))
		return 0;
	return refuse_value(flag, "auto, or the machine's MiB/s from 1 to 1000000000, as in 24414");
}

/*
 * Parse a number of seconds that ends at @stop; an empty one is 0. Returns what follows, or
 * NULL.
 */
static const char *parse_seconds(const char *text, char stop, u64 *ns)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end != stop || !(seconds >= 0 && seconds < 1e10))
		return NULL;
	*ns = (u64)round(seconds * NSEC_PER_SEC);
	return end + 1;
}

int take_seconds(struct options *options, const struct flag *flag, void *to)
{
	return parse_seconds(optarg, '\0', to) && *(u64 *)to ? 0 : refuse_value(flag, "seconds above 0, as in 60 or 2.5");
}

int take_time(struct options *options, const struct flag *flag, void *to)
{
	struct selection *selection = to;
	const char *second = parse_seconds(optarg, ',', &selection->from);

	if (!second || !parse_seconds(second, '\0', &selection->to))
		return refuse_value(flag, "START,STOP in seconds, as in 1.5,4 or 10, or ,2");
	if (*second && selection->to <= selection->from)
		return fail("--time %s is empty: STOP must come after START", optarg);
	return 0;
}

int take_delay(struct options *options, const struct flag *flag, void *to)
{
	options->starts_disabled = !strcmp(optarg, "-1");
	options->delay = 0;
	if (options->starts_disabled)
		return 0;
	return *optarg == '-' ? refuse_value(flag, "milliseconds, or -1 to start disabled") :
				take_ms(options, flag, to);
}

static bool take_place(struct control_place *place, int index, const char *text, bool fifo)
{
	u64 fd;

	if (fifo) {
		place->fifos[index] = xstrdup(text);
		return *text;
	}
	if (!parse_u64(text, 10, &fd) || fd > INT_MAX)
		return false;
	place->fds[index] = (int)fd;
	return true;
}

int take_control(struct options *options, const struct flag *flag, void *to)
{
	struct control_place *place = to;
	const char *fifos = skip_prefix(optarg, "fifo:"), *list = fifos ?: skip_prefix(optarg, "fd:");
	char *first = xstrdup(list ?: ""), *second = first;
	bool valid;

	free(place->fifos[0]);
	free(place->fifos[1]);
	*place = (struct control_place){ .given = true, .fds = { -1, -1 } };
	strsep(&second, ",");
	/* perf too takes "fifo:CTL," for no ACK. */
	valid = take_place(place, 0, first, fifos) &&
		(!second || !*second || take_place(place, 1, second, fifos));
	free(first);
	return valid ? 0 : refuse_value(flag, "fifo:CTL[,ACK] or fd:N[,M]");
}

/* As in perf, "\t" is a tab. */
int take_syntax(struct options *options, const struct flag *flag, void *to)
{
	*(const struct syntax **)to = syntax_find(flag->name);
	return 0;
}

int take_separator(struct options *options, const struct flag *flag, void *to)
{
	options->style.syntax = syntax_find(flag->name);
	*(const char **)to = strcmp(optarg, "\\t") ? optarg : "\t";
	if (!*optarg || strpbrk(optarg, "0123456789.-\"\r\n"))
		return fail("-x '%s' would not keep fields apart: use a separator such as , or ;", optarg);
	return 0;
}

int take_catalog(struct options *options, const struct flag *flag, void *to)
{
	folder_choose(optarg);
	return 0;
}

/*
 * The most ids in -M, and the most uses of --metric. With the built-in metrics, they fit a
 * recording.
 */
#define MAX_GIVEN	256

#define DECIMALS	3
#define DIGITS_WIDE	9

int take_metrics(struct options *options, const struct flag *flag, void *to)
{
	struct metric_choice *choice = to;
	char *copy = xstrdup(optarg), *rest = copy;
	int err = 0;

	while (!err && rest) {
		struct span word = span_trim(span_of(strsep(&rest, ",")));
		char *id = xstrndup(word.at, word.len);

		if (!*id)
			err = refuse_value(flag, "ids with commas between them, as in ipc,mib_per_s");
		else if (choice->selected.nr == MAX_GIVEN)
			err = fail("-M names too many metrics: the limit is %d", MAX_GIVEN);
		else if (names_find(&choice->selected, id) < 0)
			names_add(&choice->selected, id);
		free(id);
	}
	free(copy);
	return err;
}

/* A flat record has these keys beside its metrics, now or in a later release. */
static bool is_key(const char *id)
{
	static const char * const keys[] = {
		"time", "duration", "cpu", "core", "die", "socket", "node", "cpus", "pmu",
		"doubtful", "gap", "timestamp", "pid", "tid", "comm", "cgroup", "channel", "phase",
		TRAFFIC_BASIS, PEAK_KEY, PEAK_BASIS_KEY,
	};
	const char *suffix = strrchr(id, '_');

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(id, keys[i]))
			return true;
	return suffix && !strcasecmp(suffix, "_stddev");
}

/* What already goes by this name, or NULL. */
static const char *user_of(const struct metric_choice *choice, const char *id)
{
	struct generic_event generic;
	struct metric_list all = {};
	struct event_id event;
	bool built_in;

	catalog_all_metrics(&all);
	built_in = metric_list_find(&all, id) || catalog_group_of(id) || !strcasecmp(id, "pipeline_slots");
	metric_list_free(&all);
	event_identify(&event, id, NULL);
	if (built_in)
		return "a built-in metric";
	if (metric_list_find(&choice->defined, id))
		return "an earlier --metric";
	if (catalog_event_name(&event) || generic_find(id, &generic) ||
	    timer_find(id, NULL))
		return "an event";
	if (expr_is_reserved(id))
		return "a word of formulas";
	return is_key(id) ? "another field of the output" : NULL;
}

static int define(struct metric_choice *choice, const char *id, const char *formula)
{
	struct expr_error error;
	const char *user;

	if (!metric_id_is_valid(id))
		return fail("--metric: an id is up to %d letters, digits and '_', with no digit first: not '%.100s'",
			    MAX_METRIC_ID, id);
	user = user_of(choice, id);
	if (user)
		return fail("--metric: '%s' is the name of %s; choose another id", id, user);
	if (choice->defined.nr == MAX_GIVEN)
		return fail("too many --metric: the limit is %d", MAX_GIVEN);
	if (!expr_check(formula, &error)) {
		formula_note(id, formula, error.column, error.why.text);
		return -1;
	}
	metric_list_add(&choice->defined, &(struct metric){
		.id = id,
		.formula = formula,
		.flags = METRIC_USERS,
		.decimals = DECIMALS,
		.digits = DIGITS_WIDE,
	});
	return 0;
}

int take_metric(struct options *options, const struct flag *flag, void *to)
{
	const char *equals = strchr(optarg, '=');
	struct span word;
	char *id;
	int err;

	if (!equals)
		return refuse_value(flag, "ID=FORMULA, as in 'cpi=cycles/instructions'");
	word = span_trim(span_between(optarg, equals));
	id = xstrndup(word.at, word.len);
	err = define(to, id, equals + 1);
	free(id);
	return err;
}
