// SPDX-License-Identifier: GPL-2.0
/*
 * Replaying a recording. Readings are cumulative, so a damaged line costs no
 * counts: it is reported and left out, and the next interval is longer.
 */
#include <ctype.h>
#include <stdlib.h>

#include "source/recording/format.h"
#include "source/recording/reader.h"

#define COMMON_FIELDS	2	/* the line's number and its run */
#define FIELD_WIDTH	21
#define MAX_COMPLAINTS	20

struct recording {
	struct replay replay;
	u32 header_sum;
	size_t interval_fields;

	char kind;		/* of a line that is parsed but not yet used, or 0 */
	u64 *fields;
	u64 next_number;
	u64 run;		/* the one that is open, or 0 */
	int nr_complaints;
	bool after_damage;
	bool finished;
	bool ended;
};

static size_t fields_of(const struct recording *rec, char kind)
{
	switch (kind) {
	case LINE_BEGIN:
		return COMMON_FIELDS + 1;
	case LINE_INTERVAL:
		return rec->interval_fields;
	case LINE_END:
		return COMMON_FIELDS + 4;
	case LINE_FINISH:
		return COMMON_FIELDS;
	default:
		return 0;
	}
}

/* " DIGITS". Returns what follows, or NULL. */
static const char *parse_field(const char *text, u64 *field)
{
	const char *first = ++text;
	u64 value = 0;

	if (first[-1] != ' ')
		return NULL;
	for (; *text >= '0' && *text <= '9'; text++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *text - '0', &value))
			return NULL;
	*field = value;
	return text > first ? text : NULL;
}

static bool parse_line(struct recording *rec)
{
	const struct input *in = rec->replay.in;
	size_t nr = fields_of(rec, *in->line), body = in->len - 1 - CHECKSUM_DIGITS;
	const char *at = in->line + 1;
	u64 sum;

	if (!nr || in->len <= 1 + CHECKSUM_DIGITS || in->line[body] != ' ' ||
	    !parse_u64(in->line + body + 1, 16, &sum) ||
	    sum != checksum(rec->header_sum, in->line, body))
		return false;
	for (size_t i = 0; at && i < nr; i++)
		at = parse_field(at, &rec->fields[i]);
	return at == in->line + body && (rec->fields[1] || *in->line == LINE_FINISH);
}

static int complain(struct recording *rec, const char *what)
{
	rec->replay.damaged = true;
	if (++rec->nr_complaints > MAX_COMPLAINTS)
		return input_fail(rec->replay.in, "too much of the recording is damaged: giving up");
	input_note(rec->replay.in, "%s", what);
	return 0;
}

/* Returns 1 if the current line is the next sound one, 0 to pass over it, or -1. */
static int judge_line(struct recording *rec)
{
	const struct input *in = rec->replay.in;
	bool after_damage = rec->after_damage;

	if (rec->finished)
		return complain(rec, "text after the end of the recording is left out");
	rec->after_damage = !parse_line(rec);
	if (rec->after_damage && in->unfinished)
		return 0;
	if (rec->after_damage && rec->next_number == 1)
		return input_fail(in, "wrong checksum: this line or the header above it is damaged");
	if (rec->after_damage)
		return complain(rec, "this line is damaged, and is left out");
	if (rec->fields[0] < rec->next_number)
		return complain(rec, "this line is damaged: it is a repeat or out of order, and is left out");
	if (rec->fields[0] > rec->next_number && !after_damage &&
	    complain(rec, "the recording is damaged: lines are missing before this one"))
		return -1;
	rec->next_number = rec->fields[0] + 1;
	return 1;
}

static void reach_end(struct recording *rec)
{
	const struct input *in = rec->replay.in;

	rec->ended = true;
	rec->replay.cut = !rec->finished;
	if (rec->replay.cut)
		input_note(in, "warning: the recording is cut short here; every whole interval is used");
	else if (in->unfinished)
		input_note(in, "warning: the last line end is cut off; nothing else is missing");
}

