// SPDX-License-Identifier: GPL-2.0
/*
 * Two builds have the same function under other paths, in binaries of other names, inlined in one and
 * not in the other, or cut into clones. All of those get one name here.
 */
#include <stdlib.h>

#include "diff/samples.h"

/* Without what GCC and Clang add to the name of a clone or a piece, as in "parse.isra.0.cold". To be freed. */
static char *source_name(const char *symbol)
{
	static const char * const suffixes[] = {
		"isra", "constprop", "part", "cold", "lto_priv", "localalias", "llvm", "specialized", "__uniq",
	};

	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		for (size_t i = 0; dot > symbol && i < ARRAY_SIZE(suffixes); i++) {
			const char *rest = skip_prefix(dot + 1, suffixes[i]);

			if (rest && (!*rest || *rest == '.'))
				return xstrndup(symbol, dot - symbol);
		}
	}
	return xstrdup(symbol);
}

static void add_outlined(struct symbols *names, const struct symbols *symbols)
{
	for (u32 i = 0; symbols && i < symbols->frames.nr; i++) {
		const struct frame *frame = symbols_frame(symbols, i);
		char *name = frame->flags ? NULL : source_name(symbols->names[frame->symbol]);

		symbols_add_name(names, name);
		free(name);
	}
}

/* As in perf, what is inlined belongs to its caller, unless some build has it as a function by itself. */
static void find_standing_alone(struct sampled sampled[NR_SETS], const struct dataset sets[NR_SETS],
				const struct gate *gates, int nr_gates)
{
	struct symbols names;
	u32 nr;

	symbols_init(&names);
	for (int set = OLD; set < NR_SETS; set++)
		add_outlined(&names, sets[set].samples.symbols);
	for (int i = 0; i < nr_gates; i++) {
		const char *name = gates[i].name, *brackets = strstr(name, "()");
		char *bare = xstrndup(name, brackets ? (size_t)(brackets - name) : strlen(name));

		symbols_add_name(&names, bare);
		free(bare);
	}
	nr = names.nr_names;
	for (int set = OLD; set < NR_SETS; set++) {
		const struct symbols *symbols = sets[set].samples.symbols;

		sampled[set].stands_alone = symbols ? xcalloc(symbols->nr_names, sizeof(bool)) : NULL;
		for (u32 i = 1; symbols && i < symbols->nr_names; i++)
			sampled[set].stands_alone[i] = symbols_add_name(&names, symbols->names[i]) < nr;
	}
	symbols_free(&names);
}

static const char *new_name_of(const struct sampled *sampled, const char *object)
{
	int index = names_find_exact(&sampled->objects[OLD], object);

	return index < 0 ? object : sampled->objects[NEW].list[index];
}

/* A file is known by its name alone, since two builds are seldom made in one folder. */
static struct profile_entry names_of(const struct sampled *sampled, const struct frame *frame)
{
	const struct sample_view *view = &sampled->view;

	return (struct profile_entry){
		.object = xstrdup(new_name_of(sampled, sample_name(view, frame->object) ?: "")),
		.symbol = source_name(sample_name(view, frame->symbol) ?: UNKNOWN_SYMBOL),
		.file = frame->line ? xstrdup(sample_file(view, frame)) : NULL,
		.line = frame->line,
	};
}

static void fill_section(const struct sampled *sampled, struct section *section, int column, int nr_runs)
{
	const struct sample_view *view = &sampled->view;

	section->event = xstrdup(view->columns[column].name);
	section->entries = xcalloc(view->nr_rows, sizeof(*section->entries));
	for (int i = 0; i < view->nr_rows; i++) {
		struct weight self = view->rows[i]->cells[column].self;
		struct profile_entry *entry = &section->entries[section->nr];

		if (!self.period)
			continue;
		*entry = names_of(sampled, &view->rows[i]->frame);
		entry->overhead = sample_percent(view, column, self);
		entry->period = (double)self.period / nr_runs;
		entry->samples = self.samples;
		entry->rank = section->nr++;
	}
	section_settle(section);
	for (struct profile_entry *entry = section->entries; entry < section->entries + section->nr; entry++)
		entry->doubtful = sample_is_doubtful(view, column, (struct weight){ .samples = entry->samples });
}

static void fill_profile(struct sampled *sampled, const struct dataset *set)
{
	struct profile *profile = &sampled->profile;

	profile_free(profile);
	*profile = (struct profile){
		.sections = xcalloc(MAX(sampled->view.nr_columns, 1), sizeof(*profile->sections)),
		.nr = sampled->view.nr_columns,
		.damaged = set->replay->damaged,
	};
	for (int i = 0; i < profile->nr; i++)
		fill_section(sampled, &profile->sections[i], i, set->runs);
}

