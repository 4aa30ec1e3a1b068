// SPDX-License-Identifier: GPL-2.0
/*
 * For each formula on stdin, print its value or its error. A name's value is 1 plus the
 * sum of its bytes modulo 97; a '#' constant or a function of a name gives that sum modulo 2.
 */
#include <stdio.h>
#include <stdlib.h>

#include "metrics/expr.h"

static struct program program;

static int resolve(struct resolver *resolver, enum query query, const char *name, int column,
		   struct reason *why)
{
	int sum = 0;

	while (*name)
		sum += *name++;
	return program_constant(&program, query == QUERY_VALUE ? 1 + sum % 97 : sum % 2);
}

int main(void)
{
	struct expr_error error;
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, stdin) > 0) {
		int step;

		program_init(&program);
		step = expr_compile(&program, line, &(struct resolver){ resolve }, &error);
		if (step < 0)
			printf("column %d: %s\n", error.column, error.why.text);
		else
			printf("%.17g\n", program.steps[step].constant);
		program_free(&program);
	}
	free(line);
	return EXIT_SUCCESS;
}
