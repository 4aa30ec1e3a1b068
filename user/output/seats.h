/* SPDX-License-Identifier: GPL-2.0 */
/* Series for each cgroup, of which only so many have a seat: the rest add to "(other)". */
#ifndef PSTAT_OUTPUT_SEATS_H
#define PSTAT_OUTPUT_SEATS_H

#include "output/series.h"

struct seats;

struct seats *seats_new(struct roster *roster);
void seats_free(struct seats *seats);

/* Add the roster's last interval, and forget the cgroups that are gone. */
void seats_count(struct seats *seats);
void seats_print(const struct seats *seats, struct buf *text);

#endif
