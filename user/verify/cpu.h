/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that are checked: one for each kind of core. */
#ifndef PSTAT_VERIFY_CPU_H
#define PSTAT_VERIFY_CPU_H

#include "util/cpuset.h"
#include "core/pmu.h"

#define SEE_STDERR	"the counters could not be read; see the message on stderr"

struct test_cpu {
	struct pmu pmu;
	int id;			/* -1 if we may run on none of that kind */
	struct cpuset siblings;	/* the other threads of its core */
};

struct test_cpus {
	struct test_cpu *list;	/* to be freed */
	int nr;
	struct reason why;	/* there are none */
};

/* Of each kind, take the least busy core that we may run on. */
void test_cpus_find(struct test_cpus *cpus);
/* Keep the calling thread there. Returns 0, or -1 with @why. */
int test_cpu_pin(const struct test_cpu *cpu, struct reason *why);

/* Tells what else ran on a core while the calling thread worked there. */
struct contention {
	const struct test_cpu *cpu;
	u64 wall, own, siblings;	/* ns, at the beginning */
};

struct contention contention_begin(const struct test_cpu *cpu);
/* Since then, the part of the time in which the thread did not run. */
double contention_on_cpu(const struct contention *since);
/* The same for which the other threads of its core did. It is right to some 10 ms. */
double contention_on_siblings(const struct contention *since);

#endif
