// SPDX-License-Identifier: GPL-2.0
/*
 * For each "VENDOR FAMILY MODEL" on stdin, print that CPU's raw events as "NAME=CONFIG ...".
 * One that has a metrics register is taken to be a guest without it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/catalog.h"

int main(void)
{
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		const struct family *family;
		struct cpu_id cpu = {};
		char *rest = line;

		snprintf(cpu.vendor, sizeof(cpu.vendor), "%.15s", strsep(&rest, " "));
		if (!rest)
			return EXIT_FAILURE;
		cpu.family = (int)strtol(rest, &rest, 10);
		cpu.model = (int)strtol(rest, &rest, 10);
		cpu.no_perf_metrics = cpu_has_guest_family(&cpu);
		family = family_of(&cpu);
		for (int i = 0; family && family->events[i].name; i++)
			printf("%s=%" PRIu64 " ", family->events[i].name, family->events[i].config);
		putchar('\n');
	}
	return EXIT_SUCCESS;
}
