// SPDX-License-Identifier: GPL-2.0
/* Short titles, and figures with their marks. */
#include <sys/param.h>

#include "output/brief.h"

#define LEAST_WIDTH	6

enum place {
	PLACE_READS,
	PLACE_WRITES,
	PLACE_TRAFFIC,
	PLACE_PEAK,
	PLACE_SOFTWARE,
	PLACE_BUSY,
	PLACE_CLOCK,
	PLACE_OTHER,
	PLACE_LEVEL1,
	PLACE_POWER,
	PLACE_DEEPER,
};

#define SHORT(title_, width_, decimals_) \
	{ .title = (title_), .width = (width_), .decimals = (decimals_) }
#define GIB(title_, width_) \
	{ .title = (title_), .width = (width_), .decimals = 2, .in_gib = true }
#define TRAFFIC(width_) \
	{ .title = "MiB/s", .width = (width_), .is_traffic = true }

/* The second form is for BREVITY_UNITS, where it differs. */
static const struct known {
	const char *id;
	enum place place;
	struct brief forms[2];
} known[] = {
	{ "read_mib_per_s",	PLACE_READS,	{ SHORT("Read/s", 6, 0), GIB("Rd/s", 4) } },
	{ "write_mib_per_s",	PLACE_WRITES,	{ SHORT("Write/s", 7, 0), GIB("Wr/s", 4) } },
	{ "mib_per_s",		PLACE_TRAFFIC,	{ SHORT("MiB/s", 6, 0), GIB("GiB/s", 5) } },
	{ "percent_of_peak",	PLACE_PEAK,	{ SHORT("Peak%", 5, 1), SHORT("Pk%", 3, 0) } },
	{ CPU_METRIC,		PLACE_SOFTWARE,	{ SHORT("CPUs", 6, 2), SHORT("CPUs", 4, 2) } },
	{ "context_switches_per_s", PLACE_SOFTWARE, { SHORT("Switch/s", 8, 0), SHORT("Sw/s", 5, 0) } },
	{ "cpu_migrations_per_s", PLACE_SOFTWARE, { SHORT("Migr/s", 6, 0), SHORT("Mig/s", 5, 0) } },
	{ "page_faults_per_s",	PLACE_SOFTWARE,	{ SHORT("Fault/s", 8, 0), SHORT("Flt/s", 5, 0) } },
	{ "busy_percent",	PLACE_BUSY,	{ SHORT("Busy%", 5, 1) } },
	{ "busy_ghz",		PLACE_CLOCK,	{ SHORT("BzyGHz", 6, 2), SHORT("GHz", 4, 2) } },
	{ "ghz",		PLACE_CLOCK,	{ SHORT("GHz", 4, 2) } },
	{ "ipc",		PLACE_OTHER,	{ SHORT("IPC", 4, 2) } },
	{ "retiring",		PLACE_LEVEL1,	{ SHORT("Ret%", 4, 1) } },
	{ "bad_speculation",	PLACE_LEVEL1,	{ SHORT("Bad%", 4, 1) } },
	{ "frontend_bound",	PLACE_LEVEL1,	{ SHORT("FE%", 4, 1) } },
	{ "backend_bound",	PLACE_LEVEL1,	{ SHORT("BE%", 4, 1) } },
	{ "smt_contention",	PLACE_LEVEL1,	{ SHORT("SMT%", 4, 1) } },
	{ "package_watts",	PLACE_POWER,	{ SHORT("PkgW", 5, 1) } },
	{ "dram_watts",		PLACE_POWER,	{ SHORT("RAMW", 4, 1) } },
	{ "heavy_operations",	PLACE_DEEPER,	{ SHORT("Heavy%", 6, 1) } },
	{ "light_operations",	PLACE_DEEPER,	{ SHORT("Light%", 6, 1) } },
	{ "branch_mispredict",	PLACE_DEEPER,	{ SHORT("Mispr%", 6, 1) } },
	{ "machine_clears",	PLACE_DEEPER,	{ SHORT("Clear%", 6, 1) } },
	{ "fetch_latency",	PLACE_DEEPER,	{ SHORT("FLat%", 5, 1) } },
	{ "fetch_bandwidth",	PLACE_DEEPER,	{ SHORT("FBW%", 4, 1) } },
	{ "memory_bound",	PLACE_DEEPER,	{ SHORT("Mem%", 4, 1) } },
	{ "core_bound",		PLACE_DEEPER,	{ SHORT("Core%", 5, 1) } },
	{ TRAFFIC_METRIC,	PLACE_OTHER,	{ TRAFFIC(7), TRAFFIC(6) } },
};

