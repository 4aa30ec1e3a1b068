// SPDX-License-Identifier: GPL-2.0
/* Decimal numbers without printf(). */
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "output/buffer.h"

#define MAX_DIGITS	40	/* of a u128 */
#define DECADE(d)	d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"

void numerals_init(struct numerals *numerals, bool grouped)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);

	*numerals = (struct numerals){ .point = "." };
	if (!locale)
		return;
	snprintf(numerals->point, sizeof(numerals->point), "%s", nl_langinfo_l(RADIXCHAR, locale));
	if (grouped) {
		snprintf(numerals->separator, sizeof(numerals->separator), "%s",
			 nl_langinfo_l(THOUSEP, locale));
		snprintf(numerals->grouping, sizeof(numerals->grouping), "%s",
			 nl_langinfo_l(GROUPING, locale));
	}
	freelocale(locale);
}

/* Numbers are written backwards from their last digit. Each returns the new start. */
static char *put_digits(char *end, u128 wide, int at_least)
{
	static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4")
				    DECADE("5") DECADE("6") DECADE("7") DECADE("8") DECADE("9");
	char *start = end;
	u64 n;

	for (; wide >> 64; wide /= 10)
		*--start = (char)('0' + wide % 10);
	for (n = wide; n >= 10; n /= 100) {
		start -= 2;
		memcpy(start, &pairs[2 * (n % 100)], 2);
	}
	if (n)
		*--start = (char)('0' + n);
	while (end - start < at_least)
		*--start = '0';
	return start;
}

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

static void add_local(struct buf *buf, bool negative, const char *digits, int whole, int decimals,
		      int width, const struct numerals *numerals)
{
	char text[MAX_DIGITS * (1 + sizeof(numerals->separator))];
	char *end = text + sizeof(text), *start = end;
	int columns = negative + whole + (decimals > 0) + decimals;

	if (decimals) {
		start = put_text(start, digits + whole, decimals);
		start = put_text(start, numerals->point, strlen(numerals->point));
	}
	start = put_groups(start, digits, whole, numerals, &columns);
	if (negative)
		*--start = '-';
	buf_spaces(buf, width - columns);
	buf_add(buf, start, end - start);
}

static void add_number(struct buf *buf, bool negative, u128 units, int decimals, int width,
		       const struct numerals *numerals)
{
	char text[MAX_DIGITS + 2], *end = text + sizeof(text);
	char *start = put_digits(end, units, decimals + 1);
	int whole = (int)(end - start) - decimals;

	if (numerals && (*numerals->separator || *numerals->point != '.')) {
		add_local(buf, negative, start, whole, decimals, width, numerals);
		return;
	}
	if (decimals) {
		start = memmove(start - 1, start, whole);
		start[whole] = '.';
	}
	if (negative)
		*--start = '-';
	if (width > end - start)
		buf_spaces(buf, width - (int)(end - start));
	buf_add(buf, start, end - start);
}

void buf_decimal(struct buf *buf, u128 units, int decimals, int width,
		 const struct numerals *numerals)
{
	add_number(buf, false, units, decimals, width, numerals);
}

/* @magnitude x 10^@decimals, exactly, with ties going to the even neighbour. */
static u128 round_decimal(double magnitude, int decimals)
{
	static const u32 tens[] = {
		1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000,
	};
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

void buf_fixed(struct buf *buf, double value, int decimals, int width,
	       const struct numerals *numerals)
{
	u128 units;

	/* Past this, value x 10^9 does not fit. */
	if (!(fabs(value) < 0x1p96)) {
		buf_printf(buf, "%*.0f", width, value);
		return;
	}
	units = round_decimal(fabs(value), decimals);
	add_number(buf, value < 0 && units, units, decimals, width, numerals);
}
