// SPDX-License-Identifier: GPL-2.0
/* Each loop that this CPU can run touches every byte that it is given, and no other. */
#include <sys/auxv.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "peak/loops.h"

#define SIZE	(64 * 1024)
#define WORD	UINT64_C(0x0123456789abcdef)

static const size_t lengths[] = { MEM_LOOP_ALIGN, 2 * MEM_LOOP_ALIGN, 3 * MEM_LOOP_ALIGN, 17 * MEM_LOOP_ALIGN };

static bool usable(const struct mem_loop *loop)
{
	return !loop->usable || loop->usable();
}

/* SIZE bytes of zeros, between pages that cannot be touched. */
static unsigned char *fenced(void)
{
	unsigned char *all = mmap(NULL, 3 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (all == MAP_FAILED || mprotect(all + SIZE, SIZE, PROT_READ | PROT_WRITE))
		abort();
	return all + SIZE;
}

/* A byte that is skipped, or read twice, would be missing from the exclusive or. */
static bool reads_each_byte(const struct mem_loop *loop, unsigned char *start, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		u64 got;

		start[i] = 0xa7;
		got = loop->read(start, len);
		if (got != ((u64 *)start)[i / sizeof(u64)])
			return false;
		start[i] = 0;
	}
	return true;
}

static bool writes_just_these(const struct mem_loop *loop, unsigned char *all, size_t offset, size_t len)
{
	bool right = true;

	loop->write(all + offset, len, WORD);
	for (size_t i = 0; i < SIZE; i += sizeof(u64))
		right &= *(u64 *)(all + i) == (i >= offset && i < offset + len ? WORD : 0);
	memset(all, 0, SIZE);
	return right;
}

TEST(each_byte)
{
	unsigned char *all = fenced();

	for (const struct mem_loop *loop = mem_loops; loop->name; loop++) {
		if (!usable(loop))
			continue;
		TH_LOG("trying %s", loop->name);
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			size_t len = lengths[i];

			EXPECT_TRUE(reads_each_byte(loop, all, len));
			EXPECT_TRUE(reads_each_byte(loop, all + SIZE - len, len));
			EXPECT_TRUE(writes_just_these(loop, all, 0, len));
			EXPECT_TRUE(writes_just_these(loop, all, SIZE - len, len));
		}
	}
}

TEST(the_widest_is_chosen)
{
#if defined(__x86_64__)
	EXPECT_STREQ(__builtin_cpu_supports("avx512f") ? "AVX-512" :
		     __builtin_cpu_supports("avx") ? "AVX" : "SSE2", mem_loop_best()->name);
#elif defined(__aarch64__)
	EXPECT_STREQ(getauxval(AT_HWCAP) & HWCAP_SVE ? "SVE" : "NEON", mem_loop_best()->name);
#endif
	EXPECT_TRUE(usable(mem_loop_best()));
}

TEST_HARNESS_MAIN
