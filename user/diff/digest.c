// SPDX-License-Identifier: GPL-2.0
/* Choosing, sorting and wording what a terminal and Markdown show. */
#include <ctype.h>
#include <paths.h>
#include <stdlib.h>

#include "diff/change.h"
#include "diff/digest.h"
#include "diff/sentence.h"

#define MAX_DIGITS	12

/* Hand the text over, to be freed, and leave @buf empty. */
static char *take(struct buf *buf)
{
	char *text = xstrdup(buf_string(buf));

	buf_free(buf);
	return text;
}

static char *printable(const char *text)
{
	struct buf buf = {};

	buf_label(&buf, text, 0);
	return take(&buf);
}

static char *label_of(const struct pair *pair)
{
	char *raw = pair_label(pair), *label = printable(raw);

	free(raw);
	return label;
}

static void describe_side(struct digest *digest, const struct comparison *comparison, int index)
{
	const struct side *sides = comparison->sides;
	const struct side *side = &sides[index];
	const char *command = side->replay->plan.command, *other = sides[!index].replay->plan.command;
	const char *name = side->replay->in->name;

	/* The files tell apart two builds of one command. */
	if (command && (!other || strcmp(command, other) != 0 || comparison->options->experiment))
		name = skip_prefix(command, _PATH_BSHELL " -c ") ?: command;
	digest->subjects[index] = printable(name);
	digest->runs[index] = side->runs ? xasprintf("%d run%s", side->runs, side->runs > 1 ? "s" : "") :
					   xstrdup("several runs");
}

static bool is_shown(const struct pair *pair, const struct diff_options *options)
{
	const struct item *old = pair->items[OLD], *new = pair->items[NEW];

	return pair_is_wanted(pair, options) && !(old && old->redundant) && !(new && new->redundant) &&
	       !(old && old->elsewhere && new && new->elsewhere);
}

static bool is_leading(const struct pair *pair)
{
	return pair_item(pair)->kind == ITEM_TIME || change_is_real(pair);
}

/* The times come first, then counts and metrics, and then topdown from level 1 down. */
static int group_of(const struct pair *pair)
{
	const struct item *item = pair_item(pair);

	return item->kind == ITEM_TIME ? 0 : item->kind == ITEM_CPU_TIME ? 1 : 2 + item->level;
}

/* The pairs are in one array, whose order is that of -c + where that was given. */
static int by_interest(const void *a, const void *b, void *sorted)
{
	const struct pair *x = *(const struct pair **)a, *y = *(const struct pair **)b;
	int order = is_leading(y) - is_leading(x);

	if (!order && !*(bool *)sorted)
		order = group_of(x) - group_of(y);
	if (!order && !*(bool *)sorted && is_leading(x))
		order = compare_results(change_size(x), change_size(y));
	return order ?: (x > y) - (x < y);
}

static void add_line(struct digest *digest, const struct pair *pair, bool ratio)
{
	struct digest_line *line = &digest->lines[digest->nr_lines++];
	double delta = change_value(pair, NEW) - change_value(pair, OLD);
	struct buf fields[NR_FIELDS] = {};

	for (int side = OLD; side < NR_SIDES; side++) {
		struct buf *field = &fields[side == OLD ? FIELD_OLD : FIELD_NEW];

		if (isnan(pair->values[side]))
			continue;
		change_write_amount(field, pair->items[side], change_value(pair, side), USUAL_DIGITS);
		change_write_spread(field + 1, pair->items[side]);
	}
	if (isfinite(delta)) {
		change_write(&fields[FIELD_CHANGE], pair, delta, ratio);
		buf_text(&fields[FIELD_CHANGE], pair_item(pair)->share && !ratio ? " pt" : "");
	}
	if (pair_has_bounds(pair))
		change_write_bounds(&fields[FIELD_BOUNDS], pair, ratio);
	for (int i = 0; i < NR_FIELDS; i++)
		line->fields[i] = take(&fields[i]);
	line->label = label_of(pair);
	line->doubtful = pair_is_doubtful(pair);
	digest->nr_leading += is_leading(pair);
	digest->has_bounds |= pair_has_bounds(pair);
}

static void add_remark(struct digest *digest, const struct pair *pair)
{
	struct digest_remark *remark = digest->remarks;
	struct buf remarks = {};
	char *text, *label;

	pair_remarks(pair, &remarks);
	if (!remarks.len)
		return;
	text = xstrdup(buf_string(&remarks) + strlen(", "));
	buf_free(&remarks);
	*text = (char)toupper(*text);
	while (remark->text && strcmp(remark->text, text) != 0)
		remark++;
	digest->nr_remarks += !remark->text;
	free(remark->text);
	remark->text = text;
	label = label_of(pair);
	names_add(&remark->labels, label);
	free(label);
}

