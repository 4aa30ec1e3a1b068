// SPDX-License-Identifier: GPL-2.0
/* Student's quantiles and Yuen's intervals are those of a published table, and of R. */
#include "diff/stats.h"
#include "kselftest_harness.h"

#define EXPECT_NEAR(expected, seen, tolerance)	EXPECT_TRUE(is_near(expected, seen, tolerance))

static bool is_near(double expected, double seen, double tolerance)
{
	if (fabs(seen - expected) <= tolerance)
		return true;
	printf("# expected %.9g, not %.9g\n", expected, seen);
	return false;
}

/* The NIST/SEMATECH e-Handbook of Statistical Methods: upper critical values of Student's t. */
static const double tails[] = { 0.10, 0.05, 0.025, 0.01, 0.005 };
static const struct {
	double freedom;
	double values[ARRAY_SIZE(tails)];
} handbook[] = {
	{ 1, { 3.078, 6.314, 12.706, 31.821, 63.657 } },
	{ 2, { 1.886, 2.920, 4.303, 6.965, 9.925 } },
	{ 3, { 1.638, 2.353, 3.182, 4.541, 5.841 } },
	{ 4, { 1.533, 2.132, 2.776, 3.747, 4.604 } },
	{ 5, { 1.476, 2.015, 2.571, 3.365, 4.032 } },
	{ 7, { 1.415, 1.895, 2.365, 2.998, 3.499 } },
	{ 9, { 1.383, 1.833, 2.262, 2.821, 3.250 } },
	{ 12, { 1.356, 1.782, 2.179, 2.681, 3.055 } },
	{ 18, { 1.330, 1.734, 2.101, 2.552, 2.878 } },
	{ 25, { 1.316, 1.708, 2.060, 2.485, 2.787 } },
	{ 30, { 1.310, 1.697, 2.042, 2.457, 2.750 } },
	{ 60, { 1.296, 1.671, 2.000, 2.390, 2.660 } },
	{ 100, { 1.290, 1.660, 1.984, 2.364, 2.626 } },
	{ INFINITY, { 1.282, 1.645, 1.960, 2.326, 2.576 } },
};

TEST(the_handbook)
{
	for (size_t row = 0; row < ARRAY_SIZE(handbook); row++)
		for (size_t i = 0; i < ARRAY_SIZE(tails); i++)
			EXPECT_NEAR(handbook[row].values[i],
				    student_quantile(tails[i], handbook[row].freedom), 0.0005);
}

/* Many gates reach far into the tail. One and two degrees of freedom have closed forms. */
TEST(far_tails)
{
	for (int halvings = 2; halvings < 24; halvings++) {
		double tail = ldexp(1, -halvings);

		EXPECT_NEAR(1, student_quantile(tail, 1) * tan(M_PI * tail), 1e-8);
		EXPECT_NEAR(1, student_quantile(tail, 2) * sqrt(2 * tail * (1 - tail)) / (1 - 2 * tail),
			    1e-8);
	}
}

/* R's t.test() prints t, df and a two-sided p for the examples below. Half a digit of p is allowed. */
TEST(fractional_freedom)
{
	EXPECT_TRUE(student_quantile(0.079395 / 2, 17.776) < 1.86085);
	EXPECT_TRUE(student_quantile(0.079385 / 2, 17.776) > 1.86075);
	EXPECT_TRUE(student_quantile(0.0013745 / 2, 18.332) < 3.76715);
	EXPECT_TRUE(student_quantile(0.0013735 / 2, 18.332) > 3.76705);
}

#define RUNS(...)	mean_of_runs((double []){ __VA_ARGS__ }, ARRAY_SIZE(((double []){ __VA_ARGS__ })))
/* R's data set "sleep". */
#define FIRST_DRUG	RUNS(0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0)
#define SECOND_DRUG	RUNS(1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4)

static struct bounds test(typeof(yuen_bounds) *bounds_of, struct mean a, struct mean b, bool paired)
{
	struct bounds bounds = bounds_of(&a, &b, paired, USUAL_TAIL);

