// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own searches need .debug_aranges, which clang leaves out, and walk a unit for each
 * address. Here each unit that has a sample is walked once, into a table.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "util/descriptors.h"
#include "symbols/symtab.h"
#include "symbols/lines.h"

#define MAX_NESTING	256

struct unit {
	Dwarf_Die die;
	bool is_read;
	struct extents functions;	/* and their inlined calls, with the offsets of their entries */
};

struct lines {
	Elf *elf, *alt_elf;
	Dwarf *dwarf, *alt;
	struct elf_file alt_file;
	struct unit *units;
	size_t nr_units;
	struct extents ranges;		/* with the indices of their units */
};

/* The linker leaves the entries of code that it has dropped at address 0. */
static void add_ranges(struct extents *extents, Dwarf_Die *die, u64 what, u32 rank)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     extents->nr < MAX_TABLE_SYMBOLS && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start)
			extents_add(extents, start, end, what, rank);
}

static void read_units(struct lines *lines)
{
	size_t header_size;
	Dwarf_Die die;

	for (Dwarf_Off at = 0, next; lines->ranges.nr < MAX_TABLE_SYMBOLS &&
	     !dwarf_nextcu(lines->dwarf, at, &next, &header_size, NULL, NULL, NULL); at = next) {
		size_t nr_before = lines->ranges.nr;

		if (dwarf_offdie(lines->dwarf, at + header_size, &die))
			add_ranges(&lines->ranges, &die, lines->nr_units, 0);
		if (lines->ranges.nr == nr_before)
			continue;
		lines->units = xgrow(lines->units, lines->nr_units, sizeof(*lines->units));
		lines->units[lines->nr_units++] = (struct unit){ .die = die };
	}
	extents_sort(&lines->ranges);
}

/* Otherwise libdw would look for that file by itself, and open whatever has its name. */
static bool has_its_alt(struct lines *lines, const struct binary *binary)
{
	GElf_Shdr header;

	if (!elf_find_section(lines->elf, ".gnu_debugaltlink", &header))
		return true;
	lines->alt_elf = binary_begin_alt(binary, lines->dwarf, &lines->alt_file);
	lines->alt = elf_begin_dwarf(lines->alt_elf);
	if (lines->alt)
		dwarf_setalt(lines->dwarf, lines->alt);
	return lines->alt;
}

struct lines *lines_open(const struct binary *binary)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));
	const struct elf_file *file = &binary->debug;

	lines->alt_file.fd = -1;
	lines->elf = binary_begin_debug(binary);
	if (!lines->elf) {
		file = &binary->file;
		lines->elf = elf_file_begin(file);
	}
	lines->dwarf = elf_begin_dwarf(lines->elf);
	if (!lines->dwarf || !has_its_alt(lines, binary) || !elf_file_is_unchanged(file)) {
		lines_close(lines);
		return NULL;
	}
	read_units(lines);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	for (size_t i = 0; i < lines->nr_units; i++)
		extents_free(&lines->units[i].functions);
	extents_free(&lines->ranges);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->alt);
	elf_end(lines->elf);
	elf_end(lines->alt_elf);
	close_fd(&lines->alt_file.fd);
	free(lines->units);
	free(lines);
}

/* *@last is the furthest entry so far. In a damaged unit, siblings may lead to the same ones again. */
static void read_functions(struct extents *functions, Dwarf_Die *parent, u32 depth, Dwarf_Off *last)
{
	Dwarf_Die die;

	for (int end = depth == MAX_NESTING || dwarf_child(parent, &die); !end;
	     end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (dwarf_dieoffset(&die) <= *last)
			return;
		*last = dwarf_dieoffset(&die);
		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
			add_ranges(functions, &die, *last, depth);
		if (tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site && dwarf_haschildren(&die) > 0)
			read_functions(functions, &die, depth + 1, last);
	}
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static struct source_line call_of(struct unit *unit, Dwarf_Die *call, const char *folder)
{
	Dwarf_Files *files;
	size_t nr;

	if (dwarf_getsrcfiles(&unit->die, &files, &nr))
		return (struct source_line){};
	return (struct source_line){
		.folder = folder,
		.path = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
		.line = (int)number_of(call, DW_AT_call_line),
	};
}

int lines_find(struct lines *lines, u64 address, struct source_line found[MAX_INLINED])
{
	const struct extent *extent = lines ? extents_find(&lines->ranges, address) : NULL;
	struct unit *unit = extent ? &lines->units[extent->what] : NULL;
	Dwarf_Line *line;
	Dwarf_Die die;
	int nr = 0;

	*found = (struct source_line){};
	if (!unit)
		return 1;
	if (!unit->is_read) {
		read_functions(&unit->functions, &unit->die, 0, &(Dwarf_Off){ 0 });
		extents_sort(&unit->functions);
		unit->is_read = true;
	}
	line = dwarf_getsrc_die(&unit->die, address);
	found->folder = text_of(&unit->die, DW_AT_comp_dir);
	found->path = dwarf_linesrc(line, NULL, NULL);
	dwarf_lineno(line, &found->line);
	for (extent = extents_find(&unit->functions, address);
	     extent && dwarf_offdie(lines->dwarf, extent->what, &die); extent = extent_outer(extent, address)) {
		found[nr].function = text_of(&die, DW_AT_linkage_name) ?: text_of(&die, DW_AT_name);
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			break;
		nr += nr < MAX_INLINED - 1;
		found[nr] = call_of(unit, &die, found->folder);
	}
	return nr + 1;
}
