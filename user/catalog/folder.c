// SPDX-License-Identifier: GPL-2.0
/* Finding the catalogue, and reading its files. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/folder.h"
#include "util/buffer.h"

#define BOM	"\xef\xbb\xbf"
#define SPACES	" \t\r\n"
#define REMEDY	"restore it with 'make catalog', or name another catalogue with --catalog"

static const char *chosen;

void folder_choose(const char *path)
{
	chosen = path;
}

/* The same rule finds it from PREFIX/bin and from a checkout's user/. */
static char *installed_path(void)
{
	char program[PATH_MAX] = "";

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return xstrdup("/usr/share/pstat/catalog");
	return xasprintf("%s/share/pstat/catalog", dirname(dirname(program)));
}

const char *folder_path(void)
{
	const char *named = getenv("PSTAT_CATALOG");

	if (!chosen)
		chosen = named && *named ? named : installed_path();
	return chosen;
}

void folder_note_damage(const char *path, const char *fmt, ...)
{
	struct buf safe = {};
	struct reason why;
	va_list args;

	va_start(args, fmt);
	vsnprintf(why.text, sizeof(why.text), fmt, args);
	va_end(args);
	buf_label(&safe, why.text, 0);
	note("the catalogue's file %s is damaged: %s; " REMEDY, path, buf_string(&safe));
	buf_free(&safe);
}

static int check_file(const char *path, struct stat *st)
{
	if (stat(path, st))
		return fail("cannot read the catalogue's file %s: %s", path, strerror(errno));
	if (!S_ISREG(st->st_mode))
		return fail("the catalogue's %s is no regular file; " REMEDY, path);
	if (st->st_size > MAX_CATALOG_FILE)
		return fail("the catalogue's file %s is too large: the limit is %d MiB; " REMEDY,
			    path, MAX_CATALOG_FILE >> 20);
	return 0;
}

char *folder_read(const char *path)
{
	struct stat st;
	char *text;
	FILE *file;
	size_t len;

	if (check_file(path, &st))
		return NULL;
	file = fopen(path, "re");
	if (!file) {
		note("cannot read the catalogue's file %s: %s", path, strerror(errno));
		return NULL;
	}
	text = xreallocarray(NULL, st.st_size + 1, 1);
	len = fread(text, 1, st.st_size, file);
	fclose(file);
	text[len] = '\0';
	if (strlen(text) != (size_t)st.st_size) {
		folder_note_damage(path, "it is not UTF-8 text from end to end");
		free(text);
		return NULL;
	}
	if (skip_prefix(text, BOM))
		memmove(text, text + strlen(BOM), len + 1 - strlen(BOM));
	return text;
}

static int line_of(const char *text, const char *at)
{
	int line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

struct json_object *folder_parse(const char *path, const char *text)
{
	const char *rest;
	struct json_object *value = json_parse(text, &rest);

	if (value && !rest[strspn(rest, SPACES)])
		return value;
	folder_note_damage(path, *rest ? "line %d is not valid JSON" : "it is cut short in line %d",
			   line_of(text, rest));
	json_object_put(value);
	return NULL;
}

/* A folder's name is text, whatever glob() would make of it. */
static void add_escaped(struct buf *pattern, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\*?[", *text))
			buf_char(pattern, '\\');
		buf_char(pattern, *text);
	}
}

int folder_list(struct names *paths, const char *folder, const char *pattern)
{
	struct buf whole = {};
	glob_t found = {};
	off_t bytes = 0;
	struct stat st;
	int err = 0;

	add_escaped(&whole, folder);
	buf_printf(&whole, "/%s", pattern);
	glob(buf_string(&whole), 0, NULL, &found);
	for (size_t i = 0; !err && i < found.gl_pathc; i++) {
		err = check_file(found.gl_pathv[i], &st);
		bytes += err ? 0 : st.st_size;
		names_add(paths, found.gl_pathv[i]);
		if (i == MAX_CATALOG_FILES || bytes > MAX_CATALOG_BYTES)
			err = fail("the catalogue's folder %s is too large: the limit is %d files and %d MiB",
				   folder, MAX_CATALOG_FILES, MAX_CATALOG_BYTES >> 20);
	}
	globfree(&found);
	buf_free(&whole);
	return err;
}
