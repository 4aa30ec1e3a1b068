// SPDX-License-Identifier: GPL-2.0
/* The names that a phase may have. */
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "core/record.h"

#define LAST_CHARACTER	0x10ffff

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
