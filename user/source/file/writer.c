// SPDX-License-Identifier: GPL-2.0
/* Appending lines to a recording. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/digits.h"
#include "source/file/format.h"
#include "source/file/header.h"
#include "source/file/writer.h"

/* A truncation or a kill loses the last block of a compressed file, and a wrong byte its frame. */
#define BLOCK_TIME	(500 * NSEC_PER_MSEC)
#define FRAME_TIME	(60 * NSEC_PER_SEC)

static int open_file(struct recorder *recorder, const char *path)
{
	struct stream *stream = &recorder->stream;

	if (!strcmp(path, "-"))
		return stream_adopt(stream, STDOUT_FILENO);
	if (!lockfile_applies(path))
		return stream_open(stream, path, false);
	recorder->locked = true;
	if (lockfile_open(&recorder->lock, path))
		return -1;
	stream->path = path;
	stream->fd = fcntl(recorder->lock.fd, F_DUPFD_CLOEXEC, 0);
	return stream->fd < 0 ? fail("cannot write to %s: %s", path, strerror(errno)) : 0;
}

static int write_lines(struct recorder *recorder)
{
	int ret = stream_flush(&recorder->stream);

	return ret == STREAM_CLOSED ? fail("nobody reads the recording any more") : ret;
}

static void compress_lines(struct recorder *recorder, bool ends_frame)
{
	if (recorder->compressor)
		compressor_add(recorder->compressor, recorder->lines, ends_frame,
			       &recorder->stream.buf);
	recorder->has_last &= !ends_frame;
}

static int choose_form(struct recorder *recorder, const struct storage *storage)
{
	recorder->adds = storage->store != AGGR_CPU;
	if (recorder->adds && adder_init(&recorder->adder, recorder->plan, storage->store))
		return -1;
	if (recorder->adds)
		recorder->plan = &recorder->adder.sums.plan;
	recorder->lines = storage->compressed ? &recorder->uncompressed : &recorder->stream.buf;
	if (storage->compressed)
		recorder->compressor = compressor_new();
	return 0;
}

int recorder_open(struct recorder *recorder, const char *path, const struct storage *storage,
		  const struct metrics *metrics)
{
	struct buf *lines;

	*recorder = (struct recorder){ .plan = metrics->plan, .stream.fd = -1 };
	if (open_file(recorder, path) || choose_form(recorder, storage))
		return -1;
	if (storage->compressed && isatty(recorder->stream.fd))
		return fail("a compressed recording is not for a terminal: give -o a file, or redirect it");
	lines = recorder->lines;
	header_write(lines, recorder->plan, metrics);
	if (lines->len > MAX_HEADER) {
		lines->len = 0;
		return fail("this run's description is past the limit of %zu bytes: record fewer events or metrics",
			    MAX_HEADER);
	}
	recorder->header_sum = checksum(CHECKSUM_SEED, lines->data, lines->len);
	buf_char(lines, '\n');
	compress_lines(recorder, true);
	return write_lines(recorder);
}

void line_put(struct recorder *recorder, u64 field)
{
	buf_char(recorder->lines, ' ');
	buf_integer(recorder->lines, field);
}

size_t line_begin(struct recorder *recorder, char kind)
{
	size_t start = recorder->lines->len;

	buf_char(recorder->lines, kind);
	line_put(recorder, ++recorder->nr_lines);
	line_put(recorder, recorder->nr_runs);
	return start;
}

void line_end(struct recorder *recorder, size_t start)
{
	struct buf *buf = recorder->lines;
	u32 sum = checksum(recorder->header_sum, buf->data + start, buf->len - start);

	buf_char(buf, ' ');
	for (int digit = CHECKSUM_DIGITS - 1; digit >= 0; digit--)
		buf_char(buf, "0123456789abcdef"[sum >> 4 * digit & 0xf]);
	buf_char(buf, '\n');
}

