// SPDX-License-Identifier: GPL-2.0
/* A library for planted to load. Its time goes to a static function, which -DINNER=NAME names. */

#ifndef INNER
#define INNER inner
#endif
#ifndef KEPT
#define KEPT noinline
#endif

static unsigned long sink = 1;

static __attribute__((KEPT)) void INNER(long steps)
{
	while (steps--)
		sink = ~0UL / (~0UL / (~0UL / (~0UL / (sink | 3) | 5) | 7) | 9); /* the library's line */
}

void work(long steps)
{
	INNER(steps);
	sink++;
}
