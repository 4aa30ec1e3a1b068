// SPDX-License-Identifier: GPL-2.0
/*
 * The first line that only perf would print decides the format. Anything may
 * come before it, since the workload often writes to the same file.
 */
#include "source/import/format.h"
#include "source/import/lines.h"
#include "source/import/profile.h"
#include "source/recording/reader.h"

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

static bool is_proof(struct import_kind *kind, const char *line)
{
	struct perf_row row;

	return import_parse(kind, line, &row) != LINE_OTHER && row.certain;
}

static bool recognise_line(const char *line, struct import_kind *kind)
{
	for (enum import_format format = 0; format < IMPORT_PROFILE; format++) {
		*kind = (struct import_kind){ .format = format };
		if (is_proof(kind, line)) {
			kind->dialect.in_block = false;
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

int import_recognise(struct input *in, struct import_kind *kind)
{
	static const struct import_kind excerpt = { IMPORT_TEXT, { .headless = true } };
	bool has_rows = false, empty = true;
	struct lines lines;
	int ret = input_starts_with(in, "PERFILE2");

	if (ret)
		return ret < 0 ? -1 : refuse_perf_data(in);
	if (lines_start(&lines, in))
		return -1;
	while ((ret = lines_next(&lines)) > 0) {
		if (lines.binary)
			return refuse_binary(in);
		if (recognise_line(lines.text, kind))
			return 0;
		*kind = excerpt;
		has_rows = has_rows || is_proof(kind, lines.text);
		empty = false;
	}
	*kind = excerpt;
	if (ret < 0 || has_rows)
		return ret;
	if (empty)
		return fail("%s is empty; perf stat prints to standard error, so save it with -o FILE or 2> FILE",
			    in->name);
	return fail("%s holds no counts: it is not a recording, nor what perf stat (without --metric-only), perf script or perf report --stdio printed, with every column and digit kept",
		    in->name);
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
