// SPDX-License-Identifier: GPL-2.0
/* Preloaded, memory runs out when $NO_MEMORY_FOR is copied, as json-c does with a fraction's text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *strdup(const char *text)
{
	if (strcmp(text, getenv("NO_MEMORY_FOR") ?: "") != 0)
		return strndup(text, strlen(text));
	errno = ENOMEM;
	return NULL;
}
