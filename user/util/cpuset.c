// SPDX-License-Identifier: GPL-2.0
/* Reading the kernel's lists of CPUs, and choosing among them where to run. */
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "util/cpuset.h"

static const char *parse_cpu(const char *text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	*cpu = strtoul(text, &end, 10);
	return *cpu < MAX_CPUS ? end : NULL;
}

bool cpuset_parse(struct cpuset *set, const char *list)
{
	unsigned long first, last;

	memset(set, 0, sizeof(*set));
	do {
		list = parse_cpu(list, &first);
		if (!list)
			return false;
		last = first;
		if (*list == '-')
			list = parse_cpu(list + 1, &last);
		if (!list || last < first || (*list && *list != ','))
			return false;
		while (first <= last)
			set->has[first++] = true;
	} while (*list++);
	return true;
}

int cpuset_count(const struct cpuset *set)
{
	int nr = 0;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		nr += set->has[cpu];
	return nr;
}

void cpuset_allowed(struct cpuset *set)
{
	cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
	bool known = !sched_getaffinity(0, sizeof(mask), mask);

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		set->has[cpu] = known && CPU_ISSET_S(cpu, sizeof(mask), mask);
}

bool cpuset_pin(pthread_t thread, int cpu)
{
	cpu_set_t one[MAX_CPUS / CPU_SETSIZE];

	CPU_ZERO_S(sizeof(one), one);
	CPU_SET_S(cpu, sizeof(one), one);
	return !pthread_setaffinity_np(thread, sizeof(one), one);
}

void cpuset_visit(const struct cpuset *set)
{
	cpu_set_t before[MAX_CPUS / CPU_SETSIZE];

	if (sched_getaffinity(0, sizeof(before), before))
		return;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (set->has[cpu])
			cpuset_pin(pthread_self(), cpu);
	sched_setaffinity(0, sizeof(before), before);
}
