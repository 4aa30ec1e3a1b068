// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded, this lets the module's first READY overtake the ack of START, as it does
 * when the reader is held up in that system call. No other command is acked.
 */
#include <linux/netlink.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

ssize_t recv(int fd, void *buf, size_t size, int flags);

ssize_t recv(int fd, void *buf, size_t size, int flags)
{
	static char ack[NLMSG_SPACE(sizeof(struct nlmsgerr))];
	static ssize_t held;
	ssize_t len = held;

	if (held) {
		memcpy(buf, ack, held);
		held = 0;
		return len;
	}
	len = syscall(SYS_recvfrom, fd, buf, size, flags, NULL, NULL);
	if (len != sizeof(ack) || ((struct nlmsghdr *)buf)->nlmsg_type != NLMSG_ERROR)
		return len;
	memcpy(ack, buf, len);
	held = len;
	poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
	return syscall(SYS_recvfrom, fd, buf, size, flags, NULL, NULL);
}
