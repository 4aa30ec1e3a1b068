// SPDX-License-Identifier: GPL-2.0
/* Growing and searching a list of strings. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/names.h"

char *names_take(struct names *names, char *name)
{
	names->list = xreallocarray(names->list, names->nr + 1, sizeof(*names->list));
	names->list[names->nr++] = name;
	return name;
}

int names_add(struct names *names, const char *name)
{
	names_take(names, xstrdup(name));
	return names->nr - 1;
}

int names_find(const struct names *names, const char *name)
{
	for (int i = 0; i < names->nr; i++)
		if (!strcasecmp(names->list[i], name))
			return i;
	return -1;
}

int names_find_exact(const struct names *names, const char *name)
{
	for (int i = 0; i < names->nr; i++)
		if (!strcmp(names->list[i], name))
			return i;
	return -1;
}

void names_free(struct names *names)
{
	for (int i = 0; i < names->nr; i++)
		free(names->list[i]);
	free(names->list);
	*names = (struct names){};
}
