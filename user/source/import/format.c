// SPDX-License-Identifier: GPL-2.0
/*
 * The first line that only perf would print decides the format. Anything may
 * come before it, since the workload often writes to the same file.
 */
#include <sys/param.h>

#include "source/import/import.h"
#include "source/import/lines.h"
#include "source/import/profile.h"
#include "source/import/row.h"
#include "source/file/reader.h"

enum line_kind import_parse(struct dialect *dialect, const char *line, struct perf_row *row)
{
	static enum line_kind (*const parsers[])(struct dialect *, const char *,
						 struct perf_row *) = {
		[IMPORT_JSON] = parse_json,
		[IMPORT_DUMP] = parse_dump,
		[IMPORT_CSV] = parse_csv,
		[IMPORT_TEXT] = parse_text,
	};

	row_clear(row);
	/* perf stat -o FILE, which --append repeats. Text has a heading of its own. */
	if ((dialect->format == IMPORT_CSV || dialect->format == IMPORT_JSON) &&
	    skip_prefix(line, "# started on "))
		return LINE_HEADING;
	return parsers[dialect->format](dialect, line, row);
}

/* Whether @line is one that only perf would print, if the file is of @dialect. */
static bool is_proof(struct dialect *dialect, const char *line)
{
	struct perf_row row;
	enum line_kind found;

	row.metrics = (struct value_list){};
	found = import_parse(dialect, line, &row);
	value_list_free(&row.metrics);
	if (found == LINE_UNREADABLE && dialect->is_table)
		return false;
	return found != LINE_OTHER && (row.certain || (found == LINE_ROW && row.in_table));
}

static bool recognise_line(const char *line, struct dialect *dialect)
{
	for (enum import_format format = 0; format < IMPORT_PROFILE; format++) {
		bool proof;

		*dialect = (struct dialect){ .format = format };
		proof = is_proof(dialect, line);
		value_list_free(&dialect->titles);
		if (proof) {
			dialect->in_block = false;
			dialect->at_top = false;
			return true;
		}
	}
	dialect->format = IMPORT_PROFILE;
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
static const struct dialect weak_dialects[] = {
	{ IMPORT_JSON, .is_table = true },
	{ IMPORT_CSV, .is_table = true },
	{ IMPORT_TEXT, .headless = true },
};

#define NR_WEAK	((int)ARRAY_SIZE(weak_dialects))

/*
 * Returns 1 if a line has decided @dialect, and else 0 or -1. *@first is then the first of the
 * @tries that had a row, or NR_WEAK.
 */
static int search_lines(struct lines *lines, struct dialect *dialect, struct dialect *tries,
			int *first)
{
	int ret;

	do {
		bool in_table = false;

		if (lines->binary)
			return refuse_binary(lines->in);
		for (int i = 0; i < NR_WEAK; i++) {
			tries[i].in_block = false;
			if (!is_proof(&tries[i], lines->text))
				continue;
			*first = MIN(*first, i);
			in_table |= tries[i].is_table;
		}
		if (!in_table && recognise_line(lines->text, dialect))
			return 1;
	} while ((ret = lines_next(lines)) > 0);
	return ret;
}

int import_recognise(struct input *in, struct dialect *dialect)
{
	int ret = input_starts_with(in, "PERFILE2"), first = NR_WEAK;
	struct dialect tries[NR_WEAK];
	struct lines lines;

	if (ret)
		return ret < 0 ? -1 : refuse_perf_data(in);
	ret = lines_start(&lines, in) ?: lines_next(&lines);
	if (ret <= 0)
		return ret ?: fail("%s is empty; perf stat prints to standard error, so save it with -o FILE or 2> FILE",
				   in->name);
	memcpy(tries, weak_dialects, sizeof(tries));
	ret = search_lines(&lines, dialect, tries, &first);
	for (int i = 0; i < NR_WEAK; i++)
		value_list_free(&tries[i].titles);
	if (ret)
		return ret < 0 ? -1 : 0;
	if (first == NR_WEAK)
		return fail("%s holds no counts: it is not a recording, nor what perf stat, perf script or perf report --stdio printed, with every column and digit kept",
			    in->name);
	*dialect = weak_dialects[first];
	return 0;
}

int import_is_profile(struct input *in)
{
	struct dialect dialect;
	int recording = recording_recognise(in);

	if (recording)
		return recording < 0 ? -1 : 0;
	if (import_recognise(in, &dialect) || input_rewind(in))
		return -1;
	return dialect.format == IMPORT_PROFILE;
}
