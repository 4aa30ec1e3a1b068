// SPDX-License-Identifier: GPL-2.0
/*
 * From a metric's title to its id. perf has titles of its own for the common ratios, and
 * prints a metric of its pmu-events files as "UNIT  NAME", or as NAME if it has no unit.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "source/import/title.h"

/*
 * The titles and names that stand for one of our ids, beside the id, title and unit of its
 * own row, a node's id after "tma_", and amd_node_names.
 */
static const struct {
	const char *title;
	const char *id;
} aliases[] = {
	{ "CPUs", "cpus_utilized" },
	{ "cycles_frequency", "ghz" },
	{ "insns per cycle", "ipc" },
	{ "insn_per_cycle", "ipc" },
	{ "stalled_cycles_per_instruction", "stalls_per_insn" },
	{ "frontend_cycles_idle", "frontend_idle" },
	{ "backend_cycles_idle", "backend_idle" },
	{ "of all L1-dcache hits", "l1d_miss_rate" },
	{ "of all L1-icache hits", "l1i_miss_rate" },
	{ "of all LL-cache hits", "llc_miss_rate" },
	{ "of all dTLB cache hits", "dtlb_miss_rate" },
	{ "of all iTLB cache hits", "itlb_miss_rate" },
	/* Intel */
	{ "tma_branch_mispredicts", "branch_mispredict" },
	{ "tma_ifetch_latency", "fetch_latency" },
	{ "tma_ifetch_bandwidth", "fetch_bandwidth" },
};

static const char *const rates[] = {
	"/sec", "K/sec", "M/sec", "G/sec", "MiB/s", "cs_per_second", "migrations_per_second",
	"page_faults_per_second", "branch_frequency", NULL
};

static const struct metric *const models[] = { general_metrics, printed_nodes };

void value_list_append(struct value_list *metrics, struct printed_value metric)
{
	if (metrics->nr == metrics->size) {
		metrics->size = 2 * metrics->size + 4;
		metrics->list = xreallocarray(metrics->list, metrics->size, sizeof(metric));
	}
	metrics->list[metrics->nr++] = metric;
}

void value_list_free(struct value_list *metrics)
{
	free(metrics->list);
	*metrics = (struct value_list){};
}

static bool is_titled(const struct metric *row)
{
	return !(row->flags & (METRIC_RESTATES | METRIC_HELPER));
}

const struct metric *title_model(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		for (const struct metric *row = models[i]; row->id; row++)
			if (is_titled(row) && !strcmp(row->id, id))
				return row;
	return NULL;
}

/* A search for the longest well-known title that a text begins with. */
struct search {
	struct span text;
	size_t len;
	const char *id;
	bool cut_short;		/* the text is the beginning of one */
};

static void offer(struct search *search, const char *title, const char *id)
{
	struct span text = search->text;
	size_t len;

	if (!title || tolower(*title) != tolower((unsigned char)*text.at))
		return;
	len = strlen(title);
	if (len > text.len) {
		search->cut_short |= !strncasecmp(text.at, title, text.len);
	} else if (len > search->len && !strncasecmp(text.at, title, len) &&
		   (len == text.len || is_blank(text.at[len]))) {
		search->len = len;
		search->id = id;
	}
}

static struct search find_title(struct span text)
{
	struct search search = { .text = text };

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		offer(&search, aliases[i].title, aliases[i].id);
	for (const struct node_name *amd = amd_node_names; amd->name; amd++)
		offer(&search, amd->name, amd->id);
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		for (const struct metric *row = models[i]; row->id; row++) {
			if (!is_titled(row))
				continue;
			offer(&search, row->id, row->id);
			offer(&search, row->title, row->id);
			offer(&search, row->unit, row->id);
		}
	}
	return search;
}

/* As a column's title, "of all branches" comes after the name of its event. */
static struct span skip_subject(struct span title)
{
	const char *blank = memchr(title.at, ' ', title.len);

	return blank && skip_prefix(blank, " of all ") && blank + 1 < span_end(title) ?
	       span_between(blank + 1, span_end(title)) : title;
}

