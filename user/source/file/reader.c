// SPDX-License-Identifier: GPL-2.0
/*
 * A recording's lines: which are sound, and what each kind means. Readings are cumulative, so a
 * damaged line costs no counts: it is reported and left out, and the next interval is longer.
 */
#include <ctype.h>
#include <stdlib.h>

#include "util/compress.h"
#include "source/file/format.h"
#include "source/file/header.h"
#include "source/file/reader.h"
#include "source/file/samples.h"

#define FIELD_WIDTH	21
#define MAX_COMPLAINTS	20
#define DAMAGED_LINE	"this line is damaged, and is left out"
#define BEFORE_VERSION	RECORDING_MAGIC ",\"version\":"

/* The fields of a line of readings: those before the counters', and those of each counter. */
#define HEAD_FIELDS		4
#define COUNTER_FIELDS		5
#define END_FIELDS		4	/* and then the resources, if they are known */
#define LOAD_FIELDS		3
#define V1_HEAD_FIELDS		3
#define V1_COUNTER_FIELDS	4

struct line {
	char kind;		/* 0 if there is none */
	u64 number, run;
	u64 *fields;		/* the numbers after RUN */
	size_t nr_fields, room;
	const char *rest;	/* what follows them, such as a JSON object; or empty */
};

struct recording {
	struct replay replay;
	struct targets *targets;	/* as they are at this line: the plan's, and from the first on @own */
	struct targets own;
	int nr_readings;	/* that the snapshot has room for */
	size_t task_counters;	/* with --by, the stored ones of each task, once one has come */
	struct samples_read sampled;	/* if the plan has sampling */
	int version;
	u32 header_sum;

	struct line line;
	u64 last_number;
	u64 run;		/* the one that is open, or 0 */
	u64 delivered;		/* the SEQ of its last snapshot */
	int nr_complaints;
	bool after_damage;	/* the line before had a wrong checksum */
	bool lost;		/* a line was left out since the last readings */
	bool finished, at_end;	/* LINE_FINISH has come; the input has ended */
};

/* As input_line(). Blanks that a paste or an editor has left at its end are no damage. */
static int trimmed_line(struct input *in)
{
	int ret = input_line(in);

	while (ret > 0 && in->len && isblank((unsigned char)in->line[in->len - 1]))
		in->line[--in->len] = '\0';
	return ret;
}

