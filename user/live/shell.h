/* SPDX-License-Identifier: GPL-2.0 */
/* Commands that are given as one text, which a shell need not always be started for. */
#ifndef PSTAT_LIVE_SHELL_H
#define PSTAT_LIVE_SHELL_H

#include "util/names.h"

/* Whether @command is more than a program and its arguments, which may be in quotes. */
bool shell_is_needed(const char *command);
/* Add the words that run @command: @through_shell, or else its own. */
void shell_add_words(struct names *words, const char *command, bool through_shell);
/* The seconds that a shell takes to start and end, or 0 if none starts. */
double shell_time(void);

#endif
