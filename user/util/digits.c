// SPDX-License-Identifier: GPL-2.0
/* Decimal numbers without printf(). */
#include <endian.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/buffer.h"

#define MAX_DIGITS	48	/* of a u128, written eight at a time */
#define WINDOW		32	/* bytes for any u64; half of it for the decimals */

static const u64 tens[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };

static const struct numerals c_numerals = { .point = "." };

void numerals_init(struct numerals *numerals, bool grouped)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);

	*numerals = c_numerals;
	if (!locale)
		return;
	snprintf(numerals->point, sizeof(numerals->point), "%s", nl_langinfo_l(RADIXCHAR, locale));
	if (grouped) {
		snprintf(numerals->separator, sizeof(numerals->separator), "%s",
			 nl_langinfo_l(THOUSEP, locale));
		snprintf(numerals->grouping, sizeof(numerals->grouping), "%s",
			 nl_langinfo_l(GROUPING, locale));
	}
	numerals->local = *numerals->separator || *numerals->point != '.';
	freelocale(locale);
}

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

/* Write @n, padded with zeros to a multiple of eight, up to @end. Returns its first digit. */
static inline char *put_digits(char *end, u64 n)
{
	u64 digits;

	for (end -= 8; n >= tens[8]; end -= 8, n /= tens[8])
		put_eight(end, eight_digits(n % tens[8]));
	digits = eight_digits(n);
	put_eight(end, digits);
	return end + __builtin_ctzll(digits | 1ULL << 56) / 8;
}

static inline bool is_plain(int width, const struct numerals *numerals)
{
	return width <= WINDOW && !(numerals && numerals->local);
}

/*
 * The usual case: 64 bits, no sign, and the C locale's way. Copies of a constant
 * length need no call, and what they write in excess is not added to the buffer.
 */
static noinline void add_plain(struct buf *buf, u64 units, int decimals, int width)
{
	char digits[2 * WINDOW], *point = digits + WINDOW - decimals, *at;
	ptrdiff_t whole, len, blanks;

	if (decimals)
		memset(digits + WINDOW / 2, '0', WINDOW / 2);
	whole = point - put_digits(digits + WINDOW, units);
	whole = MAX(whole, 1);
	len = whole + (decimals > 0) + decimals;
	blanks = MAX(width - len, 0);

	at = buf_room(buf, 3 * (size_t)WINDOW);
	buf->len += blanks + len;
	if (width)
		at = (char *)memset(at, ' ', WINDOW) + blanks;
	memcpy(at, point - whole, WINDOW);
	if (decimals) {
		at[whole] = '.';
		memcpy(at + whole + 1, point, WINDOW / 2);
	}
}

/* Most numbers have at most eight digits, which need no more than a register. */
static __always_inline void add_short(struct buf *buf, u32 units, int decimals)
{
	u64 digits = eight_digits(units);
	/* A zero before the point stays. */
	unsigned int zeros = __builtin_ctzll(digits | 1ULL << (56 - 8 * decimals)) / 8;
	char *at = buf->data + buf->len;

	buf->len += 8 - zeros + (decimals > 0);
	put_eight(at, digits >> 8 * zeros);
	if (decimals) {
		at += 8 - zeros - decimals;
		*at = '.';
		put_eight(at + 1, digits >> (64 - 8 * decimals));
	}
}

/* What is stored past those nine bytes falls into the buffer's spare block. */
static inline bool is_short(const struct buf *buf, u64 units, int decimals)
{
	return units < tens[8] && decimals < 8 && buf->len + 9 < buf->size;
}

/* The rest is written backwards. Each returns the new start. */
static char *put_text(char *end, const char *text, size_t len)
{
	return memcpy(end - len, text, len);
}

/* @grouping gives the size of each group from the right; its last size repeats. */
static char *put_groups(char *end, const char *digits, int nr, const struct numerals *numerals,
			int *columns)
{
	const char *size = numerals->grouping;

	while (*numerals->separator && *size > 0 && *size != CHAR_MAX && nr > *size) {
		nr -= *size;
		end = put_text(end, digits + nr, *size);
		end = put_text(end, numerals->separator, strlen(numerals->separator));
		++*columns;
		if (size[1])
			size++;
	}
	return put_text(end, digits, nr);
}

static void add_any(struct buf *buf, bool negative, u128 units, int decimals, int width,
		    const struct numerals *numerals)
{
	char digits[MAX_DIGITS], *point = digits + MAX_DIGITS - decimals, *first = point + decimals;
	char text[MAX_DIGITS * (1 + sizeof(numerals->separator))];
	char *end = text + sizeof(text), *start = end;
	int columns;

	memset(digits, '0', sizeof(digits));
	for (; units >> 64; units /= 10)
		*--first = (char)('0' + units % 10);
	first = put_digits(first, units);
	first = MIN(first, point - 1);
	columns = negative + (int)(point - first) + (decimals ? 1 + decimals : 0);

	numerals = numerals ?: &c_numerals;
	if (decimals) {
		start = put_text(start, point, decimals);
		start = put_text(start, numerals->point, strlen(numerals->point));
	}
	start = put_groups(start, first, (int)(point - first), numerals, &columns);
	if (negative)
		*--start = '-';
	buf_spaces(buf, width - columns);
	buf_add(buf, start, end - start);
}

void buf_u64(struct buf *buf, u64 value)
{
	if (is_short(buf, value, 0))
		add_short(buf, value, 0);
	else
		add_plain(buf, value, 0, 0);
}

void buf_decimal(struct buf *buf, u128 units, int decimals, int width,
		 const struct numerals *numerals)
{
	if (units >> 64 || !is_plain(width, numerals))
		add_any(buf, false, units, decimals, width, numerals);
	else
		add_plain(buf, units, decimals, width);
}

/* @magnitude x 10^@decimals, exactly, with ties going to the even neighbour. */
static u128 round_decimal(double magnitude, int decimals)
{
	u128 scaled, half;
	int shift;
	u64 bits;

	memcpy(&bits, &magnitude, sizeof(bits));
	shift = 1075 - (int)(bits >> 52);
	if (shift > 100)
		return 0;
	scaled = (u128)((bits & ((1ULL << 52) - 1)) | 1ULL << 52) * tens[decimals];
	if (shift <= 0)
		return scaled << -shift;
	half = (u128)1 << (shift - 1);
	return (scaled + half - 1 + ((scaled >> shift) & 1)) >> shift;
}

static noinline void add_exact(struct buf *buf, double value, int decimals, int width,
			       const struct numerals *numerals)
{
	u128 units;

	/* Past this, value x 10^9 does not fit. */
	if (!(fabs(value) < 0x1p96)) {
		buf_printf(buf, "%*.0f", width, value);
		return;
	}
	units = round_decimal(fabs(value), decimals);
	add_any(buf, value < 0 && units, units, decimals, width, numerals);
}

void buf_fixed(struct buf *buf, double value, int decimals, int width,
	       const struct numerals *numerals)
{
	double scaled = value * (double)(int64_t)tens[decimals];

	/* Below 2^40 the product is off by less than 2^-13, which matters only near a tie. */
	if (scaled >= 0 && scaled < 0x1p40 && is_plain(width, numerals)) {
		int64_t units = (int64_t)(scaled + (0.5 + 0x1p-11));

		if ((double)units - scaled < 0.5 - 0x1p-11) {
			if (!width && is_short(buf, units, decimals))
				add_short(buf, units, decimals);
			else
				add_plain(buf, units, decimals, width);
			return;
		}
	}
	add_exact(buf, value, decimals, width, numerals);
}
