// SPDX-License-Identifier: GPL-2.0
/*
 * Adding up each channel's speed times its width, from the firmware's SMBIOS table. What that says
 * need not be true, and a wrong peak is worse than none.
 */
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "util/span.h"
#include "peak/peak.h"
#include "pmu/machine.h"

#define TABLE_PATH	"/sys/firmware/dmi/tables/DMI"
#define MAX_TABLE_SIZE	(1 << 20)

#define MODULE_BITS	64
#define SUBCHANNEL_BITS	32
#define MAX_PER_CHANNEL	3
#define MAX_GROUPS	4

/* The records of DMTF's DSP0134: each has a type, a length, a handle, fields, and then strings. */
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

/*
 * No field says which slots share a channel; only their names can. The ways to name a channel
 * come first, the surest first.
 */
enum pattern {
	SPELLED_OUT,	/* "P0 CHANNEL A", "Controller1-ChannelA-DIMM0", "P0_Node1_Channel2_Dimm0" */
	LETTERED,	/* "DIMM_A1", "P2-DIMMB2", "DDR4_C1", "DIMM B" */
	CONTROLLER,	/* "Controller1-DIMM0" */
	NR_WAYS,
	PLACE = NR_WAYS,	/* what may have a channel A of its own */
	POSITION,	/* "Slot 0", "Dimm1" */
	NR_PATTERNS,
};

/* For text in lower case. The second group is the name, and a letter's slot is the third. */
static const char *const patterns[NR_PATTERNS] = {
	[SPELLED_OUT] = "(^|[^a-z])(ch(an|annel)?[ _-]?([a-z]|[0-9]+))($|[^a-z])",
	[LETTERED] = "(^|[ _-]|dimm)([a-z])([0-9]?) *$",
	[CONTROLLER] = "(^|[^a-z])(controller[ _-]?[0-9]+)",
	[PLACE] = "(^|[^a-z])((cpu|proc|p|socket|node|controller|mc)[ _-]?[0-9]+)",
	[POSITION] = "ch(an|annel)?[ _-]?([a-z]|[0-9]+)[ _-]+(slot|dimm)[ _-]?[0-9]+ *\\|",
};

/* A slot for system memory, or soldered chips. Numbers are 0 where the firmware does not tell. */
struct slot {
	char *name;		/* "bank| locator", in lower case */
	bool filled;		/* with volatile memory */
	bool module;		/* a DIMM or SODIMM, as opposed to soldered chips */
	u64 mib;
	int type;		/* SMBIOS's code */
	int bits;
	u32 rated_mts, configured_mts;

	/* Each is the index of the first slot that is on the same one, or -1 if none is named. */
	int channel[NR_WAYS];
	int controller;
	struct span controller_name;	/* Intel's clients have one */

	/* Of the channel that this is the first slot of. */
	int channel_bits;	/* 0 if it is empty */
	u32 channel_mts;
};

struct smbios {
	struct slot *slots;
	int nr_slots;
	int nr_processors;
	regex_t regexes[NR_PATTERNS];
};

#define for_each_slot(s, smbios) \
	for (struct slot *(s) = (smbios)->slots; \
	     (s) && (s) < (smbios)->slots + (smbios)->nr_slots; (s)++)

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
	smbios->slots[smbios->nr_slots++] = (struct slot){
		.name = lower_case(xasprintf("%s| %s", string(entry, DEVICE_BANK),
					     string(entry, DEVICE_LOCATOR))),
		.filled = field(entry, DEVICE_SIZE, 2) && !persistent,
		.module = form == FORM_DIMM || form == FORM_SODIMM,
		.mib = size_mib(entry),
		.type = type,
		/* Some firmware counts the ECC bits as data. */
		.bits = bits == 72 || bits == 80 ? MODULE_BITS : (int)bits,
		.rated_mts = speed(entry, DEVICE_RATED, DEVICE_LONG_RATED),
		.configured_mts = speed(entry, DEVICE_CONFIGURED, DEVICE_LONG_CONFIGURED),
	};
}

