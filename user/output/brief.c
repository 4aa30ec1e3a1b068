// SPDX-License-Identifier: GPL-2.0
/* Short titles, and figures with their marks. */
#include <sys/param.h>

#include "output/brief.h"

#define LEAST_WIDTH	6

static const struct brief known[] = {
	{ CPU_METRIC,			"CPUs",		6, 2, false },
	{ "ghz",			"GHz",		4, 2, false },
	{ "ipc",			"IPC",		4, 2, false },
	{ "retiring",			"Ret%",		4, 1, false },
	{ "bad_speculation",		"Bad%",		4, 1, false },
	{ "frontend_bound",		"FE%",		4, 1, false },
	{ "backend_bound",		"BE%",		4, 1, false },
	{ "smt_contention",		"SMT%",		4, 1, false },
	{ "heavy_operations",		"Heavy%",	6, 1, false },
	{ "light_operations",		"Light%",	6, 1, false },
	{ "branch_mispredict",		"Mispr%",	6, 1, false },
	{ "machine_clears",		"Clear%",	6, 1, false },
	{ "fetch_latency",		"FLat%",	5, 1, false },
	{ "fetch_bandwidth",		"FBW%",		4, 1, false },
	{ "memory_bound",		"Mem%",		4, 1, false },
	{ "core_bound",			"Core%",	5, 1, false },
	{ "context_switches_per_s",	"Switch/s",	8, 0, false },
	{ "cpu_migrations_per_s",	"Migr/s",	6, 0, false },
	{ "page_faults_per_s",		"Fault/s",	8, 0, false },
	{ TRAFFIC_METRIC,		"MiB/s",	7, 0, true },
};

struct brief brief_of(const struct binding *binding)
{
	const struct metric *metric = binding->metric;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].id, binding->id))
			return known[i];
	return (struct brief){
		.id = binding->id,
		.title = binding->title,
		.width = MAX(MAX(metric->digits, LEAST_WIDTH), text_width(binding->title)),
		.decimals = metric->decimals,
	};
}

void brief_put_title(struct buf *out, const struct brief *brief)
{
	buf_spaces(out, brief->width - text_width(brief->title));
	buf_label(out, brief->title, 0);
	buf_char(out, ' ');
}

void brief_put_figure(struct buf *out, const struct brief *brief, const struct figure *figure,
		      const struct scope *scope, const struct numerals *numerals)
{
	struct buf text = {};

	if (isnan(figure->value)) {
		buf_char(&text, scope->owner.kind == OWNER_NOBODY ? ' ' : '-');
	} else {
		/* A small rate keeps a decimal, and 100% gives its own up. */
		int decimals = brief->is_traffic && figure->value < 9.95 ? 1 :
			       brief->width < 5 && figure->value >= 99.95 ? 0 : brief->decimals;

		if (brief->is_traffic && scope->basis == BASIS_ESTIMATE)
			buf_char(&text, '~');
		buf_fixed(&text, figure->value, decimals, 0, numerals);
	}
	buf_spaces(out, brief->width - (int)text.len);
	buf_append(out, &text);
	buf_char(out, figure->doubtful ? '?' : ' ');
	buf_free(&text);
}
