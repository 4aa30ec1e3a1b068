// SPDX-License-Identifier: GPL-2.0
/*
 * Columns are equal stretches of time. When they run out, neighbours merge and
 * each becomes twice as long. A merge keeps the mean, both extremes and the marks.
 */
#include <math.h>
#include <stdlib.h>

#include "report/plot.h"

void strip_init(struct strip *strip, int nr_tracks)
{
	*strip = (struct strip){
		.bins = xcalloc((size_t)MAX_COLUMNS * nr_tracks, sizeof(*strip->bins)),
		.nr_tracks = nr_tracks,
	};
}

void strip_free(struct strip *strip)
{
	free(strip->bins);
}

static void bin_add(struct bin *bin, const struct bin *more, double part)
{
	bin->marks |= more->marks;
	if (!more->weight)
		return;
	if (!bin->weight || more->low < bin->low)
		bin->low = more->low;
	if (!bin->weight || more->high > bin->high)
		bin->high = more->high;
	bin->sum += more->sum * part;
	bin->weight += more->weight * part;
}

static void fold(struct strip *strip)
{
	for (int column = 1; column < MAX_COLUMNS; column++) {
		for (int track = 0; track < strip->nr_tracks; track++) {
			struct bin *bin = strip_bin(strip, column, track);

			bin_add(strip_bin(strip, column / 2, track), bin, 1);
			*bin = (struct bin){};
		}
	}
	strip->step *= 2;
}

void strip_append(struct strip *strip, double seconds, const struct bin *bins)
{
	double from, to, start = strip->length;
	int column;

	if (!strip->step)
		strip->step = seconds / MAX_COLUMNS;
	strip->length += seconds;
	while (strip->length / strip->step > MAX_COLUMNS)
		fold(strip);

	/*
	 * @from and @to are in columns. An interval too short to tell its ends apart still
	 * gets one.
	 */
	from = start / strip->step;
	to = strip->length / strip->step;
	column = (int)fmin(from, MAX_COLUMNS - 1);
	do {
		double overlap = fmin(to, column + 1) - fmax(from, column);

		for (int track = 0; track < strip->nr_tracks; track++)
			bin_add(strip_bin(strip, column, track), &bins[track],
				 to > from ? overlap / (to - from) : 1);
	} while (++column < to);
	strip->nr_columns = column;
}


/* After a fold, at least every other stretch is as long as a column, so half of this is free. */
#define MOST_STRETCHES	(4 * MAX_COLUMNS + 8)

void band_fold(struct band *band, double least)
{
	bool after_brief = false;
	int nr = 0;

	for (int i = 0; i < band->nr; i++) {
		bool brief = i + 1 < band->nr && band->list[i + 1].start - band->list[i].start <= least;

		if (brief && after_brief)
			band->list[nr - 1].kind = STRETCH_MIXED;
		else
			band->list[nr++] = band->list[i];
		after_brief = brief;
	}
	band->nr = nr;
}

void band_add(struct band *band, const struct stretch *stretch)
{
	if (!band->list)
		band->list = xcalloc(MOST_STRETCHES, sizeof(*band->list));
	/* The times in a damaged file may go backwards. */
	while (band->nr && band->list[band->nr - 1].start >= stretch->start)
		band->nr--;
	if (band->nr == MOST_STRETCHES)
		band_fold(band, (stretch->start - band->list->start) / MAX_COLUMNS);
	band->list[band->nr++] = *stretch;
}

void band_free(struct band *band)
{
	free(band->list);
}
