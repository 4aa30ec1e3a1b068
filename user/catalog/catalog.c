// SPDX-License-Identifier: GPL-2.0
/* Choosing from the built-in tables. */
#include "catalog/catalog.h"
#include "catalog/metrics.h"

static bool has_model(const struct family *family, int model)
{
	for (size_t i = 0; i < ARRAY_SIZE(family->models) && family->models[i].last; i++)
		if (model >= family->models[i].first && model <= family->models[i].last)
			return true;
	return false;
}

static const struct family *find_family(const struct family *family, const struct cpu_id *cpu)
{
	for (; family->name; family++)
		if (!strcmp(cpu->vendor, family->vendor) && cpu->family == family->cpu_family &&
		    has_model(family, cpu->model))
			return family;
	return NULL;
}

const struct family *family_of(const struct cpu_id *cpu)
{
	return find_family(cpu->no_perf_metrics ? guest_families : families, cpu);
}

bool cpu_has_guest_family(const struct cpu_id *cpu)
{
	return find_family(guest_families, cpu);
}

const struct raw_event *family_event(const struct family *family, const char *name)
{
	for (const struct raw_event *raw = family ? family->events : NULL; raw && raw->name; raw++)
		if (!strcasecmp(name, raw->name))
			return raw;
	return NULL;
}

/* @models ends with 0. */
static bool is_intel_model(const struct cpu_id *cpu, const int *models)
{
	while (*models && *models != cpu->model)
		models++;
	return *models && cpu->family == 6 && !strcmp(cpu->vendor, INTEL);
}

bool cpu_has_two_schedulers(const struct cpu_id *cpu)
{
	/* Granite Rapids and its D model, Sierra Forest, Grand Ridge and Clearwater Forest. */
	return is_intel_model(cpu, (const int[]){ 0xad, 0xae, 0xaf, 0xb6, 0xdd, 0 });
}

double traffic_ceiling(const struct cpu_id *cpu, const struct event_id *id)
{
	/* Tiger, Alder, Raptor and Meteor Lake, where the module reads faster controllers. */
	static const int wide[] = { 0x8c, 0x8d, 0x97, 0x9a, 0xbe, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0 };

	/* Our own output has these names for the controllers of any machine. */
	if (!*id->pmu.name && flow_of(id->base) < NR_FLOWS)
		return SERVER_CEILING;
	if (!strcmp(id->pmu.name, PSTAT_PMU_NAME) && is_intel_model(cpu, wide))
		return LPDDR5_CEILING;
	return id->memory.driver->ceiling;
}

const char *catalog_event_name(const struct event_id *id)
{
	const struct raw_event *raw = NULL;

	if (id->usual || id->kind != PMU_CORE)
		return id->usual;
	for (const struct family *family = families; !raw && family->name; family++)
		raw = family_event(family, id->base);
	return raw ? raw->name : NULL;
}

static bool is_of_family(const struct cpu_id *cpu, const struct event_id *id)
{
	return id->kind == PMU_CORE && family_event(family_of(cpu), id->base);
}

bool catalog_is_topdown(const struct cpu_id *cpu, const struct event_id *id)
{
	return id->usual || id->traits ? id->traits & EVENT_TOPDOWN :
					 catalog_event_name(id) || is_of_family(cpu, id);
}

bool catalog_zero_is_suspect(const struct cpu_id *cpu, const struct event_id *id)
{
	const char * const *rare = rare_events;

	while (*rare && strcasecmp(*rare, id->base) != 0)
		rare++;
	return cpu->no_perf_metrics && !*rare && is_of_family(cpu, id);
}

static const struct metric *find_row(const struct metric *rows, const char *id)
{
	for (; rows && rows->id; rows++)
		if (!strcasecmp(rows->id, id) && !(rows->flags & METRIC_HELPER))
			return rows;
	return NULL;
}

