// SPDX-License-Identifier: GPL-2.0
/*
 * The loops of verify do what it expects of them. The CPU is single-stepped through each, and
 * branches are told by their opcodes. host/arm64.sh runs this on arm64 too.
 */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "verify/load.h"
#include "verify/loops.h"

#define ROUNDS		100
#define RANDOM_ROUNDS	500

struct steps {
	long instructions;
	long branches;
	/* The instructions from each branch to the next, which tell the way that it went. */
	unsigned char gaps[4 * RANDOM_ROUNDS];
};

#ifdef __x86_64__
#define PC	rip

static bool is_branch(const unsigned char *code)
{
	return (code[0] & 0xf0) == 0x70 || (code[0] == 0x0f && (code[1] & 0xf0) == 0x80) ||
	       code[0] == 0xe9 || code[0] == 0xeb;
}
#else
#define PC	pc

/* B, B.cond, and the four of CBZ, CBNZ, TBZ and TBNZ. */
static bool is_branch(const unsigned char *code)
{
	return (code[3] & 0xfc) == 0x14 || code[3] == 0x54 || (code[3] & 0x7c) == 0x34;
}
#endif

/* The child is a copy of us, so its code is at the same addresses. */
static struct steps step_through(struct load *load, u64 rounds)
{
	struct user_regs_struct regs;
	struct iovec vector = { &regs, sizeof(regs) };
	struct steps steps = {};
	pid_t pid = fork();
	int status, gap = 0;

	if (!pid) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL) && !raise(SIGSTOP))
			load_run_rounds(load, rounds);
		raise(SIGKILL);
	}
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		if (ptrace(PTRACE_GETREGSET, pid, (void *)NT_PRSTATUS, &vector))
			abort();
		steps.instructions++;
		gap++;
		if (is_branch((const unsigned char *)regs.PC)) {
			steps.gaps[steps.branches++ % sizeof(steps.gaps)] = gap;
			gap = 0;
		}
		ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
	}
	return steps;
}

/* What ROUNDS more rounds add. */
static struct steps growth(enum load_kind kind)
{
	struct steps few, many;
	struct load load;

	load_init(&load, kind);
	/* The first call of a library's function takes thousands of steps. */
	raise(0);
	few = step_through(&load, 1);
	many = step_through(&load, 1 + ROUNDS);
	load_free(&load);
	many.instructions -= few.instructions;
	many.branches -= few.branches;
	return many;
}

TEST(the_straight_loop)
{
	struct steps steps = growth(LOAD_STRAIGHT);

	EXPECT_EQ(ROUNDS * STRAIGHT_INSTRUCTIONS, steps.instructions);
	EXPECT_EQ(ROUNDS * STRAIGHT_BRANCHES, steps.branches);
}

TEST(the_branchy_loop)
{
	struct steps steps = growth(LOAD_BRANCHY);

	EXPECT_EQ(ROUNDS * BRANCHY_INSTRUCTIONS, steps.instructions);
	EXPECT_EQ(ROUNDS * BRANCHY_BRANCHES, steps.branches);
}

TEST(the_chase_is_its_loads_and_a_branch)
{
	struct steps steps = growth(LOAD_CHASE);

	EXPECT_EQ(ROUNDS * (CHASE_LOADS + 2), steps.instructions);
	EXPECT_EQ(ROUNDS, steps.branches);
}

TEST(the_chase_goes_through_256_kib_in_no_order)
{
	long links = 0, near = 0;
	struct load load;
	void **at, *end = NULL;

	load_init(&load, LOAD_CHASE);
	at = load.at;
	do {
		near += labs((char *)*at - (char *)at) <= 2 * 64;
		at = *at;
		if (++links == ROUNDS * CHASE_LOADS)
			end = at;
	} while (at != load.at && links < 1 << 20);
	EXPECT_EQ(256 << 10, links * 64);
	/* Chance puts four of them within two lines. */
	EXPECT_LT(near, 16);

	load_run_rounds(&load, ROUNDS);
	EXPECT_EQ(end, load.at);
	load_free(&load);
}

/* After the random branch come 14 instructions up to the next if it is taken, and 22 if not. */
TEST(the_random_branch_is_a_branch_that_its_past_does_not_foretell)
{
	int seen[4][2] = {}, history = 0, nr = 0;
	struct steps steps;
	struct load load;

	EXPECT_EQ(2 * ROUNDS, growth(LOAD_MISPREDICT).branches);
	load_init(&load, LOAD_MISPREDICT);
	steps = step_through(&load, RANDOM_ROUNDS);
	for (size_t i = 0; i < sizeof(steps.gaps); i++) {
		bool taken = steps.gaps[i] == 14;

		if (!taken && steps.gaps[i] != 22)
			continue;
		seen[history][taken]++;
		history = (2 * history + taken) % 4;
		nr++;
	}
	EXPECT_GE(nr, RANDOM_ROUNDS);
	/* Each is an eighth of the rounds, give or take 8. */
	for (int i = 0; i < 8; i++)
		EXPECT_LT(abs(seen[i / 2][i % 2] - RANDOM_ROUNDS / 8), 25);
	load_free(&load);
}

TEST_HARNESS_MAIN
