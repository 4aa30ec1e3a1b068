// SPDX-License-Identifier: GPL-2.0
/* Opening a file of counts, and feeding all of it to a pipeline. */
#include "aggr/replay.h"
#include "source/import/import.h"
#include "source/file/reader.h"

struct replay *replay_open(struct input *in)
{
	int is_recording = recording_recognise(in);

	if (is_recording < 0)
		return NULL;
	return is_recording ? recording_open(in) : import_open(in);
}

static int drain(struct pipeline *pipe, struct replay *replay)
{
	/* Whoever feeds a pipe may be counting now: do not hold lines back. */
	bool live = S_ISFIFO(replay->in->stat.st_mode);
	int err = 0;

	while (!err && !pipe->closed) {
		enum record_type step = source_next(&replay->source);

		if (replay->damaged)
			phases_lack_marks(&pipe->phases, "marks may be among the damaged lines");
		switch (step) {
		case RECORD_SNAPSHOT:
			err = pipeline_feed(pipe, &replay->source.record.snapshot);
			if (!err && live)
				err = pipeline_flush(pipe);
			break;
		case RECORD_MARK:
			err = pipeline_mark(pipe, &replay->source.record.mark, &replay->source.record.snapshot);
			break;
		case RECORD_RUN_END:
			err = pipeline_end_run(pipe, &replay->source.record.outcome);
			break;
		case RECORD_NONE:
			return 0;
		case RECORD_ERROR:
			return -1;
		}
	}
	return err;
}

static int no_such_phase(const struct pipeline *pipe, const struct replay *replay)
{
	struct buf names = {};

	buf_text(&names, pipe->phases.nr ? "it has " : "it has none: a workload begins one with 'pstat-read --mark NAME'");
	phases_list(&pipe->phases, &names);
	note("%s has no phase '%s'; %s", replay->in->name, pipe->selection.phase, buf_string(&names));
	buf_free(&names);
	return -1;
}

static int check_phases(const struct pipeline *pipe, const struct replay *replay, bool ranged)
{
	const char *phase = pipe->selection.phase;

	if (pipe->phases.flaw && pipe->phases.nr && (phase || pipe->phases.keeps_totals))
		note("warning: the phases of %s are doubtful, as %s", replay->in->name,
		     pipe->phases.flaw);
	if (!phase || pipe->closed)
		return 0;
	if (!pipe->phases.selected)
		return no_such_phase(pipe, replay);
	if (!pipe->summary.nr_runs)
		return fail("%s has the phase '%s', but nothing was counted in it%s", replay->in->name,
			    phase, ranged ? " in the range given to --time" : "");
	return 0;
}

int pipeline_replay(struct pipeline *pipe, struct replay *replay, struct sink *sinks)
{
	bool ranged = pipe->selection.from || pipe->selection.to;

	if (pipeline_begin(pipe, sinks))
		return -1;
	if (ranged && !replay->plan.interval)
		return fail("%s holds only totals, so --time has nothing to choose from",
			    replay->in->name);
	if (drain(pipe, replay) || check_phases(pipe, replay, ranged))
		return -1;
	if (!pipe->closed && !pipe->summary.nr_runs)
		return fail("%s holds no whole interval%s", replay->in->name,
			    ranged ? " in the range given to --time" : "");
	return 0;
}
