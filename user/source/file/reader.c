// SPDX-License-Identifier: GPL-2.0
/* What each kind of line in a recording means. */
#include <ctype.h>
#include <stdlib.h>

#include "util/compress.h"
#include "source/file/format.h"
#include "source/file/header.h"
#include "source/file/reader.h"
#include "source/file/walker.h"

#define FIELD_WIDTH	21

/* The fields of a line of readings: those before the counters', and those of each counter. */
#define V1_HEAD		3
#define V1_COUNTER	4
#define V2_HEAD		4
#define V2_COUNTER	5

struct recording {
	struct replay replay;
	struct walker walker;
	int version;
	u64 run;		/* the one that is open, or 0 */
	u64 delivered;		/* the SEQ of its last snapshot */
	size_t nr_stored;	/* counters that a line has fields for */
	size_t nr_of_owner;	/* with --by, those of each owner, once one has come */
	int nr_readings;	/* that the snapshot has room for */
};

/* What has come of a line. */
enum use {
	USE_ERROR,		/* already printed */
	USE_NONSENSE,
	USE_DONE,
	USE_SNAPSHOT,
	USE_MARK,
	USE_RUN_END,
};

static size_t stored_on(const struct plan *plan, const struct target *target)
{
	size_t nr = 0;

	for_each_counter(counter, target)
		nr += is_stored(plan, counter);
	return nr;
}

static void make_room(struct recording *rec)
{
	struct replay *replay = &rec->replay;
	const struct plan *plan = &replay->plan;

	snapshot_grow(&replay->source.record.snapshot, rec->nr_readings, plan->targets.nr_readings);
	rec->nr_readings = plan->targets.nr_readings;
	replay->in->max_line = MAX_LINE + (size_t)FIELD_WIDTH *
			       (plan->targets.nr + (size_t)V2_COUNTER * plan->targets.nr_readings);
}

static enum use load_version1(struct recording *rec, bool interim)
{
	struct snapshot *snapshot = &rec->replay.source.record.snapshot;
	const struct plan *plan = &rec->replay.plan;
	const u64 *field = rec->walker.fields;

	if (rec->walker.nr_fields != V1_HEAD + V1_COUNTER * rec->nr_stored)
		return USE_NONSENSE;
	snapshot->seq = *field++;
	snapshot->time = *field++;
	snapshot->wall = *field++;
	snapshot->interim = interim;
	for (int i = 0; i < plan->targets.nr; i++) {
		for_each_counter(counter, &plan->targets.list[i]) {
			struct reading *reading = &snapshot->readings[counter->reading];

			if (!is_stored(plan, counter))
				continue;
			reading->count = *field++;
			reading->enabled = *field++;
			reading->running = *field++;
			reading->flags = flags_from_version1(*field++);
		}
	}
	return USE_SNAPSHOT;
}

static bool is_there(const struct plan *plan, u64 index)
{
	return index < (u64)plan->targets.nr && !plan->targets.list[index].gone;
}

/*
 * Whether the line is its head and then, for some targets, all of their fields. The line that
 * brought an owner may have been damaged, and that must not cost all the lines after it.
 */
static bool fits_targets(const struct recording *rec)
{
	const struct walker *walker = &rec->walker;
	const struct plan *plan = &rec->replay.plan;
	size_t at = V2_HEAD;

	while (at < walker->nr_fields) {
		u64 index = walker->fields[at];

		if (is_there(plan, index))
			at += 1 + V2_COUNTER * stored_on(plan, &plan->targets.list[index]);
		else if (rec->replay.damaged && rec->nr_of_owner)
			at += 1 + V2_COUNTER * rec->nr_of_owner;
		else
			return false;
	}
	return at == walker->nr_fields;
}

/* @kept is all ones if the fields are differences, and zero if they replace what there is. */
static const u64 *load_target(struct replay *replay, const u64 *field, u64 kept)
{
	const struct target *target = &replay->plan.targets.list[*field++];

	for_each_counter(counter, target) {
		struct reading *reading = &replay->source.record.snapshot.readings[counter->reading];

		if (!is_stored(&replay->plan, counter))
			continue;
		reading->count = (reading->count & kept) + field[0];
		reading->enabled = (reading->enabled & kept) + field[1];
		reading->running = (reading->running & kept) + field[1] - field[2];
		reading->starved = (reading->starved & kept) + field[3];
		reading->flags |= field[4] & READING_STORED;
		field += V2_COUNTER;
	}
	return field;
}

