// SPDX-License-Identifier: GPL-2.0
/* Three functions, of which -DSLOWER gives one more to do, and -DINLINED leaves two no symbols. */
#ifdef INLINED
#pragma GCC diagnostic ignored "-Wattributes"
#define INLINING	always_inline
#else
#define INLINING	noinline
#endif

#ifndef ROUNDS
#define ROUNDS	20
#endif

#define SPIN(steps) do {				\
	for (long i = 0; i < (steps); i++)		\
		__asm__ volatile("" : "+r" (i));	\
} while (0)

static __attribute__((INLINING)) void parse(void)
{
	SPIN(200000);
#ifdef SLOWER
	SPIN(1000000);	/* planted */
#endif
}

static __attribute__((INLINING)) void hash(void)
{
	SPIN(2000000);
}

static __attribute__((noinline)) void emit(void)
{
	SPIN(300000);
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		parse();
		hash();
		emit();
	}
	return 0;
}
