// SPDX-License-Identifier: GPL-2.0
/* A table's names, and the symbols of ELF files. A symbol has only the addresses that its size gives it. */
#include <stdlib.h>
#include <sys/param.h>

#include "core/samples.h"
#include "symbols/symtab.h"

#define X86_JUMP_INDIRECT	"\xff\x25"

void symtab_free(struct symtab *symtab)
{
	extents_free(&symtab->code);
	extents_free(&symtab->data);
	buf_free(&symtab->names);
	*symtab = (struct symtab){};
}

/* The name at 0 is empty. */
u32 symtab_keep(struct symtab *symtab, const char *name, size_t len)
{
	size_t at = symtab->names.len ?: 1;

	if (!symtab->names.len)
		buf_char(&symtab->names, '\0');
	if (!len || at >= MAX_ELF_BYTES)
		return 0;
	buf_add(&symtab->names, name, MIN(len, MAX_SYMBOL));
	buf_char(&symtab->names, '\0');
	return at;
}

struct symbol symtab_find(const struct symtab *symtab, const struct extents *extents, u64 address)
{
	const struct extent *found = extents_find(extents, address);

	if (!found || !(found->what >> 32))
		return (struct symbol){ .unit = "" };
	return (struct symbol){ symtab->names.data + (found->what >> 32),
				symtab->names.data + (u32)found->what };
}

u32 symbol_rank(const char *name, bool is_weak, bool is_global)
{
	u32 underscores = 0;

	while (underscores < UINT8_MAX && name[underscores] == '_')
		underscores++;
	return !is_weak << 25 | is_global << 24 | (UINT8_MAX - underscores) << 16 | strnlen(name, MAX_SYMBOL);
}

static Elf_Data *find_table(Elf *elf, u32 type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

/* elf_strptr() would search a table that has no end for one, again for each symbol. */
static const char *string_at(Elf *elf, const GElf_Shdr *table, size_t offset)
{
	Elf_Scn *section = elf_getscn(elf, table->sh_link);
	GElf_Shdr header;
	const Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB ?
			       elf_getdata(section, NULL) : NULL;
	const char *strings = data ? data->d_buf : NULL;

	return strings && offset < data->d_size && !strings[data->d_size - 1] ? strings + offset : "";
}

/* A name ends before its version, as in "memcpy@@GLIBC_2.14". */
static size_t name_length(const char *name)
{
	size_t len = strnlen(name, MAX_SYMBOL);
	const char *version = memchr(name, '@', len);

	return version > name ? (size_t)(version - name) : len;
}

static bool read_table(struct symtab *symtab, Elf *elf, u32 type)
{
	GElf_Shdr header;
	Elf_Data *table = find_table(elf, type, &header);
	GElf_Sym symbol;
	u32 unit = 0;

	for (int i = 0; table && i < (int)MAX_TABLE_SYMBOLS && gelf_getsym(table, i, &symbol); i++) {
		int kind = GELF_ST_TYPE(symbol.st_info), bind = GELF_ST_BIND(symbol.st_info);
		const char *name = string_at(elf, &header, symbol.st_name);

		if (kind == STT_FILE)
			unit = symtab_keep(symtab, name, strnlen(name, MAX_SYMBOL));
		if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || !symbol.st_size ||
		    kind == STT_TLS)
			continue;
		extents_add(kind == STT_OBJECT ? &symtab->data : &symtab->code, symbol.st_value,
			    symbol.st_value + symbol.st_size,
			    symtab_what(symtab_keep(symtab, name, name_length(name)),
					bind == STB_LOCAL ? unit : 0),
			    symbol_rank(name, bind == STB_WEAK, bind == STB_GLOBAL));
	}
	return symtab->code.nr;
}

/* Each slot of the GOT that a dynamic symbol is put in, with that symbol's index. */
static void read_slots(struct extents *slots, Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_find_section(elf, name, &header), NULL);
	GElf_Rela entry;

	for (int i = 0; data && slots->nr < MAX_TABLE_SYMBOLS && gelf_getrela(data, i, &entry); i++)
		if (GELF_R_SYM(entry.r_info))
			extents_add(slots, entry.r_offset, entry.r_offset + 1, GELF_R_SYM(entry.r_info), 0);
}

/* The slot that the stub of @size bytes at @address jumps through, or 0. */
static u64 slot_of(const char *stub, size_t size, u64 address)
{
	const char *jump = memmem(stub, size - sizeof(int32_t), X86_JUMP_INDIRECT, strlen(X86_JUMP_INDIRECT));
	int32_t distance;

	if (!jump)
		return 0;
	jump += strlen(X86_JUMP_INDIRECT);
	memcpy(&distance, jump, sizeof(distance));
	return address + (jump - stub) + sizeof(distance) + distance;
}

/* No symbol stands for the stubs through which other objects are called. */
static void read_stubs(struct symtab *symtab, Elf *elf, const char *section, const struct extents *slots)
{
	GElf_Shdr header = {}, dynamic;
	Elf_Data *stubs = elf_getdata(elf_find_section(elf, section, &header), NULL);
	Elf_Data *table = find_table(elf, SHT_DYNSYM, &dynamic);
	size_t size = header.sh_entsize == 8 ? 8 : 16;

	if (!stubs || !stubs->d_buf)
		return;
	extents_add(&symtab->code, header.sh_addr, header.sh_addr + header.sh_size,
		    symtab_what(symtab_keep(symtab, section, strlen(section)), 0), 0);
	for (size_t at = 0; table && at + size <= MIN(stubs->d_size, slots->nr * 2 * size); at += size) {
		u64 address = header.sh_addr + at;
		const struct extent *slot = extents_find(slots,
							 slot_of((char *)stubs->d_buf + at, size, address));
		GElf_Sym symbol;
		char *name;

		if (!slot || !gelf_getsym(table, (int)slot->what, &symbol))
			continue;
		name = xasprintf("%.*s@plt", MAX_SYMBOL, string_at(elf, &dynamic, symbol.st_name));
		extents_add(&symtab->code, address, address + size,
			    symtab_what(symtab_keep(symtab, name, strlen(name)), 0), 1);
		free(name);
	}
}

static void read_plt(struct symtab *symtab, Elf *elf)
{
	struct extents slots = {};
	GElf_Ehdr header;

	if (gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64) {
		read_slots(&slots, elf, ".rela.plt");
		read_slots(&slots, elf, ".rela.dyn");
	}
	extents_sort(&slots);
	read_stubs(symtab, elf, ".plt", &slots);
	read_stubs(symtab, elf, ".plt.sec", &slots);
	read_stubs(symtab, elf, ".plt.got", &slots);
	extents_free(&slots);
}

void symtab_read_binary(struct symtab *symtab, const struct binary *binary)
{
	Elf *elf = elf_file_begin(&binary->file), *debug = elf ? binary_begin_debug(binary) : NULL;

	if (elf && !read_table(symtab, debug, SHT_SYMTAB) && !read_table(symtab, elf, SHT_SYMTAB)) {
		read_table(symtab, elf, SHT_DYNSYM);
		symtab->lack = LACK_STRIPPED;
	}
	if (elf)
		read_plt(symtab, elf);
	if (!elf || !elf_file_is_unchanged(&binary->file) ||
	    (debug && !elf_file_is_unchanged(&binary->debug))) {
		symtab_free(symtab);
		symtab->lack = binary->lack ?: LACK_CHANGED;
	}
	extents_sort(&symtab->code);
	extents_sort(&symtab->data);
	elf_end(debug);
	elf_end(elf);
}
