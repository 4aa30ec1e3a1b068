// SPDX-License-Identifier: GPL-2.0
/* A profile's entries by overhead, without commands and call graphs. */
#include <stdlib.h>

#include "cli/options.h"
#include "diff/ranking.h"

void ranking_add_names(struct diff_table *table, const struct profile_entry *entry, const char *event)
{
	char *label = entry->level ? xasprintf("[%c] %s", entry->level, entry->symbol) :
				     xstrdup(entry->symbol);

	diff_table_text(table, entry->object);
	diff_table_text(table, label);
	diff_table_text(table, entry->symbol);
	diff_table_text(table, event);
	free(label);
}

static void add_section(struct diff_table *table, const struct section *section)
{
	const struct profile_entry **ranked = xcalloc(section->nr, sizeof(*ranked));

	for (size_t i = 0; i < section->nr; i++)
		ranked[section->entries[i].rank] = &section->entries[i];
	for (size_t i = 0; i < section->nr; i++) {
		diff_table_figure(table, ranked[i]->overhead, (struct figure_style){ 2, false, "%" });
		ranking_add_names(table, ranked[i], section->event);
	}
	free(ranked);
}

static int print_sections(const struct profile *profile, const struct table_style *style)
{
	const struct table_column columns[] = {
		{ "Overhead", "overhead", true },
		{ "Shared Object", "shared_object", false },
		{ "Symbol", NULL, false },
		{ NULL, "symbol", false },
		{ profile->nr > 1 ? "Event" : NULL, "event", false },
	};
	struct diff_table table;

	diff_table_init(&table, style, columns, ARRAY_SIZE(columns));
	for (int i = 0; i < profile->nr; i++)
		add_section(&table, &profile->sections[i]);
	return diff_table_finish(&table);
}

int ranking_print(struct input *in, const struct table_style *style)
{
	struct profile profile;
	bool failed = profile_read(&profile, in) || print_sections(&profile, style) ||
		      profile.damaged;

	profile_free(&profile);
	return finish_stdout() ?: failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