void recorder_begin_run(struct recorder *recorder, u64 wall)
{
	size_t start;

	recorder->nr_runs++;
	recorder->has_last = false;
	if (recorder->adds)
		adder_restart(&recorder->adder);
	start = line_begin(recorder, LINE_BEGIN);
	line_put(recorder, wall);
	line_end(recorder, start);
}

static void put_difference(struct recorder *recorder, const struct reading *now,
			   const struct reading *last)
{
	u64 enabled = now->enabled - last->enabled;

	line_put(recorder, now->count - last->count);
	line_put(recorder, enabled);
	line_put(recorder, enabled - (now->running - last->running));
	line_put(recorder, now->starved - last->starved);
	line_put(recorder, now->flags & READING_STORED);
}

static void put_target(struct recorder *recorder, char kind, int index, const struct target *target)
{
	size_t start = line_begin(recorder, kind);

	line_put(recorder, index);
	if (kind != LINE_GONE)
		buf_char(recorder->lines, ' ');
	if (kind == LINE_TARGET)
		header_write_target(recorder->lines, target);
	else if (kind == LINE_NAME)
		header_write_name(recorder->lines, target);
	line_end(recorder, start);
}

static void make_room(struct recorder *recorder, const struct targets *targets)
{
	if (recorder->nr_readings < targets->nr_readings) {
		snapshot_grow(&recorder->last, recorder->nr_readings, targets->nr_readings);
		recorder->nr_readings = targets->nr_readings;
	}
	if (recorder->nr_told < targets->nr)
		recorder->told = xreallocarray(recorder->told, targets->nr, sizeof(u64));
	while (recorder->nr_told < targets->nr)
		recorder->told[recorder->nr_told++] = 0;
}

/* Those that have come, gone or changed their names since the last line. */
static void put_changes(struct recorder *recorder, const struct targets *targets)
{
	for (int i = 0; i < targets->nr; i++) {
		const struct target *target = &targets->list[i];

		if (recorder->told[i] != target->since) {
			put_target(recorder, target->gone ? LINE_GONE : LINE_TARGET, i, target);
			for_each_counter(counter, target)
				recorder->last.readings[counter->reading] = (struct reading){};
			recorder->told[i] = target->since;
		} else if (target->renamed) {
			put_target(recorder, LINE_NAME, i, target);
		}
	}
}

/* Most tasks sleep through most intervals, and a line then leaves them out. */
static bool has_slept(const struct target *target, const struct reading *now,
		      const struct reading *last)
{
	for_each_counter(counter, target)
		if (reading_has_news(&now[counter->reading], &last[counter->reading]))
			return false;
	return true;
}

/* Whole readings are the differences from zero. */
static void put_readings(struct recorder *recorder, const struct targets *targets,
			 const struct snapshot *now)
{
	static const struct snapshot origin;
	static const struct reading zero;
	const struct snapshot *last = recorder->has_last ? &recorder->last : &origin;
	size_t start = line_begin(recorder, recorder->has_last ? LINE_DIFFERENCE : LINE_INTERVAL);
	bool whole = !recorder->has_last && (recorder->compressor ||
					     now->time - recorder->whole_time >= FRAME_TIME);

	if (whole)
		recorder->whole_time = now->time;
	line_put(recorder, now->seq - last->seq);
	line_put(recorder, now->time - last->time);
	line_put(recorder, now->wall - last->wall);
	line_put(recorder, now->paused - last->paused);
	for (int i = 0; i < targets->nr; i++) {
		const struct target *target = &targets->list[i];

		if (target->gone || (target->of_task && !whole &&
				     has_slept(target, now->readings, recorder->last.readings)))
			continue;
		line_put(recorder, i);
		for_each_counter(counter, target)
			if (is_stored(recorder->plan, counter))
				put_difference(recorder, &now->readings[counter->reading],
					       last->readings ? &last->readings[counter->reading] :
								&zero);
	}
	line_end(recorder, start);
}

