/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Begin a phase of the workload that pstat-read is counting. For C99 and C++, with no library:
 *
 *	#include <pstat_mark.h>
 *
 *	pstat_mark("warm-up");
 *	...
 *	pstat_mark("steady");
 *
 * The counters have been read when the call returns, and the phase lasts until the next mark.
 * Any thread or child may call it. It keeps no state, and leaves errno as it was.
 *
 * It returns 0, and outside pstat-read it does nothing else. Otherwise it returns a negative errno:
 *
 *	EINVAL		the name is not 1 to 64 bytes of UTF-8 without control characters
 *	EPERM		the caller is another user's and no part of the workload, or neither the
 *			caller's own user nor root runs pstat-read
 *	EBUSY		marks have come too fast, and this run takes no more
 *
 * or that of a system call, such as EMFILE.
 */
#ifndef PSTAT_MARK_H
#define PSTAT_MARK_H

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* A strict standard, such as -std=c99, hides it. */
#ifndef SO_PEERCRED
#include <asm/socket.h>
#endif

/*
 * The rest is for pstat_mark() and pstat-read. This variable names an abstract SOCK_SEQPACKET
 * socket. A caller connects, and sends the name with its NUL. The answer is one byte: 0 or an errno.
 */
#define PSTAT_MARK_VARIABLE	"PSTAT_MARKS"
#define PSTAT_MARK_MESSAGE	128	/* bytes at most */

static inline socklen_t pstat_mark_address(struct sockaddr_un *address, const char *name)
{
	size_t len = strlen(name);

	if (len >= sizeof(address->sun_path))
		len = sizeof(address->sun_path) - 1;
	memset(address, 0, sizeof(*address));
	address->sun_family = AF_UNIX;
	memcpy(address->sun_path + 1, name, len);
	/* The mask spares a cast, which C++ would want in another form. */
	return (offsetof(struct sockaddr_un, sun_path) + 1 + len) & 0xff;
}

/* Whether the other end of @fd is this user's or root's. Only _GNU_SOURCE would give struct ucred. */
static inline int pstat_mark_is_trusted(int fd)
{
	struct {
		pid_t pid;
		uid_t uid;
		gid_t gid;
	} peer;
	socklen_t len = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len) &&
	       (!peer.uid || peer.uid == geteuid() || peer.uid == getuid());
}

static inline int pstat_mark_call(int fd, const char *socket_name, const char *name)
{
	/* A stranger could take the socket's name once pstat-read has ended, and never accept. */
	const struct timeval patience = { 5, 0 };
	size_t size = strlen(name) + 1;
	unsigned char answer = 0;
	union {
		struct sockaddr any;
		struct sockaddr_un local;
	} address;
	socklen_t len = pstat_mark_address(&address.local, socket_name);

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	while (connect(fd, &address.any, len))
		if (errno != EINTR)
			return errno == ECONNREFUSED ? 0 : -errno;
	if (!pstat_mark_is_trusted(fd))
		return -EPERM;
	/* A refusal may have come before the name has gone. With no answer, the run has just ended. */
	send(fd, name, size < PSTAT_MARK_MESSAGE ? size : PSTAT_MARK_MESSAGE, MSG_NOSIGNAL);
	while (recv(fd, &answer, 1, 0) < 0 && (errno == EINTR || errno == ECONNRESET))
		;
	return -answer;
}

static inline int pstat_mark(const char *name)
{
	const char *socket_name = getenv(PSTAT_MARK_VARIABLE);
	int saved = errno, fd, err;

	if (!socket_name)
		return 0;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	err = fd < 0 ? -errno : pstat_mark_call(fd, socket_name, name ? name : "");
	if (fd >= 0)
		close(fd);
	errno = saved;
	return err;
}

#endif
