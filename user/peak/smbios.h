/* SPDX-License-Identifier: GPL-2.0 */
/* What the firmware's SMBIOS table says of memory, whether or not it is true. */
#ifndef PSTAT_PEAK_SMBIOS_H
#define PSTAT_PEAK_SMBIOS_H

#include "util/util.h"

/* A slot for system memory, or soldered chips. Numbers are 0 where the firmware does not know them. */
struct dimm_slot {
	const char *locator, *bank;	/* within the table, or empty */
	bool filled;			/* with volatile memory */
	bool module;			/* a DIMM or SODIMM, as opposed to soldered chips */
	u64 mib;
	int type;			/* SMBIOS's code */
	int data_bits;
	u32 rated_mts, configured_mts;
};

struct smbios {
	struct dimm_slot *slots;
	int nr_slots;
	int nr_processors;
};

/* False if the table is malformed. Free @smbios either way. */
bool smbios_parse(struct smbios *smbios, const void *table, size_t len);
void smbios_free(struct smbios *smbios);

#endif
