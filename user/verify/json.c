// SPDX-License-Identifier: GPL-2.0
/* The report as JSON. */
#include <math.h>

#include "verify/print.h"

static void put_comma(struct buf *out)
{
	if (out->len && !strchr("{[", out->data[out->len - 1]))
		buf_text(out, ", ");
}

static void put_key(struct buf *out, const char *key)
{
	put_comma(out);
	buf_printf(out, "\"%s\": ", key);
}

void json_put_text(struct buf *out, const char *key, const char *text)
{
	put_key(out, key);
	if (text && *text)
		buf_json(out, text);
	else
		buf_text(out, "null");
}

/* With six decimals, unless they would all be zero. */
static void put_number(struct buf *out, const char *key, double number)
{
	put_key(out, key);
	if (isfinite(number))
		buf_fixed(out, number, fabs(number - rint(number)) < 0.5e-6 ? 0 : 6, 0, NULL);
	else
		buf_text(out, "null");
}

static void put_finding(struct buf *out, const struct heading *headings, const struct finding *finding)
{
	const struct origin *origin = &finding->origin;

	put_comma(out);
	buf_char(out, '{');
	json_put_text(out, "name", finding->name);
	json_put_text(out, "workload", finding->workload);
	put_number(out, "cpu", origin->cpu < 0 ? NAN : (double)origin->cpu);
	json_put_text(out, "pmu", origin->pmu);
	json_put_text(out, "target", !origin->pmu ? "machine" : origin->own_thread ? "thread" : "cpu");
	json_put_text(out, "source", origin->source);
	for (int i = 0; headings[i].key; i++)
		put_number(out, headings[i].key, finding->figures[i]);
	json_put_text(out, "result", grade_wordings[finding->grade].key);
	json_put_text(out, "reason", finding->grade == GRADE_NOT_CHECKED ? finding->why.text : NULL);
	buf_char(out, '}');
}

static void put_check(struct buf *out, const struct check *check, const struct findings *findings)
{
	put_key(out, check->key);
	buf_char(out, '{');
	json_put_text(out, "result", result_wordings[findings->result].key);
	json_put_text(out, "reason", findings->why.text);
	for (int i = 0; check->facts && check->facts[i]; i++)
		put_number(out, check->facts[i], findings->nr ? findings->facts[i] : NAN);
	put_key(out, "rows");
	buf_char(out, '[');
	for (int i = 0; i < findings->nr; i++)
		put_finding(out, check->headings, &findings->list[i]);
	buf_text(out, "]}");
}

void checked_print_json(struct buf *out, const struct checked *list, int nr, enum conclusion whole)
{
	json_put_text(out, "result", result_wordings[whole].key);
	put_key(out, "checks");
	buf_char(out, '{');
	for (int i = 0; i < nr; i++)
		put_check(out, list[i].check, &list[i].findings);
	buf_char(out, '}');
}
