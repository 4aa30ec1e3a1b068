// SPDX-License-Identifier: GPL-2.0
/*
 * From a figure's title to its id. perf has titles of its own for the common ratios, and
 * prints a metric of its pmu-events files as "UNIT  NAME", or as NAME if it has no unit.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "catalog/metrics.h"
#include "source/import/figure.h"

/*
 * The titles and names that stand for one of our ids, beside the id, title and unit of its
 * own row, a share's id after "tma_", and amd_share_names.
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
	"page_faults_per_second", "branch_frequency",
};

static const struct metric *const models[] = { general_metrics, printed_shares };

void figures_append(struct figure_list *figures, const struct printed_figure *figure)
{
	if (figures->nr == figures->size) {
		figures->size = 2 * figures->size + 4;
		figures->list = xreallocarray(figures->list, figures->size, sizeof(*figure));
	}
	figures->list[figures->nr++] = *figure;
}

void figures_free(struct figure_list *figures)
{
	free(figures->list);
	*figures = (struct figure_list){};
}

static bool is_figure(const struct metric *row)
{
	return !(row->flags & (METRIC_RESTATES | METRIC_HELPER));
}

const struct metric *figure_model(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		for (const struct metric *row = models[i]; row->id; row++)
			if (is_figure(row) && !strcmp(row->id, id))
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
	for (const struct share_name *amd = amd_share_names; amd->name; amd++)
		offer(&search, amd->name, amd->id);
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		for (const struct metric *row = models[i]; row->id; row++) {
			if (!is_figure(row))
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

static const struct metric *model_of(struct span name, const char *id, bool *cut_short)
{
	const char *plain = skip_prefix(id, "tma_");
	const struct metric *share = plain ? figure_model(plain) : NULL;
	struct search search;

	if (share && share->level)
		return share;
	name = skip_subject(name);
	search = find_title(name);
	*cut_short = search.cut_short && !memchr(name.at, '_', name.len);
	return search.len == name.len ? figure_model(search.id) : NULL;
}

static bool is_rate(struct span name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		if (span_is(name, rates[i]))
			return true;
	return false;
}

/* Returns the name. */
static struct span take_unit(struct printed_figure *figure, struct span title)
{
	const char *gap = memmem(title.at, title.len, "  ", 2);

	/* A file whose blanks were squeezed has only one between the two. */
	if (!gap) {
		gap = memrchr(title.at, ' ', title.len);
		if (gap && !memchr(gap, '_', span_end(title) - gap))
			gap = NULL;
	}
	figure->percent = *title.at == '%' || skip_prefix(title.at, "percent of ");
	if (!gap && *title.at == '%')
		gap = title.at + 1;
	if (!gap)
		return title;
	if (!figure->percent)
		span_append(figure->unit, sizeof(figure->unit), span_between(title.at, gap));
	return span_trim(span_between(gap, span_end(title)));
}

void figure_set_title(struct printed_figure *figure, struct span title)
{
	const struct metric *model;
	bool cut_short = false;
	struct span name;

	*figure = (struct printed_figure){ .value = NAN };
	title = span_trim(title);
	if (!title.len || span_is(title, "(null)"))
		return;
	name = take_unit(figure, title);
	make_id(figure->id, name);
	if (!*figure->id)
		return;
	if (is_rate(name)) {
		figure->kind = TITLE_RATE;
		return;
	}
	model = model_of(name, figure->id, &cut_short);
	if (model) {
		figure->kind = model->level ? TITLE_SHARE : TITLE_GENERAL;
		*figure->id = '\0';
		span_append(figure->id, sizeof(figure->id), span_of(model->id));
	} else if (memmem(title.at, title.len, "  ", 2) || skip_prefix(figure->id, "tma_")) {
		figure->kind = TITLE_VENDOR;
	} else {
		/* A mail program has wrapped the line of a figure that comes from its counts. */
		figure->kind = cut_short && memchr(name.at, ' ', name.len) ? TITLE_NONE :
									     TITLE_WORDS;
		if (span_is(name, "frontend") || span_is(name, "backend") || span_is(name, "bad"))
			figure->kind = TITLE_NONE;
	}
}

bool figure_set_value(struct printed_figure *figure, struct span text)
{
	bool negative = text.len && *text.at == '-';
	struct number number;

	text = span_between(text.at + negative, span_end(text));
	if (text.len && span_end(text)[-1] == '%') {
		figure->percent = true;
		text.len--;
	}
	figure->value = NAN;
	if (!text.len || span_is(text, "nan") || span_is(text, "inf"))
		return text.len || !negative;
	if (!number_plain(text, &number))
		return false;
	figure->value = negative ? -number_value(&number) : number_value(&number);
	figure->decimals = number.decimals;
	return true;
}

bool figures_add(struct figure_list *figures, struct span value, struct span title)
{
	struct printed_figure figure;

	figure_set_title(&figure, title);
	if (figure.kind == TITLE_NONE || !figure_set_value(&figure, value))
		return false;
	figures_append(figures, &figure);
	return true;
}