static void list_objects(struct names *objects, const struct profile *profile)
{
	for (const struct section *section = profile->sections; section < profile->sections + profile->nr; section++)
		for (size_t i = 0; i < section->nr; i++)
			if (names_find_exact(objects, section->entries[i].object) < 0)
				names_add(objects, section->entries[i].object);
}

/* Whether an @object is one that the other build lacks, and that has no counterpart yet. */
static bool is_single(const char *object, const struct names *of_other, const struct names *matched)
{
	return *object && names_find_exact(of_other, object) < 0 && names_find_exact(matched, object) < 0;
}

/* Match the two single objects that have the heaviest symbol in common. Returns whether there were any. */
static bool match_objects(struct sampled sampled[NR_SETS], const struct names objects[NR_SETS])
{
	const struct section *old = sampled[OLD].profile.sections, *new = sampled[NEW].profile.sections;
	struct names *matched = sampled[OLD].objects;
	const char *best[NR_SETS] = {};
	double most = 0;
	size_t first = 0;

	for (const struct profile_entry *one = old->entries; one < old->entries + old->nr; one++) {
		while (first < new->nr && strcmp(new->entries[first].symbol, one->symbol) < 0)
			first++;
		for (size_t i = first; i < new->nr && !strcmp(new->entries[i].symbol, one->symbol); i++) {
			const struct profile_entry *other = &new->entries[i];

			if (fmin(one->overhead, other->overhead) <= most ||
			    !is_single(one->object, &objects[NEW], &matched[OLD]) ||
			    !is_single(other->object, &objects[OLD], &matched[NEW]))
				continue;
			most = fmin(one->overhead, other->overhead);
			best[OLD] = one->object;
			best[NEW] = other->object;
		}
	}
	for (int set = OLD; best[OLD] && set < NR_SETS; set++)
		names_add(&matched[set], best[set]);
	return best[OLD];
}

static void rename_objects(struct sampled sampled[NR_SETS], const struct dataset *old)
{
	struct names objects[NR_SETS] = {};

	for (int set = OLD; set < NR_SETS; set++)
		list_objects(&objects[set], &sampled[set].profile);
	while (match_objects(sampled, objects))
		;
	if (sampled[OLD].objects->nr)
		fill_profile(&sampled[OLD], old);
	for (int set = OLD; set < NR_SETS; set++)
		names_free(&objects[set]);
}

void sampled_init(struct sampled sampled[NR_SETS], const struct dataset sets[NR_SETS], enum sort_key key,
		  const struct gate *gates, int nr_gates)
{
	bool are_recordings = sets[OLD].replay && sets[NEW].replay;

	if (are_recordings)
		find_standing_alone(sampled, sets, gates, nr_gates);
	for (int set = OLD; set < NR_SETS; set++) {
		struct plan *events = sets[set].replay ? sets[set].replay->plan.sampling.plan : NULL;

		if (!events)
			continue;
		for (int i = 0; i < events->nr_events; i++)
			events->events[i].unsupported |= !sample_view_suits(&events->events[i]);
		sample_view_init(&sampled[set].view, &sets[set].replay->plan, &(struct order){ .key = key });
		sampled[set].view.stands_alone = sampled[set].stands_alone;
		sample_view_sort(&sampled[set].view, &sets[set].samples, MAX_STACKS, false);
		fill_profile(&sampled[set], &sets[set]);
	}
	if (are_recordings && sampled[OLD].profile.nr && sampled[NEW].profile.nr)
		rename_objects(sampled, &sets[OLD]);
}

void sampled_free(struct sampled *sampled)
{
	profile_free(&sampled->profile);
	sample_view_free(&sampled->view);
	free(sampled->stands_alone);
	for (int set = OLD; set < NR_SETS; set++)
		names_free(&sampled->objects[set]);
}

const struct profile_entry *section_find(const struct section *section, const struct profile_entry *entry)
{
	return !section->nr ? NULL : bsearch(entry, section->entries, section->nr, sizeof(*entry), entry_compare);
}

int sampled_entry_of(const struct sampled *sampled, const struct hit *hit)
{
	const struct profile_entry *entry;
	struct profile_entry key;
	struct frame frame;

	if (sampled->view.column_of[hit->event])
		return -1;
	frame = sample_view_key(&sampled->view, sample_view_owner(&sampled->view, hit->stack));
	key = names_of(sampled, &frame);
	entry = section_find(sampled->profile.sections, &key);
	entry_free(&key);
	return entry ? (int)(entry - sampled->profile.sections->entries) : -1;
}
