// SPDX-License-Identifier: GPL-2.0
/* The names of generated code, which runtimes write as lines of "START SIZE NAME", with both in hex. */
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/descriptors.h"
#include "util/span.h"
#include "pmu/sysfs.h"
#include "symbols/symtab.h"

#define MAX_MAP_BYTES	((off_t)256 * 1024 * 1024)
#define BLOCK		((size_t)1024 * 1024)

void perf_map_open(struct perf_map *map, int pid, int in_proc)
{
	char *path = xasprintf("/proc/%d/root/tmp", in_proc);
	char *ids = sysfs_field("NSpid:", "/proc/%d/status", in_proc);
	const char *innermost = ids ? strrchr(ids, '\t') : NULL;

	*map = (struct perf_map){
		.folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC),
		.pid = innermost ? (int)strtol(innermost, NULL, 10) : pid,
		.owner = sysfs_to_number(sysfs_field("Uid:", "/proc/%d/status", in_proc), getuid()),
		.symtab.lack = " (no name in /tmp/perf-PID.map)",
	};
	if (map->folder < 0)
		map->folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	free(ids);
	free(path);
}

void perf_map_close(struct perf_map *map)
{
	close_fd(&map->folder);
	symtab_free(&map->symtab);
}

static bool take_hex(const char **at, u64 *value)
{
	char *end;

	*at = skip_blanks(*at);
	if (!isxdigit((unsigned char)**at))
		return false;
	*value = strtoull(*at, &end, 16);
	*at = end;
	return is_blank(*end);
}

static void read_line(struct perf_map *map, const char *line)
{
	struct symtab *symtab = &map->symtab;
	struct span name;
	u64 start, size;

	if (!take_hex(&line, &start) || !take_hex(&line, &size) || symtab->code.nr == MAX_TABLE_SYMBOLS)
		return;
	name = span_trim((struct span){ line, strcspn(line, "\r") });
	extents_add(&symtab->code, start, start + size, symtab_what(symtab_keep(symtab, name.at, name.len), 0),
		    ++map->nr_lines);
}

/* A last line that has no end yet is read again next time. One that fills a block is passed over. */
static void read_lines(struct perf_map *map, int fd, off_t size)
{
	char *block = xreallocarray(NULL, BLOCK, 1), *line, *end;
	ssize_t len;

	while (map->done < size && (len = pread(fd, block, BLOCK, map->done)) > 0) {
		for (line = block; (end = memchr(line, '\n', block + len - line)); line = end + 1) {
			*end = '\0';
			read_line(map, line);
		}
		map->done += line == block && len == BLOCK ? len : line - block;
		if (len < (ssize_t)BLOCK)
			break;
	}
	free(block);
}

/* Where code has taken the place of other code, the later line holds. */
static void drop_replaced(struct perf_map *map)
{
	struct extents *code = &map->symtab.code;
	size_t nr = 0;

	extents_sort(code);
	for (size_t i = 0; i < code->nr; i++) {
		struct extent next = code->list[i];

		next.outer = 0;
		if (!nr || code->list[nr - 1].end <= next.start)
			code->list[nr++] = next;
		else if (code->list[nr - 1].rank < next.rank)
			code->list[nr - 1] = next;
	}
	if (nr < code->nr)
		__atomic_add_fetch(&map->generation, 1, __ATOMIC_RELAXED);
	code->nr = nr;
}

/* Anyone may put a file in /tmp, so it must be the process's user's, or root's. */
bool perf_map_update(struct perf_map *map)
{
	char *name = xasprintf("perf-%d.map", map->pid);
	u32 nr_before = map->nr_lines;
	struct stat st;
	int fd = open_regular(map->folder, name, O_NOFOLLOW, &st);

	free(name);
	if (fd < 0)
		return false;
	if (st.st_uid == map->owner || !st.st_uid)
		read_lines(map, fd, MIN(st.st_size, MAX_MAP_BYTES));
	close(fd);
	if (map->nr_lines > nr_before)
		drop_replaced(map);
	return map->nr_lines > nr_before;
}
