// SPDX-License-Identifier: GPL-2.0
/* The line is drawn only between runs, so that drawing it is not counted. */
#include <stdio.h>

#include "util/buffer.h"
#include "live/progress.h"

#define BAR_WIDTH	20
#define ERASE_LINE	"\r\033[K"

static void add_time_left(struct buf *line, const struct progress *progress)
{
	double spent = (double)(clock_ns(CLOCK_MONOTONIC) - progress->start) / NSEC_PER_SEC;
	double left = spent / progress->done * (progress->nr_runs - progress->done);

	if (left >= 120)
		buf_printf(line, ", about %.0f min left", left / 60);
	else if (left >= 1)
		buf_printf(line, ", about %.0f s left", left);
}

void progress_step(struct progress *progress)
{
	int warmups = progress->nr_warmups, done = progress->done;
	struct buf line = {};

	if (!progress->columns)
		return;
	buf_char(&line, '[');
	for (int i = 0; i < BAR_WIDTH; i++)
		buf_char(&line, i < done * BAR_WIDTH / progress->nr_runs ? '#' : '.');
	if (done < warmups)
		buf_printf(&line, "] warm-up %d of %d", done + 1, warmups);
	else
		buf_printf(&line, "] run %d of %d", done - warmups + 1, progress->nr_runs - warmups);
	if (done)
		add_time_left(&line, progress);
	else
		progress->start = clock_ns(CLOCK_MONOTONIC);
	fprintf(stderr, ERASE_LINE "%.*s", progress->columns - 1, buf_string(&line));
	buf_free(&line);
	progress->is_shown = true;
	progress->done++;
}

void progress_clear(struct progress *progress)
{
	if (progress->is_shown)
		fputs(ERASE_LINE, stderr);
	progress->is_shown = false;
}