/* A row that cannot be compared is only named, unless it was asked for. */
static void add_rows(struct digest *digest, const struct comparison *comparison)
{
	const struct diff_options *options = comparison->options;
	const struct pair **order = xcalloc(comparison->nr_pairs, sizeof(const struct pair *));
	bool sorted = options->sorted, noisy = false;
	int nr = 0;

	digest->lines = xcalloc(comparison->nr_pairs, sizeof(*digest->lines));
	digest->remarks = xcalloc(comparison->nr_pairs, sizeof(*digest->remarks));
	for (int i = 0; i < comparison->nr_pairs; i++) {
		const struct pair *pair = &comparison->pairs[i];

		if (!is_shown(pair, options))
			continue;
		add_remark(digest, pair);
		if (isfinite(pair->delta) || pair_item(pair)->asked)
			order[nr++] = pair;
		noisy |= pair->within_noise;
	}
	qsort_r(order, nr, sizeof(const struct pair *), by_interest, &sorted);
	for (int i = 0; i < nr; i++)
		add_line(digest, order[i], options->ratio);
	digest->steady_title = digest->has_bounds ? "Within the noise" :
			       noisy ? "Within 1% or the noise" : "Within 1%";
	digest->change_title = options->ratio ? "Ratio" : "Change";
	free(order);
}

/* Show as many digits as it takes to see on which side of the limit the value is. */
static void write_against_limit(struct buf *out, const struct ruling *ruling)
{
	const struct item *item = ruling->pair->items[NEW];
	bool past = gate_trips(ruling->gate, ruling->values[OLD], ruling->values[NEW]);
	struct buf value = {}, limit = {};
	int digits = USUAL_DIGITS;

	do {
		value.len = 0;
		limit.len = 0;
		change_write_amount(&value, item, ruling->values[NEW], digits);
		change_write_amount(&limit, item, ruling->limit, digits);
	} while (past && !strcmp(buf_string(&value), buf_string(&limit)) && ++digits <= MAX_DIGITS);
	buf_printf(out, "%s against a limit of %s", buf_string(&value), buf_string(&limit));
	buf_free(&limit);
	buf_free(&value);
}

static void add_gate(struct digest *digest, const struct ruling *ruling)
{
	static const char *const findings[] = { "passed", "tripped", "cannot be judged" };
	char *label = ruling->pair ? label_of(ruling->pair) : NULL;
	struct buf text = {};

	buf_text(&text, findings[ruling->finding]);
	if (label && strcmp(label, ruling->gate->name) != 0)
		buf_printf(&text, " on %s", label);
	buf_text(&text, ": ");
	if (label && ruling->finding != FINDING_ERROR) {
		write_against_limit(&text, ruling);
		buf_text(&text, *ruling->why.text ? "; " : "");
	}
	buf_label(&text, ruling->why.text, 0);
	digest->gates[digest->nr_gates++] =
		(struct digest_gate){ printable(ruling->gate->text), ruling->finding, take(&text) };
	free(label);
}

static void digest_free(struct digest *digest)
{
	for (int side = OLD; side < NR_SIDES; side++) {
		free(digest->subjects[side]);
		free(digest->runs[side]);
	}
	for (int i = 0; i < digest->nr_lines; i++) {
		free(digest->lines[i].label);
		for (int field = 0; field < NR_FIELDS; field++)
			free(digest->lines[i].fields[field]);
	}
	for (int i = 0; i < digest->nr_remarks; i++) {
		free(digest->remarks[i].text);
		names_free(&digest->remarks[i].labels);
	}
	for (int i = 0; i < digest->nr_gates; i++) {
		free(digest->gates[i].name);
		free(digest->gates[i].text);
	}
	free(digest->lines);
	free(digest->remarks);
	free(digest->gates);
	free(digest->sentence);
}

void digest_print(const struct comparison *comparison, const struct rulings *rulings, int columns)
{
	struct digest digest = { .gates = xcalloc(rulings->nr, sizeof(*digest.gates)) };
	struct buf out = {};

	for (int side = OLD; side < NR_SIDES; side++)
		describe_side(&digest, comparison, side);
	add_rows(&digest, comparison);
	for (int i = 0; i < rulings->nr; i++)
		add_gate(&digest, &rulings->list[i]);
	sentence_write(&out, comparison);
	digest.sentence = take(&out);

	if (comparison->options->markdown)
		digest_write_markdown(&out, &digest);
	else
		digest_write_text(&out, &digest, columns);
	fputs(buf_string(&out), stdout);
	buf_free(&out);
	digest_free(&digest);
}