const struct metric *catalog_share(const char *id)
{
	const struct metric *share = find_row(slots_level1, id) ?: find_row(slots_level2, id);

	for (const struct family *family = families; !share && family->name; family++)
		share = find_row(family->level1, id);
	return share;
}

unsigned int catalog_group_of(const char *id)
{
	const struct extra_metric *metric = extra_metrics;

	while (metric->group && strcasecmp(metric->row.id, id) != 0)
		metric++;
	return metric->group;
}

bool catalog_is_general(const char *id)
{
	return find_row(general_metrics, id) || catalog_group_of(id);
}

static void add_extras(struct metric_list *metrics, unsigned int unless)
{
	for (const struct extra_metric *metric = extra_metrics; metric->group; metric++)
		if (!(metric->row.flags & unless) && !metric_list_find(metrics, metric->row.id))
			metric_list_add(metrics, &metric->row);
}

static void add_method(struct metric_list *metrics, const char *method, const struct metric *rows)
{
	for (; rows && rows->id; rows++) {
		struct metric row = *rows;

		row.method = method;
		metric_list_add(metrics, &row);
	}
}

static void add_topdown(struct metric_list *metrics, const struct family *family)
{
	add_method(metrics, "slots", slots_level1);
	add_method(metrics, "slots", slots_level2);
	if (family) {
		add_method(metrics, family->name, family->level1);
		add_method(metrics, family->name, family->level2);
	}
	add_method(metrics, "bubbles", bubbles_level1);
}

void catalog_metrics_for(struct metric_list *metrics, const struct plan *plan,
			 const struct metric_list *defined)
{
	bool has_topdown = false;

	for (int i = 0; i < plan->formulas.recorded.nr; i++) {
		const struct metric *row = &plan->formulas.recorded.list[i];

		if (row->flags & METRIC_FALLBACK)
			continue;
		if (!(row->flags & METRIC_USERS) || !defined || !metric_list_find(defined, row->id))
			metric_list_add(metrics, row);
		has_topdown |= row->method != NULL;
	}
	for (const struct metric *row = general_metrics; row->id; row++)
		if (!metric_list_find(metrics, row->id))
			metric_list_add(metrics, row);
	if (!has_topdown)
		add_topdown(metrics, family_of(&plan->machine.cpu));
	for (const struct metric *row = perf_metrics_equivalents;
	     plan->machine.cpu.no_perf_metrics && row->id; row++)
		if (!metric_list_find(metrics, row->id))
			metric_list_add(metrics, row);
	if (plan->split && !metric_list_find(metrics, owners_traffic.id))
		metric_list_add(metrics, &owners_traffic);
	for (int i = 0; i < plan->formulas.adopted.nr; i++)
		if (!catalog_is_general(plan->formulas.adopted.list[i].id))
			metric_list_add(metrics, &plan->formulas.adopted.list[i]);
	for (int i = 0; i < plan->formulas.recorded.nr; i++) {
		const struct metric *row = &plan->formulas.recorded.list[i];

		if (row->flags & METRIC_FALLBACK &&
		    (!defined || !metric_list_find(defined, row->id)))
			metric_list_add(metrics, row);
	}
	add_extras(metrics, 0);
	for (int i = 0; defined && i < defined->nr; i++)
		metric_list_add(metrics, &defined->list[i]);
}

static void add_new_ids(struct metric_list *metrics, const struct metric *rows)
{
	for (; rows && rows->id; rows++)
		if (!(rows->flags & METRIC_HELPER) && !metric_list_find(metrics, rows->id))
			metric_list_add(metrics, rows);
}

void catalog_all_metrics(struct metric_list *metrics)
{
	add_new_ids(metrics, general_metrics);
	add_new_ids(metrics, slots_level1);
	for (const struct family *family = families; family->name; family++)
		add_new_ids(metrics, family->level1);
	add_new_ids(metrics, slots_level2);
	for (const struct family *family = families; family->name; family++)
		add_new_ids(metrics, family->level2);
	add_extras(metrics, METRIC_HELPER);
}
