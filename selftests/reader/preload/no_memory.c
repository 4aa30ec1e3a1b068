// SPDX-License-Identifier: GPL-2.0
/* Preloaded, memory runs out when $NO_MEMORY_FOR is copied, as json-c does with a fraction's text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *strdup(const char *s)
{
	if (strcmp(s, getenv("NO_MEMORY_FOR") ?: "") != 0)
		return strndup(s, strlen(s));
	errno = ENOMEM;
	return NULL;
}
