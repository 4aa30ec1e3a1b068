// SPDX-License-Identifier: GPL-2.0
/* The records of DMTF's DSP0134: each has a type, a length, a handle, fields, and then strings. */
#include <stdlib.h>
#include <string.h>

#include "peak/smbios.h"

#define HEADER_SIZE		4
#define HANDLE			0x02
#define END_OF_TABLE		127

#define PROCESSOR		4
#define PROCESSOR_STATUS	0x18
#define POPULATED		BIT(6)

#define ARRAY			16
#define ARRAY_USE		0x05
#define USE_VIDEO		4	/* then flash, non-volatile RAM and cache */

#define DEVICE			17
#define DEVICE_ARRAY		0x04
#define DEVICE_DATA_WIDTH	0x0a
#define DEVICE_SIZE		0x0c
#define DEVICE_FORM		0x0e
#define DEVICE_LOCATOR		0x10
#define DEVICE_BANK		0x11
#define DEVICE_TYPE		0x12
#define DEVICE_DETAIL		0x13
#define DEVICE_RATED		0x15
#define DEVICE_LONG_SIZE	0x1c
#define DEVICE_CONFIGURED	0x20
#define DEVICE_LONG_RATED	0x54
#define DEVICE_LONG_CONFIGURED	0x58

#define FORM_DIMM		0x09
#define FORM_SODIMM		0x0d
#define TYPE_ROM		0x08	/* then flash, EEPROM, FEPROM and EPROM */
#define TYPE_EPROM		0x0c
#define TYPE_NON_VOLATILE	0x1f
#define DETAIL_NON_VOLATILE	BIT(12)
#define SIZE_IS_LONG		0x7fff
#define SIZE_IN_KIB		BIT(15)
#define ALL_ONES		0xffff

/* Far more than any machine has. Slots are compared in pairs. */
#define MAX_SLOTS		2048

struct entry {
	const unsigned char *at;
	size_t len;			/* without the strings */
	const unsigned char *next;
};

/* Returns 1 with the entry after this one, 0 at the end, or -1. */
static int advance(struct entry *entry, const unsigned char *end)
{
	const unsigned char *at = entry->next, *last;

	if (end - at < HEADER_SIZE || *at == END_OF_TABLE)
		return 0;
	if (at[1] < HEADER_SIZE || at[1] > end - at)
		return -1;
	last = memmem(at + at[1], end - at - at[1], "\0", 2);
	if (!last)
		return -1;
	*entry = (struct entry){ at, at[1], last + 2 };
	return 1;
}

/* 0 for a field that an older, shorter entry lacks. */
static u32 field(const struct entry *entry, size_t offset, size_t size)
{
	u32 value = 0;

	if (offset + size > entry->len)
		return 0;
	while (size--)
		value = value << 8 | entry->at[offset + size];
	return value;
}

/* Strings are numbered from 1. */
static const char *string(const struct entry *entry, size_t offset)
{
	const char *text = (const char *)entry->at + entry->len;
	u32 number = field(entry, offset, 1);

	if (!number)
		return "";
	while (--number && *text)
		text += strlen(text) + 1;
	return text;
}

static u32 speed(const struct entry *entry, size_t offset, size_t long_offset)
{
	u32 mts = field(entry, offset, 2);

	return mts == ALL_ONES ? field(entry, long_offset, 4) : mts;
}

static u64 size_mib(const struct entry *entry)
{
	u32 size = field(entry, DEVICE_SIZE, 2);

	if (size == SIZE_IS_LONG)
		return field(entry, DEVICE_LONG_SIZE, 4);
	if (size == ALL_ONES)
		return 0;
	return size & SIZE_IN_KIB ? (size & ~SIZE_IN_KIB) >> 10 : size;
}

static void add_slot(struct smbios *smbios, const struct entry *entry)
{
	u32 type = field(entry, DEVICE_TYPE, 1), form = field(entry, DEVICE_FORM, 1);
	u32 bits = field(entry, DEVICE_DATA_WIDTH, 2);
	bool persistent = type == TYPE_NON_VOLATILE ||
			  field(entry, DEVICE_DETAIL, 2) & DETAIL_NON_VOLATILE;

	if (type >= TYPE_ROM && type <= TYPE_EPROM)
		return;
	smbios->slots = xreallocarray(smbios->slots, smbios->nr_slots + 1, sizeof(*smbios->slots));
	smbios->slots[smbios->nr_slots++] = (struct dimm_slot){
		.locator = string(entry, DEVICE_LOCATOR),
		.bank = string(entry, DEVICE_BANK),
		.filled = field(entry, DEVICE_SIZE, 2) && !persistent,
		.module = form == FORM_DIMM || form == FORM_SODIMM,
		.mib = size_mib(entry),
		.type = type,
		.data_bits = bits == ALL_ONES ? 0 : bits,
		.rated_mts = speed(entry, DEVICE_RATED, DEVICE_LONG_RATED),
		.configured_mts = speed(entry, DEVICE_CONFIGURED, DEVICE_LONG_CONFIGURED),
	};
}

bool smbios_parse(struct smbios *smbios, const void *table, size_t len)
{
	const unsigned char *end = (const unsigned char *)table + len;
	bool *other_use = xcalloc(ALL_ONES + 1, sizeof(*other_use));	/* by an array's handle */
	struct entry entry = { .next = table };
	int more;

	*smbios = (struct smbios){};
	while ((more = advance(&entry, end)) > 0) {
		if (*entry.at == ARRAY)
			other_use[field(&entry, HANDLE, 2)] = field(&entry, ARRAY_USE, 1) >= USE_VIDEO;
		else if (*entry.at == PROCESSOR && field(&entry, PROCESSOR_STATUS, 1) & POPULATED)
			smbios->nr_processors++;
	}
	entry.next = table;
	while (smbios->nr_slots < MAX_SLOTS && advance(&entry, end) > 0)
		if (*entry.at == DEVICE && !other_use[field(&entry, DEVICE_ARRAY, 2)])
			add_slot(smbios, &entry);
	free(other_use);
	return !more && smbios->nr_slots < MAX_SLOTS;
}

void smbios_free(struct smbios *smbios)
{
	free(smbios->slots);
}
