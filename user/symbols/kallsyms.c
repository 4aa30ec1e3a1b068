// SPDX-License-Identifier: GPL-2.0
/* The symbols of the kernel, its modules and its BPF programs. /proc/kallsyms gives them no sizes. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "symbols/symtab.h"

/* Each is a label at the end of some code. */
static bool is_no_function(const char *name)
{
	return !strcmp(name, "_etext") || !strcmp(name, "_einittext");
}

/* "ADDRESS TYPE NAME\t[MODULE]". What is not code has no name here, and only ends what comes before. */
static void read_line(struct symtab *symtab, char *line, u32 *unit)
{
	u64 address = strtoull(line, &line, 16);
	char *name, *module;
	bool is_code;
	size_t len;

	if (!address || strlen(line) < strlen(" T x"))
		return;
	name = line + strlen(" T ");
	len = strcspn(name, "\t\n");
	module = name + len + (name[len] == '\t');
	module[strcspn(module, "\n")] = '\0';
	name[len] = '\0';
	if (strcmp(module, *unit ? symtab->names.data + *unit : "") != 0)
		*unit = symtab_keep(symtab, module, strlen(module));
	is_code = strchr("tTwW", line[1]) && !is_no_function(name);
	extents_add(&symtab->code, address, address + 1,
		    symtab_what(symtab_keep(symtab, name, is_code ? len : 0), *unit),
		    is_code ? symbol_rank(name, tolower(line[1]) == 'w', line[1] == 'T') : 0);
}

/* A symbol ends at the next. The last of a module has no next, and gets only the rest of its page. */
static void find_ends(struct extents *code)
{
	u64 page = getpagesize(), next = UINT64_MAX;
	u32 next_unit = UINT32_MAX;

	for (size_t i = code->nr; i--;) {
		struct extent *symbol = &code->list[i];

		symbol->end = (u32)symbol->what == next_unit ? next :
							       MIN(next, (symbol->start | (page - 1)) + 1);
		symbol->outer = 0;
		if (i && symbol[-1].start == symbol->start)
			continue;
		next = symbol->start;
		next_unit = (u32)symbol->what;
	}
}

void symtab_read_kernel(struct symtab *symtab)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char *line = NULL;
	size_t size = 0;
	u32 unit = 0;

	while (file && symtab->code.nr < MAX_TABLE_SYMBOLS && getline(&line, &size, file) > 0)
		read_line(symtab, line, &unit);
	free(line);
	if (file)
		fclose(file);
	extents_sort(&symtab->code);
	find_ends(&symtab->code);
	symtab->lack = symtab->code.nr ? NULL : " (kernel.kptr_restrict hides them)";
}
