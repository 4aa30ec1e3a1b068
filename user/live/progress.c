// SPDX-License-Identifier: GPL-2.0
/* How far an experiment has come. */
#include <math.h>
#include <stdio.h>

#include "util/buffer.h"
#include "live/progress.h"

#define BAR_WIDTH	20
#define ERASE_LINE	"\r\033[K"

void progress_step(struct progress *progress)
{
	int warmups = progress->nr_warmups, done = progress->done;
	double spent = (double)(clock_ns(CLOCK_MONOTONIC) - progress->start), part, left;
	bool by_time = progress->limit && done >= progress->nr_runs;
	struct buf line = {};

	if (!progress->columns)
		return;
	part = by_time ? fmin(spent / (double)progress->limit, 1) : (double)done / progress->nr_runs;
	left = done ? spent * (1 - part) / part / NSEC_PER_SEC : 0;
	buf_char(&line, '[');
	for (int i = 1; i <= BAR_WIDTH; i++)
		buf_char(&line, i <= part * BAR_WIDTH ? '#' : '.');
	if (done < warmups)
		buf_printf(&line, "] warm-up %d of %d", done + 1, warmups);
	else if (by_time)
		buf_printf(&line, "] run %d, until the result is clear", done - warmups + 1);
	else
		buf_printf(&line, "] run %d of %d%s", done - warmups + 1, progress->nr_runs - warmups,
			   progress->limit ? " or more" : "");
	if (left >= 1)
		buf_printf(&line, ", %s %.0f %s left", by_time ? "at most" : "about", left >= 120 ? left / 60 : left,
			   left >= 120 ? "min" : "s");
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
