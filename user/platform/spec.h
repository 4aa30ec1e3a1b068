/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of -e. It knows nothing of the machine. */
#ifndef PSTAT_PLATFORM_SPEC_H
#define PSTAT_PLATFORM_SPEC_H

#include "model/run.h"

/* "HEAD[:MODIFIERS]" or "HEAD/TERMS/[MODIFIERS]". */
struct spec {
	char *text;		/* as typed */
	char *head;
	char *terms;		/* less any name=; NULL without slashes */
	char *name;		/* from name=, or NULL */
	char modifiers[6];	/* of "ukhGH", its group's included */
	int group;		/* which pair of braces, from 1; 0 if none */
};

struct specs {
	struct spec *list;
	int nr;
};

/* Returns 0, or -EXIT_USAGE after printing an error. Free @specs either way. */
int specs_parse(struct specs *specs, const char *list);
void specs_free(struct specs *specs);

#endif
