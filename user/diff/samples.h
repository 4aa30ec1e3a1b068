/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of two recordings as profiles, like those that perf prints, whose entries can be matched. */
#ifndef PSTAT_DIFF_SAMPLES_H
#define PSTAT_DIFF_SAMPLES_H

#include "source/import/profile.h"
#include "aggr/sample_view.h"
#include "diff/gate.h"

/* Starts as all zero. */
struct sampled {
	struct profile profile;
	struct sample_view view;
	/* private */
	bool *stands_alone;
	struct names objects[NR_SETS];	/* those that the new build has under other names */
};

/*
 * For each of the @sets that has a replay, with samples for this @key. A function that one of the
 * @nr_gates names has its own entry, even where it is inlined.
 */
void sampled_init(struct sampled sampled[NR_SETS], const struct dataset sets[NR_SETS], enum sort_key key,
		  const struct gate *gates, int nr_gates);
void sampled_free(struct sampled *sampled);

/* By function: the index of the entry that a @hit is in, if that is of the first section; else -1. */
int sampled_entry_of(const struct sampled *sampled, const struct hit *hit);

/* The entry of the same names, or NULL. */
const struct profile_entry *section_find(const struct section *section, const struct profile_entry *entry);

#endif
