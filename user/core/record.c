// SPDX-License-Identifier: GPL-2.0
/* The names that a phase may have, and what workloads have used. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "core/memory.h"
#include "core/record.h"

#define LAST_CHARACTER	0x10ffff

const char * const size_keys[] = { "max_rss_mib", "io_read_mib", "io_write_mib" };

static bool is_valid(const char *name)
{
	wchar_t wide[MAX_PHASE_NAME];
	size_t len = strlen(name);

	if (len > MAX_PHASE_NAME)
		return false;
	len = mbstowcs(wide, name, ARRAY_SIZE(wide));
	if (!len || len > ARRAY_SIZE(wide))
		return false;
	while (len--)
		if (iswcntrl(wide[len]) || wide[len] > LAST_CHARACTER)
			return false;
	return true;
}

bool mark_init(struct mark *mark, const char *name)
{
	bool valid = is_valid(name);

	*mark = (struct mark){};
	name = valid ? name : OTHER_PHASE;
	memcpy(mark->name, name, strlen(name) + 1);
	return valid;
}

void outcome_add(struct outcome *sum, int nr, const struct outcome *outcome)
{
	bool knows_rss = outcome->resources[RESOURCE_MAX_RSS] && (!nr || sum->resources[RESOURCE_MAX_RSS]);

	sum->has_usage = outcome->has_usage && (!nr || sum->has_usage);
	sum->has_resources = outcome->has_resources && (!nr || sum->has_resources);
	sum->user += outcome->user;
	sum->system += outcome->system;
	for (int i = 0; i < NR_RESOURCES; i++)
		sum->resources[i] += outcome->resources[i];
	sum->resources[RESOURCE_MAX_RSS] *= knows_rss;
}

void outcome_divide(struct outcome *sum, int nr)
{
	sum->user = mean_of(sum->user, nr);
	sum->system = mean_of(sum->system, nr);
	for (int i = 0; i < NR_RESOURCES; i++)
		sum->resources[i] = mean_of(sum->resources[i], nr);
}

double outcome_mib(const struct outcome *outcome, enum resource resource)
{
	u64 bytes = outcome->resources[resource];

	if (!outcome->has_usage || !outcome->has_resources || (resource == RESOURCE_MAX_RSS && !bytes))
		return NAN;
	return (double)bytes / BYTES_PER_MIB;
}