static const struct known *find_known(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].id, id))
			return &known[i];
	return NULL;
}

struct brief brief_of(const struct binding *binding, enum brevity brevity)
{
	const struct known *row = find_known(binding->id);
	const struct metric *metric = binding->metric;
	bool percent = metric->flags & METRIC_PERCENT && !brevity;
	int digits = MAX(metric->digits, row ? row->forms->width + percent : LEAST_WIDTH);
	struct brief brief = {
		.title = binding->title,
		.width = MAX(digits, text_width(binding->title)),
		.decimals = row ? MIN(metric->decimals, 2) : metric->decimals,
		.suffix = percent ? '%' : 0,
	};

	if (row && brevity)
		brief = row->forms[brevity == BREVITY_UNITS && row->forms[1].title];
	brief.id = binding->id;
	return brief;
}

int brief_place(const struct binding *binding)
{
	const struct known *row = find_known(binding->metric->id);

	return row ? row->place : binding->metric->level ? PLACE_DEEPER : PLACE_OTHER;
}

void brief_put_title(struct buf *out, const struct brief *brief)
{
	buf_spaces(out, brief->width - text_width(brief->title));
	buf_label(out, brief->title, 0);
	buf_char(out, ' ');
}

/* Fewer decimals, and then thousands, millions and so on, until @text is at most @width wide. */
static void squeeze(struct buf *text, double value, int most_decimals, int width,
		    const struct numerals *numerals)
{
	for (const char *prefix = " kMGTPE"; *prefix; prefix++, value /= 1000, most_decimals = 2) {
		if (*prefix != ' ' && prefix[1] && fabs(value) >= 1000)
			continue;
		for (int decimals = most_decimals; decimals >= 0; decimals--) {
			text->len = 0;
			buf_fixed(text, value, decimals, 0, numerals);
			if (*prefix != ' ')
				buf_char(text, *prefix);
			if (text_width(buf_string(text)) <= width)
				return;
		}
	}
}

void brief_put_figure(struct buf *out, const struct brief *brief, const struct metric_value *figure,
		      const struct scope *scope, const struct numerals *numerals)
{
	bool estimate = brief->is_traffic && scope->basis == BASIS_ESTIMATE && !isnan(figure->value);
	double value = brief->in_gib ? figure->value / 1024 : figure->value;
	/* A small rate keeps a decimal, and 100% gives its own up. */
	int decimals = brief->is_traffic && value < 9.95 ? 1 :
		       brief->width < 5 && value >= 99.95 ? 0 : brief->decimals;
	struct buf text = {};

	if (isnan(value))
		buf_char(&text, scope->task.kind == TASK_UNATTRIBUTED ? ' ' : '-');
	else if (brief->squeezes)
		squeeze(&text, value, decimals, brief->width - estimate - !!brief->suffix, numerals);
	else
		buf_fixed(&text, value, decimals, 0, numerals);
	if (brief->suffix && !isnan(value))
		buf_char(&text, brief->suffix);
	buf_spaces(out, brief->width - estimate - text_width(buf_string(&text)));
	if (estimate)
		buf_char(out, '~');
	buf_append(out, &text);
	buf_char(out, figure->doubtful ? '?' : ' ');
	buf_free(&text);
}
