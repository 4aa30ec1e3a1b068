/* SPDX-License-Identifier: GPL-2.0 */
/* This process's table of file descriptors, and what a workload inherits of it. */
#ifndef PSTAT_UTIL_DESCRIPTORS_H
#define PSTAT_UTIL_DESCRIPTORS_H

#include <stddef.h>
#include <unistd.h>

/* First of all: keep any file from being opened as standard input, output or error. */
void descriptors_hold_standard(void);

/* O_RDONLY, O_WRONLY or O_RDWR for a descriptor that we were handed; otherwise -1. */
int descriptors_inherited_mode(int fd);

/* Raise the limit for @nr more of them, as far as is allowed. */
void descriptors_make_room(size_t nr);
/* In a child: put the limit back. */
void descriptors_restore(void);

/* Close *@fd unless it is -1, which it then is. */
static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#endif
