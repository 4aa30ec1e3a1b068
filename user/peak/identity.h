/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one machine from another, and a machine from what it was. Any user can read it all. */
#ifndef PSTAT_PEAK_IDENTITY_H
#define PSTAT_PEAK_IDENTITY_H

#include "util/util.h"

enum trait {
	TRAIT_HOST,
	TRAIT_BOARD,
	TRAIT_CPU,
	TRAIT_ONLINE,
	TRAIT_NODES,
	NR_TRAITS,
};

struct trait_name {
	const char *key;
	const char *words;	/* for messages */
};

extern const struct trait_name trait_names[NR_TRAITS];

struct identity {
	char *traits[NR_TRAITS];
	u64 memory_mib;
	u64 tag;		/* a hash of the host, board and CPU, for a file's name */
};

void identity_read(struct identity *identity);
void identity_free(struct identity *identity);

/* Whether the machine could have had @mib with the DIMMs that it has now. */
bool identity_same_memory(const struct identity *identity, double mib);

#endif
