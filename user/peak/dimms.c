// SPDX-License-Identifier: GPL-2.0
/* Adding up each channel's speed times its width. A wrong peak is worse than none. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/peak.h"
#include "peak/allowance.h"
#include "peak/channels.h"
#include "peak/dimms.h"
#include "pmu/topology.h"

#define TABLE_PATH	"/sys/firmware/dmi/tables/DMI"
#define MAX_TABLE_SIZE	(1 << 20)

#define MODULE_BITS	64
#define SUBCHANNEL_BITS	32

enum build {
	WHOLE_CHANNELS,		/* of 64 bits */
	SUBCHANNELS,		/* two of 32 bits in a module */
	NARROW_CHANNELS,	/* of 16 or 32 bits */
};

static const struct generation {
	int type;		/* SMBIOS's code */
	enum build build;
	u32 least_mts;		/* a lower speed could be a common one's clock, in MHz */
} generations[] = {
	{ 0x13, WHOLE_CHANNELS, 533 },		/* DDR2 */
	{ 0x18, WHOLE_CHANNELS, 1066 },		/* DDR3 */
	{ 0x1a, WHOLE_CHANNELS, 1866 },		/* DDR4 */
	{ 0x22, SUBCHANNELS, 3600 },		/* DDR5 */
	{ 0x1d, WHOLE_CHANNELS, 1333 },		/* LPDDR3 */
	{ 0x1e, NARROW_CHANNELS, 2400 },	/* LPDDR4 */
	{ 0x23, NARROW_CHANNELS, 4800 },	/* LPDDR5 */
};

/* Kept at the index of its first slot. */
struct channel {
	int bits;		/* 0 if it is empty */
	u32 mts;
};

static const struct generation *generation_of(const struct dimm_slot *slot)
{
	for (size_t i = 0; i < ARRAY_SIZE(generations); i++)
		if (generations[i].type == slot->type)
			return &generations[i];
	return NULL;
}

/* Returns the number of filled slots, all of one *@generation, or -1. */
static int check_slots(const struct smbios *smbios, const struct generation **generation,
		       struct reason *why)
{
	int nr = 0;

	for (int i = 0; i < smbios->nr_slots; i++) {
		const struct dimm_slot *slot = &smbios->slots[i];

		if (!slot->filled)
			continue;
		if (!generation_of(slot) || (nr++ && generation_of(slot) != *generation))
			return refuse(why, -1, "its memory is virtual, mixed or of an unknown kind");
		*generation = generation_of(slot);
		if (!slot->configured_mts)
			return refuse(why, -1, "its DIMMs do not say what speed they run at");
		/* Before SMBIOS 3.1 the unit was called MHz, and some firmware took that literally. */
		if (slot->configured_mts < (*generation)->least_mts ||
		    slot->configured_mts <= slot->rated_mts / 2 + 1)
			return refuse(why, -1, "its DIMMs' speed of %u could be in MHz or in MT/s",
				      slot->configured_mts);
	}
	return nr ?: refuse(why, -1, "its firmware lists no DIMMs");
}

/* Some firmware counts the ECC bits as data. */
static int data_bits(const struct dimm_slot *slot)
{
	return slot->data_bits == 72 || slot->data_bits == 80 ? MODULE_BITS : slot->data_bits;
}

/* Put a slot on its channel. False if its width is not to be trusted. */
static bool add_to_channel(struct channel *channels, const struct dimm_slot *slot, const struct wiring *wiring,
			enum build build)
{
	struct channel *channel = &channels[wiring->channel];
	int bits = data_bits(slot);

	/* 32 bits is either half of a module or one that is listed as its half. Both fill a controller. */
	if (build == SUBCHANNELS && bits == SUBCHANNEL_BITS && wiring->controller >= 0) {
		channel = &channels[wiring->controller];
		bits = MODULE_BITS;
	}
	if (build == NARROW_CHANNELS ? channel->bits || (bits != 16 && bits != 32) : bits != MODULE_BITS)
		return false;
	channel->mts = channel->bits ? MIN(channel->mts, slot->configured_mts) : slot->configured_mts;
	channel->bits = bits;
	return true;
}

