// SPDX-License-Identifier: GPL-2.0
/* Matching the catalogue's events to PMUs, and putting their terms in the place of their names. */
#include <regex.h>
#include <stdlib.h>

#include "catalog/fields.h"
#include "util/buffer.h"
#include "pmu/aliases.h"
#include "pmu/pmu.h"
#include "pmu/sysfs.h"

static bool is_compatible(const char *pmu, const char *pattern)
{
	char *identifier = sysfs_text(PMU_DIR "/%s/identifier", pmu);
	char *whole = xasprintf("^(%s)$", pattern);
	bool found = false;
	regex_t regex;

	if (identifier && !strchr(pattern, '{') &&
	    !regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB)) {
		found = !regexec(&regex, identifier, 0, NULL, 0);
		regfree(&regex);
	}
	free(whole);
	free(identifier);
	return found;
}

bool alias_is_for(const struct plan *plan, const struct entry *entry, const char *pmu)
{
	const struct pmu *core = cores_find(&plan->machine.cores, pmu);
	const char *compat = entry_field(entry, "Compat");
	char unit[MAX_UNIT];

	/* On Arm the catalogue is that of one kind of core. */
	if (core)
		return entry_is_for_core(entry, core) &&
		       (!plan->machine.cpu.midr || core == plan->machine.cores.list);
	entry_pmu(entry, unit);
	return !unit_is_core(unit) && pmu_is_called(pmu, unit) &&
	       (!compat || is_compatible(pmu, compat));
}

const struct entry *alias_find_loaded(const struct plan *plan, const char *pmu, struct span name)
{
	const struct entries *events = &vendor_of(&plan->machine.cpu)->events;
	const struct entry *entry;
	int at = 0;

	while ((entry = entries_next(events, name, &at)))
		if (alias_is_for(plan, entry, pmu))
			break;
	return entry;
}

static const struct entry *alias_find(const struct plan *plan, const char *pmu, struct span name)
{
	char *text = xstrndup(name.at, name.len);
	bool known = vendor_has_event(vendor_of(&plan->machine.cpu), text);

	free(text);
	return known ? alias_find_loaded(plan, pmu, name) : NULL;
}

void alias_list_pmus(const struct plan *plan, const char *name, struct names *pmus)
{
	struct vendor *vendor = vendor_of(&plan->machine.cpu);
	struct names all;

	*pmus = (struct names){};
	if (!vendor_has_event(vendor, name))
		return;
	for (int i = 0; i < plan->machine.cores.nr; i++)
		if (alias_find_loaded(plan, plan->machine.cores.list[i].name, span_of(name)))
			names_add(pmus, plan->machine.cores.list[i].name);
	if (pmus->nr)
		return;
	pmu_list(&all);
	for (int i = 0; i < all.nr; i++)
		if (alias_find_loaded(plan, all.list[i], span_of(name)))
			names_add(pmus, all.list[i]);
	names_free(&all);
}

/*
 * @terms, with the catalogue's event spelt out before the others, which then override its fields.
 * To be freed; NULL after printing an error. *@found is that event, or NULL.
 */
static char *expand(const struct plan *plan, const char *pmu, const char *terms,
		    const struct entry **found)
{
	struct buf rest = {};
	char *own, *all;

	*found = NULL;
	for (const char *at = terms; *at;) {
		struct span term = next_item(&at, ',');

		if (!*found && !memchr(term.at, '=', term.len) && !pmu_has_term(pmu, term)) {
			*found = alias_find(plan, pmu, term);
			if (*found)
				continue;
		}
		buf_printf(&rest, ",%.*s", (int)term.len, term.at);
	}
	own = *found ? entry_terms(vendor_of(&plan->machine.cpu), *found) : NULL;
	all = own ? xasprintf("%s%s", own, buf_string(&rest)) :
		    vendor_any_broken() ? NULL : xstrdup(terms);
	free(own);
	buf_free(&rest);
	return all;
}

bool alias_accepts(const struct plan *plan, const char *pmu, const char *terms)
{
	const struct entry *entry;
	char *all = expand(plan, pmu, terms, &entry);
	bool accepted = all;

	for (const char *at = all; accepted && *at;)
		accepted = pmu_has_term(pmu, next_item(&at, ','));
	free(all);
	return accepted;
}

int alias_configure(const struct plan *plan, const char *pmu, const char *terms, struct event *event)
{
	const struct entry *entry;
	char *all = expand(plan, pmu, terms, &entry);
	int err = all ? pmu_configure(pmu, all, event) : -1;
	const char *unit;
	double scale;

	free(all);
	if (err || !entry)
		return err;
	if (entry_scale(vendor_of(&plan->machine.cpu), entry, &scale, &unit))
		return -1;
	event_set_unit(event, unit, scale);
	return 0;
}