/* False if the table is malformed. */
static bool smbios_parse(struct smbios *smbios, const void *table, size_t len)
{
	const unsigned char *end = (const unsigned char *)table + len;
	bool *other_use = xcalloc(ALL_ONES + 1, sizeof(*other_use));	/* by an array's handle */
	struct entry entry = { .next = table };
	int more;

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

/* A slot's name, as one way reads it. What that cannot read is empty. */
struct label {
	struct buf channel;	/* its name, and each place after a "|" */
	struct span position;	/* no two slots of a channel have the same */
	bool placed;		/* it names a processor or the like */
};

/* Group @nr of the first match in @text, or an empty span at NULL. */
static struct span match(const struct smbios *smbios, enum pattern pattern, const char *text, int nr)
{
	regmatch_t groups[MAX_GROUPS];

	if (regexec(&smbios->regexes[pattern], text, MAX_GROUPS, groups, 0))
		return (struct span){};
	return span_between(text + groups[nr].rm_so, text + groups[nr].rm_eo);
}

static void read_label(struct label *label, const struct smbios *smbios, const char *text,
		       enum pattern way)
{
	struct span name = match(smbios, way, text, 2), found;

	if (!name.at)
		return;
	buf_add(&label->channel, name.at, name.len);
	for (const char *at = text; (found = match(smbios, PLACE, at, 2)).at; at = span_end(found))
		/* In "DIMM_P1_P0" the second P is the channel's letter, and no processor. */
		if (found.at != name.at)
			buf_printf(&label->channel, "|%.*s", (int)found.len, found.at);
	label->placed = label->channel.len > name.len;
	/* Two slots to which the bank gives one position are on channels that it leaves out. */
	found = match(smbios, POSITION, text, 0);
	label->position = way == LETTERED ? match(smbios, way, text, 3) :
			  found.at ? span_between(text, span_end(found)) : span_of(text);
}

static struct span channel_of(const struct label *label)
{
	return (struct span){ label->channel.data, label->channel.len };
}

static bool same(struct span a, struct span b)
{
	return a.at && b.at && a.len == b.len && !memcmp(a.at, b.at, a.len);
}

/*
 * Letters need not be channels. Dell's servers give one to each processor, and its laptops with
 * four slots on two channels have DIMM A to DIMM D. A processor has two channels or more.
 */
static bool letters_are_channels(const struct smbios *smbios, const struct label *labels,
				 int nr_channels, int most_per_channel)
{
	for (int i = 0; i < smbios->nr_slots; i++)
		if (same(labels[i].position, span_of("")) && !labels[i].placed && smbios->nr_slots > 2)
			return false;
	return nr_channels >= MAX(2, most_per_channel) * MAX(smbios->nr_processors, 1);
}

/* Empty slots count too, as they show what the names mean. False if they make no sense. */
static bool wire_up(struct smbios *smbios, const struct label *labels, enum pattern way)
{
	int nr_channels = 0, most_per_channel = 0;

	for (int i = 0; i < smbios->nr_slots; i++) {
		struct slot *slot = &smbios->slots[i];
		int sharers = 0;

		if (slot->filled && !labels[i].channel.len)
			return false;
		slot->channel[way] = -1;
		for (int j = i; j >= 0; j--) {
			if (!same(channel_of(&labels[i]), channel_of(&labels[j])))
				continue;
			if (j < i && same(labels[i].position, labels[j].position))
				return false;
			slot->channel[way] = j;
			sharers++;
		}
		nr_channels += slot->channel[way] == i;
		most_per_channel = MAX(most_per_channel, sharers);
	}
	return most_per_channel <= MAX_PER_CHANNEL &&
	       (way != LETTERED ||
		letters_are_channels(smbios, labels, nr_channels, most_per_channel));
}

/* Returns 1 if @way reads all filled slots, 0 if it reads none, and -1 if it leaves doubt. */
static int try_way(struct smbios *smbios, enum pattern way)
{
	struct label *labels = xcalloc(smbios->nr_slots, sizeof(*labels));
	int found = 0;

	for (int i = 0; i < smbios->nr_slots; i++) {
		read_label(&labels[i], smbios, smbios->slots[i].name, way);
		found |= smbios->slots[i].filled && labels[i].channel.len;
	}
	if (found && !wire_up(smbios, labels, way))
		found = -1;
	for (int i = 0; i < smbios->nr_slots; i++)
		buf_free(&labels[i].channel);
	free(labels);
	return found;
}

/* Some servers spell out a wrong channel in the bank, beside the right letter in the locator. */
static bool letters_disagree(struct smbios *smbios, enum pattern way)
{
	if (try_way(smbios, LETTERED) <= 0)
		return false;
	for_each_slot(a, smbios)
		for (const struct slot *b = smbios->slots; a->filled && b < a; b++)
			if (b->filled && (a->channel[way] == b->channel[way]) !=
					 (a->channel[LETTERED] == b->channel[LETTERED]))
				return true;
	return false;
}

static void find_controllers(struct smbios *smbios)
{
	for_each_slot(slot, smbios) {
		struct span name = match(smbios, CONTROLLER, slot->name, 2);

		slot->controller_name = name;
		slot->controller = -1;
		for (int i = (int)(slot - smbios->slots); i >= 0; i--)
			if (same(name, smbios->slots[i].controller_name))
				slot->controller = i;
	}
}

/* The way in which the names tell each filled slot's channel, or -1 if they leave doubt. */
static int find_channels(struct smbios *smbios)
{
	for (int way = 0; way < NR_WAYS; way++) {
		int found = try_way(smbios, way);

		if (found)
			return found < 0 || letters_disagree(smbios, way) ? -1 : way;
	}
	return -1;
}

static const struct generation *generation_of(const struct slot *slot)
{
	for (size_t i = 0; i < ARRAY_SIZE(generations); i++)
		if (generations[i].type == slot->type)
			return &generations[i];
	return NULL;
}

/* That of all filled slots, or NULL with @why. */
static const struct generation *check_slots(const struct smbios *smbios, struct reason *why)
{
	const struct generation *generation = NULL;

	for_each_slot(slot, smbios) {
		if (!slot->filled)
			continue;
		if (!generation_of(slot) || (generation && generation_of(slot) != generation))
			return refuse(why, NULL, "its memory is virtual, mixed or of an unknown kind");
		generation = generation_of(slot);
		if (!slot->configured_mts)
			return refuse(why, NULL, "its DIMMs do not say what speed they run at");
		/* Before SMBIOS 3.1 the unit was called MHz, which some firmware took literally. */
		if (slot->configured_mts < generation->least_mts ||
		    slot->configured_mts <= slot->rated_mts / 2 + 1)
			return refuse(why, NULL, "its DIMMs' speed of %u could be in MHz or in MT/s",
				      slot->configured_mts);
	}
	return generation ?: refuse(why, NULL, "its firmware lists no DIMMs");
}

/* Put a slot on its channel. False if its width is not to be trusted. */
static bool add_to_channel(struct slot *slots, const struct slot *slot, int way, enum build build)
{
	struct slot *first = &slots[slot->channel[way]];
	int bits = slot->bits;

	/* 32 bits is half of a module, or one that is listed as its half. Both fill a controller. */
	if (build == SUBCHANNELS && bits == SUBCHANNEL_BITS && slot->controller >= 0) {
		first = &slots[slot->controller];
		bits = MODULE_BITS;
	}
	if (build == NARROW_CHANNELS ? first->channel_bits || (bits != 16 && bits != 32) :
				       bits != MODULE_BITS)
		return false;
	first->channel_mts = MIN(first->channel_mts ?: UINT32_MAX, slot->configured_mts);
	first->channel_bits = bits;
	return true;
}

/*
 * A controller for DDR5 or LPDDR has 64 bits. LPDDR of less than 128 bits in all may be that, or
 * a package of several channels that is listed with the width of one.
 */
static bool widths_add_up(const struct smbios *smbios, enum build build)
{
	int total = 0;

	for (int i = 0; build != WHOLE_CHANNELS && i < smbios->nr_slots; i++) {
		int of_controller = 0;

		for_each_slot(slot, smbios)
			of_controller += slot->controller == i ? slot->channel_bits : 0;
		if (of_controller > MODULE_BITS)
			return false;
		total += smbios->slots[i].channel_bits;
	}
	return build != NARROW_CHANNELS || total >= 2 * MODULE_BITS;
}

static double mib_per_s(int bits, u32 mts)
{
	return mts * 1e6 * bits / 8 / (1 << 20);
}

/* 0 if the widths are in doubt. */
static double add_channels(struct smbios *smbios, int way, enum build build)
{
	double sum = 0;

	for_each_slot(slot, smbios)
		if (slot->filled && !add_to_channel(smbios->slots, slot, way, build))
			return 0;
	for_each_slot(slot, smbios)
		sum += mib_per_s(slot->channel_bits, slot->channel_mts);
	return widths_add_up(smbios, build) ? sum : 0;
}

/* A module that holds all of the memory is on one channel, whatever its slot is called. */
static double lone_module(const struct smbios *smbios, enum build build, u64 memory_mib)
{
	double sum = 0;
	int nr = 0;

	for_each_slot(slot, smbios) {
		nr += slot->filled;
		if (slot->filled && slot->module && slot->bits == MODULE_BITS &&
		    slot->mib >= memory_mib)
			sum = mib_per_s(MODULE_BITS, slot->configured_mts);
	}
	return nr == 1 && memory_mib && build != NARROW_CHANNELS ? sum : 0;
}

static double add_up(struct smbios *smbios, u64 memory_mib, struct reason *why)
{
	const struct generation *generation = check_slots(smbios, why);
	int way;

	if (!generation)
		return 0;
	for (int i = 0; i < NR_PATTERNS; i++)
		if (regcomp(&smbios->regexes[i], patterns[i], REG_EXTENDED))
			out_of_memory();
	find_controllers(smbios);
	way = find_channels(smbios);
	for (int i = 0; i < NR_PATTERNS; i++)
		regfree(&smbios->regexes[i]);
	if (way < 0)
		return lone_module(smbios, generation->build, memory_mib) ?:
		       refuse(why, 0, "its DIMMs do not say which channel they are on");
	return add_channels(smbios, way, generation->build) ?:
	       refuse(why, 0, "its DIMMs do not say for sure how wide their channels are");
}

double dimms_peak_of(const void *table, size_t len, u64 memory_mib, struct reason *why)
{
	struct smbios smbios = {};
	bool valid = smbios_parse(&smbios, table, len);
	double sum = valid ? add_up(&smbios, memory_mib, why) : 0;

	for_each_slot(slot, &smbios)
		free(slot->name);
	free(smbios.slots);
	if (!valid || sum > MAX_PEAK_MIB_PER_S)
		return refuse(why, 0, "its SMBIOS table is malformed");
	return sum;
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
	sum = dimms_peak_of(table, len, machine_is_virtual() ? 0 : machine_memory_mib(), why);
	free(table);
	return sum;
}