/*
 * A controller for DDR5 or LPDDR has 64 bits. LPDDR of less than 128 bits in all may be that, or
 * a package of several channels that is listed with the width of one.
 */
static bool widths_add_up(const struct channel *channels, const struct wiring *wirings, int nr,
			  enum build build)
{
	int total = 0;

	for (int i = 0; build != WHOLE_CHANNELS && i < nr; i++) {
		int of_controller = 0;

		for (int j = i; j < nr; j++)
			of_controller += wirings[j].controller == i ? channels[j].bits : 0;
		if (of_controller > MODULE_BITS)
			return false;
		total += channels[i].bits;
	}
	return build != NARROW_CHANNELS || total >= 2 * MODULE_BITS;
}

static double mib_per_s(int bits, u32 mts)
{
	return mts * 1e6 * bits / 8 / (1 << 20);
}

static double add_channels(const struct smbios *smbios, const struct wiring *wirings,
			   enum build build, struct reason *why)
{
	struct channel *channels = xcalloc(smbios->nr_slots, sizeof(*channels));
	bool trusted = true;
	double sum = 0;

	for (int i = 0; trusted && i < smbios->nr_slots; i++)
		if (smbios->slots[i].filled)
			trusted = add_to_channel(channels, &smbios->slots[i], &wirings[i], build);
	trusted = trusted && widths_add_up(channels, wirings, smbios->nr_slots, build);
	for (int i = 0; i < smbios->nr_slots; i++)
		sum += mib_per_s(channels[i].bits, channels[i].mts);
	free(channels);
	return trusted ? sum : refuse(why, 0, "its DIMMs do not say for sure how wide their channels are");
}

/* A module that holds all of the memory is on one channel, whatever its slot is called. */
static double lone_module(const struct smbios *smbios, enum build build, u64 memory_mib)
{
	const struct dimm_slot *slot = smbios->slots;

	while (!slot->filled)
		slot++;
	if (!memory_mib || slot->mib < memory_mib || !slot->module || build == NARROW_CHANNELS ||
	    data_bits(slot) != MODULE_BITS)
		return 0;
	return mib_per_s(MODULE_BITS, slot->configured_mts);
}

static double add_up(const struct smbios *smbios, u64 memory_mib, struct reason *why)
{
	const struct generation *generation = NULL;
	int nr_filled = check_slots(smbios, &generation, why);
	struct wiring *wirings;
	double sum;

	if (nr_filled < 0 || !generation)
		return 0;
	wirings = channels_trace(smbios);
	if (wirings) {
		sum = add_channels(smbios, wirings, generation->build, why);
		free(wirings);
		return sum;
	}
	sum = nr_filled == 1 ? lone_module(smbios, generation->build, memory_mib) : 0;
	return sum ?: refuse(why, 0, "its DIMMs do not say which channel they are on");
}

double dimms_peak_of(const void *table, size_t len, u64 memory_mib, struct reason *why)
{
	struct smbios smbios;
	bool valid = smbios_parse(&smbios, table, len);
	double sum = valid ? add_up(&smbios, memory_mib, why) : 0;

	smbios_free(&smbios);
	return valid && sum <= MAX_PEAK_MIB_PER_S ? sum : refuse(why, 0, "its SMBIOS table is malformed");
}

double dimms_peak(struct reason *why)
{
	FILE *file = fopen(TABLE_PATH, "re");
	char *table;
	double sum;
	size_t len;

	if (!file)
		return refuse(why, 0, errno == EACCES ? "only root can read its DIMMs' speed" :
							"its firmware does not describe its DIMMs");
	table = xcalloc(MAX_TABLE_SIZE, 1);
	len = fread(table, 1, MAX_TABLE_SIZE, file);
	fclose(file);
	sum = dimms_peak_of(table, len, machine_is_virtual() ? 0 : allowance_total_mib(), why);
	free(table);
	return sum;
}
