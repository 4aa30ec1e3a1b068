/* SPDX-License-Identifier: GPL-2.0 */
/* The catalogue: where it is, and reading its files within the stated limits. */
#ifndef PSTAT_CATALOG_FOLDER_H
#define PSTAT_CATALOG_FOLDER_H

#include "util/json.h"
#include "util/names.h"

#define MAX_CATALOG_FILE	(16 << 20)	/* bytes */
#define MAX_CATALOG_FILES	256		/* for one CPU */
#define MAX_CATALOG_BYTES	(64 << 20)	/* for one CPU */

/* From --catalog. @path must last. */
void folder_choose(const char *path);
/* That, or else $PSTAT_CATALOG, or else the one that is installed with this program. */
const char *folder_path(void);

/* These two print what is wrong with a file, and return NULL. */
char *folder_read(const char *path);
/* The array or object that @text, which came from @path, holds. */
struct json_object *folder_parse(const char *path, const char *text);

/* Add the paths that match @pattern in @folder. Returns 0, or -1 after naming a limit. */
int folder_list(struct names *paths, const char *folder, const char *pattern);

/* Print that the file at @path is damaged, and how. */
__printf(2, 3) void folder_note_damage(const char *path, const char *fmt, ...);

#endif
