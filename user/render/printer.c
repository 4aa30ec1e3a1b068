// SPDX-License-Identifier: GPL-2.0
/* What the printed formats share: the stream, the terminal's width, and when headings are due. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/fold.h"
#include "render/printer.h"

#define HEADER_EVERY	25		/* intervals of text, as in perf stat */
#define FLUSH_SIZE	((size_t)64 * 1024)

static struct printer *to_printer(struct renderer *renderer)
{
	return container_of(renderer, struct printer, renderer);
}

bool style_wants_colour(const struct style *style, int fd)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (style->colour != TOGGLE_AUTO)
		return style->colour == TOGGLE_ON;
	return isatty(fd) && !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb"));
}

static bool is_stream(const struct table *table)
{
	return table->headings >= HEADINGS_STREAM;
}

static bool same_text(const struct buf *a, const struct buf *b)
{
	return a->len == b->len && (!a->len || !memcmp(a->data, b->data, a->len));
}

noinline void printer_lay_out(struct printer *printer, struct table *table)
{
	if (!table->placements)
		table->placements = xcalloc(table->nr_columns, sizeof(*table->placements));
	table->fitted_to = printer->renderer.width;
	table->header.len = 0;
	for (int i = 0; i < table->nr_columns; i++) {
		table->placements[i].flags = table->columns[i].flags;
		table->placements[i].last.type = NO_CELL;
	}
	printer->syntax->lay_out(printer, table);
	if (is_stream(table) && printer->header.len && !same_text(&printer->header, &table->header))
		printer->has_header = false;
}

static noinline void print_header(struct printer *printer, const struct table *table)
{
	buf_append(printer->out, &table->header);
	if (!is_stream(table))
		return;
	printer->header.len = 0;
	buf_append(&printer->header, &table->header);
	printer->has_header = true;
	printer->since_header = 0;
}

static noinline void set_apart(struct printer *printer, const struct table *table)
{
	bool blocks = table->headings == HEADINGS_BLOCKS;

	if (printer->since_header >= HEADER_EVERY || (blocks && printer->renderer.width))
		printer->has_header = false;
	if (blocks && printer->has_header && printer->since_header)
		buf_char(printer->out, '\n');
}

static void print_table(struct printer *printer, struct table *table)
{
	if (!table->placements || table->fitted_to != printer->renderer.width ||
	    (!is_stream(table) && printer->renderer.format == FORMAT_TEXT))
		printer_lay_out(printer, table);
	if (is_stream(table) && printer->renderer.format == FORMAT_TEXT)
		set_apart(printer, table);
	if (is_stream(table) ? !printer->has_header : table->headings)
		print_header(printer, table);
	printer->since_header++;
	if (table->nr_cells)
		printer->syntax->rows(printer, table);
}

static noinline void clear_screen(struct printer *printer)
{
	buf_text(printer->out, "\033[H\033[2J");
	printer->has_header = false;
}

static int printer_flush(struct renderer *renderer)
{
	return stream_flush(&to_printer(renderer)->stream);
}

static int printer_render(struct renderer *renderer, const struct report *report)
{
	const struct part *part = report->parts, *end = part + report->nr;
	struct printer *printer = to_printer(renderer);
	size_t start = printer->out->len;

	/* The terminal may have got another size since the last report. */
	if (renderer->width)
		renderer->width = terminal_columns(printer->stream.fd) ?: renderer->width;
	if (printer->style.clears && !report->is_final)
		clear_screen(printer);
	for (; part < end; part++) {
		if (part->table)
			print_table(printer, part->table);
		else if (printer->syntax->text)
			printer->syntax->text(printer, part->type, report->text.data + part->start,
					      report_part_length(report, part));
	}
	if (renderer->width)
		fold_lines(printer->out, start, renderer->width);
	return printer->out->len >= FLUSH_SIZE ? printer_flush(renderer) : 0;
}

/* Other columns under the file's old header would be read as the wrong metrics. */
static bool printer_continues(struct renderer *renderer, struct table *table)
{
	struct printer *printer = to_printer(renderer);
	const struct buf *header = &table->header;
	FILE *file;
	char *old;
	bool same;

	if (renderer->format != FORMAT_CSV || !printer->stream.continued || !printer->stream.path)
		return true;
	file = fopen(printer->stream.path, "re");
	if (!file)
		return true;
	printer_lay_out(printer, table);
	old = xcalloc(header->len, 1);
	same = fread(old, header->len, 1, file) == 1 && !memcmp(old, header->data, header->len);
	free(old);
	fclose(file);
	if (same)
		buf_append(&printer->header, header);
	return same;
}

static int printer_close(struct renderer *renderer)
{
	struct printer *printer = to_printer(renderer);
	int ret = stream_close(&printer->stream);

	buf_free(&printer->header);
	buf_free(&printer->scratch[0]);
	buf_free(&printer->scratch[1]);
	free(printer);
	return ret;
}

int printer_reopen(struct renderer *renderer)
{
	struct printer *printer = to_printer(renderer);

	if (stream_flush(&printer->stream) < 0 || stream_reopen(&printer->stream))
		return -1;
	printer->has_header = printer->stream.continued;
	return 0;
}

struct renderer *printer_new(const struct style *style, const struct stream *stream)
{
	static const struct renderer_ops ops = {
		.render = printer_render,
		.flush = printer_flush,
		.continues = printer_continues,
		.close = printer_close,
	};
	const struct syntax *syntax = style->syntax ?: &text_syntax;
	struct printer *printer = xcalloc(1, sizeof(*printer));

	*printer = (struct printer){
		.renderer = { .ops = &ops, .format = syntax->format },
		.syntax = syntax,
		.style = *style,
		.stream = *stream,
		.out = &printer->stream.buf,
		.has_header = stream->continued,
	};
	if (printer->renderer.format == FORMAT_TEXT)
		numerals_init(&printer->renderer.numerals, style->big_num != TOGGLE_OFF);
	if (printer->syntax == &text_syntax) {
		printer->renderer.width = terminal_columns(stream->fd);
		printer->colour = style_wants_colour(style, stream->fd);
	}
	return &printer->renderer;
}

struct renderer *printer_for(const struct style *style, int fd)
{
	struct stream stream;

	return stream_adopt(&stream, fd) ? NULL : printer_new(style, &stream);
}

int print_report(const struct style *style, struct report *report)
{
	struct renderer *renderer = printer_for(style, STDOUT_FILENO);
	bool failed = !renderer || report_render(report, renderer) < 0;

	report_free(report);
	return renderer_close(renderer) < 0 || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
