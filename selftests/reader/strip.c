// SPDX-License-Identifier: GPL-2.0
/* However intervals are folded into columns, the area, the extremes and the marks survive. */
#include <math.h>
#include <stdlib.h>

#include "report/plot.h"

#include "kselftest_harness.h"

static struct bin whole_of(const struct strip *strip)
{
	struct bin whole = { .low = INFINITY };

	for (int column = 0; column < strip->nr_columns; column++) {
		const struct bin *bin = strip_bin(strip, column, 0);

		whole.sum += bin->sum;
		whole.weight += bin->weight;
		whole.low = fmin(whole.low, bin->low);
		whole.high = fmax(whole.high, bin->high);
		whole.marks |= bin->marks;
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
		struct strip strip;
		struct bin whole;

		strip_init(&strip, 1);
		for (int i = 0; i < nr; i++) {
			double seconds = 1e-6 * pow(10, spread * drand48());
			double value = 1 + 1000 * drand48();
			struct bin bin = bin_of(value, seconds, i == marked ? MARK_GAP : 0);

			strip_append(&strip, seconds, &bin);
			area += value * seconds;
			low = fmin(low, value);
			high = fmax(high, value);
		}
		whole = whole_of(&strip);
		ASSERT_GE(strip.nr_columns, MAX_COLUMNS / 2);
		ASSERT_LE(strip.nr_columns, MAX_COLUMNS);
		ASSERT_TRUE(fabs(whole.sum / area - 1) < 1e-9);
		ASSERT_TRUE(fabs(whole.weight / strip.length - 1) < 1e-9);
		ASSERT_TRUE(whole.low == low && whole.high == high);
		ASSERT_EQ(MARK_GAP, whole.marks);
		strip_free(&strip);
	}
}

TEST_HARNESS_MAIN
