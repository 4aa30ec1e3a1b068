// SPDX-License-Identifier: GPL-2.0
/* The three standard descriptors, and the limit on all of them. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/descriptors.h"

#define SPARE	64

static struct rlimit first_limit;	/* zero unless it was raised */

/* A closed standard descriptor gets a stand-in, on which reads and writes still fail. */
void descriptors_hold_standard(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

/* One that has FD_CLOEXEC is our own, and not for the user to name. */
int descriptors_inherited_mode(int fd)
{
	return fcntl(fd, F_GETFD) ? -1 : fcntl(fd, F_GETFL) & O_ACCMODE;
}

void descriptors_make_room(size_t nr)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= nr + SPARE)
		return;
	if (!first_limit.rlim_max)
		first_limit = limit;
	limit.rlim_cur = MIN(nr + SPARE, limit.rlim_max);
	setrlimit(RLIMIT_NOFILE, &limit);
}

void descriptors_restore(void)
{
	if (first_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &first_limit);
}
