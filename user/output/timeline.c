// SPDX-License-Identifier: GPL-2.0
/*
 * Columns are equal stretches of time. When they run out, neighbours merge and
 * each becomes twice as long. A merge keeps the mean, both extremes and the marks.
 */
#include <math.h>
#include <stdlib.h>

#include "output/timeline.h"

void timeline_init(struct timeline *line, int nr_tracks)
{
	*line = (struct timeline){
		.cells = xcalloc((size_t)TIMELINE_COLUMNS * nr_tracks, sizeof(*line->cells)),
		.nr_tracks = nr_tracks,
	};
}

void timeline_free(struct timeline *line)
{
	free(line->cells);
}

static void cell_add(struct cell *cell, const struct cell *more, double part)
{
	cell->marks |= more->marks;
	if (!more->weight)
		return;
	if (!cell->weight || more->low < cell->low)
		cell->low = more->low;
	if (!cell->weight || more->high > cell->high)
		cell->high = more->high;
	cell->sum += more->sum * part;
	cell->weight += more->weight * part;
}

static void fold(struct timeline *line)
{
	for (int column = 1; column < TIMELINE_COLUMNS; column++) {
		for (int track = 0; track < line->nr_tracks; track++) {
			struct cell *cell = timeline_cell(line, column, track);

			cell_add(timeline_cell(line, column / 2, track), cell, 1);
			*cell = (struct cell){};
		}
	}
	line->step *= 2;
}

void timeline_append(struct timeline *line, double seconds, const struct cell *cells)
{
	double from, to, start = line->length;
	int column;

	if (!line->step)
		line->step = seconds / TIMELINE_COLUMNS;
	line->length += seconds;
	while (line->length / line->step > TIMELINE_COLUMNS)
		fold(line);

	/* In columns. An interval too short to tell its ends apart still gets one. */
	from = start / line->step;
	to = line->length / line->step;
	column = (int)fmin(from, TIMELINE_COLUMNS - 1);
	do {
		double overlap = fmin(to, column + 1) - fmax(from, column);

		for (int track = 0; track < line->nr_tracks; track++)
			cell_add(timeline_cell(line, column, track), &cells[track],
				 to > from ? overlap / (to - from) : 1);
	} while (++column < to);
	line->nr_columns = column;
}
