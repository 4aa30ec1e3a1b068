// SPDX-License-Identifier: GPL-2.0
/*
 * The digest on a terminal. A label that leaves no room for its figures gets a line of its own.
 * Where they still do not fit, the spreads are left out, and then the intervals.
 */
#include <sys/param.h>

#include "diff/digest.h"
#include "util/fold.h"

#define GAP		2
#define LEAST_LABEL	10
#define PLUS_MINUS	" +-"
#define DOUBT_MARK	"?"
#define BOUNDS_TITLE	"95% interval"

static const char *const side_titles[NR_SIDES] = { "Baseline", "New" };

/* A field whose width is 0 is left out. */
struct widths {
	int label;
	int fields[NR_FIELDS];
};

static bool is_spread(int field)
{
	return field == FIELD_OLD_SPREAD || field == FIELD_NEW_SPREAD;
}

static int figures_width(const struct widths *widths)
{
	int sum = 0;

	for (int i = 0; i < NR_FIELDS; i++)
		if (widths->fields[i])
			sum += widths->fields[i] + (is_spread(i) ? (int)strlen(PLUS_MINUS) : GAP);
	return sum;
}

static int label_width(const struct digest_line *line)
{
	return text_width(line->label) + (line->doubtful ? (int)strlen(DOUBT_MARK) : 0);
}

static struct widths measure(const struct digest *digest, const struct digest_line *heading,
			     int columns)
{
	struct widths widths = {};

	for (int i = -1; i < digest->nr_lines; i++) {
		const struct digest_line *line = i < 0 ? heading : &digest->lines[i];

		for (int field = 0; field < NR_FIELDS; field++)
			widths.fields[field] = MAX(widths.fields[field], text_width(line->fields[field]));
	}
	if (LEAST_LABEL + figures_width(&widths) > columns) {
		widths.fields[FIELD_OLD_SPREAD] = 0;
		widths.fields[FIELD_NEW_SPREAD] = 0;
	}
	if (LEAST_LABEL + figures_width(&widths) > columns)
		widths.fields[FIELD_BOUNDS] = 0;
	for (int i = 0; i < digest->nr_lines; i++)
		if (label_width(&digest->lines[i]) + figures_width(&widths) <= columns)
			widths.label = MAX(widths.label, label_width(&digest->lines[i]));
	return widths;
}

static void write_line(struct buf *out, const struct digest_line *line, const struct widths *widths,
		       int columns)
{
	int used = label_width(line);

	buf_label_end(out, line->label, columns - (used - text_width(line->label)));
	buf_text(out, line->doubtful ? DOUBT_MARK : "");
	if (used > widths->label) {
		buf_char(out, '\n');
		used = 0;
	}
	buf_spaces(out, widths->label - used);
	for (int i = 0; i < NR_FIELDS; i++) {
		const char *text = line->fields[i];

		if (widths->fields[i] && is_spread(i)) {
			buf_label(out, *text ? PLUS_MINUS : "", (int)strlen(PLUS_MINUS));
			buf_label(out, text, widths->fields[i]);
		} else if (widths->fields[i]) {
			buf_spaces(out, GAP + widths->fields[i] - text_width(text));
			buf_text(out, text);
		}
	}
	buf_end_line(out);
}

static void write_table(struct buf *out, const struct digest *digest, int columns)
{
	char none[] = "", old[] = "Baseline", new[] = "New", bounds[] = BOUNDS_TITLE;
	const struct digest_line heading = {
		.label = none,
		.fields = { old, none, new, none, (char *)digest->change_title,
			    digest->has_bounds ? bounds : none },
	};
	struct widths widths = measure(digest, &heading, columns);

	write_line(out, &heading, &widths, columns);
	for (int i = 0; i < digest->nr_lines; i++) {
		if (i == digest->nr_leading)
			buf_printf(out, "\n%s:\n", digest->steady_title);
		write_line(out, &digest->lines[i], &widths, columns);
	}
}

static void write_subjects(struct buf *out, const struct digest *digest, int columns)
{
	int indent = (int)strlen(side_titles[OLD]) + GAP;

	for (int side = OLD; side < NR_SIDES; side++) {
		int room = columns - indent - (int)strlen(digest->runs[side]) - (int)strlen(" ()");

		buf_label(out, side_titles[side], indent);
		buf_label_end(out, digest->subjects[side], MAX(room, LEAST_LABEL));
		buf_printf(out, " (%s)\n", digest->runs[side]);
	}
}

void digest_write_text(struct buf *out, const struct digest *digest, int columns)
{
	size_t prose;

	write_subjects(out, digest, columns);
	buf_char(out, '\n');
	write_table(out, digest, columns);
	prose = out->len;
	for (int i = 0; i < digest->nr_remarks; i++) {
		const struct names *labels = &digest->remarks[i].labels;

		buf_printf(out, "%s%s:", i ? "" : "\n", digest->remarks[i].text);
		for (int nth = 0; nth < labels->nr; nth++)
			buf_printf(out, " %s%s", labels->list[nth], nth + 1 < labels->nr ? "," : "\n");
	}
	for (int i = 0; i < digest->nr_gates; i++)
		buf_printf(out, "%sGate '%s' %s.\n", i ? "" : "\n", digest->gates[i].name,
			   digest->gates[i].text);
	buf_printf(out, "\n%s\n", digest->sentence);
	fold_lines(out, prose, columns);
}
