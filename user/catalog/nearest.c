// SPDX-License-Identifier: GPL-2.0
/* The nearest of the catalogue's names to one that was typed. */
#include <stdio.h>
#include <sys/param.h>

#include "catalog/nearest.h"
#include "catalog/nodes.h"
#include "util/buffer.h"

#define NR_NEAREST	3
/* What a name that holds all of the typed one counts as. */
#define HOLDS_IT	3

struct nearest {
	const char *typed;
	struct candidate {
		char name[MAX_VENDOR_NAME + 1];
		size_t distance;
	} list[NR_NEAREST + 1];	/* the nearest first; the last is room to drop one */
	int nr;
};

static void offer(struct nearest *nearest, struct span word)
{
	size_t typed = strlen(nearest->typed), most = MAX(2, typed / 4);
	struct candidate candidate = {};
	int at = nearest->nr;

	if (!word.len || word.len > MAX_VENDOR_NAME || typed > word.len + most)
		return;
	span_append(candidate.name, sizeof(candidate.name), word);
	lower_case(candidate.name);
	candidate.distance = edit_distance(nearest->typed, candidate.name);
	if (candidate.distance > HOLDS_IT && typed > HOLDS_IT &&
	    strcasestr(candidate.name, nearest->typed))
		candidate.distance = HOLDS_IT;
	else if (candidate.distance > most || 2 * candidate.distance > word.len)
		return;
	for (int i = 0; i < nearest->nr; i++)
		if (!strcmp(nearest->list[i].name, candidate.name))
			return;
	for (; at && nearest->list[at - 1].distance > candidate.distance; at--)
		nearest->list[at] = nearest->list[at - 1];
	nearest->list[at] = candidate;
	nearest->nr = MIN(nearest->nr + 1, NR_NEAREST);
}

bool vendor_explain_unknown(struct vendor *vendor, const char *typed, bool metrics,
			    struct reason *why)
{
	const struct entries *entries = metrics ? &vendor->metrics : &vendor->events;
	struct nearest nearest = { .typed = typed };
	struct buf text = {};

	vendor_read_more(vendor, "");
	for (int i = 0; i < entries->nr; i++) {
		const char *groups = metrics ? entry_field(entries->list[i], "MetricGroup") : NULL;

		offer(&nearest, span_of(entries->list[i]->name));
		while (groups && *groups)
			offer(&nearest, groups_next(&groups));
	}
	if (!nearest.nr) {
		*why = vendor->absence;
		return !vendor->folder;
	}
	for (int i = 0; i < nearest.nr; i++)
		buf_printf(&text, "%s'%s'", !i ? "" : i + 1 < nearest.nr ? ", " : " or ",
			   nearest.list[i].name);
	reason_set(why, "did you mean %s?", buf_string(&text));
	buf_free(&text);
	return true;
}
