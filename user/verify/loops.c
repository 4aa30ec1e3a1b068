// SPDX-License-Identifier: GPL-2.0
/*
 * The loops for x86-64 and arm64.
 *
 * A bare random branch is found out at once, and most of its cost is then the refill of the
 * pipeline, which is Frontend Bound. Here the branch waits for four dependent multiplications, some
 * 16 cycles, and meanwhile the core issues the wrong path at its full width. That path is mostly
 * no-ops, which need no port and no register, so the back end does not stall it.
 */
#include "verify/loops.h"

/* Knuth's generator for MMIX. Its top bit has a period of 2^64. */
#define MULTIPLIER	UINT64_C(6364136223846793005)
#define INCREMENT	UINT64_C(1442695040888963407)

#define TEXT(n)		#n
#define REPEAT(n, code)	".rept " TEXT(n) "\n" code "\n.endr\n"

#if defined(__x86_64__)

#define BEGIN		".p2align 6\n1:\n"
#define END		"dec %[rounds]\njnz 1b\n"
#define ADD(name)	"add $1, %[" #name "]\n"
#define LOAD		"mov (%[at]), %[at]\n"
#define RANDOM		"imul %[multiplier], %[seed]\nadd %[increment], %[seed]\n"
#define SKIP_IF_SET	"test %[seed], %[seed]\njs 2f\n"
/* Of four bytes: a run of shorter ones is too dense for Intel's cache of decoded instructions. */
#define NOP		".byte 0x0f, 0x1f, 0x40, 0x00\n"
/* One that is not taken, one that is, and a jump. The comparison may be fused with the first. */
#define THREE_BRANCHES	"test %[rounds], %[rounds]\njz 3f\njnz 2f\n" NOP "2: jmp 3f\n" NOP "3:\n"

#elif defined(__aarch64__)

#define BEGIN		".p2align 6\n1:\n"
#define END		"subs %[rounds], %[rounds], #1\nb.ne 1b\n"
#define ADD(name)	"add %[" #name "], %[" #name "], #1\n"
#define LOAD		"ldr %[at], [%[at]]\n"
#define RANDOM		"mul %[seed], %[seed], %[multiplier]\nadd %[seed], %[seed], %[increment]\n"
#define SKIP_IF_SET	"tst %[seed], %[seed]\nb.mi 2f\n"
#define NOP		"nop\n"
/* All are taken: the kernel's "branches" may be PC_WRITE_RETIRED, which need not count the others. */
#define THREE_BRANCHES	"cmp %[rounds], #0\nb.ne 2f\n" NOP "2: cbnz %[rounds], 3f\n" NOP "3: b 4f\n" NOP "4:\n"

#endif

#ifdef BEGIN

static void straight(u64 rounds)
{
	u64 a = 0, b = 0;

	asm volatile(BEGIN REPEAT(7, ADD(a) ADD(b)) END
		     : [rounds] "+r" (rounds), [a] "+r" (a), [b] "+r" (b) : : "cc");
}

static void branchy(u64 rounds)
{
	u64 a = 0, b = 0;

	asm volatile(BEGIN THREE_BRANCHES ADD(a) ADD(b) END
		     : [rounds] "+r" (rounds), [a] "+r" (a), [b] "+r" (b) : : "cc");
}

static void *chase(void *at, u64 rounds)
{
	asm volatile(BEGIN REPEAT(CHASE_LOADS, LOAD) END
		     : [rounds] "+r" (rounds), [at] "+r" (at) : : "cc", "memory");
	return at;
}

/* The branch skips eight instructions, as a core may predicate a shorter stretch by itself. */
static u64 mispredict(u64 seed, u64 rounds)
{
	asm volatile(BEGIN REPEAT(4, RANDOM) SKIP_IF_SET REPEAT(8, NOP) "2:\n" REPEAT(12, NOP) END
		     : [rounds] "+&r" (rounds), [seed] "+&r" (seed)
		     : [multiplier] "r" (MULTIPLIER), [increment] "r" (INCREMENT) : "cc");
	return seed;
}

const struct loops *loops_native(void)
{
	static const struct loops loops = { straight, branchy, chase, mispredict };

	return &loops;
}

#else

const struct loops *loops_native(void)
{
	return NULL;
}

#endif
