// SPDX-License-Identifier: GPL-2.0
/* Choosing a layout, and deciding when it prints its header and its summary. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/fold.h"
#include "output/printer.h"
#include "aggr/roster.h"

#define HEADER_EVERY	25		/* intervals of text, as in perf stat */
#define TERMINAL_LIMIT	20		/* owners, so that an interval fits the screen */
#define FLUSH_SIZE	((size_t)64 * 1024)

static struct printer *to_printer(struct sink *sink)
{
	return container_of(sink, struct printer, sink);
}

bool style_has_columns(const struct style *style, enum request request, bool by_owners)
{
	if (style->metric_only != TOGGLE_AUTO)
		return style->metric_only == TOGGLE_ON;
	if (by_owners || style->merges_hybrid)
		return !style->merges_hybrid;
	return style_is_text(style) && request != REQUEST_EVENTS && request != REQUEST_NOTHING &&
	       (request != REQUEST_DEFAULT || style->intervals);
}

bool style_wants_colour(const struct style *style, int fd)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (style->colour != TOGGLE_AUTO)
		return style->colour == TOGGLE_ON;
	return isatty(fd) && !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb"));
}

static void make_header(struct printer *printer)
{
	printer->header.len = 0;
	printer->out = &printer->header;
	if (printer->ops->header)
		printer->ops->header(printer);
	printer->out = &printer->stream.buf;
}

static bool file_has_header(const struct printer *printer)
{
	const struct buf *header = &printer->header;
	FILE *file = fopen(printer->stream.path, "re");
	char *old;
	bool same;

	if (!file)
		return true;
	old = xcalloc(header->len, 1);
	same = fread(old, header->len, 1, file) == 1 && !memcmp(old, header->data, header->len);
	free(old);
	fclose(file);
	return same;
}

/* Other columns under the file's old header would be read as the wrong metrics. */
static int check_same_columns(struct printer *printer)
{
	if (file_has_header(printer))
		return 0;
	/* Only one of the two runs may have had the fields of phases. */
	printer->has_phases = !printer->has_phases || printer->view->phase;
	make_header(printer);
	if (file_has_header(printer))
		return 0;
	return fail("%s has other columns than this run: append to another file", printer->stream.path);
}

/* What the first release could print stays a table, unless it goes to a terminal. */
static bool has_tree_in_totals(const struct printer *printer, bool columns)
{
	const struct metrics *metrics = &printer->view->metrics;

	if (!style_is_text(&printer->style) || printer->style.metric_only != TOGGLE_AUTO)
		return false;
	if (printer->roster)
		return tree_is_deep(metrics);
	for (int i = 0; columns && i < metrics->nr_shown; i++)
		if (metrics->shown[i]->metric->flags & METRIC_VENDORS && metrics->shown[i]->asked)
			return true;
	return tree_is_deep(metrics) ||
	       (columns && metrics_depth(metrics) > 1 && printer->width);
}

static const struct view *choose_view(struct printer *printer, const struct view *machine)
{
	if (!machine->by)
		return machine;
	printer->roster = machine->rosters[machine->by];
	printer->limit = printer->roster->order.limit;
	if (!printer->limit)
		printer->limit = printer->width ? TERMINAL_LIMIT : DEFAULT_LIMIT;
	return &printer->roster->view;
}

static int layout_begin(struct sink *sink, const struct view *view)
{
	struct printer *printer = to_printer(sink);
	const struct style *style = &printer->style;
	bool columns = style_has_columns(style, view->plan->request, view->by);

	view = choose_view(printer, view);
	printer->view = view;
	printer->colour = style_wants_colour(style, printer->stream.fd);
	printer->header_every = printer->roster && printer->width ? 1 : HEADER_EVERY;
	printer->has_header = printer->stream.continued;
	printer->has_phases = view->phase;
	sink->wants_phases = style_has_summary(style, view->plan->nr_runs);
	/* Ungrouped digits keep the table narrow. */
	if (style_is_text(style))
		numerals_init(&printer->numerals, style->big_num == TOGGLE_AUTO ?
			      !columns : style->big_num == TOGGLE_ON);
	printer->tree_in_totals = has_tree_in_totals(printer, columns);
	if (!columns && printer->tree_in_totals)
		columns_init(&printer->columns, view, true, printer->width);
	if (!columns) {
		printer->ops = style->json ? &rows_json : style->separator ? &rows_csv : &rows_text;
		sink->prints_rows = true;
		rows_init(&printer->rows, view, style, printer->width);
		make_header(printer);
		return 0;
	}
	printer->ops = style->json ? &columns_json : style->separator ? &columns_csv : &columns_text;
	if (printer->width)
		printer->ops = &terminal_text;
	if (printer->roster && style_is_text(style))
		printer->ops = &owners_text;
	if (printer->tree_in_totals && tree_is_deep(&view->metrics))
		printer->ops = &tree_text;
	columns_init(&printer->columns, view, style_is_text(style), printer->width);
	if (!printer->columns.nr)
		return fail("these events give no metric to print: use --no-metric-only for their counts");
	/* The headings come before it is known whether there are marks, whose totals must fit them. */
	if (style->separator && style->intervals && sink->wants_phases && !view->plan->from_perf_stat)
		printer->has_phases |= view->plan->command || view->plan->controlled;
	make_header(printer);
	if (style->separator && printer->has_header && printer->stream.path)
		return check_same_columns(printer);
	return 0;
}

