// SPDX-License-Identifier: GPL-2.0
/* Appending lines to a recording. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "source/recording/format.h"
#include "source/recording/writer.h"

static int open_file(struct recorder *recorder, const char *path)
{
	struct stream *stream = &recorder->stream;

	if (!strcmp(path, "-"))
		return stream_adopt(stream, STDOUT_FILENO);
	if (!claim_applies(path))
		return stream_open(stream, path, false);
	recorder->claimed = true;
	if (claim_open(&recorder->claim, path))
		return -1;
	*stream = (struct stream){ .path = path, .fd = fcntl(recorder->claim.fd, F_DUPFD_CLOEXEC, 0) };
	return stream->fd < 0 ? fail("cannot write to %s: %s", path, strerror(errno)) : 0;
}

static int write_lines(struct recorder *recorder)
{
	int ret = stream_flush(&recorder->stream);

	return ret == STREAM_CLOSED ? fail("nobody reads the recording any more") : ret;
}

int recorder_open(struct recorder *recorder, const char *path, const struct run *run)
{
	struct stream *stream = &recorder->stream;

	*recorder = (struct recorder){ .run = run, .stream.fd = -1 };
	if (open_file(recorder, path))
		return -1;
	header_write(&stream->buf, run);
	recorder->header_sum = checksum(CHECKSUM_SEED, stream->buf.data, stream->buf.len);
	buf_char(&stream->buf, '\n');
	return write_lines(recorder);
}

static void put(struct recorder *recorder, u64 field)
{
	buf_char(&recorder->stream.buf, ' ');
	buf_integer(&recorder->stream.buf, field);
}

static size_t begin_line(struct recorder *recorder, char kind)
{
	size_t start = recorder->stream.buf.len;

	buf_char(&recorder->stream.buf, kind);
	put(recorder, ++recorder->nr_lines);
	put(recorder, recorder->nr_runs);
	return start;
}

static void end_line(struct recorder *recorder, size_t start)
{
	struct buf *buf = &recorder->stream.buf;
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
	start = begin_line(recorder, LINE_BEGIN);
	put(recorder, wall);
	end_line(recorder, start);
}

void recorder_add(struct recorder *recorder, const struct snapshot *snapshot)
{
	const struct reading *reading = snapshot->readings;
	size_t start = begin_line(recorder, LINE_INTERVAL);
	const struct run *run = recorder->run;

	recorder->started = true;
	put(recorder, snapshot->seq);
	put(recorder, snapshot->time);
	put(recorder, snapshot->wall);
	for (int place = 0; place < run->nr_places; place++) {
		for (int i = 0; i < run->nr_events; i++, reading++) {
			if (!is_stored(&run->events[i], place))
				continue;
			put(recorder, reading->count);
			put(recorder, reading->enabled);
			put(recorder, reading->running);
			put(recorder, flags_to_stored(reading->flags));
		}
	}
	end_line(recorder, start);
}

void recorder_end_run(struct recorder *recorder, const struct outcome *outcome)
{
	size_t start = begin_line(recorder, LINE_END);

	recorder->started = true;
	put(recorder, outcome_failure(outcome));
	put(recorder, outcome->has_usage);
	put(recorder, outcome->user);
	put(recorder, outcome->system);
	end_line(recorder, start);
}

int recorder_flush(struct recorder *recorder)
{
	int err = recorder->claimed ? claim_commit(&recorder->claim) : 0;

	return write_lines(recorder) ?: err;
}

int recorder_close(struct recorder *recorder, bool complete)
{
	int err;

	if (recorder->started && complete)
		end_line(recorder, begin_line(recorder, LINE_FINISH));
	err = recorder->started ? recorder_flush(recorder) : 0;
	err |= stream_close(&recorder->stream);
	if (recorder->claimed)
		err |= claim_close(&recorder->claim);
	return err ? -1 : 0;
}
