// SPDX-License-Identifier: GPL-2.0
/* A recording's samples as a profile, like one that perf has printed. */
#include <stdlib.h>

#include "aggr/aggr.h"
#include "aggr/sample_view.h"
#include "diff/diff.h"

struct gatherer {
	struct sink sink;
	struct profile *profile;
};

/* A file is known by its name alone, since two builds are seldom made in one folder. */
static struct profile_entry entry_of(const struct sample_view *view, const struct sample_row *row, int column,
				     int nr_runs)
{
	const struct frame *frame = &row->frame;
	struct weight self = row->cells[column].self;

	return (struct profile_entry){
		.object = xstrdup(sample_name(view, frame->object) ?: ""),
		.symbol = xstrdup(sample_name(view, frame->symbol) ?: UNKNOWN_SYMBOL),
		.file = frame->line ? xstrdup(sample_file(view, frame)) : NULL,
		.line = frame->line,
		.overhead = sample_percent(view, column, self),
		.period = (double)self.period / nr_runs,
		.samples = self.samples,
		.doubtful = sample_is_doubtful(view, column, self),
	};
}

static int gather(struct sink *sink, const struct result *result)
{
	struct profile *profile = container_of(sink, struct gatherer, sink)->profile;
	struct sample_view *view = result->view->samples;

	sample_view_sort(view, result->samples, MAX_STACKS, false);
	profile->sections = xcalloc(view->nr_columns, sizeof(*profile->sections));
	for (; profile->nr < view->nr_columns; profile->nr++) {
		struct section *section = &profile->sections[profile->nr];

		section->event = xstrdup(view->columns[profile->nr].name);
		section->entries = xcalloc(view->nr_rows, sizeof(*section->entries));
		for (int i = 0; i < view->nr_rows; i++) {
			if (!view->rows[i]->cells[profile->nr].self.period)
				continue;
			section->entries[section->nr] = entry_of(view, view->rows[i], profile->nr,
								 result->nr_runs);
			section->entries[section->nr].rank = section->nr;
			section->nr++;
		}
		section_settle(section);
	}
	if (result->outcome.status)
		note("warning: the workload of a profile failed, with status %d", result->outcome.status);
	return 0;
}

int profile_from_samples(struct profile *profile, struct replay *replay, const struct selection *selection)
{
	static const struct sink_ops ops = { .summary = gather };
	struct gatherer gatherer = { .sink.ops = &ops, .profile = profile };
	struct aggregate aggr;
	struct plan *events = replay->plan.sampling.plan;
	int err = replay_check_key(replay, selection->order.key);

	*profile = (struct profile){};
	if (err)
		return err;
	for (int i = 0; i < events->nr_events; i++)
		events->events[i].unsupported |= !sample_view_suits(&events->events[i]);
	err = aggr_init(&aggr, &replay->plan, selection) ?: aggr_replay(&aggr, replay, &gatherer.sink);
	profile->damaged = replay->damaged;
	return aggr_close(&aggr, err) ?: err;
}
