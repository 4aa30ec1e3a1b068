// SPDX-License-Identifier: GPL-2.0
/* Keeping a machine's constants, and counting its parts. */
#include <stdlib.h>
#include <string.h>

#include "core/machine.h"

void constants_set(struct constants *constants, const char *name, double value)
{
	int index = names_find(&constants->names, name);

	if (index < 0) {
		index = names_add(&constants->names, name);
		constants->values = xreallocarray(constants->values, index + 1, sizeof(value));
	}
	constants->values[index] = value;
}

const double *constants_find(const struct constants *constants, const char *name)
{
	int index = names_find(&constants->names, name);

	return index < 0 ? NULL : &constants->values[index];
}

void constants_free(struct constants *constants)
{
	names_free(&constants->names);
	free(constants->values);
	constants->values = NULL;
}

void machine_free(struct machine *machine)
{
	free(machine->spare_cpus);
	free(machine->cores.list);
	constants_free(&machine->constants);
}

static int by_core(const void *a, const void *b)
{
	return target_id_compare(a, b, AGGR_CORE);
}

static int count_distinct(const struct target_id *sorted, int nr, enum aggr aggr)
{
	int distinct = 0;

	for (int i = 0; i < nr; i++)
		distinct += !i || target_id_compare(&sorted[i - 1], &sorted[i], aggr);
	return distinct;
}

void constants_count_cpus(struct constants *constants, const struct target_id *cpus, int nr)
{
	struct target_id *sorted = memcpy(xcalloc(nr, sizeof(*cpus)), cpus, nr * sizeof(*cpus));

	qsort(sorted, nr, sizeof(*sorted), by_core);
	constants_set(constants, "num_cpus_online", nr);
	constants_set(constants, "num_cores", count_distinct(sorted, nr, AGGR_CORE));
	constants_set(constants, "num_dies", count_distinct(sorted, nr, AGGR_DIE));
	constants_set(constants, "num_packages", count_distinct(sorted, nr, AGGR_SOCKET));
	free(sorted);
}
