// SPDX-License-Identifier: GPL-2.0
/* Matching a CPU against the rows of mapfile.csv. */
#include <ctype.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalog/errata.h"
#include "catalog/folder.h"
#include "catalog/mapfile.h"

#define MIDR_REVISION	UINT64_C(0x00f0000f)	/* the variant, and the revision within it */
#define MAX_PATTERN	200

const char *cpu_architecture(const struct cpu_id *cpu)
{
	return cpu->midr ? "arm64" : "x86";
}

void cpu_id_format(char text[MAX_CPU_ID], const struct cpu_id *cpu)
{
	if (cpu->midr)
		snprintf(text, MAX_CPU_ID, "0x%016" PRIx64, cpu->midr);
	else
		snprintf(text, MAX_CPU_ID, "%s-%d-%X-%X", cpu->vendor, cpu->family, cpu->model,
			 cpu->stepping);
}

bool cpu_id_parse(struct cpu_id *cpu, const char *text)
{
	unsigned int family, model, stepping = 0;

	*cpu = (struct cpu_id){};
	if (skip_prefix(text, "0x"))
		return parse_u64(text, 16, &cpu->midr) && cpu->midr;
	if (sscanf(text, "%15[A-Za-z]-%4u-%4x-%4x", cpu->vendor, &family, &model, &stepping) < 3)
		return false;
	cpu->family = (int)family;
	cpu->model = (int)model;
	cpu->stepping = (int)stepping;
	return true;
}

/* A row holds for its own revision of the part, and for every later one. */
static int midr_matches(u64 midr, const char *pattern)
{
	u64 row;

	if (!parse_u64(pattern, 16, &row))
		return -1;
	return !((midr ^ row) & ~MIDR_REVISION) && (midr & MIDR_REVISION) >= (row & MIDR_REVISION);
}

/* The pattern covers the whole id, with or without its stepping. */
static int model_matches(const struct cpu_id *cpu, const char *pattern)
{
	char id[MAX_CPU_ID], *whole;
	regex_t regex;
	int found;

	cpu_id_format(id, cpu);
	/* No pattern needs a count of repeats, and a large one takes all memory to compile. */
	if (strlen(pattern) > MAX_PATTERN || strchr(pattern, '{'))
		return -1;
	/* Compiling is dear, and most rows differ in the plain text that they begin with. */
	if (!strpbrk(pattern, "?*") && (!strchr(pattern, '|') || strchr(pattern, '(')) &&
	    strncmp(pattern, id, strcspn(pattern, "([.\\^+")) != 0)
		return 0;
	whole = xasprintf("^(%s)(-[0-9A-F]+)?$", pattern);
	found = regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB) ? -1 : 0;
	free(whole);
	if (found)
		return -1;
	found = !regexec(&regex, id, 0, NULL, 0);
	regfree(&regex);
	return found;
}

int cpu_id_matches(const struct cpu_id *cpu, const char *pattern)
{
	return cpu->midr ? midr_matches(cpu->midr, pattern) : model_matches(cpu, pattern);
}

/* "PATTERN,VERSION,FOLDER,core". Returns as cpu_id_matches() does. */
static int match_row(char *row, const struct cpu_id *cpu, char **folder)
{
	const char *pattern = strsep(&row, ","), *version = strsep(&row, ",");
	const char *name = strsep(&row, ",");
	int found;

	if (!version || !name || !row || !*name || strstr(name, "..") || strchr(row, '\r') ||
	    !isalnum((unsigned char)*pattern) ||
	    !(strchr(pattern, '-') || skip_prefix(pattern, "0x")))
		return -1;
	if (!strcmp(pattern, "Family-model"))
		return 0;
	found = cpu_id_matches(cpu, pattern);
	if (found > 0)
		*folder = xstrdup(errata_folder(cpu, name));
	return found;
}

int mapfile_find(const char *path, const struct cpu_id *cpu, char **folder)
{
	char *text = folder_read(path), *rest = text;
	int found = text ? 0 : -1, rows = 0;

	*folder = NULL;
	for (int line = 1; !found && rest; line++) {
		char *row = strsep(&rest, "\n");

		if (*row && row[strlen(row) - 1] == '\r')
			row[strlen(row) - 1] = '\0';
		if (!*skip_blanks(row) || *row == '#')
			continue;
		found = ++rows > MAX_CATALOG_FILES * 4 ? -1 : match_row(row, cpu, folder);
		if (found < 0)
			folder_note_damage(path, "line %d is not one of a list of CPUs and their folders",
					   line);
	}
	if (text && !rows) {
		folder_note_damage(path, "it is empty");
		found = -1;
	}
	free(text);
	return found < 0 ? -1 : 0;
}