/* As input_line(). Blanks that a paste or an editor has left at its end are no damage. */
static int trimmed_line(struct input *in)
{
	int ret = input_line(in);

	while (ret > 0 && in->len && isblank((unsigned char)in->line[in->len - 1]))
		in->line[--in->len] = '\0';
	return ret;
}

/* Make the next sound line current, unless the file has ended. */
static int advance(struct recording *rec)
{
	struct input *in = rec->replay.in;

	while (!rec->kind && !rec->ended) {
		int ret = trimmed_line(in);

		if (!ret)
			reach_end(rec);
		else if (ret > 0)
			ret = in->len ? judge_line(rec) : 0;
		if (ret < 0)
			return -1;
		if (ret)
			rec->kind = *in->line;
	}
	return 0;
}

static void load_snapshot(struct replay *replay, const u64 *field)
{
	struct reading *reading = replay->snapshot.readings;
	const struct run *run = &replay->run;

	replay->snapshot.seq = *field++;
	replay->snapshot.time = *field++;
	replay->snapshot.wall = *field++;
	for (int place = 0; place < run->nr_places; place++) {
		for (int i = 0; i < run->nr_events; i++, reading++) {
			if (!is_stored(&run->events[i], place))
				continue;
			reading->count = *field++;
			reading->enabled = *field++;
			reading->running = *field++;
			reading->flags = flags_from_stored(*field++);
		}
	}
}

static enum replay_step end_run(struct recording *rec, struct outcome outcome)
{
	rec->replay.outcome = outcome;
	rec->run = 0;
	return REPLAY_RUN_END;
}

static enum replay_step recording_next(struct replay *replay)
{
	struct recording *rec = container_of(replay, struct recording, replay);
	const u64 *field = rec->fields + COMMON_FIELDS;

	for (;;) {
		char kind;

		if (advance(rec))
			return REPLAY_ERROR;
		kind = rec->kind;
		/* The run's own last line was lost. */
		if (rec->run && (!kind || kind == LINE_FINISH || rec->fields[1] != rec->run))
			return end_run(rec, (struct outcome){});
		if (!kind)
			return REPLAY_END;

		rec->kind = 0;
		rec->finished = kind == LINE_FINISH;
		rec->run = rec->finished ? 0 : rec->fields[1];
		if (kind == LINE_INTERVAL) {
			load_snapshot(replay, field);
			return REPLAY_SNAPSHOT;
		}
		if (kind == LINE_END)
			return end_run(rec, (struct outcome){
				.status = (int)(field[0] & 0xff),
				.has_usage = field[1],
				.user = field[2],
				.system = field[3],
			});
	}
}

static void recording_close(struct replay *replay)
{
	struct recording *rec = container_of(replay, struct recording, replay);

	free(replay->snapshot.readings);
	run_free(&replay->run);
	free(rec->fields);
	free(rec);
}

static const struct replay_ops recording_ops = {
	.next = recording_next,
	.close = recording_close,
};

struct replay *recording_open(struct input *in)
{
	struct recording *rec = xcalloc(1, sizeof(*rec));
	struct replay *replay = &rec->replay;
	const struct run *run = &replay->run;

	replay->ops = &recording_ops;
	replay->in = in;
	run_init(&replay->run);
	in->max_line = MAX_HEADER;
	if (trimmed_line(in) <= 0 || header_read(in, &replay->run)) {
		recording_close(replay);
		return NULL;
	}
	rec->header_sum = checksum(CHECKSUM_SEED, in->line, in->len);
	rec->next_number = 1;
	rec->interval_fields = COMMON_FIELDS + 3;
	for (int place = 0; place < run->nr_places; place++)
		for (int i = 0; i < run->nr_events; i++)
			rec->interval_fields += is_stored(&run->events[i], place) ? 4 : 0;
	rec->fields = xcalloc(rec->interval_fields + fields_of(rec, LINE_END), sizeof(u64));
	replay->snapshot.readings = xcalloc((size_t)run->nr_places * run->nr_events,
					    sizeof(struct reading));
	in->max_line = MAX_LINE + rec->interval_fields * FIELD_WIDTH;
	return replay;
}
