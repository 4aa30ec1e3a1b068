// SPDX-License-Identifier: GPL-2.0
/* Opening the channels, and reading one command at a time. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "util/descriptors.h"
#include "util/path.h"
#include "core/record.h"
#include "pmu/tasks.h"
#include "live/channels.h"

#define LONGEST_COMMAND	63	/* as in perf */
#define MARK_COMMAND	"mark "
/* One that is longer still has a name that is too long, and its rest is an unknown command. */
#define LONGEST_MARK	4096

/* Under sudo, the one who typed the command is the run's user too. */
static bool is_own(u64 id, u64 own, const char *sudo_variable)
{
	u64 before_sudo;

	return id == own || !id ||
	       (!geteuid() && parse_u64(getenv(sudo_variable) ?: "", 10, &before_sudo) &&
		id == before_sudo);
}

/* W_OK and X_OK are also the others' bits in a mode. */
static bool lets_others(const struct stat *st, mode_t right)
{
	return !is_own(st->st_uid, geteuid(), "SUDO_UID") || st->st_mode & right ||
	       (st->st_mode & (right << 3) && !is_own(st->st_gid, getegid(), "SUDO_GID"));
}

static bool is_in_private_folder(const char *path)
{
	char *folder = realpath(path, NULL), *slash;
	bool private = false;
	struct stat st;

	while (folder && !private && (slash = strrchr(folder, '/'))) {
		*slash = '\0';
		private = !stat(folder, &st) && !lets_others(&st, X_OK);
	}
	free(folder);
	return private;
}

/* It is opened for writing too, so that writers may come and go. */
static int open_fifo(int *fd, const char *path, bool commands)
{
	struct stat st;

	*fd = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (*fd < 0)
		return fail("--control cannot open %s: %s%s", path, strerror(errno),
			    errno == ENOENT ? "; make it with mkfifo" : "");
	if (fstat(*fd, &st) || !S_ISFIFO(st.st_mode))
		return fail("--control needs a FIFO, and %s is none: make one with mkfifo", path);
	if (commands && lets_others(&st, W_OK) && !is_in_private_folder(path))
		return fail("other users can write to %s, and so could disable this run: make it yourself, with 'mkfifo -m 600'",
			    path);
	return 0;
}

/* Its flags are shared with whoever handed it to us, so they stay as they are. */
static int adopt(int *fd, int number, int wrong_mode)
{
	int mode = descriptors_inherited_mode(number);

	if (mode < 0 || mode == wrong_mode)
		return fail("--control: file descriptor %d is not open for %s: redirect it, as in %d<>FIFO",
			    number, wrong_mode == O_WRONLY ? "reading" : "writing", number);
	*fd = number;
	return 0;
}

static bool is_one_fifo(const struct control_fifos *fifos)
{
	struct stat commands, acks;

	return !fstat(fifos->fd, &commands) && !fstat(fifos->ack_fd, &acks) &&
	       S_ISFIFO(acks.st_mode) && same_file(&commands, &acks);
}

int fifos_open(struct control_fifos *fifos, const struct control_place *place)
{
	int err;

	*fifos = (struct control_fifos){ .fd = -1, .ack_fd = -1, .owns_fds = place->fifos[0] };
	if (!place->given)
		return 0;
	if (fifos->owns_fds)
		err = open_fifo(&fifos->fd, place->fifos[0], true) ?:
		      place->fifos[1] ? open_fifo(&fifos->ack_fd, place->fifos[1], false) : 0;
	else
		err = adopt(&fifos->fd, place->fds[0], O_WRONLY) ?:
		      place->fds[1] >= 0 ? adopt(&fifos->ack_fd, place->fds[1], O_RDONLY) : 0;
	if (!err && is_one_fifo(fifos))
		return fail("--control would read its own replies: give it two FIFOs");
	return err;
}

void fifos_close(struct control_fifos *fifos)
{
	if (fifos->owns_fds && fifos->fd >= 0)
		close(fifos->fd);
	if (fifos->owns_fds && fifos->ack_fd >= 0)
		close(fifos->ack_fd);
}

static bool is_ready(int fd, short event)
{
	return poll(&(struct pollfd){ .fd = fd, .events = event }, 1, 0) > 0;
}

bool fifos_has_input(const struct control_fifos *fifos)
{
	return fifos->fd >= 0 && is_ready(fifos->fd, POLLIN);
}

/* Byte by byte, so that the next command stays where it is, and can be polled for. */
static void read_command(struct control_fifos *fifos, char line[LONGEST_MARK + 1])
{
	int waiting = 0;

	ioctl(fifos->fd, FIONREAD, &waiting);
	for (int len = 0; len < MAX(waiting, 1); len++) {
		ssize_t got = read(fifos->fd, &line[len], 1);

		/* A hang-up ends the listening, and not the run. */
		if (!fifos->owns_fds && (!got || (got < 0 && errno != EAGAIN && errno != EINTR)))
			fifos->fd = -1;
		if (got <= 0 || line[len] == '\n' || !line[len]) {
			line[len] = '\0';
			return;
		}
		if (len + 1 == (skip_prefix(line, MARK_COMMAND) ? LONGEST_MARK : LONGEST_COMMAND))
			return;
	}
}

