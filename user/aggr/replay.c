// SPDX-License-Identifier: GPL-2.0
/* Opening a file of counts, and feeding all of it to an aggregate. */
#include "aggr/aggr.h"
#include "source/import/import.h"
#include "source/file/reader.h"

struct replay *replay_open(struct input *in)
{
	int is_recording = recording_recognise(in);

	if (is_recording < 0)
		return NULL;
	return is_recording ? recording_open(in) : import_open(in);
}

int replay_check_key(const struct replay *replay, enum sort_key key)
{
	const struct sampling *sampling = &replay->plan.sampling;

	if (sampling->plan && (key != SORT_DATA || sampling->key == SORT_DATA))
		return 0;
	return fail("%s has no samples%s: those take 'record --by %s'", replay->in->name,
		    sampling->plan ? " with data" : "", sort_key_words[key]);
}

static int drain(struct aggregate *aggr, struct replay *replay)
{
	/* Whoever feeds a pipe may be counting now: do not hold lines back. */
	bool live = S_ISFIFO(replay->in->stat.st_mode);
	int err = 0;

	while (!err && !aggr->closed && source_next(&replay->source) > RECORD_NONE) {
		if (replay->damaged)
			phases_lack_marks(&aggr->phases, "marks may be among the damaged lines");
		err = aggr_add(aggr, &replay->source.record) ?: live ? aggr_flush(aggr) : 0;
	}
	return replay->source.record.type == RECORD_ERROR ? -1 : err;
}

static int no_such_phase(const struct aggregate *aggr, const struct replay *replay)
{
	struct buf names = {};

	buf_text(&names, aggr->phases.nr ? "it has " : "it has none: a workload begins one with 'pstat-read --mark NAME'");
	phases_list(&aggr->phases, &names);
	note("%s has no phase '%s'; %s", replay->in->name, aggr->selection.phase, buf_string(&names));
	buf_free(&names);
	return -1;
}

static int check_phases(const struct aggregate *aggr, const struct replay *replay, bool ranged)
{
	const char *phase = aggr->selection.phase;

	if (aggr->phases.flaw && aggr->phases.nr && (phase || aggr->keeps_phases))
		note("warning: the phases of %s are doubtful, as %s", replay->in->name,
		     aggr->phases.flaw);
	if (!phase || aggr->closed)
		return 0;
	if (!aggr->phases.selected)
		return no_such_phase(aggr, replay);
	if (!aggr->whole.of->summary.nr_runs)
		return fail("%s has the phase '%s', but nothing was counted in it%s", replay->in->name,
			    phase, ranged ? " in the range given to --time" : "");
	return 0;
}

int aggr_replay(struct aggregate *aggr, struct replay *replay, struct sink *sinks)
{
	bool ranged = aggr->selection.from || aggr->selection.to;

	if (aggr_begin(aggr, sinks))
		return -1;
	if (ranged && !replay->plan.interval)
		return fail("%s holds only totals, so --time has nothing to choose from",
			    replay->in->name);
	if (drain(aggr, replay) || check_phases(aggr, replay, ranged))
		return -1;
	if (!aggr->closed && !aggr->whole.of->summary.nr_runs)
		return fail("%s holds no whole interval%s", replay->in->name,
			    ranged ? " in the range given to --time" : "");
	return 0;
}
