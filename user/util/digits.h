/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The digits of a renderer's usual numbers, without a call. With printf() in their place, an interval
 * would cost more than twice as much; see Documentation/performance.rst.
 */
#ifndef PSTAT_UTIL_DIGITS_H
#define PSTAT_UTIL_DIGITS_H

#include <endian.h>

#include "util/buffer.h"

static const u64 tens[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };

/*
 * The eight digits of @n, below 10^8, a byte each and the first in the lowest.
 * It is split into halves, quarters and digits, all lanes of a step at once:
 * in these ranges, x 10486 >> 20 divides by 100 and x 103 >> 10 by 10.
 */
static inline u64 eight_digits(u32 n)
{
	u64 fours = n / 10000 | (u64)(n % 10000) << 32;
	u64 hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	u64 twos = (fours << 16) - hundreds * (100 * 0x10000 - 1);
	u64 high = (twos * 103 >> 10) & 0x000f000f000f000f;

	return (twos << 8) - high * (10 * 0x100 - 1);
}

static inline void put_eight(char *at, u64 digits)
{
	u64 text = htole64(digits | 0x3030303030303030);

	memcpy(at, &text, sizeof(text));
}

/* Set *@units to @value x 10^@decimals, rounded. False if it is negative, large, or near a tie. */
static inline bool round_quickly(double value, int decimals, u64 *units)
{
	double scaled = value * (double)(int64_t)tens[decimals];

	/* Below 2^40 the product is off by less than 2^-13, which matters only near a tie. */
	if (!(scaled >= 0 && scaled < 0x1p40))
		return false;
	*units = (int64_t)(scaled + (0.5 + 0x1p-11));
	return (double)(int64_t)*units - scaled < 0.5 - 0x1p-11;
}

/* Most numbers have at most eight digits, which need no more than a register. */
struct short_number {
	u64 digits;
	int decimals;
	int nr_whole;		/* digits before the point, of which there is at least one */
};

static inline bool is_short(u64 units, int decimals)
{
	return units < tens[8] && decimals < 8;
}

static inline struct short_number short_number(u32 units, int decimals)
{
	u64 digits = eight_digits(units);
	unsigned int zeros = __builtin_ctzll(digits | 1ULL << (56 - 8 * decimals)) / 8;

	return (struct short_number){ digits >> 8 * zeros, decimals, 8 - (int)zeros - decimals };
}

static inline int short_length(struct short_number number)
{
	return number.nr_whole + (number.decimals ? 1 + number.decimals : 0);
}

/* Returns its end. It may write up to 16 bytes. */
static inline char *put_short(char *at, struct short_number number)
{
	put_eight(at, number.digits);
	at += number.nr_whole;
	if (!number.decimals)
		return at;
	*at = '.';
	put_eight(at + 1, number.digits >> 8 * number.nr_whole);
	return at + 1 + number.decimals;
}

/* Nanoseconds are a short number of tenths of a second, and eight more digits. */
static inline bool is_short_time(u64 ns)
{
	return ns < tens[8] * tens[8];
}

/* Right-aligned in @width, which is at most 16. Returns its end. It may write up to a block. */
static inline char *put_time(char *at, u64 ns, int width)
{
	struct short_number tenths = short_number(ns / tens[8], 1);
	int blanks = width - short_length(tenths) - 8;

	memset(at, ' ', 16);
	at = put_short(at + (blanks > 0 ? blanks : 0), tenths);
	put_eight(at, eight_digits(ns % tens[8]));
	return at + 8;
}

static inline void buf_integer(struct buf *buf, u128 value)
{
	char *at = buf_room(buf, BUF_BLOCK);

	if (value < tens[8])
		buf->len += put_short(at, short_number(value, 0)) - at;
	else
		buf_decimal(buf, value, 0, 0, NULL);
}

#endif
