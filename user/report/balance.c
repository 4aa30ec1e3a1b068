// SPDX-License-Identifier: GPL-2.0
/* What the totals of --per-channel say of how evenly the channels are used. */
#include "report/fields.h"

/* Of the busiest channel. With less, a few pages decide where the traffic goes. */
#define LEAST_MIB_PER_S	50
#define IDLE_SHARE	0.01
/* Interleaving keeps channels within a few percent of each other. */
#define LOPSIDED	1.25

/* The channels of one kind of memory on one socket, which addresses are interleaved over. */
struct bank {
	struct layout *layout;
	const struct result *result;
	const struct binding *rate;
	int first, end;
};

static const struct metric_value *rate_of(const struct bank *bank, int scope)
{
	return result_mval(bank->result, scope, bank->rate);
}

static const char *name_of(const struct bank *bank, int scope)
{
	return bank->layout->view->scopes.list[scope].name;
}

static bool is_one_bank(const struct scope *a, const struct scope *b)
{
	return !target_id_compare(&a->id, &b->id, AGGR_DIE) &&
	       a->controller->id.memory.driver->additional == b->controller->id.memory.driver->additional;
}

static void name_idle(const struct bank *bank, double least)
{
	struct buf *out = &bank->layout->report.text;
	int nr = 0;

	for (int i = bank->first; i < bank->end; i++) {
		if (rate_of(bank, i)->value >= least)
			continue;
		buf_text(out, nr++ ? ", " : " ");
		buf_label(out, name_of(bank, i), 0);
	}
	if (nr)
		buf_printf(out, " %s idle: %s no DIMM, or the CPU has fewer channels than counters.\n",
			   nr > 1 ? "are" : "is", nr > 1 ? "they have" : "it has");
}

static void name_lopsided(const struct bank *bank, int most, int least)
{
	struct layout *layout = bank->layout;

	buf_text(&layout->report.text, " The channels are lopsided: ");
	buf_label(&layout->report.text, name_of(bank, most), 0);
	buf_text(&layout->report.text, " moves ");
	buf_fixed(&layout->report.text, rate_of(bank, most)->value / rate_of(bank, least)->value, 1, 0,
		  layout->numerals);
	buf_text(&layout->report.text, " times as much as ");
	buf_label(&layout->report.text, name_of(bank, least), 0);
	buf_text(&layout->report.text, ". Look for DIMMs of unequal size, or for load on one NUMA node.\n");
}

/* Returns whether it has several channels, and enough sound traffic to judge them by. */
static bool judge_bank(const struct bank *bank)
{
	int most = bank->first, least;
	double idle;

	for (int i = bank->first; i < bank->end; i++) {
		if (isnan(rate_of(bank, i)->value) || rate_of(bank, i)->doubtful)
			return false;
		if (rate_of(bank, i)->value > rate_of(bank, most)->value)
			most = i;
	}
	if (bank->end - bank->first < 2 || rate_of(bank, most)->value < LEAST_MIB_PER_S)
		return false;
	idle = IDLE_SHARE * rate_of(bank, most)->value;
	least = most;
	for (int i = bank->first; i < bank->end; i++)
		if (rate_of(bank, i)->value >= idle && rate_of(bank, i)->value < rate_of(bank, least)->value)
			least = i;
	name_idle(bank, idle);
	if (rate_of(bank, most)->value > LOPSIDED * rate_of(bank, least)->value)
		name_lopsided(bank, most, least);
	return true;
}

void balance_add(struct layout *layout, const struct result *result)
{
	const struct scopes *scopes = &layout->view->scopes;
	struct bank bank = { layout, result, metrics_find(&layout->view->metrics, "mib_per_s"), 0, 0 };
	size_t start = report_finding(&layout->report, "channels")->len;
	bool all = bank.rate;

	for (; bank.rate && bank.first < scopes->nr; bank.first = bank.end) {
		while (bank.end < scopes->nr &&
		       is_one_bank(&scopes->list[bank.first], &scopes->list[bank.end]))
			bank.end++;
		all &= judge_bank(&bank);
	}
	if (all && layout->report.text.len == start)
		buf_text(&layout->report.text, " Each socket's channels share its traffic evenly.\n");
}