/* Differences compress far better than whole readings, with which each frame begins. */
static void compress_readings(struct recorder *recorder, const struct snapshot *now)
{
	u64 next = now->time + recorder->plan->interval;
	bool first = !recorder->has_last, ends_frame;

	recorder->has_last = true;
	if (first)
		recorder->frame_time = now->time;
	ends_frame = next - recorder->frame_time >= FRAME_TIME;
	if (first || ends_frame ||
	    next - recorder->block_time > BLOCK_TIME + recorder->plan->interval / 2) {
		compress_lines(recorder, ends_frame);
		recorder->block_time = now->time;
	}
}

static void put_snapshot(struct recorder *recorder, const struct targets *targets,
			 const struct snapshot *now)
{
	bool keeps_last = recorder->compressor || recorder->plan->split;
	struct reading *last;

	if (keeps_last)
		make_room(recorder, targets);
	if (recorder->plan->split)
		put_changes(recorder, targets);
	put_readings(recorder, targets, now);
	if (recorder->compressor)
		compress_readings(recorder, now);
	if (!keeps_last)
		return;
	last = memcpy(recorder->last.readings, now->readings, targets->nr_readings * sizeof(*last));
	recorder->last = *now;
	recorder->last.readings = last;
}

static void put_mark(struct recorder *recorder, const struct mark *mark, u64 time)
{
	size_t start = line_begin(recorder, LINE_MARK);

	line_put(recorder, time);
	buf_char(recorder->lines, ' ');
	header_write_mark(recorder->lines, mark);
	line_end(recorder, start);
}

static void put_outcome(struct recorder *recorder, const struct outcome *outcome)
{
	size_t start = line_begin(recorder, LINE_END);

	line_put(recorder, outcome_failure(outcome));
	line_put(recorder, outcome->has_usage);
	line_put(recorder, outcome->user);
	line_put(recorder, outcome->system);
	for (int i = 0; outcome->has_resources && i < NR_RESOURCES; i++)
		line_put(recorder, outcome->resources[i]);
	line_end(recorder, start);
	compress_lines(recorder, false);
}

void recorder_write(struct recorder *recorder, const struct record *record)
{
	recorder->started |= record->type != RECORD_MARK;
	if (record->type == RECORD_SNAPSHOT && record->samples)
		samples_write(recorder, record->samples);
	if (record->type == RECORD_MARK)
		put_mark(recorder, &record->mark, record->snapshot.time);
	else if (record->type == RECORD_RUN_END)
		put_outcome(recorder, &record->outcome);
	else if (recorder->adds)
		put_snapshot(recorder, &recorder->adder.sums.plan.targets,
			     adder_add(&recorder->adder, &record->snapshot));
	else
		put_snapshot(recorder, record->targets, &record->snapshot);
}

int recorder_flush(struct recorder *recorder)
{
	int err = recorder->locked ? lockfile_commit(&recorder->lock) : 0;

	return (recorder->stream.buf.len ? write_lines(recorder) : 0) ?: err;
}

static void put_finish(struct recorder *recorder)
{
	size_t start = line_begin(recorder, LINE_FINISH);

	if (recorder->load.capacity) {
		line_put(recorder, recorder->load.capacity);
		line_put(recorder, recorder->load.others);
		line_put(recorder, recorder->load.steal);
	}
	line_end(recorder, start);
}

int recorder_close(struct recorder *recorder, bool complete)
{
	int err;

	if (recorder->started && complete)
		put_finish(recorder);
	if (recorder->started)
		compress_lines(recorder, true);
	err = recorder->started ? recorder_flush(recorder) : 0;
	err |= stream_close(&recorder->stream);
	if (recorder->locked)
		err |= lockfile_close(&recorder->lock);
	if (recorder->adds)
		adder_free(&recorder->adder);
	compressor_free(recorder->compressor);
	buf_free(&recorder->uncompressed);
	free(recorder->last.readings);
	free(recorder->told);
	return err ? -1 : 0;
}
