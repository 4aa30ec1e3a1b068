// SPDX-License-Identifier: GPL-2.0
/* Setting the loops up, and keeping them going. */
#include <stdlib.h>
#include <sys/prctl.h>

#include "verify/load.h"
#include "verify/loops.h"

/*
 * 256 KiB, which is past the first-level cache. It need not reach DRAM: even at the four cycles of a
 * first-level hit, dependent loads leave over 90% of the slots empty.
 */
#define NR_LINKS	4096

/* Between two looks at the clock. That is 0.1 ms at the least, beside which a look is nothing. */
#define ROUNDS		100000
#define CHASE_ROUNDS	10000

struct link {
	struct link *next;
	char rest_of_line[64 - sizeof(struct link *)];
};

static const struct {
	const char *title;
	const char *thread;	/* as top shows it */
} names[NR_LOADS] = {
	[LOAD_STRAIGHT] = { "straight loop", "verify-straight" },
	[LOAD_BRANCHY] = { "branchy loop", "verify-branchy" },
	[LOAD_CHASE] = { "pointer chase", "verify-chase" },
	[LOAD_MISPREDICT] = { "random branches", "verify-random" },
};

/* Sattolo's shuffle makes one cycle through all links, in an order that no prefetcher guesses. */
static struct link *make_ring(void)
{
	struct link *ring = xcalloc(NR_LINKS, sizeof(*ring));
	unsigned short state[3] = {};

	for (int i = 0; i < NR_LINKS; i++)
		ring[i].next = &ring[i];
	for (int i = NR_LINKS - 1; i; i--) {
		struct link *other = &ring[nrand48(state) % i], *next = other->next;

		other->next = ring[i].next;
		ring[i].next = next;
	}
	return ring;
}

void load_init(struct load *load, enum load_kind kind)
{
	*load = (struct load){ .kind = kind, .title = names[kind].title };
	if (kind == LOAD_CHASE)
		load->ring = make_ring();
	load->at = load->ring;
	prctl(PR_GET_NAME, load->old_name);
	prctl(PR_SET_NAME, names[kind].thread);
}

void load_free(struct load *load)
{
	prctl(PR_SET_NAME, load->old_name);
	free(load->ring);
}

void load_run_rounds(struct load *load, u64 rounds)
{
	const struct loops *loops = loops_native();

	switch (load->kind) {
	case LOAD_STRAIGHT:
		loops->straight(rounds);
		break;
	case LOAD_BRANCHY:
		loops->branchy(rounds);
		break;
	case LOAD_CHASE:
		load->at = loops->chase(load->at, rounds);
		break;
	default:
		load->seed = loops->mispredict(load->seed, rounds);
	}
}

void load_run_for(struct load *load, u64 ns)
{
	u64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	do
		load_run_rounds(load, load->kind == LOAD_CHASE ? CHASE_ROUNDS : ROUNDS);
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end);
}
