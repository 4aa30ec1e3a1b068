// SPDX-License-Identifier: GPL-2.0
/* Decimal numbers of any size, in any locale. */
#include <endian.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/digits.h"

#define MAX_DIGITS	48	/* of a u128, written eight at a time */
#define WINDOW		32	/* bytes for any u64; half of it for the decimals */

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

void buf_decimal(struct buf *buf, u128 units, int decimals, int width,
		 const struct numerals *numerals)
{
	if (units >> 64 || !is_plain(width, numerals))
		add_any(buf, false, units, decimals, width, numerals);
	else
		add_plain(buf, units, decimals, width);
}

/* What is negative, large or near a tie is rare, so printf() rounds it. */
static noinline void add_exact(struct buf *buf, double value, int decimals, int width,
			       const struct numerals *numerals)
{
	char text[MAX_DIGITS];
	u128 units = 0;

	/* Past this, value x 10^9 does not fit. */
	if (!(fabs(value) < 0x1p96)) {
		buf_printf(buf, "%*.0f", width, value);
		return;
	}
	snprintf(text, sizeof(text), "%.*f", decimals, fabs(value));
	for (const char *at = text; *at; at++)
		units = *at == '.' ? units : units * 10 + (*at - '0');
	add_any(buf, value < 0 && units, units, decimals, width, numerals);
}

void buf_fixed(struct buf *buf, double value, int decimals, int width,
	       const struct numerals *numerals)
{
	u64 units;

	if (round_quickly(value, decimals, &units))
		buf_decimal(buf, units, decimals, width, numerals);
	else
		add_exact(buf, value, decimals, width, numerals);
}