bool fifos_next(struct control_fifos *fifos, struct control_command *command)
{
	static const struct {
		const char *word;
		enum command_kind kind;
	} commands[] = {
		{ "enable", COMMAND_ENABLE }, { "disable", COMMAND_DISABLE }, { "mark", COMMAND_MARK },
		{ "evlist", COMMAND_LIST }, { "ping", COMMAND_PING },
		/* Only perf record stops. */
		{ "stop", COMMAND_PING },
	};
	char line[LONGEST_MARK + 1] = "";

	read_command(fifos, line);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *rest = skip_prefix(line, commands[i].word);

		if (!rest)
			continue;
		command->kind = commands[i].kind;
		/* perf acknowledges "enabled" too, and does nothing. */
		if (*rest && !skip_char(&rest, ' '))
			command->kind = COMMAND_PING;
		snprintf(command->text, sizeof(command->text), "%.*s", (int)sizeof(command->text) - 1, rest);
		return true;
	}
	if (*line && !skip_prefix(line, "snapshot") && !fifos->noted_unknown) {
		note("--control ignores '%.30s': it knows enable, disable, mark NAME, ping and evlist", line);
		fifos->noted_unknown = true;
	}
	return false;
}

/* perf sends the NUL too. If nobody takes the replies, they are dropped. */
void fifos_answer(struct control_fifos *fifos)
{
	if (fifos->ack_fd >= 0 && is_ready(fifos->ack_fd, POLLOUT))
		write_all(fifos->ack_fd, "ack\n", sizeof("ack\n"));
}

/*
 * The socket is abstract, so it leaves no file behind, and it is found through the environment,
 * so it serves children that have closed their descriptors. Anyone can reach such a socket:
 * a caller must be of our user, or a part of the workload. Callers are served one by one, and none
 * is waited for.
 */
void marks_open(struct marks *marks)
{
	struct sockaddr_un address;
	socklen_t len;

	snprintf(marks->setting, sizeof(marks->setting), PSTAT_MARK_VARIABLE "=pstat-read-%d-%" PRIx64,
		 getpid(), clock_ns(CLOCK_REALTIME));
	len = pstat_mark_address(&address, marks->setting + sizeof(PSTAT_MARK_VARIABLE));
	marks->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (marks->listener >= 0 && !bind(marks->listener, (struct sockaddr *)&address, len) &&
	    !listen(marks->listener, SOMAXCONN))
		return;
	note("the workload's marks will be ignored, as there is no socket for them: %s", strerror(errno));
	marks_close(marks);
}

static void hang_up(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void marks_close(struct marks *marks)
{
	hang_up(&marks->caller);
	hang_up(&marks->listener);
}

static bool is_welcome(int caller)
{
	struct ucred peer;
	socklen_t len = sizeof(peer);

	return !getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &len) &&
	       (peer.uid == geteuid() || task_descends(peer.pid, getpid()));
}

static void take_caller(struct marks *marks)
{
	marks->caller = accept4(marks->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (marks->caller < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		note("the workload's further marks are ignored: %s", strerror(errno));
		marks_close(marks);
	}
	if (marks->caller < 0 || is_welcome(marks->caller))
		return;
	if (!marks->noted_stranger)
		note("a mark from another user was refused: only the workload, and the user who runs pstat-read, can make one");
	marks->noted_stranger = true;
	marks_answer(marks, EPERM);
}

bool marks_next(struct marks *marks, struct control_command *command)
{
	ssize_t len;

	if (marks->caller < 0)
		take_caller(marks);
	if (marks->caller < 0)
		return false;
	*command = (struct control_command){ .kind = COMMAND_MARK };
	len = recv(marks->caller, command->text, sizeof(command->text) - 1, 0);
	if (len < 0 && errno == EAGAIN)
		return false;
	/* It did not trust us, as it may not if we are another user and not root. */
	if (len <= 0)
		command->kind = COMMAND_LOST_MARK;
	return true;
}

void marks_answer(struct marks *marks, int err)
{
	unsigned char answer = err;

	send(marks->caller, &answer, 1, MSG_NOSIGNAL);
	hang_up(&marks->caller);
}

int marks_make(const char *name)
{
	int err = -pstat_mark(name);

	if (!err)
		return EXIT_SUCCESS;
	note("no mark was made: %s",
	     err == EINVAL ? PHASE_NAME_RULE :
	     err == EPERM ? "only the workload, and the user who runs pstat-read, can make one" :
	     err == EBUSY ? "marks have come too fast; make fewer" : strerror(err));
	return EXIT_FAILURE;
}
