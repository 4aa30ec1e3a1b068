// SPDX-License-Identifier: GPL-2.0
/*
 * Columns are equal stretches of time. When they run out, neighbours merge and
 * each becomes twice as long. A merge keeps the mean, both extremes and the marks.
 */
#include <math.h>
#include <stdlib.h>

#include "output/strip.h"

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
