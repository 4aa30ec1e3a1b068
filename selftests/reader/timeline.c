// SPDX-License-Identifier: GPL-2.0
/* However intervals are folded into columns, the area, the extremes and the marks survive. */
#include <math.h>
#include <stdlib.h>

#include "output/timeline.h"

#include "kselftest_harness.h"

static struct cell whole_of(const struct timeline *line)
{
	struct cell whole = { .low = INFINITY };

	for (int column = 0; column < line->nr_columns; column++) {
		const struct cell *cell = timeline_cell(line, column, 0);

		whole.sum += cell->sum;
		whole.weight += cell->weight;
		whole.low = fmin(whole.low, cell->low);
		whole.high = fmax(whole.high, cell->high);
		whole.marks |= cell->marks;
	}
	return whole;
}

/* Lengths run from a microsecond to a day, so that one interval may force many folds. */
TEST(random_intervals)
{
	srand48(6);
	for (int round = 0; round < 300; round++) {
		int nr = 1 + (int)pow(5000, drand48()), marked = (int)(lrand48() % nr);
		double area = 0, low = INFINITY, high = 0, spread = 11 * drand48();
		struct timeline line;
		struct cell whole;

		timeline_init(&line, 1);
		for (int i = 0; i < nr; i++) {
			double seconds = 1e-6 * pow(10, spread * drand48());
			double value = 1 + 1000 * drand48();
			struct cell cell = cell_of(value, seconds, i == marked ? MARK_GAP : 0);

			timeline_append(&line, seconds, &cell);
			area += value * seconds;
			low = fmin(low, value);
			high = fmax(high, value);
		}
		whole = whole_of(&line);
		ASSERT_GE(line.nr_columns, TIMELINE_COLUMNS / 2);
		ASSERT_LE(line.nr_columns, TIMELINE_COLUMNS);
		ASSERT_TRUE(fabs(whole.sum / area - 1) < 1e-9);
		ASSERT_TRUE(fabs(whole.weight / line.length - 1) < 1e-9);
		ASSERT_TRUE(whole.low == low && whole.high == high);
		ASSERT_EQ(MARK_GAP, whole.marks);
		timeline_free(&line);
	}
}

TEST_HARNESS_MAIN