/* " DIGITS". Returns what follows, or NULL. */
static inline const char *parse_field(const char *text, u64 *field)
{
	const char *first = text + 1;
	u64 value = 0, digit;

	if (*text != ' ')
		return NULL;
	for (text = first; (digit = (u64)(unsigned char)*text - '0') < 10; text++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return NULL;
	*field = value;
	return text > first ? text : NULL;
}

static bool parse_line(struct line *line, const struct input *in, u32 header_sum)
{
	size_t body = in->len - 1 - CHECKSUM_DIGITS, nr = 0;
	const char *at, *next;
	u64 sum;

	if (in->len <= 1 + CHECKSUM_DIGITS || in->line[body] != ' ' ||
	    !parse_u64(in->line + body + 1, 16, &sum) ||
	    sum != checksum(header_sum, in->line, body) || !isalpha((unsigned char)*in->line))
		return false;
	in->line[body] = '\0';
	at = parse_field(in->line + 1, &line->number);
	at = at ? parse_field(at, &line->run) : NULL;
	if (!at)
		return false;
	if (line->room < body / 2) {
		line->room = body / 2;
		line->fields = xreallocarray(line->fields, line->room, sizeof(*line->fields));
	}
	for (; (next = parse_field(at, &line->fields[nr])); at = next)
		nr++;
	line->nr_fields = nr;
	line->rest = at;
	return line->run || *in->line == LINE_FINISH;
}

/* Returns 0, or -1 if it is one time too many. */
static int complain(struct recording *rec, const char *what)
{
	rec->replay.damaged = true;
	if (++rec->nr_complaints > MAX_COMPLAINTS)
		return input_fail(rec->replay.in, "too much of the recording is damaged: giving up");
	input_note(rec->replay.in, "%s", what);
	return 0;
}

static int report_damage(struct recording *rec)
{
	const struct input *in = rec->replay.in;
	bool was_lost = rec->lost;

	rec->after_damage = true;
	rec->lost = true;
	if (in->unfinished)
		return 0;
	if (!rec->last_number && !in->decompressor)
		return input_fail(in, "wrong checksum: this line or the header above it is damaged");
	if (!in->decompressor)
		return complain(rec, DAMAGED_LINE);
	/* One wrong byte spoils many of the lines after it. */
	return was_lost && rec->nr_complaints ? 0 :
	       complain(rec, "the compressed data is damaged here, so up to a minute is one interval");
}

/* Make the input's line the current one, if it is sound and in order. Returns 0 or -1. */
static int check_line(struct recording *rec)
{
	bool after_damage = rec->after_damage, skips;

	if (rec->finished)
		return complain(rec, "text after the end of the recording is left out");
	if (!parse_line(&rec->line, rec->replay.in, rec->header_sum))
		return report_damage(rec);
	rec->after_damage = false;
	if (rec->line.number <= rec->last_number)
		return complain(rec, "this line is damaged: it is a repeat or out of order, and is left out");
	skips = rec->line.number > rec->last_number + 1;
	rec->lost |= skips;
	rec->last_number = rec->line.number;
	rec->line.kind = *rec->replay.in->line;
	return !skips || after_damage ? 0 :
	       complain(rec, "the recording is damaged: lines are missing before this one");
}

static void reach_end(struct recording *rec)
{
	const struct input *in = rec->replay.in;

	rec->at_end = true;
	rec->replay.cut = !rec->finished && !rec->replay.is_growing;
	if (rec->replay.cut)
		input_note(in, "warning: the recording is cut short here; every whole interval is used");
	else if (in->unfinished)
		input_note(in, "warning: the last line end is cut off; nothing else is missing");
}

/* Unless there is a current line, find the next one. Returns 0 or -1. */
static int advance(struct recording *rec)
{
	while (!rec->line.kind && !rec->at_end) {
		int ret = trimmed_line(rec->replay.in);

		if (ret < 0 || (ret && rec->replay.in->len && check_line(rec)))
			return -1;
		if (!ret)
			reach_end(rec);
	}
	return 0;
}

/* The line makes no sense. Here and below, RECORD_NONE is a line that gives no record. */
static enum record_type reject(struct recording *rec)
{
	rec->lost = true;
	return complain(rec, DAMAGED_LINE) ? RECORD_ERROR : RECORD_NONE;
}

static struct snapshot *snapshot_of(struct recording *rec)
{
	return &rec->replay.source.record.snapshot;
}

static size_t stored_on(const struct plan *plan, const struct target *target)
{
	size_t nr = 0;

	for_each_counter(counter, target)
		nr += is_stored(plan, counter);
	return nr;
}

static void make_room(struct recording *rec)
{
	size_t most_fields = rec->targets->nr + (size_t)COUNTER_FIELDS * rec->targets->nr_readings;

	snapshot_grow(snapshot_of(rec), rec->nr_readings, rec->targets->nr_readings);
	rec->nr_readings = rec->targets->nr_readings;
	rec->replay.in->max_line = MAX_LINE + FIELD_WIDTH * most_fields;
}

static enum record_type load_version1(struct recording *rec, bool on_demand)
{
	struct snapshot *snapshot = snapshot_of(rec);
	const struct plan *plan = &rec->replay.plan;
	const u64 *field = rec->line.fields;
	size_t nr_fields = V1_HEAD_FIELDS;

	for_each_target(target, rec->targets)
		nr_fields += V1_COUNTER_FIELDS * stored_on(plan, target);
	if (rec->line.nr_fields != nr_fields)
		return reject(rec);
	snapshot->seq = *field++;
	snapshot->time = *field++;
	snapshot->wall = *field++;
	snapshot->on_demand = on_demand;
	for_each_target(target, rec->targets) {
		for_each_counter(counter, target) {
			struct reading *reading = &snapshot->readings[counter->reading];

			if (!is_stored(plan, counter))
				continue;
			reading->count = *field++;
			reading->enabled = *field++;
			reading->running = *field++;
			reading->flags = *field++ & READING_STORED;
			/* This version stores the one flag only together with the other. */
			if (reading->flags & READING_FAULTY)
				reading->flags &= ~READING_DEAD;
		}
	}
	return RECORD_SNAPSHOT;
}

/* NULL if no target has @index. */
static struct target *target_at(const struct recording *rec, u64 index)
{
	const struct targets *targets = rec->targets;

	return index < (u64)targets->nr && !targets->list[index].gone ? &targets->list[index] : NULL;
}

/*
 * Whether the line is its head and then, for some targets, all of their fields. The line that
 * brought a task may have been damaged, and that must not cost all the lines after it.
 */
static bool fits_targets(const struct recording *rec)
{
	size_t at = HEAD_FIELDS;

	while (at < rec->line.nr_fields) {
		const struct target *target = target_at(rec, rec->line.fields[at]);

		if (!target && !(rec->replay.damaged && rec->task_counters))
			return false;
		at += 1 + COUNTER_FIELDS * (target ? stored_on(&rec->replay.plan, target) :
						     rec->task_counters);
	}
	return at == rec->line.nr_fields;
}

/* @mask is all ones if the fields are differences, and zero if they replace what there is. */
static const u64 *load_target(struct recording *rec, const u64 *field, u64 mask)
{
	const struct target *target = target_at(rec, *field++);

	if (!target) {
		rec->lost = true;
		return field + COUNTER_FIELDS * rec->task_counters;
	}
	for_each_counter(counter, target) {
		struct reading *reading = &snapshot_of(rec)->readings[counter->reading];

		if (!is_stored(&rec->replay.plan, counter))
			continue;
		reading->count = (reading->count & mask) + field[0];
		reading->enabled = (reading->enabled & mask) + field[1];
		reading->running = (reading->running & mask) + field[1] - field[2];
		reading->starved = (reading->starved & mask) + field[3];
		reading->flags |= field[4] & READING_STORED;
		field += COUNTER_FIELDS;
	}
	return field;
}

/* A line leaves out the tasks that slept, so the next one may not make up for a lost one. */
static void doubt_tasks(struct recording *rec)
{
	for_each_target(target, rec->targets)
		if (target->task.kind == plan_split_by(&rec->replay.plan))
			for_each_counter(counter, target)
				snapshot_of(rec)->readings[counter->reading].flags |= READING_FAULTY;
}

static enum record_type load_readings(struct recording *rec, bool differences)
{
	const u64 *field = rec->line.fields, *end = field + rec->line.nr_fields;
	struct snapshot *snapshot = snapshot_of(rec);
	u64 mask = differences ? UINT64_MAX : 0;

	/* What these would be added to is lost, but the next whole readings make up for it. */
	if (differences && rec->lost)
		return RECORD_NONE;
	if (!fits_targets(rec))
		return reject(rec);
	snapshot->seq = (snapshot->seq & mask) + *field++;
	snapshot->time = (snapshot->time & mask) + *field++;
	snapshot->wall = (snapshot->wall & mask) + *field++;
	snapshot->paused = (snapshot->paused & mask) + *field++;
	for (int i = 0; i < rec->nr_readings; i++)
		snapshot->readings[i].flags = 0;
	while (field < end)
		field = load_target(rec, field, mask);
	if (rec->lost && rec->replay.plan.split)
		doubt_tasks(rec);
	rec->sampled.samples.lost += rec->lost;
	rec->lost = false;
	/* Readings between two deadlines, as at a phase's mark, end no interval. */
	snapshot->on_demand = snapshot->seq == rec->delivered;
	rec->delivered = snapshot->seq;
	return RECORD_SNAPSHOT;
}

static bool target_comes(struct recording *rec, int index)
{
	const struct plan *plan = &rec->replay.plan;
	bool valid = header_read_target(rec->line.rest, plan, rec->targets, index);

	/* One that was refused halfway has added readings too. */
	make_room(rec);
	if (valid && plan->split)
		rec->task_counters = stored_on(plan, &rec->targets->list[index]);
	for_each_counter(counter, &rec->targets->list[index])
		snapshot_of(rec)->readings[counter->reading] = (struct reading){};
	return valid;
}

/* The next run starts from zero, and without the targets that came during this one. */
static enum record_type end_run(struct recording *rec, struct outcome outcome)
{
	for (int i = 0; i < rec->targets->nr; i++)
		if (rec->targets->list[i].since)
			targets_go(rec->targets, i);
	snapshot_clear(snapshot_of(rec), rec->nr_readings);
	rec->replay.source.record.outcome = outcome;
	rec->run = 0;
	rec->delivered = 0;
	return RECORD_RUN_END;
}

/* The kinds that version 1 lacks, or has in another form. */
static enum record_type use_version2(struct recording *rec, char kind)
{
	u64 index = rec->line.nr_fields ? rec->line.fields[0] : UINT64_MAX;

	switch (kind) {
	case LINE_INTERVAL:
	case LINE_DIFFERENCE:
		return load_readings(rec, kind == LINE_DIFFERENCE);
	case LINE_TARGET:
		return index < MAX_TARGETS && target_comes(rec, (int)index) ? RECORD_NONE :
									      reject(rec);
	case LINE_GONE:
		if (index >= (u64)rec->targets->nr)
			return reject(rec);
		targets_go(rec->targets, (int)index);
		return RECORD_NONE;
	case LINE_NAME:
		if (rec->replay.plan.split && target_at(rec, index))
			header_read_name(rec->line.rest, target_at(rec, index));
		return RECORD_NONE;
	}
	if (rec->sampled.plan &&
	    !samples_read_line(&rec->sampled, kind, rec->line.fields, rec->line.nr_fields, rec->line.rest))
		return reject(rec);
	return islower((unsigned char)kind) ? RECORD_NONE :
	       input_fail(rec->replay.in,
			  "this pstat-read does not know lines of kind %c: use a newer one", kind);
}

static struct outcome outcome_of(const struct line *line)
{
	struct outcome outcome = {
		.status = (int)(line->fields[0] & 0xff),
		.has_usage = line->fields[1],
		.user = line->fields[2],
		.system = line->fields[3],
		.has_resources = line->nr_fields >= END_FIELDS + NR_RESOURCES,
	};

	if (outcome.has_resources)
		memcpy(outcome.resources, line->fields + END_FIELDS, sizeof(outcome.resources));
	return outcome;
}

static enum record_type use_line(struct recording *rec, char kind)
{
	const struct line *line = &rec->line;

	switch (kind) {
	case LINE_BEGIN:
		return line->nr_fields ? RECORD_NONE : reject(rec);
	case LINE_MARK:
		return rec->run && header_read_mark(line->rest, &rec->replay.source.record.mark) ?
		       RECORD_MARK : reject(rec);
	case LINE_END:
		return line->nr_fields < END_FIELDS ? reject(rec) : end_run(rec, outcome_of(line));
	case LINE_FINISH:
		rec->finished = true;
		if (line->nr_fields >= LOAD_FIELDS)
			rec->replay.load = (struct machine_load){ line->fields[0], line->fields[1], line->fields[2] };
		return RECORD_NONE;
	}
	if (rec->version > 1)
		return use_version2(rec, kind);
	if (kind != LINE_INTERVAL && kind != LINE_V1_INTERIM)
		return reject(rec);
	return load_version1(rec, kind == LINE_V1_INTERIM);
}

static enum record_type recording_next(struct source *source)
{
	struct recording *rec = container_of(source, struct recording, replay.source);
	enum record_type type = RECORD_NONE;

	if (rec->targets != &rec->own) {
		targets_copy(&rec->own, rec->targets);
		rec->targets = &rec->own;
		source->record.targets = &rec->own;
	}
	if (rec->sampled.plan && source->record.type != RECORD_MARK)
		samples_clear(&rec->sampled.samples);
	while (type == RECORD_NONE) {
		char kind;

		if (advance(rec))
			return RECORD_ERROR;
		kind = rec->line.kind;
		/* The run's own last line was lost. */
		if (rec->run && (!kind || kind == LINE_FINISH || rec->line.run != rec->run))
			return end_run(rec, (struct outcome){});
		if (!kind)
			break;
		rec->line.kind = 0;
		if (kind != LINE_FINISH && (isupper((unsigned char)kind) || kind == LINE_V1_INTERIM))
			rec->run = rec->line.run;
		type = use_line(rec, kind);
	}
	return type;
}

static void recording_close(struct source *source)
{
	struct recording *rec = container_of(source, struct recording, replay.source);

	if (rec->sampled.plan)
		samples_read_free(&rec->sampled);
	free(rec->line.fields);
	free(source->record.snapshot.readings);
	targets_free(&rec->own);
	plan_free(&rec->replay.plan);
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

static int read_header(struct recording *rec, struct input *in)
{
	in->max_line = MAX_HEADER;
	if (trimmed_line(in) <= 0)
		return -1;
	if (strstr(in->line, "}\rB 1 "))
		return input_fail(in, "its lines end with a carriage return alone: mend them with tr '\\r' '\\n'");
	rec->version = header_read(in, &rec->replay.plan);
	if (rec->version < 0)
		return -1;
	/* The checksums of version 1 are those of a header that says so. */
	if (rec->version == 1 && skip_prefix(in->line, BEFORE_VERSION "2"))
		in->line[strlen(BEFORE_VERSION)] = '1';
	rec->header_sum = checksum(CHECKSUM_SEED, in->line, in->len);
	make_room(rec);
	if (rec->replay.plan.sampling.plan) {
		samples_read_init(&rec->sampled, rec->replay.plan.sampling.plan);
		rec->replay.source.record.samples = &rec->sampled.samples;
	}
	/* The first line's checksum covers the header, whose formulas are about to be trusted. */
	return advance(rec);
}

struct replay *recording_open(struct input *in)
{
	struct recording *rec = xcalloc(1, sizeof(*rec));
	struct replay *replay = &rec->replay;

	replay->source.ops = &recording_ops;
	replay->source.plan = &replay->plan;
	replay->in = in;
	plan_init(&replay->plan);
	rec->targets = &replay->plan.targets;
	if (!read_header(rec, in))
		return replay;
	recording_close(&replay->source);
	return NULL;
}
