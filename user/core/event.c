// SPDX-License-Identifier: GPL-2.0
/* From the many spellings of an event to its identity. */
#include <math.h>
#include <stdlib.h>

#include "core/event.h"
#include "core/generic.h"
#include "core/task.h"

#define UNDER_SLOTS	(EVENT_TOPDOWN | EVENT_UNDER_SLOTS)

/*
 * The events that files of any machine may hold. Their rates take these names as ids, so
 * adding a row here can change a key. A formula needs no row here to name an event.
 */
static const struct usual_event {
	const char *name;
	unsigned int traits;
	const char *synonyms[3];	/* beside perf's generic alias */
} usual_events[] = {
	{ .name = "cpu-clock", .traits = EVENT_CLOCK, .synonyms = { "task-clock" } },
	{ .name = "context-switches" },
	{ .name = "cpu-migrations" },
	{ .name = "page-faults" },
	{ .name = "cycles",
	  .synonyms = { "cpu_clk_unhalted.thread", "ls_not_halted_cyc", "cpu_cycles" } },
	{ .name = "instructions", .synonyms = { "inst_retired.any", "inst_retired" } },
	{ .name = "branches" },
	{ .name = "branch-misses" },
	{ .name = "cache-references" },
	{ .name = "cache-misses" },
	{ .name = "stalled-cycles-frontend" },
	{ .name = "stalled-cycles-backend" },
	{ .name = "L1-dcache-loads" },
	{ .name = "L1-dcache-load-misses" },
	{ .name = "L1-icache-loads" },
	{ .name = "L1-icache-load-misses" },
	{ .name = "LLC-loads" },
	{ .name = "LLC-load-misses" },
	{ .name = "dTLB-loads" },
	{ .name = "dTLB-load-misses" },
	{ .name = "iTLB-loads" },
	{ .name = "iTLB-load-misses" },
	/* Ice Lake and later */
	{ .name = "slots", .traits = EVENT_TOPDOWN, .synonyms = { "topdown.slots" } },
	{ .name = "topdown-retiring", .traits = UNDER_SLOTS },
	{ .name = "topdown-bad-spec", .traits = UNDER_SLOTS },
	{ .name = "topdown-fe-bound", .traits = UNDER_SLOTS },
	{ .name = "topdown-be-bound", .traits = UNDER_SLOTS },
	{ .name = "topdown-heavy-ops", .traits = UNDER_SLOTS },
	{ .name = "topdown-br-mispredict", .traits = UNDER_SLOTS },
	{ .name = "topdown-fetch-lat", .traits = UNDER_SLOTS },
	{ .name = "topdown-mem-bound", .traits = UNDER_SLOTS },
	/* Sandy Bridge to Comet Lake */
	{ .name = "topdown-total-slots", .traits = EVENT_TOPDOWN },
	{ .name = "topdown-slots-issued", .traits = EVENT_TOPDOWN },
	{ .name = "topdown-slots-retired", .traits = EVENT_TOPDOWN },
	{ .name = "topdown-fetch-bubbles", .traits = EVENT_TOPDOWN },
	{ .name = "topdown-recovery-bubbles", .traits = EVENT_TOPDOWN },
};

const char *event_usual_name(size_t n)
{
	return n < ARRAY_SIZE(usual_events) ? usual_events[n].name : NULL;
}

static bool is_called(const struct usual_event *usual, const char *base)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual->synonyms) && usual->synonyms[i]; i++)
		if (!strcasecmp(base, usual->synonyms[i]))
			return true;
	return !strcasecmp(base, usual->name);
}

static void identify_on_core(struct event_id *id)
{
	struct generic_event generic;
	bool is_generic = generic_find(id->base, &generic);

	id->kind = is_generic && generic.type == PERF_TYPE_SOFTWARE ? PMU_SOFTWARE : PMU_CORE;
	for (size_t i = 0; !id->usual && i < ARRAY_SIZE(usual_events); i++) {
		if (is_called(&usual_events[i], is_generic ? generic.name : id->base)) {
			id->usual = usual_events[i].name;
			id->traits = usual_events[i].traits;
		}
	}
}

static void identify_traffic(struct event_id *id)
{
	id->kind = PMU_MEMORY;
	id->usual = flow_names[id->memory.flow];
}

void event_identify_vendor_traffic(struct event_id *id)
{
	if (id->memory.driver)
		return;
	id->memory = memory_vendor_role_of(id->pmu.name, id->base);
	if (id->memory.driver)
		identify_traffic(id);
}

void event_identify(struct event_id *id, const char *spelling, const struct cores *cores)
{
	const char *rest = spelling;
	struct event_name name;

	/* A name that a file has cut short is taken as far as it goes. */
	event_name_parse(&name, &rest);
	if (*rest) {
		name = (struct event_name){};
		span_append(name.base, sizeof(name.base), span_of(spelling));
	}
	*id = (struct event_id){
		.exclude = modifiers_exclude(name.modifiers),
		.memory = memory_role_of(name.pmu, name.base),
	};
	span_append(id->base, sizeof(id->base), span_of(name.base));
	pmu_identify(&id->pmu, name.pmu, cores);
	id->kind = id->pmu.kind;
	if (id->memory.driver) {
		identify_traffic(id);
	} else if (!strcmp(spelling, TRAFFIC_MEASURED) || !strcmp(spelling, TRAFFIC_ESTIMATED)) {
		id->kind = PMU_OTHER;
		id->traits = EVENT_TRAFFIC;
	} else if (!*name.pmu || id->kind == PMU_CORE) {
		/* Another device's "cycles" are not the cores'. */
		identify_on_core(id);
	}
}

bool event_id_alike(const struct event_id *a, const struct event_id *b)
{
	if (!strcasecmp(a->base, b->base))
		return true;
	/* The name of one scheduler does not stand for the other. */
	return a->usual && event_id_is(b, a->usual) &&
	       !(a->memory.driver && driver_is_split(a->memory.driver));
}

void event_set_spelling(struct event *event, const char *spelling, const struct cores *cores)
{
	free(event->spelling);
	event->spelling = xstrdup(spelling);
	event_identify(&event->id, spelling, cores);
}

void event_set_unit(struct event *event, const char *unit, double scale)
{
	free(event->unit);
	event->unit = xstrdup(unit);
	event->scale = scale;
}

/* Without a unit the count is of lines. No driver has a third unit, so none is guessed at. */
double event_mib_per_count(const struct event *event)
{
	if (!*event->unit)
		return event->scale * MIB_PER_LINE;
	return strcmp(event->unit, "MiB") ? NAN : event->scale;
}

bool event_matches(const struct event *event, const char *typed)
{
	struct event_id wanted;

	if (!strcasecmp(typed, event->name))
		return true;
	event_identify(&wanted, typed, NULL);
	if ((*wanted.pmu.name && strcmp(wanted.pmu.name, event->id.pmu.name) != 0) ||
	    (wanted.exclude && wanted.exclude != event->id.exclude))
		return false;
	return event_id_alike(&wanted, &event->id);
}
