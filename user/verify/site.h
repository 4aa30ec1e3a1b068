/* SPDX-License-Identifier: GPL-2.0 */
/* A site is the CPU on which one kind of core is checked. */
#ifndef PSTAT_VERIFY_SITE_H
#define PSTAT_VERIFY_SITE_H

#include "util/cpuset.h"
#include "core/pmu.h"
#include "verify/findings.h"

struct site {
	struct pmu pmu;
	int cpu;		/* -1 if we may run on none of that kind */
	struct cpuset core;	/* @cpu and its SMT siblings */
};

struct sites {
	struct site *list;
	int nr;
	struct reason why;	/* there are none */
};

/* Of each kind, take the least busy core that we may run on. */
void sites_find(struct sites *sites);
void sites_free(struct sites *sites);

static inline struct origin site_origin(const struct site *site)
{
	return (struct origin){ .cpu = site->cpu, .pmu = site->pmu.name };
}

/*
 * Call @work in a new thread called @name that stays on the site's CPU, and wait for it.
 * Returns 0, or -1 with @why if it was not called.
 */
int site_run(const struct site *site, const char *name, void (*work)(void *arg), void *arg,
	     struct reason *why);

/* Tells what else ran on the site while the calling thread worked there. */
struct company {
	const struct site *site;
	u64 wall, own, siblings;	/* ns, at the beginning */
};

void company_begin(struct company *company, const struct site *site);
/* Since then, the part of the time in which the thread did not run. */
double company_on_cpu(const struct company *company);
/* The same for which the other threads of its core did. It is right to some 10 ms. */
double company_on_siblings(const struct company *company);

#endif
