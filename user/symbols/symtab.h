/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of symbols: those of an ELF file, of the kernel, and of generated code. */
#ifndef PSTAT_SYMBOLS_SYMTAB_H
#define PSTAT_SYMBOLS_SYMTAB_H

#include "util/buffer.h"
#include "symbols/binary.h"
#include "symbols/extents.h"

#define MAX_TABLE_SYMBOLS	((size_t)4 * 1024 * 1024)

/* Starts as all zero. */
struct symtab {
	struct extents code, data;
	struct buf names;
	const char *lack;	/* why an address may have no symbol, or NULL */
};

struct symbol {
	const char *name;	/* as it is stored, and so mangled; NULL if there is none */
	const char *unit;	/* the source file of a static function, or a kernel's module; or empty */
};

void symtab_free(struct symtab *symtab);
/* What holds @address among the @extents of @symtab. */
struct symbol symtab_find(const struct symtab *symtab, const struct extents *extents, u64 address);

/* For the readers: store a name, and make an extent's @what of two of those. */
u32 symtab_keep(struct symtab *symtab, const char *name, size_t len);

static inline u64 symtab_what(u32 name, u32 unit)
{
	return (u64)name << 32 | unit;
}

/* Of several names for one address, which is shown. As in perf, it is the least private. */
u32 symbol_rank(const char *name, bool is_weak, bool is_global);

void symtab_read_binary(struct symtab *symtab, const struct binary *binary);
void symtab_read_kernel(struct symtab *symtab);

/* A /tmp/perf-PID.map, which its process may still be writing. */
struct perf_map {
	int folder;		/* the process's /tmp, or -1 */
	int pid;		/* as the process knows it */
	uid_t owner;
	struct symtab symtab;
	u32 generation;		/* goes up when an address has got another name */
	/* private */
	off_t done;
	u32 nr_lines;
};

/* @in_proc is the process's folder in /proc, or 0 if it has gone. */
void perf_map_open(struct perf_map *map, int pid, int in_proc);
/* Read what is new in the file, and return whether there was any. */
bool perf_map_update(struct perf_map *map);
void perf_map_close(struct perf_map *map);

#endif
