// SPDX-License-Identifier: GPL-2.0
/*
 * Numbers in any locale. perf gives a count no, two or six decimals and never
 * three, so the digits after the last mark tell a point from a group's mark.
 */
#include <limits.h>

#include "source/import/number.h"

/* Those of glibc's locales, in UTF-8 and in Latin-1. U+00A0 has been made a space. */
static const char *const group_marks[] = {
	",", ".", "'", " ", "\u2019", "\u202f", "\u2009", "\xa0",
};

static size_t count_digits(const char *at, const char *end)
{
	const char *start = at;

	while (at < end && is_digit(*at))
		at++;
	return at - start;
}

static bool add_digits(u64 *value, const char *at, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, at[i] - '0', value))
			return false;
	return true;
}

/* What follows the whole part: nothing, or a point and decimals. */
static bool read_fraction(const char *at, const char *end, struct number *number)
{
	size_t nr;

	if (at == end)
		return true;
	number->point = *at++;
	nr = count_digits(at, end);
	if ((number->point != '.' && number->point != ',') || !nr || at + nr != end || nr > 20)
		return false;
	number->decimals = (int)nr;
	for (size_t i = 0; i < 9; i++)
		number->billionths = 10 * number->billionths + (i < nr ? at[i] - '0' : 0);
	return true;
}

/* Where a spreadsheet's "E+03" begins, or the end of @text. */
static const char *find_exponent(struct span text)
{
	const char *end = span_end(text), *at = end - 4;

	return text.len > 4 && (*at == 'E' || *at == 'e') && (at[1] == '+' || at[1] == '-') &&
	       count_digits(at + 2, end) == 2 ? at : end;
}

static bool apply_exponent(struct number *number, const char *exponent, size_t whole_digits)
{
	u128 billionths = (u128)number->whole * NSEC_PER_SEC + number->billionths;
	int power = 10 * (exponent[2] - '0') + exponent[3] - '0';

	number->digits = (int)whole_digits + (number->decimals < 9 ? number->decimals : 9);
	for (; power; power--) {
		billionths = exponent[1] == '+' ? billionths * 10 : billionths / 10;
		if (billionths / NSEC_PER_SEC > UINT64_MAX)
			return false;
	}
	number->whole = billionths / NSEC_PER_SEC;
	number->billionths = billionths % NSEC_PER_SEC;
	number->decimals = number->billionths ? 2 : 0;
	return true;
}

bool number_plain(struct span text, struct number *number)
{
	const char *end = find_exponent(text);
	size_t nr = count_digits(text.at, end);

	*number = (struct number){};
	return nr && add_digits(&number->whole, text.at, nr) &&
	       read_fraction(text.at + nr, end, number) &&
	       (end == span_end(text) || apply_exponent(number, end, nr));
}

/* The group mark at @at, if a digit follows it. */
static const char *mark_at(const char *at, const char *end)
{
	for (size_t i = 0; i < ARRAY_SIZE(group_marks); i++) {
		size_t len = strlen(group_marks[i]);

		if ((size_t)(end - at) > len && !memcmp(at, group_marks[i], len) &&
		    is_digit(at[len]))
			return group_marks[i];
	}
	return NULL;
}

bool number_grouped(struct span text, struct number *number)
{
	const char *end = span_end(text), *at = text.at, *mark;
	size_t nr = count_digits(at, end);
	int groups = 0;

	/* Four digits after a mark are a group in Taiwan and decimals elsewhere. */
	if (number_plain(text, number) && number->decimals != 3)
		return number->decimals != 4;
	mark = mark_at(at + nr, end);
	if (!mark || !nr || nr > 3 || *at == '0')
		return false;

	*number = (struct number){};
	add_digits(&number->whole, at, nr);
	for (at += nr; mark_at(at, end) == mark; at += nr, groups++) {
		at += strlen(mark);
		nr = count_digits(at, end);
		/* India has groups of two, before a last group of three. */
		if (nr < 2 || nr > 3 || !add_digits(&number->whole, at, nr))
			return false;
	}
	if (groups == 1 && at == end && (*mark == '.' || *mark == ','))
		number->unsure = *mark;
	return nr == 3 && read_fraction(at, end, number);
}

struct span number_extent(const char *text)
{
	const char *end = text + strlen(text), *at = text + count_digits(text, end), *mark;

	while (at > text && (mark = mark_at(at, end))) {
		const char *group = at + strlen(mark);
		size_t nr = count_digits(group, end);

		/* A space may also lead to a name that begins with a digit. */
		if (*mark == ' ' && group[nr] && !is_blank(group[nr]) && !mark_at(group + nr, end))
			break;
		at = group + nr;
	}
	return span_between(text, at);
}

bool number_integer(struct span text, u64 *value)
{
	*value = 0;
	return text.len && count_digits(text.at, span_end(text)) == text.len &&
	       add_digits(value, text.at, text.len);
}

bool number_id(struct span text, int *value)
{
	u64 number;

	if (!number_integer(text, &number) || number > INT_MAX)
		return false;
	*value = (int)number;
	return true;
}

bool number_whole(struct span text, u64 *value)
{
	struct number number;

	if (!number_grouped(text, &number) || number.billionths || number.decimals > 1)
		return false;
	*value = number.whole;
	return true;
}

bool number_seconds(struct span text, u64 *ns)
{
	struct number number;

	if (!number_plain(text, &number) || number.whole >= INT64_MAX / NSEC_PER_SEC)
		return false;
	*ns = number.whole * NSEC_PER_SEC + number.billionths;
	return true;
}

bool number_percent(struct span text, struct number *number)
{
	return text.len && text.at[--text.len] == '%' && number_plain(text, number);
}
