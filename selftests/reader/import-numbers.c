// SPDX-License-Identifier: GPL-2.0
/* Any count, written as any locale writes it, reads back as itself. */
#include <inttypes.h>

#include "kselftest_harness.h"
#include "source/import/number.h"

#define ROUNDS	20000

static const struct {
	const char *mark;
	char point;
	int later_groups;	/* digits in each but the last */
} locales[] = {
	{ "", '.', 3 }, { "", ',', 3 }, { ",", '.', 3 }, { ".", ',', 3 }, { "'", '.', 3 },
	{ "\u2019", '.', 3 }, { " ", ',', 3 }, { "\xa0", ',', 3 }, { "\u202f", ',', 3 },
	{ ",", '.', 2 },
};

static u64 random_count(unsigned short *seed)
{
	u64 bits = (u64)jrand48(seed) << 32 ^ (u32)jrand48(seed);

	return bits >> nrand48(seed) % 64;
}

static char *write_count(char *to, u64 count, const char *mark, int later_groups)
{
	char digits[24];
	int left = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (const char *digit = digits; *digit; digit++) {
		*to++ = *digit;
		if (--left >= 3 && (left - 3) % later_groups == 0)
			to = stpcpy(to, mark);
	}
	return to;
}

TEST(round_trip)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < ROUNDS * ARRAY_SIZE(locales); i++) {
		size_t k = i % ARRAY_SIZE(locales);
		u64 count = random_count(seed);
		u32 cents = nrand48(seed) % 200;
		char line[96], *end;
		struct number number;

		end = write_count(line, count, locales[k].mark, locales[k].later_groups);
		if (cents < 100)
			end += sprintf(end, "%c%02u", locales[k].point, cents);
		memcpy(end, " 9p:event", sizeof(" 9p:event"));

		ASSERT_TRUE(number_grouped(number_extent(line), &number))
			TH_LOG("%s", line);
		ASSERT_EQ(count, number.whole)
			TH_LOG("%s", line);
		ASSERT_EQ(cents < 100 ? cents * 10000000 : 0, number.billionths)
			TH_LOG("%s", line);
	}
}

TEST(malformed)
{
	static const char *const texts[] = {
		"", ",1", "1,", "1,,000", "1,0000", "1,00,0", "1,000.000,000", "1.000'000",
		"1234,567", "0,123", "1 23", "1e3", "-1", "18446744073709551616",
		"18,446,744,073,709,551,616",
	};
	struct number number;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		EXPECT_FALSE(number_grouped(span_of(texts[i]), &number))
			TH_LOG("%s", texts[i]);
	}
}

TEST_HARNESS_MAIN