size_t known_title_length(const char *text)
{
	struct span title = skip_subject(span_of(text));
	size_t len = find_title(title).len;

	return len ? title.at - text + len : 0;
}

/* Lower case, with '_' for all else that an id cannot hold. */
static void make_id(char *id, struct span name)
{
	size_t len = 0;

	for (size_t i = 0; i < name.len && len < MAX_METRIC_ID; i++) {
		unsigned char c = name.at[i];

		if (isalpha(c) || (len && isdigit(c)))
			id[len++] = (char)tolower(c);
		else if (len && id[len - 1] != '_')
			id[len++] = '_';
	}
	id[len - (len && id[len - 1] == '_')] = '\0';
}

/* Returns the name. */
static struct span take_unit(struct printed_value *metric, struct span title)
{
	const char *gap = memmem(title.at, title.len, "  ", 2);

	/* A file whose blanks were squeezed has only one between the two. */
	if (!gap) {
		gap = memrchr(title.at, ' ', title.len);
		if (gap && !memchr(gap, '_', span_end(title) - gap))
			gap = NULL;
	}
	metric->percent = *title.at == '%' || skip_prefix(title.at, "percent of ");
	if (!gap && *title.at == '%')
		gap = title.at + 1;
	if (!gap)
		return title;
	if (!metric->percent)
		ARRAY_APPEND(metric->unit, span_between(title.at, gap));
	return span_trim(span_between(gap, span_end(title)));
}

/* A mail program may have wrapped the line of a metric that follows from the counts. */
static bool is_wrapped(struct span name)
{
	static const char *const first_words[] = { "frontend", "backend", "bad", NULL };
	struct span title = skip_subject(name);

	return span_in(name, first_words) ||
	       (memchr(name.at, ' ', name.len) && !memchr(title.at, '_', title.len) &&
		find_title(title).cut_short);
}

static const struct metric *model_of(struct span name, const char *id)
{
	const char *plain = skip_prefix(id, "tma_");
	const struct metric *node = plain ? title_model(plain) : NULL;
	struct search search;

	if (node && node->level)
		return node;
	search = find_title(skip_subject(name));
	return search.len == search.text.len ? title_model(search.id) : NULL;
}

struct printed_value title_parse(struct span title)
{
	struct printed_value metric = { .value = NAN };
	const struct metric *model;
	struct span name;

	title = span_trim(title);
	if (!title.len || span_is(title, "(null)"))
		return metric;
	name = take_unit(&metric, title);
	make_id(metric.id, name);
	if (!*metric.id || span_in(name, rates)) {
		metric.kind = *metric.id ? TITLE_RATE : TITLE_NONE;
		return metric;
	}
	model = model_of(name, metric.id);
	if (model) {
		metric.kind = model->level ? TITLE_TOPDOWN : TITLE_GENERAL;
		*metric.id = '\0';
		ARRAY_APPEND(metric.id, span_of(model->id));
	} else if (memmem(title.at, title.len, "  ", 2) || skip_prefix(metric.id, "tma_")) {
		metric.kind = TITLE_VENDOR;
	} else if (!is_wrapped(name)) {
		metric.kind = TITLE_WORDS;
	}
	return metric;
}

bool value_parse(struct printed_value *metric, struct span text)
{
	bool negative = text.len && *text.at == '-';
	struct number number;

	text = span_between(text.at + negative, span_end(text));
	if (text.len && span_end(text)[-1] == '%') {
		metric->percent = true;
		text.len--;
	}
	metric->value = NAN;
	if (!text.len || span_is(text, "nan") || span_is(text, "inf"))
		return text.len || !negative;
	if (!number_plain(text, &number))
		return false;
	metric->value = negative ? -number_value(&number) : number_value(&number);
	metric->decimals = number.decimals;
	return true;
}

bool value_list_add(struct value_list *metrics, struct span value, struct span title)
{
	struct printed_value metric = title_parse(title);

	if (metric.kind == TITLE_NONE || !value_parse(&metric, value))
		return false;
	value_list_append(metrics, metric);
	return true;
}
