/* SPDX-License-Identifier: GPL-2.0 */
/* A whole arm64 program that runs exactly 2 * ROUNDS + 4 instructions. Link it with -nostdlib. */
#include <asm/unistd.h>

	.globl	_start
_start:
	ldr	x0, =ROUNDS
1:	subs	x0, x0, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #__NR_exit
	svc	#0
