// SPDX-License-Identifier: GPL-2.0
/* Reading channels from the names that firmware gives to DIMM slots. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/buffer.h"
#include "peak/channels.h"

#define MAX_PER_CHANNEL	3
#define MAX_GROUPS	4

/* The ways to name a channel come first, the surest first. */
enum pattern {
	SPELLED_OUT,	/* "P0 CHANNEL A", "Controller1-ChannelA-DIMM0", "P0_Node1_Channel2_Dimm0" */
	LETTERED,	/* "DIMM_A1", "P2-DIMMB2", "DDR4_C1", "DIMM B" */
	CONTROLLER,	/* "Controller1-DIMM0" */
	PLACE,		/* what may have a channel A of its own */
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

/* A slot's names, as one way reads them. Those that it cannot read are NULL. */
struct label {
	char *channel;		/* its name, and each place after a "|" */
	char *position;		/* no two slots of a channel have the same */
	char *controller;
	bool placed;		/* it names a processor or the like */
};

static char *group(const char *text, const regmatch_t *match)
{
	return xstrndup(text + match->rm_so, match->rm_eo - match->rm_so);
}

/* In "DIMM_P1_P0" the second P is the channel's letter, and no processor. */
static char *channel_name(const regex_t *regexes, const char *text, const regmatch_t *name)
{
	const char *own = text + name->rm_so;
	regmatch_t match[MAX_GROUPS];
	struct buf all = {};
	char *whole;

	buf_add(&all, own, name->rm_eo - name->rm_so);
	for (; !regexec(&regexes[PLACE], text, MAX_GROUPS, match, 0); text += match->rm_eo) {
		if (text + match[2].rm_so == own)
			continue;
		buf_char(&all, '|');
		buf_add(&all, text + match[2].rm_so, match[2].rm_eo - match[2].rm_so);
	}
	whole = xstrdup(buf_string(&all));
	buf_free(&all);
	return whole;
}

static void read_label(struct label *label, const struct dimm_slot *slot, const regex_t *regexes,
		       enum pattern way)
{
	char *text = lower_case(xasprintf("%s| %s", slot->bank, slot->locator));
	regmatch_t match[MAX_GROUPS];

	*label = (struct label){};
	if (!regexec(&regexes[CONTROLLER], text, MAX_GROUPS, match, 0))
		label->controller = group(text, &match[2]);
	if (!regexec(&regexes[way], text, MAX_GROUPS, match, 0)) {
		label->channel = channel_name(regexes, text, &match[2]);
		label->placed = strchr(label->channel, '|');
		label->position = way == LETTERED ? group(text, &match[3]) : xstrdup(text);
		/* Two slots to which the bank gives one position are on channels that it leaves out. */
		if (way != LETTERED && !regexec(&regexes[POSITION], text, MAX_GROUPS, match, 0))
			label->position[match->rm_eo] = '\0';
	}
	free(text);
}

static bool same(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

/*
 * Letters need not be channels. Dell's servers give one to each processor, and its laptops with
 * four slots on two channels have DIMM A to DIMM D. A processor has two channels or more.
 */
static bool letters_are_channels(const struct smbios *smbios, const struct label *labels,
				 int nr_channels, int most_per_channel)
{
	for (int i = 0; i < smbios->nr_slots; i++)
		if (same(labels[i].position, "") && !labels[i].placed && smbios->nr_slots > 2)
			return false;
	return nr_channels >= MAX(2, most_per_channel) * MAX(smbios->nr_processors, 1);
}

/* Empty slots count too, as they show what the names mean. False if they make no sense. */
static bool wire_up(const struct smbios *smbios, const struct label *labels, enum pattern way,
		    struct wiring *wirings)
{
	int nr_channels = 0, most_per_channel = 0;

	for (int i = 0; i < smbios->nr_slots; i++) {
		int sharers = 0;

		if (smbios->slots[i].filled && !labels[i].channel)
			return false;
		wirings[i] = (struct wiring){ -1, -1 };
		for (int j = i; j >= 0; j--) {
			if (same(labels[i].controller, labels[j].controller))
				wirings[i].controller = j;
			if (!same(labels[i].channel, labels[j].channel))
				continue;
			if (j < i && same(labels[i].position, labels[j].position))
				return false;
			wirings[i].channel = j;
			sharers++;
		}
		nr_channels += wirings[i].channel == i;
		most_per_channel = MAX(most_per_channel, sharers);
	}
	return most_per_channel <= MAX_PER_CHANNEL &&
	       (way != LETTERED || letters_are_channels(smbios, labels, nr_channels, most_per_channel));
}

/* Returns 1 if @way reads all filled slots, 0 if it reads none, and -1 if it leaves doubt. */
static int try_way(const struct smbios *smbios, const regex_t *regexes, enum pattern way,
		   struct wiring *wirings)
{
	struct label *labels = xcalloc(smbios->nr_slots, sizeof(*labels));
	int found = 0;

	for (int i = 0; i < smbios->nr_slots; i++) {
		read_label(&labels[i], &smbios->slots[i], regexes, way);
		found |= smbios->slots[i].filled && labels[i].channel;
	}
	if (found && !wire_up(smbios, labels, way, wirings))
		found = -1;
	for (int i = 0; i < smbios->nr_slots; i++) {
		free(labels[i].channel);
		free(labels[i].position);
		free(labels[i].controller);
	}
	free(labels);
	return found;
}

/* Some servers spell out a wrong channel in the bank, beside the right letter in the locator. */
static bool letters_object(const struct smbios *smbios, const regex_t *regexes,
			   const struct wiring *wirings)
{
	struct wiring *lettered = xcalloc(smbios->nr_slots, sizeof(*lettered));
	bool readable = try_way(smbios, regexes, LETTERED, lettered) > 0, differs = false;

	for (int i = 0; readable && i < smbios->nr_slots; i++)
		for (int j = 0; smbios->slots[i].filled && j < i; j++)
			differs |= smbios->slots[j].filled &&
				   (wirings[i].channel == wirings[j].channel) !=
				   (lettered[i].channel == lettered[j].channel);
	free(lettered);
	return differs;
}

struct wiring *channels_trace(const struct smbios *smbios)
{
	struct wiring *wirings = xcalloc(smbios->nr_slots, sizeof(*wirings));
	regex_t regexes[NR_PATTERNS];
	int found = 0;

	for (int i = 0; i < NR_PATTERNS; i++)
		if (regcomp(&regexes[i], patterns[i], REG_EXTENDED))
			out_of_memory();
	for (int way = 0; !found && way < PLACE; way++)
		found = try_way(smbios, regexes, way, wirings);
	if (found > 0 && letters_object(smbios, regexes, wirings))
		found = -1;
	for (int i = 0; i < NR_PATTERNS; i++)
		regfree(&regexes[i]);
	if (found > 0)
		return wirings;
	free(wirings);
	return NULL;
}