/* A line leaves out the owners that rested, so the next one may not make up for a lost one. */
static void doubt_details(struct recording *rec)
{
	const struct plan *plan = &rec->replay.plan;

	for (int i = 0; plan->split && i < plan->targets.nr; i++)
		if (plan->targets.list[i].task.kind == plan_split_by(plan))
			for_each_counter(counter, &plan->targets.list[i])
				rec->replay.source.record.snapshot.readings[counter->reading].flags |= READING_FAULTY;
}

static const u64 *pass_over_owner(struct recording *rec, const u64 *field)
{
	rec->walker.lost = true;
	return field + 1 + V2_COUNTER * rec->nr_of_owner;
}

static enum use load_version2(struct recording *rec, bool differences)
{
	const u64 *field = rec->walker.fields, *end = field + rec->walker.nr_fields;
	struct snapshot *snapshot = &rec->replay.source.record.snapshot;
	u64 kept = differences ? UINT64_MAX : 0;

	/* What these would be added to is lost, but the next whole readings make up for it. */
	if (differences && rec->walker.lost)
		return USE_DONE;
	if (!fits_targets(rec))
		return USE_NONSENSE;
	snapshot->seq = (snapshot->seq & kept) + *field++;
	snapshot->time = (snapshot->time & kept) + *field++;
	snapshot->wall = (snapshot->wall & kept) + *field++;
	snapshot->paused = (snapshot->paused & kept) + *field++;
	for (int i = 0; i < rec->nr_readings; i++)
		snapshot->readings[i].flags = 0;
	while (field < end)
		field = is_there(&rec->replay.plan, *field) ? load_target(&rec->replay, field, kept) :
							      pass_over_owner(rec, field);
	if (rec->walker.lost)
		doubt_details(rec);
	rec->walker.lost = false;
	/* Readings between two deadlines, as at a phase's mark, end no interval. */
	snapshot->interim = snapshot->seq == rec->delivered;
	rec->delivered = snapshot->seq;
	return USE_SNAPSHOT;
}

static enum use target_comes(struct recording *rec)
{
	const struct walker *walker = &rec->walker;
	struct plan *plan = &rec->replay.plan;
	bool valid = walker->nr_fields && walker->fields[0] < MAX_TARGETS &&
		     header_read_target(walker->rest, plan, (int)walker->fields[0]);

	/* One that was refused halfway has added readings too. */
	make_room(rec);
	if (!valid)
		return USE_NONSENSE;
	if (plan->split)
		rec->nr_of_owner = stored_on(plan, &plan->targets.list[walker->fields[0]]);
	for_each_counter(counter, &plan->targets.list[walker->fields[0]])
		rec->replay.source.record.snapshot.readings[counter->reading] = (struct reading){};
	return USE_DONE;
}

static enum use target_goes(struct recording *rec)
{
	const struct walker *walker = &rec->walker;

	if (!walker->nr_fields || walker->fields[0] >= (u64)rec->replay.plan.targets.nr)
		return USE_NONSENSE;
	targets_go(&rec->replay.plan.targets, (int)walker->fields[0]);
	return USE_DONE;
}

static enum use target_is_renamed(struct recording *rec)
{
	const struct walker *walker = &rec->walker;
	struct plan *plan = &rec->replay.plan;

	if (walker->nr_fields && is_there(plan, walker->fields[0]))
		header_read_name(walker->rest, &plan->targets.list[walker->fields[0]]);
	return USE_DONE;
}

/* A later writer of version 2 may add fields after these. */
static bool has_fields(const struct recording *rec, size_t nr)
{
	return rec->version > 1 ? rec->walker.nr_fields >= nr : rec->walker.nr_fields == nr;
}

static enum use use_line(struct recording *rec, char kind)
{
	const u64 *field = rec->walker.fields;

