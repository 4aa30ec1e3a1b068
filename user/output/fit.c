// SPDX-License-Identifier: GPL-2.0
/* Short titles first, then larger units, and only then a further line. */
#include <limits.h>
#include <sys/param.h>

#include "util/fold.h"
#include "output/printer.h"

#define MOST_INDENT	18

/* A blank, the figure and its mark. */
static int room_for(const struct fitted *fitted)
{
	return fitted->brief.width + 2;
}

/* An idle CPU brings the machine's mean down, which must not pass for a slow clock. */
static void name_mean_clock(struct brief *brief, enum brevity brevity)
{
	brief->title = brevity ? "AvgGHz" : "Avg GHz";
	brief->width = (int)strlen(brief->title);
}

static void choose_briefs(struct printer *printer, enum brevity brevity)
{
	const struct columns *columns = &printer->columns;
	struct fit *fit = &printer->fit;

	fit->nr = 0;
	for (int i = 0; i < columns->nr; i++) {
		const struct binding *binding = columns->list[i].named;
		struct fitted *fitted = &fit->list[fit->nr];

		if (columns->list[i].apart)
			continue;
		*fitted = (struct fitted){ .column = i, .brief = brief_of(binding, brevity) };
		fitted->brief.squeezes = printer->width;
		if (!strcmp(binding->id, "ghz") && !printer->view->plan->follows && !printer->roster)
			name_mean_clock(&fitted->brief, brevity);
		fit->nr++;
	}
}

static bool is_deeper(const struct printer *printer, int nth)
{
	return printer->columns.list[printer->fit.list[nth].column].named->metric->level > 1;
}

/* An owner's traffic is what its line is about, and all that "(unattributed)" has. */
static bool stays_first(const struct fitted *fitted)
{
	return fitted->brief.is_traffic;
}

static int room_from(const struct fit *fit, int first)
{
	int room = 0;

	for (int i = first; i < fit->nr; i++)
		room += stays_first(&fit->list[i]) ? 0 : room_for(&fit->list[i]);
	return room;
}

/* Topdown's deeper shares begin a line, unless all of them fit. Returns the columns on the first. */
static int break_lines(struct printer *printer, int room)
{
	struct fit *fit = &printer->fit;
	int on_first = 0;

	fit->nr_lines = 1;
	for (int i = 0; i < fit->nr; i++)
		room -= stays_first(&fit->list[i]) ? room_for(&fit->list[i]) : 0;
	for (int i = 0; i < fit->nr; i++) {
		bool deeper = i && is_deeper(printer, i) && !is_deeper(printer, i - 1);

		if (stays_first(&fit->list[i]))
			continue;
		if (i && (deeper ? room_from(fit, i) : room_for(&fit->list[i])) > room) {
			fit->nr_lines++;
			room = printer->width - fit->indent;
		}
		fit->list[i].line = fit->nr_lines - 1;
		room -= room_for(&fit->list[i]);
		on_first += fit->nr_lines == 1;
	}
	return on_first;
}

void fit_table(struct printer *printer, struct margins margins)
{
	int room = printer->width ? printer->width - margins.left - margins.right : INT_MAX;
	struct fit *fit = &printer->fit;
	enum brevity best = margins.least;
	int fewest_lines = INT_MAX, most_on_first = 0;

	fit->list = xreallocarray(fit->list, printer->columns.nr, sizeof(*fit->list));
	fit->indent = MIN(margins.left, MOST_INDENT);
	for (enum brevity brevity = margins.least; brevity < NR_BREVITIES; brevity++) {
		int on_first;

		choose_briefs(printer, brevity);
		on_first = break_lines(printer, room);
		if (fit->nr_lines < fewest_lines || (fit->nr_lines == fewest_lines && on_first > most_on_first)) {
			best = brevity;
			fewest_lines = fit->nr_lines;
			most_on_first = on_first;
		}
	}
	choose_briefs(printer, best);
	break_lines(printer, room);
}

void fit_put_titles(struct printer *printer, int line)
{
	const struct fit *fit = &printer->fit;

	if (line)
		buf_printf(printer->out, "%-*s", fit->indent, "#");
	for (const struct fitted *fitted = fit->list; fitted < fit->list + fit->nr; fitted++) {
		if (fitted->line != line)
			continue;
		buf_char(printer->out, ' ');
		brief_put_title(printer->out, &fitted->brief);
	}
}

void fit_put_figures(struct printer *printer, const struct flat *record, int line, bool noise)
{
	const struct fit *fit = &printer->fit;

	buf_spaces(printer->out, line ? fit->indent : 0);
	for (const struct fitted *fitted = fit->list; fitted < fit->list + fit->nr; fitted++) {
		struct metric_value figure = *record->cells[fitted->column];

		if (fitted->line != line)
			continue;
		if (noise)
			figure = (struct metric_value){ .value = record_noise(printer, record, fitted->column) };
		buf_char(printer->out, ' ');
		begin_colour(printer, figure.colour);
		brief_put_figure(printer->out, &fitted->brief, &figure,
				 &printer->view->scopes.list[record->scope], &printer->numerals);
		end_colour(printer, figure.colour);
	}
}

/* The marks beside the figures say it too. */
void print_doubt(struct printer *printer, const struct flat *record, size_t start)
{
	static const char words[] = "  (doubtful)";

	if (record->doubtful &&
	    (!printer->width ||
	     fold_width(buf_string(printer->out) + start) + (int)strlen(words) <= printer->width))
		buf_text(printer->out, words);
}
