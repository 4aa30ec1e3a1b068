// SPDX-License-Identifier: GPL-2.0
/*
 * The first line that only perf would print decides the format. Anything may
 * come before it, since the workload often writes to the same file.
 */
#include <sys/param.h>

#include "source/import/format.h"
#include "source/import/lines.h"
#include "source/import/profile.h"
#include "source/file/reader.h"

enum line_kind import_parse(struct import_kind *kind, const char *line, struct perf_row *row)
{
	static enum line_kind (*const parsers[])(struct dialect *, const char *,
						 struct perf_row *) = {
		[IMPORT_JSON] = parse_json,
		[IMPORT_DUMP] = parse_dump,
		[IMPORT_CSV] = parse_csv,
		[IMPORT_TEXT] = parse_text,
	};

	row_clear(row);
	return parsers[kind->format](&kind->dialect, line, row);
}

/* Whether @line is one that only perf would print, if the file is of @kind. */
static bool is_proof(struct import_kind *kind, const char *line)
{
	struct figure_list figures = {};
	struct perf_row row;
	enum line_kind found;

	row.figures = &figures;
	found = import_parse(kind, line, &row);
	figures_free(&figures);
	if (found == LINE_UNREADABLE && kind->dialect.is_table)
		return false;
	return found != LINE_OTHER && (row.certain || (found == LINE_ROW && row.in_table));
}

static bool recognise_line(const char *line, struct import_kind *kind)
{
	for (enum import_format format = 0; format < IMPORT_PROFILE; format++) {
		bool proof;

		*kind = (struct import_kind){ .format = format };
		proof = is_proof(kind, line);
		figures_free(&kind->dialect.titles);
		if (proof) {
			kind->dialect.in_block = false;
			kind->dialect.at_top = false;
			return true;
		}
	}
	kind->format = IMPORT_PROFILE;
	return profile_starts(line);
}

static int refuse_perf_data(const struct input *in)
{
	return fail("%s is perf's binary format; convert it with 'perf script -i %s > counts.txt' (or, if it is from perf record, 'perf report --stdio -i %s > profile.txt')",
		    in->name, in->name, in->name);
}

static int refuse_binary(const struct input *in)
{
	return fail("%s is not plain text; if it was saved as UTF-16, convert it with 'iconv -f UTF-16 -t UTF-8', and if it is compressed, unpack it",
		    in->name);
}

/* Forms that are weaker evidence: the file is of the first with a row, if it has no other. */
static const struct import_kind doubtful_kinds[] = {
	{ IMPORT_JSON, { .is_table = true } },
	{ IMPORT_CSV, { .is_table = true } },
	{ IMPORT_TEXT, { .headless = true } },
};

#define NR_DOUBTFUL	((int)ARRAY_SIZE(doubtful_kinds))

/*
 * Returns 1 if a line has decided @kind, and else 0 or -1. *@first is then the first of the
 * @tries that had a row, or NR_DOUBTFUL.
 */
static int search_lines(struct lines *lines, struct import_kind *kind, struct import_kind *tries,
			int *first)
{
	int ret;

	do {
		bool in_table = false;

		if (lines->binary)
			return refuse_binary(lines->in);
		for (int i = 0; i < NR_DOUBTFUL; i++) {
			tries[i].dialect.in_block = false;
			if (!is_proof(&tries[i], lines->text))
				continue;
			*first = MIN(*first, i);
			in_table |= tries[i].dialect.is_table;
		}
		if (!in_table && recognise_line(lines->text, kind))
			return 1;
	} while ((ret = lines_next(lines)) > 0);
	return ret;
}

int import_recognise(struct input *in, struct import_kind *kind)
{
	int ret = input_starts_with(in, "PERFILE2"), first = NR_DOUBTFUL;
	struct import_kind tries[NR_DOUBTFUL];
	struct lines lines;

	if (ret)
		return ret < 0 ? -1 : refuse_perf_data(in);
	ret = lines_start(&lines, in) ?: lines_next(&lines);
	if (ret <= 0)
		return ret ?: fail("%s is empty; perf stat prints to standard error, so save it with -o FILE or 2> FILE",
				   in->name);
	memcpy(tries, doubtful_kinds, sizeof(tries));
	ret = search_lines(&lines, kind, tries, &first);
	for (int i = 0; i < NR_DOUBTFUL; i++)
		figures_free(&tries[i].dialect.titles);
	if (ret)
		return ret < 0 ? -1 : 0;
	if (first == NR_DOUBTFUL)
		return fail("%s holds no counts: it is not a recording, nor what perf stat, perf script or perf report --stdio printed, with every column and digit kept",
			    in->name);
	*kind = doubtful_kinds[first];
	return 0;
}

int import_is_profile(struct input *in)
{
	struct import_kind kind;
	int recording = recording_recognise(in);

	if (recording)
		return recording < 0 ? -1 : 0;
	if (import_recognise(in, &kind) || input_rewind(in))
		return -1;
	return kind.format == IMPORT_PROFILE;
}