static void print_header(struct printer *printer)
{
	buf_append(printer->out, &printer->header);
	printer->has_header = true;
	printer->since_header = 0;
}

static noinline void clear_screen(struct printer *printer)
{
	buf_text(printer->out, "\033[H\033[2J");
	printer->has_header = false;
	printer->nr_blocks = 0;
}

static int layout_flush(struct sink *sink)
{
	return stream_flush(&to_printer(sink)->stream);
}

/* The terminal may have got another size since the last interval. */
static noinline void follow_terminal(struct printer *printer)
{
	int width = terminal_columns(printer->stream.fd);

	if (!width || width == printer->width)
		return;
	printer->width = width;
	make_header(printer);
	printer->has_header = false;
}

static int layout_interval(struct sink *sink, const struct result *result)
{
	struct printer *printer = to_printer(sink);
	size_t start = printer->out->len;

	if (!printer->style.intervals)
		return 0;
	if (printer->width)
		follow_terminal(printer);
	if (printer->roster)
		result = roster_rank(printer->roster, NULL, printer->limit);
	if (printer->style.clears)
		clear_screen(printer);
	if (!printer->has_header ||
	    (style_is_text(&printer->style) && printer->since_header >= printer->header_every))
		print_header(printer);
	printer->since_header++;
	if (printer->nr_marks && style_is_text(&printer->style))
		print_marks(printer);
	printer->steady = printer->nr_marks ? NULL : printer->mark.name;
	printer->ops->print(printer, result);
	printer->steady = NULL;
	printer->nr_marks = 0;
	if (printer->width)
		fold_lines(printer->out, start, printer->width);
	return printer->out->len >= FLUSH_SIZE ? layout_flush(sink) : 0;
}

static void layout_mark(struct sink *sink, const struct mark *mark, u64 time)
{
	struct printer *printer = to_printer(sink);

	if (printer->view->phase)
		return;
	printer->nr_marks = mark ? printer->nr_marks + 1 : 0;
	printer->mark_time = time;
	printer->mark = mark ? *mark : (struct mark){};
}

/* Only a mark tells that there are phases. If headings have been printed by then, new ones follow. */
static void add_phase_fields(struct printer *printer)
{
	printer->has_phases = true;
	printer->has_header = false;
	rows_forget_endings(&printer->rows);
	make_header(printer);
}

static int layout_summary(struct sink *sink, const struct result *result)
{
	struct printer *printer = to_printer(sink);
	bool text = style_is_text(&printer->style);
	size_t start = printer->out->len;

	printer->has_summary |= style_has_summary(&printer->style, result->nr_runs);
	if (!printer->has_summary)
		return 0;
	if (result->has_phases && !printer->has_phases)
		add_phase_fields(printer);
	if (printer->width)
		follow_terminal(printer);
	if (printer->roster)
		result = roster_rank(printer->roster, result, printer->limit);
	if (text)
		print_banner(printer, result);
	/* As in perf, totals that are printed as rows have no header. */
	if (!sink->prints_rows && !printer->tree_in_totals && (text || !printer->has_header))
		print_header(printer);
	if (sink->prints_rows || !printer->tree_in_totals)
		printer->ops->print(printer, result);
	printer->nr_blocks = sink->prints_rows;
	if (printer->tree_in_totals)
		print_tree(printer, result);
	if (text) {
		print_footer(printer, result);
		print_verdict(printer, result);
	}
	if (text && printer->view->scopes.aggr == AGGR_CHANNEL)
		print_balance(printer, result);
	if (printer->width)
		fold_lines(printer->out, start, printer->width);
	return 0;
}

static int layout_close(struct sink *sink)
{
	struct printer *printer = to_printer(sink);
	int ret = stream_close(&printer->stream);

	buf_free(&printer->header);
	rows_free(&printer->rows);
	columns_free(&printer->columns);
	free(printer->fit.list);
	free(printer);
	return ret;
}

int layout_reopen(struct sink *sink)
{
	struct printer *printer = to_printer(sink);

	if (stream_flush(&printer->stream) < 0 || stream_reopen(&printer->stream))
		return -1;
	printer->has_header = printer->stream.continued;
	return 0;
}

static const struct sink_ops layout_ops = {
	.begin = layout_begin,
	.interval = layout_interval,
	.summary = layout_summary,
	.mark = layout_mark,
	.flush = layout_flush,
	.close = layout_close,
};

struct sink *layout_sink(const struct style *style, const struct stream *stream)
{
	struct printer *printer = xcalloc(1, sizeof(*printer));

	printer->sink.ops = &layout_ops;
	printer->style = *style;
	printer->stream = *stream;
	if (style_is_text(style)) {
		printer->width = terminal_columns(stream->fd);
		/* A terminal gives a socket a row of its own, and the verdict may give it a line. */
		printer->sink.wants_sockets = printer->width ? WANT_ALWAYS : WANT_IN_SUMMARY;
	}
	return &printer->sink;
}
