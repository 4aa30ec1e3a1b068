/* SPDX-License-Identifier: GPL-2.0 */
/* What a path that is to be written really names, and what writing it would destroy. */
#ifndef PSTAT_UTIL_PATH_H
#define PSTAT_UTIL_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

/* Where a chain of symbolic links ends, whether or not a file is there. To be freed. */
char *path_follow(const char *path);
/* N for a name of our own descriptor, such as /dev/stdout or /dev/fd/N; otherwise -1. */
int path_descriptor(const char *path);

/* Whether execvp() would take @name for a file: it has a slash, or is found in $PATH. */
bool path_is_program(const char *name);

bool same_file(const struct stat *a, const struct stat *b);
/* Whether the two name one regular file, or would once it is made. */
bool path_same(const char *a, const char *b);
/* Whether @path is the regular file that is open as @fd. */
bool path_is_open_as(const char *path, int fd);

/* Tell other runs that @fd's file is being recorded to, until it is closed. It must be readable. */
void file_hold(int fd);

/* These fail, with a message, if writing to @path would destroy something. */
int refuse_overwrite(const char *path, const struct stat *input);
/* @fd is open on @path. A hold through @fd itself does not count. */
int refuse_held(const char *path, int fd);

#endif
