// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this ends standard error with the number of strings that were compared. */
#include <stdio.h>
#include <string.h>

static unsigned long nr_calls;

int strcmp(const char *s1, const char *s2)
{
	nr_calls++;
	while (*s1 && *s1 == *s2) {
		s1++;
		s2++;
	}
	return (unsigned char)*s1 - (unsigned char)*s2;
}

static void __attribute__((destructor)) tell(void)
{
	fprintf(stderr, "%lu\n", nr_calls);
}
