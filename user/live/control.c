// SPDX-License-Identifier: GPL-2.0
/* Opening the FIFOs or descriptors of --control, and reading one command at a time. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "util/descriptors.h"
#include "util/path.h"
#include "live/control.h"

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

static bool is_one_fifo(const struct control *control)
{
	struct stat commands, acks;

	return !fstat(control->fd, &commands) && !fstat(control->ack_fd, &acks) &&
	       S_ISFIFO(acks.st_mode) && same_file(&commands, &acks);
}

int control_open(struct control *control, const struct control_place *place)
{
	int err;

	*control = (struct control){ .fd = -1, .ack_fd = -1, .owns_fds = place->fifos[0] };
	if (!place->given)
		return 0;
	if (control->owns_fds)
		err = open_fifo(&control->fd, place->fifos[0], true) ?:
		      place->fifos[1] ? open_fifo(&control->ack_fd, place->fifos[1], false) : 0;
	else
		err = adopt(&control->fd, place->fds[0], O_WRONLY) ?:
		      place->fds[1] >= 0 ? adopt(&control->ack_fd, place->fds[1], O_RDONLY) : 0;
	if (!err && is_one_fifo(control))
		return fail("--control would read its own replies: give it two FIFOs");
	return err;
}

void control_close(struct control *control)
{
	if (control->owns_fds && control->fd >= 0)
		close(control->fd);
	if (control->owns_fds && control->ack_fd >= 0)
		close(control->ack_fd);
}

static bool is_ready(int fd, short event)
{
	return poll(&(struct pollfd){ .fd = fd, .events = event }, 1, 0) > 0;
}

bool control_has_input(const struct control *control)
{
	return control->fd >= 0 && is_ready(control->fd, POLLIN);
}

/* Byte by byte, so that the next command stays where it is, and can be polled for. */
static void read_command(struct control *control, char line[LONGEST_MARK + 1])
{
	int waiting = 0;

	ioctl(control->fd, FIONREAD, &waiting);
	for (int len = 0; len < MAX(waiting, 1); len++) {
		ssize_t got = read(control->fd, &line[len], 1);

		/* A hang-up ends the listening, and not the run. */
		if (!control->owns_fds && (!got || (got < 0 && errno != EAGAIN && errno != EINTR)))
			control->fd = -1;
		if (got <= 0 || line[len] == '\n' || !line[len]) {
			line[len] = '\0';
			return;
		}
		if (len + 1 == (skip_prefix(line, MARK_COMMAND) ? LONGEST_MARK : LONGEST_COMMAND))
			return;
	}
}

bool control_next(struct control *control, struct cue *cue)
{
	static const struct {
		const char *word;
		enum cue_kind kind;
	} commands[] = {
		{ "enable", CUE_ENABLE }, { "disable", CUE_DISABLE }, { "mark", CUE_MARK },
		{ "evlist", CUE_LIST }, { "ping", CUE_PING },
		/* Only perf record stops. */
		{ "stop", CUE_PING },
	};
	char line[LONGEST_MARK + 1] = "";

	read_command(control, line);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const char *rest = skip_prefix(line, commands[i].word);

		if (!rest)
			continue;
		cue->kind = commands[i].kind;
		/* perf acknowledges "enabled" too, and does nothing. */
		if (*rest && !skip_char(&rest, ' '))
			cue->kind = CUE_PING;
		snprintf(cue->text, sizeof(cue->text), "%.*s", (int)sizeof(cue->text) - 1, rest);
		return true;
	}
	if (*line && !skip_prefix(line, "snapshot") && !control->noted_unknown) {
		note("--control ignores '%.30s': it knows enable, disable, mark NAME, ping and evlist", line);
		control->noted_unknown = true;
	}
	return false;
}

/* perf sends the NUL too. If nobody takes the replies, they are dropped. */
void control_answer(struct control *control)
{
	if (control->ack_fd >= 0 && is_ready(control->ack_fd, POLLOUT))
		write_all(control->ack_fd, "ack\n", sizeof("ack\n"));
}
