/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal, for as long as a full screen has it. There is only one. */
#ifndef PSTAT_SCREEN_TERMINAL_H
#define PSTAT_SCREEN_TERMINAL_H

#include <curses.h>

#include "util/names.h"
#include "metrics/metrics.h"

/* Returns 0, or -1 after printing an error. Until it is closed, messages are kept, not printed. */
int terminal_open(bool colour);
/* Gives the terminal back as it was, and prints the messages. */
void terminal_close(void);

const struct names *terminal_messages(void);
bool terminal_has_utf8(void);
attr_t terminal_colour(enum colour colour);
/* Bring LINES and COLS up to date. */
void terminal_measure(void);

/*
 * Draw anyone's @text in at most @width columns, and never past the screen's edge. What is too
 * long loses its end, or with @keeps_end its beginning. Returns the column after it.
 */
int terminal_put(int line, int column, int width, const char *text, attr_t look, bool keeps_end);

#endif
