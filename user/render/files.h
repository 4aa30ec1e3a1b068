/* SPDX-License-Identifier: GPL-2.0 */
/* The renderers that have a file or the screen to themselves. */
#ifndef PSTAT_RENDER_FILES_H
#define PSTAT_RENDER_FILES_H

#include "report/report.h"

/* A report's plot, as one self-contained image. @path is touched only when that is rendered. */
struct renderer *svg_new(const char *path);

/*
 * Each report replaces @path, a file for node_exporter's textfile collector. On closing it removes
 * the file if it wrote one, or if an earlier renderer has @handed_over its own.
 * NULL after printing an error.
 */
struct renderer *prometheus_new(const char *path, bool handed_over);
/* Leave the file in place at the close, for the next renderer to replace and remove. */
void prometheus_hand_over(struct renderer *renderer);

/*
 * Each report fills the terminal, which is given back as it was on every way out. There is only
 * one. NULL after printing an error.
 */
struct renderer *screen_new(bool colour);
/* The next key, or 0. The arrows are '<', '>', 'k' and 'j', and F1 is 'h'. */
int screen_key(void);

#endif
