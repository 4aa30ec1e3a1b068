// SPDX-License-Identifier: GPL-2.0
/* Rounding a comparison's values for people. */
#include "diff/change.h"

#define MAX_DECIMALS	9
/* A smaller change would be printed as 0.00%. */
#define LEAST_VISIBLE	0.005
/* No count is this large, but a formula's value may be. */
#define HUGE_AMOUNT	1e21

double change_value(const struct pair *pair, int set)
{
	const struct item *item = pair->items[set];

	return item && item->kind == ITEM_EVENT && !pair->trimmed ? item->mean.plain :
								    pair->values[set];
}

double change_size(const struct pair *pair)
{
	double old = change_value(pair, OLD), delta = change_value(pair, NEW) - old;

	return pair_item(pair)->is_percent || delta == 0 ? delta : 100 * delta / fabs(old);
}

bool change_is_real(const struct pair *pair)
{
	double size = fabs(change_size(pair));

	if (pair_has_bounds(pair))
		return pair_is_significant(pair) && size >= LEAST_VISIBLE;
	return size >= LEAST_CHANGE && !pair->within_noise;
}

static void write_number(struct buf *out, double value, int decimals)
{
	static struct numerals numerals;

	if (!*numerals.point)
		numerals_init(&numerals, false);
	if (fabs(value) < HUGE_AMOUNT)
		buf_fixed(out, value, MIN(MAX(decimals, 0), MAX_DECIMALS), 0, &numerals);
	else
		buf_printf(out, "%.3g", value);
}

static int decimals_for(double value, int digits)
{
	return isnormal(value) ? digits - 1 - (int)floor(log10(fabs(value))) : 0;
}

/* 0 if @unit is not one of time. */
static double seconds_in(const char *unit)
{
	return !strcmp(unit, "s") ? 1 : !strcmp(unit, "msec") ? 1e-3 : !strcmp(unit, "ns") ? 1e-9 : 0;
}

static void write_time(struct buf *out, double seconds, int digits)
{
	bool small = fabs(seconds) < 1;
	double value = small ? 1000 * seconds : seconds;

	write_number(out, value, MIN(decimals_for(value, digits), digits - 1));
	buf_text(out, small ? " ms" : " s");
}

void change_write_amount(struct buf *out, const struct item *item, double value, int digits)
{
	const char *prefix = "MGTPE";
	int decimals = item->decimals + digits - USUAL_DIGITS;

	if (seconds_in(item->unit) > 0) {
		write_time(out, value * seconds_in(item->unit), digits);
		return;
	}
	if (fabs(value) >= 1e6 && fabs(value) < HUGE_AMOUNT) {
		for (value /= 1e6; fabs(value) >= 1000 && prefix[1]; prefix++)
			value /= 1000;
		write_number(out, value, decimals_for(value, digits));
		buf_printf(out, " %c", *prefix);
	} else {
		if (decimals <= 0 && fabs(value - round(value)) >= 0.05)
			decimals = 1;
		write_number(out, value, MIN(decimals_for(value, digits), decimals));
	}
	if (*item->unit && !item->is_percent)
		buf_char(out, ' ');
	buf_label(out, item->unit, 0);
}

void change_write_from_to(struct buf *out, const char *before, const struct item *item,
			  const double values[NR_SETS], const char *after)
{
	buf_printf(out, " (%s", before);
	change_write_amount(out, item, values[OLD], USUAL_DIGITS);
	buf_text(out, " to ");
	change_write_amount(out, item, values[NEW], USUAL_DIGITS);
	buf_printf(out, "%s)", after);
}

/* A small change gets a second decimal, so that the ends of its interval keep their signs. */
static void write_size(struct buf *out, double size, bool sign)
{
	double magnitude = fabs(size);

	if (sign && size >= LEAST_VISIBLE)
		buf_char(out, '+');
	write_number(out, size, magnitude >= 99.95 ? 0 :
				magnitude < 0.095 && magnitude >= LEAST_VISIBLE ? 2 : 1);
}

void change_write_percent(struct buf *out, double percent)
{
	write_size(out, percent, false);
	buf_char(out, '%');
}

void change_write_spread(struct buf *out, const char *before, const struct item *item)
{
	double spread = item->mean.deviation;

	if (!item->is_percent && spread > 0)
		spread *= 100 / fabs(item->mean.plain);
	if (!isfinite(spread))
		return;
	buf_text(out, before);
	write_number(out, spread, spread < 9.95);
	buf_text(out, item->is_percent ? "" : "%");
}

void change_write(struct buf *out, const struct pair *pair, double delta, bool ratio)
{
	const struct item *item = pair_item(pair);
	double old = change_value(pair, OLD);

	if (ratio && isfinite(ratio_of(old + delta, old))) {
		write_number(out, ratio_of(old + delta, old), 3);
	} else if (item->is_percent) {
		write_size(out, delta, true);
	} else if (isfinite(100 * delta / old)) {
		write_size(out, 100 * delta / fabs(old), true);
		buf_char(out, '%');
	} else {
		buf_text(out, delta > 0 ? "+" : "");
		change_write_amount(out, item, delta, USUAL_DIGITS - 2);
	}
}

void change_write_bounds(struct buf *out, const struct pair *pair, bool ratio)
{
	/* A count or a time cannot lose more than it had, however wide the interval is. */
	double least = pair_item(pair)->kind == ITEM_METRIC ? -INFINITY : -change_value(pair, OLD);

	change_write(out, pair, fmax(pair->bounds.low, least), ratio);
	buf_text(out, " to ");
	change_write(out, pair, pair->bounds.high, ratio);
}

struct cell take_cell(struct table *table, struct buf *text)
{
	struct cell cell = text->len ? table_printf(table, "%s", buf_string(text)) : ABSENT_CELL;

	buf_free(text);
	return cell;
}

struct cell flag_cell(const struct style *style, bool flag)
{
	return style_is_json(style) ? cell_flag(flag) : cell_text(flag ? "true" : "false");
}

const char *cgroup_key(const struct dataset *sets, int nr)
{
	for (int i = 0; i < nr; i++)
		if (sets[i].replay->plan.cgroups.nr)
			return "cgroup";
	return NULL;
}

struct cell value_cell(const struct style *style, double value, int decimals, unsigned int flags)
{
	if (!isfinite(value))
		return style_is_text(style) ? ABSENT_CELL : UNKNOWN_CELL;
	if (value * pow(10, decimals) <= 0.5)
		flags &= ~CELL_SIGNED;
	if (!style_is_text(style))
		decimals = MAX(decimals, DATA_DECIMALS);
	return cell_number(value, decimals, flags);
}
