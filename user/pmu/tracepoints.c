// SPDX-License-Identifier: GPL-2.0
/* Finding tracepoints by name. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pmu/sysfs.h"
#include "pmu/tracepoints.h"

/* Where tracefs is mounted by itself, and where debugfs brings it along. */
static const char * const folders[] = {
	"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events"
};

/* NULL with errno set, to EACCES if any is there but closed to us. */
static const char *events_folder(void)
{
	int err = ENOENT;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		if (!access(folders[i], R_OK | X_OK))
			return folders[i];
		err = errno == EACCES ? EACCES : err;
	}
	errno = err;
	return NULL;
}

static void list_matches(const char *folder, const char *pattern, struct names *found)
{
	const char *colon = strchr(pattern, ':');
	char *path = xasprintf("%s/%.*s/%s/id", folder, (int)(colon - pattern), pattern, colon + 1);
	glob_t matches = {};

	glob(path, 0, NULL, &matches);
	for (size_t i = 0; i < matches.gl_pathc; i++) {
		char *name = matches.gl_pathv[i] + strlen(folder) + 1;

		*strrchr(name, '/') = '\0';
		*strchr(name, '/') = ':';
		names_add(found, name);
	}
	globfree(&matches);
	free(path);
}

int tracepoints_find(const char *pattern, struct names *found, struct reason *why)
{
	const char *folder = events_folder();
	struct suggestion hint = { .typed = pattern };
	struct names all = {};

	*found = (struct names){};
	if (!folder)
		return refuse(why, -EACCES, errno == EACCES ?
			      "tracefs is closed to this user: run as root" :
			      "tracefs is not mounted: run 'mount -t tracefs none /sys/kernel/tracing'");
	if (!strchr(pattern, '/'))
		list_matches(folder, pattern, found);
	if (found->nr)
		return 0;
	list_matches(folder, "*:*", &all);
	for (int i = 0; i < all.nr; i++)
		suggestion_offer(&hint, all.list[i]);
	names_free(&all);
	if (*hint.best)
		return refuse(why, -ENOENT, "did you mean '%s'?", hint.best);
	return refuse(why, -ENOENT, "'pstat-read list tracepoint' shows those that there are");
}

long tracepoint_id(const char *name)
{
	const char *colon = strchr(name, ':'), *folder = events_folder();

	return !folder ? -1 :
	       sysfs_number(-1, "%s/%.*s/%s/id", folder, (int)(colon - name), name, colon + 1);
}
