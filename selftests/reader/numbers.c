// SPDX-License-Identifier: GPL-2.0
/* Our formatting of numbers gives printf()'s digits. */
#include <inttypes.h>
#include <math.h>

#include "kselftest_harness.h"
#include "util/digits.h"

#define ROUNDS	200000

TEST(fixed_point_is_printfs)
{
	unsigned short seed[3] = { 7, 8, 9 };
	struct buf buf = {};
	char expected[64];

	for (int round = 0; round < ROUNDS; round++) {
		/* Small multiples of a power of two are the exact ties. */
		double mantissa = round % 2 ? erand48(seed) : (double)(nrand48(seed) % 4096) / 4096;
		double value = ldexp(mantissa, (int)nrand48(seed) % 130 - 40);
		int decimals = (int)nrand48(seed) % 10, width = (int)nrand48(seed) % 20;

		if (value >= 1 && round % 3 == 0)
			value = -value;
		snprintf(expected, sizeof(expected), "%*.*f", width, decimals, value);
		buf.len = 0;
		buf_fixed(&buf, value, decimals, width, NULL);
		ASSERT_STREQ(expected, buf_string(&buf));
	}
	buf_free(&buf);
}

TEST(integers_are_printfs)
{
	unsigned short seed[3] = { 10, 11, 12 };
	struct buf buf = {};
	char expected[64];

	for (int round = 0; round < ROUNDS; round++) {
		u64 value = ((u64)jrand48(seed) << 32 ^ (u32)jrand48(seed)) >> round % 64;

		snprintf(expected, sizeof(expected), "%" PRIu64 " %" PRIu64 ".%09" PRIu64, value,
			 value / NSEC_PER_SEC, value % NSEC_PER_SEC);
		buf.len = 0;
		buf_integer(&buf, value);
		buf_char(&buf, ' ');
		buf_decimal(&buf, value, 9, 0, NULL);
		ASSERT_STREQ(expected, buf_string(&buf));
	}
	buf_free(&buf);
}

TEST(extremes)
{
	struct buf buf = {};

	buf_integer(&buf, ~(u128)0);
	buf_fixed(&buf, -0.004, 2, 5, NULL);
	EXPECT_STREQ("340282366920938463463374607431768211455 0.00", buf_string(&buf));
	buf_free(&buf);
}

TEST_HARNESS_MAIN
