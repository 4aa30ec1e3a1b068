/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file that a process has mapped, and its debug file. Both are held open from then on, so
 * that it does not matter what becomes of their names. They are read, and never mapped, so that
 * one which is cut short meanwhile cannot kill us.
 */
#ifndef PSTAT_SYMBOLS_BINARY_H
#define PSTAT_SYMBOLS_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "util/util.h"

/* Of a file's symbol tables, and of its debug information once that is unpacked. */
#define MAX_ELF_BYTES	(UINT64_C(1) << 30)

/* Why there are no symbols, as it follows "[unknown]". */
#define LACK_GONE	" (the file was gone)"
#define LACK_CHANGED	" (the file was overwritten)"
#define LACK_DAMAGED	" (the file is damaged or too large)"
#define LACK_STRIPPED	" (stripped)"

/* What the kernel says of a mapped file. It is the one or the other. */
struct file_id {
	u64 inode;
	u32 build_id_size;
	unsigned char build_id[20];
};

struct elf_file {
	int fd;			/* -1 if there is none */
	struct stat stat;	/* as opened */
};

struct segment {
	u64 offset, size, address;
};

struct binary {
	struct elf_file file, debug;
	const char *lack;	/* NULL if @file is open */
	struct segment *code;
	int nr_code;
	u64 low, high;		/* the addresses of all that is loaded */
	/* private */
	char *folder;
	int root_fd;		/* the process's, or -1 */
	bool needs_crc;
	u32 crc;
};

/* Where a process has mapped a file. */
struct mapping {
	const char *path;	/* as the process sees it */
	struct file_id id;
	int in_proc, parent_in_proc;	/* its folder in /proc, and that of one with the same root; or 0 */
	u64 start, end;
	u64 wall;		/* when, in ns since 1970; 0 if it is still mapped */
};

/* binary_close() is due whether or not these find the file. */
void binary_open(struct binary *binary, const struct mapping *mapping);
void binary_open_vdso(struct binary *binary);
void binary_close(struct binary *binary);

/* The address, as the file has it, of the code at @offset in it. False if there is no code. */
bool binary_address(const struct binary *binary, u64 offset, u64 *address);

/* A descriptor if @path in @folder is a regular file, or -1. No device is opened, and no FIFO waited for. */
int open_regular(int folder, const char *path, int flags, struct stat *st);

/* Whether it still holds what it did. */
bool elf_file_is_unchanged(const struct elf_file *file);
/* Each handle is for one thread. NULL if the file is missing, damaged or past the limits. */
Elf *elf_file_begin(const struct elf_file *file);
/* The same for the debug file, if it is the binary's. */
Elf *binary_begin_debug(const struct binary *binary);
/* The same for the file that dwz has moved a part of @dwarf to, which @file then holds. */
Elf *binary_begin_alt(const struct binary *binary, Dwarf *dwarf, struct elf_file *file);

/* The first section of this @name that has data within the limit, or NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* NULL if it has no debug information, or too much. */
Dwarf *elf_begin_dwarf(Elf *elf);

#endif
