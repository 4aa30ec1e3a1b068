/* SPDX-License-Identifier: GPL-2.0 */
/* Making text fit a terminal. */
#ifndef PSTAT_UTIL_FOLD_H
#define PSTAT_UTIL_FOLD_H

#include "util/buffer.h"

/* As text_width(), for a text that may have colours. */
int fold_width(const char *text);

/*
 * Break each line of @buf from @start on that is wider than @columns. It breaks between fields,
 * which two blanks set apart, or else between words, and never inside one.
 */
void fold_lines(struct buf *buf, size_t start, int columns);

/* As buf_label(), but with "..." for the beginning of a text that is wider than @columns. */
void buf_label_end(struct buf *buf, const char *text, int columns);

#endif
