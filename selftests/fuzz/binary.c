// SPDX-License-Identifier: GPL-2.0
/* ELF files: their symbols, their lines and their rules of unwinding. */
#include <sys/stat.h>

#include "fuzz.h"
#include "symbols/demangle.h"
#include "symbols/lines.h"
#include "symbols/symtab.h"
#include "symbols/unwind.h"

#define MOST_CODE	8192
#define STRIDE		7

static void use_name(const char *name)
{
	char readable[64];

	if (name && demangle(name, true, readable, sizeof(readable)) && strlen(readable) >= sizeof(readable))
		abort();
}

static void unwind_at(struct cfi *cfi, const struct binary *binary, u64 address)
{
	struct unwind_rule *rule = unwind_find_rule(cfi, binary, address);
	u64 registers[NR_REGISTERS], stack[32] = {};
	struct unwinding unwinding;

	for (int i = 0; i < NR_REGISTERS; i++)
		registers[i] = 4096;
	unwind_begin(&unwinding, registers, stack, sizeof(stack));
	unwind_step(&unwinding, rule);
	free(rule);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct mapping mapping = { .path = as_file(data, size) };
	struct source_line found[MAX_INLINED];
	struct symtab symtab = {};
	struct binary binary;
	struct cfi cfi = {};
	struct lines *lines;
	struct stat st;
	u64 address;

	mapping.id.inode = stat(mapping.path, &st) ? 0 : st.st_ino;
	binary_open(&binary, &mapping);
	symtab_read_binary(&symtab, &binary);
	lines = lines_open(&binary);
	for (u64 offset = 0; offset < MOST_CODE; offset += STRIDE) {
		if (!binary_address(&binary, offset, &address))
			continue;
		use_name(symtab_find(&symtab, &symtab.code, address).name);
		for (int nr = lines_find(lines, address, found); nr--;)
			use_name(found[nr].function);
		unwind_at(&cfi, &binary, address);
	}
	cfi_free(&cfi);
	lines_close(lines);
	symtab_free(&symtab);
	binary_close(&binary);
	return 0;
}