	if (kind == LINE_MARK)
		return rec->run && header_read_mark(rec->walker.rest, &rec->replay.source.record.mark) ?
		       USE_MARK : USE_NONSENSE;
	if (rec->version == 1 && *rec->walker.rest)
		return USE_NONSENSE;
	switch (kind) {
	case LINE_BEGIN:
		return has_fields(rec, 1) ? USE_DONE : USE_NONSENSE;
	case LINE_INTERVAL:
		return rec->version == 1 ? load_version1(rec, false) : load_version2(rec, false);
	case LINE_END:
		if (!has_fields(rec, 4))
			return USE_NONSENSE;
		rec->replay.source.record.outcome = (struct outcome){
			.status = (int)(field[0] & 0xff),
			.has_usage = field[1],
			.user = field[2],
			.system = field[3],
		};
		return USE_RUN_END;
	case LINE_FINISH:
		rec->walker.finished = has_fields(rec, 0);
		return rec->walker.finished ? USE_DONE : USE_NONSENSE;
	}
	if (rec->version == 1)
		return kind == LINE_CUT ? load_version1(rec, true) : USE_NONSENSE;
	if (kind == LINE_DIFFERENCE)
		return load_version2(rec, true);
	if (kind == LINE_TARGET || kind == LINE_GONE)
		return kind == LINE_TARGET ? target_comes(rec) : target_goes(rec);
	if (kind == LINE_NAME && rec->replay.plan.split)
		return target_is_renamed(rec);
	if (islower((unsigned char)kind))
		return USE_DONE;
	input_note(rec->replay.in,
		   "this pstat-read does not know lines of kind %c: use a newer one", kind);
	return USE_ERROR;
}

/* The next run starts from zero, and without the targets that came during this one. */
static enum record_type end_run(struct recording *rec)
{
	struct plan *plan = &rec->replay.plan;

	for (int i = 0; i < plan->targets.nr; i++)
		if (plan->targets.list[i].since)
			targets_go(&plan->targets, i);
	snapshot_clear(&rec->replay.source.record.snapshot, rec->nr_readings);
	rec->run = 0;
	rec->delivered = 0;
	return RECORD_RUN_END;
}

static enum record_type recording_next(struct source *source)
{
	struct replay *replay = container_of(source, struct replay, source);
	struct recording *rec = container_of(replay, struct recording, replay);
	struct walker *walker = &rec->walker;
	enum use use = USE_DONE;

	while (use == USE_DONE) {
		char kind;

		if (walker_advance(walker))
			return RECORD_ERROR;
		kind = walker->kind;
		/* The run's own last line was lost. */
		if (rec->run && (!kind || kind == LINE_FINISH || walker->run != rec->run)) {
			replay->source.record.outcome = (struct outcome){};
			return end_run(rec);
		}
		if (!kind)
			return RECORD_NONE;
		walker->kind = 0;
		use = use_line(rec, kind);
		if (use == USE_NONSENSE)
			use = walker_reject(walker) ? USE_ERROR : USE_DONE;
		else if (isupper((unsigned char)kind) || use == USE_SNAPSHOT)
			rec->run = kind == LINE_FINISH ? 0 : walker->run;
	}
	if (use == USE_RUN_END)
		return end_run(rec);
	if (use == USE_MARK)
		return RECORD_MARK;
	return use == USE_SNAPSHOT ? RECORD_SNAPSHOT : RECORD_ERROR;
}

static void recording_close(struct source *source)
{
	struct replay *replay = container_of(source, struct replay, source);
	struct recording *rec = container_of(replay, struct recording, replay);

	walker_free(&rec->walker);
	free(replay->source.record.snapshot.readings);
	plan_free(&replay->plan);
	free(rec);
}

static const struct source_ops recording_ops = {
	.next = recording_next,
	.close = recording_close,
};

int recording_recognise(struct input *in)
{
	int ret = in->decompressor ? 0 : input_starts_with(in, COMPRESSED_MAGIC);

	if (ret > 0)
		input_decompress(in);
	ret = ret < 0 ? -1 : input_starts_with(in, RECORDING_MAGIC);
	if (!ret && in->decompressor)
		return fail("%s is compressed, but is no recording, or is cut short or damaged inside its header; unpack perf's output first, with zstd -d",
			    in->name);
	return ret;
}

struct replay *recording_open(struct input *in)
{
	struct recording *rec = xcalloc(1, sizeof(*rec));
	struct replay *replay = &rec->replay;
	struct plan *plan = &replay->plan;

	replay->source.ops = &recording_ops;
	replay->source.plan = &replay->plan;
	replay->in = in;
	plan_init(plan);
	rec->version = walker_init(&rec->walker, replay) ?: header_read(in, plan);
	if (rec->version < 0) {
		recording_close(&replay->source);
		return NULL;
	}
	if (rec->version == 1)
		walker_take_as_version1(&rec->walker);
	for (int i = 0; i < plan->targets.nr; i++)
		rec->nr_stored += stored_on(plan, &plan->targets.list[i]);
	make_room(rec);
	/* The first line's checksum covers the header, whose formulas are about to be trusted. */
	if (walker_advance(&rec->walker)) {
		recording_close(&replay->source);
		return NULL;
	}
	return replay;
}
