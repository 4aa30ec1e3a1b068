// SPDX-License-Identifier: GPL-2.0
/* Any folder above a cgroup may be made again with it, so each of them is watched. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pmu/cgroups.h"
#include "source/perf/folders.h"

static void watch_parents(const struct folders *folders, const char *name)
{
	char *path = cgroup_path(name);

	for (char *end = path + strlen(cgroups_root()); end; end = strchr(end + 1, '/')) {
		*end = '\0';
		inotify_add_watch(folders->news_fd, path, IN_CREATE | IN_MOVED_TO);
		*end = '/';
	}
	free(path);
}

int folders_open(struct folders *folders, const struct names *names, struct reason *why)
{
	*folders = (struct folders){
		.names = names,
		.fds = xcalloc(names->nr, sizeof(*folders->fds)),
		.news_fd = names->nr ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1,
	};
	for (int i = 0; i < names->nr; i++) {
		const char *name = names->list[i];
		int fd = -1;

		if (*name) {
			watch_parents(folders, name);
			fd = cgroup_open(name);
		}
		folders->fds[folders->nr++] = fd;
		if (*name && fd < 0)
			return refuse(why, -EIO, "cannot open the cgroup %s: %s", name, strerror(-fd));
	}
	return 0;
}

void folders_close(struct folders *folders)
{
	for (int i = 0; i < folders->nr; i++)
		if (folders->fds[i] >= 0)
			close(folders->fds[i]);
	if (folders->news_fd >= 0)
		close(folders->news_fd);
	free(folders->fds);
}

/* A user has only so many of these descriptors. Without one, there may always be news. */
bool folders_have_news(struct folders *folders)
{
	char news[sizeof(struct inotify_event) + NAME_MAX + 1];
	bool any = folders->news_fd < 0;

	while (read(folders->news_fd, news, sizeof(news)) > 0)
		any = true;
	return any;
}

bool folders_follow(struct folders *folders, int index)
{
	const char *name = folders->names->list[index];
	int held = folders->fds[index], fd;
	struct stat st;

	if (held < 0 || fstat(held, &st) || cgroup_id(name) == st.st_ino)
		return false;
	watch_parents(folders, name);
	fd = cgroup_open(name);
	if (fd < 0)
		return false;
	dup3(fd, held, O_CLOEXEC);
	close(fd);
	return true;
}
