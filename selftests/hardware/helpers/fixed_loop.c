// SPDX-License-Identifier: GPL-2.0
/* Go round a loop as often as the argument says, with at least one branch each time. */
#include <stdlib.h>

int main(int argc, char **argv)
{
	if (argc != 2)
		return EXIT_FAILURE;
	for (unsigned long left = strtoul(argv[1], NULL, 10); left; left--)
		asm volatile("" : : "r" (left));
	return EXIT_SUCCESS;
}
