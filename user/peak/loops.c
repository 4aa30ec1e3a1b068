// SPDX-License-Identifier: GPL-2.0
/* Reading and writing memory with the widest vectors and the streaming stores of each CPU. */
#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include "peak/loops.h"

#if defined(__x86_64__)

/*
 * Streaming loads are ordinary ones on cached memory, so these are plain. Going through both
 * halves at once keeps more lines in flight, which gains 3% on Zen 5; more streams lose again.
 */
#define DEFINE_READ(isa, feature, vector)						\
static __attribute__((target(feature))) u64 read_##isa(const void *start, size_t len)	\
{											\
	size_t nr = len / 2 / sizeof(vector);						\
	const vector *low = start, *high = low + nr;					\
	vector sum = {};								\
	u64 word = 0;									\
											\
	for (size_t i = 0; i < nr; i += 2)						\
		sum ^= (low[i] ^ low[i + 1]) ^ (high[i] ^ high[i + 1]);			\
	for (size_t i = 0; i < sizeof(sum) / sizeof(word); i++)				\
		word ^= sum[i];								\
	return word;									\
}

#define DEFINE_WRITE(isa, feature, vector, stream)					\
static __attribute__((target(feature))) void write_##isa(void *start, size_t len, u64 word) \
{											\
	vector value = (vector){} + (long long)word, *to = start;			\
											\
	for (size_t i = 0; i < len / sizeof(vector); i += 4) {				\
		stream(to + i, value);							\
		stream(to + i + 1, value);						\
		stream(to + i + 2, value);						\
		stream(to + i + 3, value);						\
	}										\
	_mm_sfence();									\
}

DEFINE_READ(avx512, "avx512f", __m512i)
DEFINE_READ(avx, "avx", __m256i)
DEFINE_READ(sse2, "sse2", __m128i)
DEFINE_WRITE(avx512, "avx512f", __m512i, _mm512_stream_si512)
DEFINE_WRITE(avx, "avx", __m256i, _mm256_stream_si256)
DEFINE_WRITE(sse2, "sse2", __m128i, _mm_stream_si128)

static bool has_avx512(void)
{
	return __builtin_cpu_supports("avx512f");
}

static bool has_avx(void)
{
	return __builtin_cpu_supports("avx");
}

const struct mem_loop mem_loops[] = {
	{ "AVX-512", has_avx512, read_avx512, write_avx512 },
	{ "AVX", has_avx, read_avx, write_avx },
	{ "SSE2", NULL, read_sse2, write_sse2 },
	{}
};

#elif defined(__aarch64__)

/* Compilers have no intrinsics for LDNP and STNP, and older ones none for SVE in one function. */

/* A vector need not be a power of two long. "pow2" uses as much of it as is, up to 256 bytes. */
#define SVE_BEGIN	".arch_extension sve\n"				\
			"ptrue p0.d, pow2\n"				\
			"cntd %[step], pow2\n"

static u64 read_sve(const void *start, size_t len)
{
	u64 word, step;

	asm volatile(SVE_BEGIN
		     "dup z0.d, #0\n"
		     "dup z1.d, #0\n"
		     "1: ldnt1d z2.d, p0/z, [%[at]]\n"
		     "ldnt1d z3.d, p0/z, [%[at], %[step], lsl #3]\n"
		     "add %[at], %[at], %[step], lsl #4\n"
		     "eor z0.d, z0.d, z2.d\n"
		     "eor z1.d, z1.d, z3.d\n"
		     "subs %[len], %[len], %[step], lsl #4\n"
		     "b.ne 1b\n"
		     "eor z0.d, z0.d, z1.d\n"
		     "eorv d0, p0, z0.d\n"
		     "fmov %[word], d0\n"
		     : [word] "=r"(word), [step] "=&r"(step), [at] "+r"(start), [len] "+r"(len)
		     : : "v0", "v1", "v2", "v3", "p0", "cc", "memory");
	return word;
}

static void write_sve(void *start, size_t len, u64 word)
{
	u64 step;

	asm volatile(SVE_BEGIN
		     "dup z0.d, %[word]\n"
		     "1: stnt1d z0.d, p0, [%[at]]\n"
		     "stnt1d z0.d, p0, [%[at], %[step], lsl #3]\n"
		     "add %[at], %[at], %[step], lsl #4\n"
		     "subs %[len], %[len], %[step], lsl #4\n"
		     "b.ne 1b\n"
		     : [step] "=&r"(step), [at] "+&r"(start), [len] "+&r"(len)
		     : [word] "r"(word) : "v0", "p0", "cc", "memory");
}

static u64 read_neon(const void *start, size_t len)
{
	u64 low, high;

	asm volatile("movi v0.2d, #0\n"
		     "1: ldnp q1, q2, [%[at]]\n"
		     "ldnp q3, q4, [%[at], #32]\n"
		     "add %[at], %[at], #64\n"
		     "eor v1.16b, v1.16b, v2.16b\n"
		     "eor v3.16b, v3.16b, v4.16b\n"
		     "eor v1.16b, v1.16b, v3.16b\n"
		     "eor v0.16b, v0.16b, v1.16b\n"
		     "subs %[len], %[len], #64\n"
		     "b.ne 1b\n"
		     "mov %[low], v0.d[0]\n"
		     "mov %[high], v0.d[1]\n"
		     : [low] "=r"(low), [high] "=r"(high), [at] "+r"(start), [len] "+r"(len)
		     : : "v0", "v1", "v2", "v3", "v4", "cc", "memory");
	return low ^ high;
}

static void write_neon(void *start, size_t len, u64 word)
{
	asm volatile("dup v0.2d, %[word]\n"
		     "1: stnp q0, q0, [%[at]]\n"
		     "stnp q0, q0, [%[at], #32]\n"
		     "add %[at], %[at], #64\n"
		     "subs %[len], %[len], #64\n"
		     "b.ne 1b\n"
		     : [at] "+r"(start), [len] "+r"(len) : [word] "r"(word) : "v0", "cc", "memory");
}

static bool has_sve(void)
{
	return getauxval(AT_HWCAP) & HWCAP_SVE;
}

const struct mem_loop mem_loops[] = {
	{ "SVE", has_sve, read_sve, write_sve },
	{ "NEON", NULL, read_neon, write_neon },
	{}
};

#else

static u64 read_words(const void *start, size_t len)
{
	const u64 *from = start;
	u64 word = 0;

	for (size_t i = 0; i < len / sizeof(word); i++)
		word ^= from[i];
	return word;
}

static void write_words(void *start, size_t len, u64 word)
{
	u64 *to = start;

	for (size_t i = 0; i < len / sizeof(word); i++)
		to[i] = word;
}

const struct mem_loop mem_loops[] = {
	{ "plain C", NULL, read_words, write_words },
	{}
};

#endif

const struct mem_loop *mem_loop_best(void)
{
	const struct mem_loop *loop = mem_loops;

	while (loop->usable && !loop->usable())
		loop++;
	return loop;
}