	mean_free(&a);
	mean_free(&b);
	return bounds;
}

/* yuen() and yuend() of WRS2 1.1.7, in R 4.5.3. */
TEST(students_sleep_data)
{
	struct bounds apart = test(yuen_bounds, FIRST_DRUG, SECOND_DRUG, false);
	struct bounds paired = test(yuen_bounds, FIRST_DRUG, SECOND_DRUG, true);

	EXPECT_NEAR(-0.6973066261, apart.low, 5e-9);
	EXPECT_NEAR(4.0306399594, apart.high, 5e-9);
	EXPECT_NEAR(0.0962957196, paired.low, 5e-9);
	EXPECT_NEAR(3.2370376137, paired.high, 5e-9);
}

/* t.test() on the first four of those. */
TEST(too_few_to_trim)
{
	for (int paired = 0; paired <= 1; paired++) {
		struct bounds bounds = test(yuen_bounds, RUNS(0.7, -1.6, -0.2, -1.2),
					    RUNS(1.9, 0.8, 1.1, 0.1), paired);

		EXPECT_NEAR(paired ? 0.645192214 : -0.0481210887, bounds.low, 5e-9);
		EXPECT_NEAR(paired ? 2.454807786 : 3.1481210887, bounds.high, 5e-9);
	}
}

/* The means and errors of mpg by am in R's "mtcars". qt(0.975, 12) is 2.17881283. */
TEST(unequal_groups)
{
	struct mean automatic = mean_as_printed(17.147368421, 0.879572212, 19);
	struct mean manual = mean_as_printed(24.392307692, 1.710280437, 13);
	struct bounds bounds = shift_bounds(&automatic, &manual, false, USUAL_TAIL);

	EXPECT_NEAR(7.244939271 + 2.17881283 * hypot(0.879572212, 1.710280437), bounds.high, 5e-8);
}

TEST(no_spread)
{
	struct bounds bounds = test(shift_bounds, RUNS(5, 5, 5), RUNS(6, 6, 6), false);

	EXPECT_NEAR(1, bounds.low, 1e-12);
	EXPECT_NEAR(1, bounds.high, 1e-12);
	/* All degrees of freedom are then the other data set's two. */
	bounds = test(yuen_bounds, RUNS(5, 5, 5), RUNS(5, 6, 7), false);
	EXPECT_NEAR(4.303, (bounds.high - 1) * sqrt(3), 0.0005);
}

TEST(too_few_runs)
{
	EXPECT_TRUE(isnan(test(shift_bounds, RUNS(5, 6), RUNS(5, 6, 7), false).low));
	EXPECT_TRUE(isnan(test(shift_bounds, RUNS(5, 6, 7), RUNS(5, 6, NAN), false).high));
}

/* In each of these, the runs that are no outliers take twice as long. */
TEST(outliers_hide_no_shift)
{
	for (int paired = 0; paired <= 1; paired++) {
		EXPECT_TRUE(test(shift_bounds, RUNS(54, 55, 53), RUNS(105, 1100, 106), paired).low > 0);
		EXPECT_TRUE(test(shift_bounds, RUNS(1100, 54, 55, 53, 54.5),
				 RUNS(105, 104, 106, 107, 103), paired).low > 0);
		EXPECT_TRUE(test(shift_bounds, RUNS(54, 55, 53, 54, 900, 55, 53, 54, 56, 52),
				 RUNS(105, 1100, 106, 1000, 104, 1200, 107, 900, 103, 1300), paired).low > 0);
	}
}

/* Trimming leaves each data set one mode and no noise, but chance does this once in 28 times. */
TEST(two_modes_are_no_shift)
{
	EXPECT_TRUE(test(yuen_bounds, RUNS(50, 50, 50, 80, 50), RUNS(80, 50, 80, 80, 80), false).low > 0);
	EXPECT_TRUE(test(shift_bounds, RUNS(50, 50, 50, 80, 50), RUNS(80, 50, 80, 80, 80), false).low <= 0);
}

TEST_HARNESS_MAIN
