/* SPDX-License-Identifier: GPL-2.0 */
/* The report of verify, for people and for programs. Each function adds a part of it to @out. */
#ifndef PSTAT_VERIFY_PRINT_H
#define PSTAT_VERIFY_PRINT_H

#include "util/buffer.h"
#include "verify/check.h"

/* PASS, FAIL or SKIP: of the memory's check, and of the whole. */
const char *result_word(enum conclusion result);

/* @columns is the width of the terminal, or 0. */
void checked_print_table(struct buf *out, const struct checked *checked, int columns);
/* A line for each check, and a last one with the @whole result. */
void checked_print_summary(struct buf *out, const struct checked *list, int nr, enum conclusion whole,
			   int columns);

/* The members "result" and "checks" of an object that the caller opens and closes. */
void checked_print_json(struct buf *out, const struct checked *list, int nr, enum conclusion whole);
/* "KEY": "TEXT", or null for a text that is NULL or empty. A comma goes first if one is due. */
void json_put_text(struct buf *out, const char *key, const char *text);

#endif
