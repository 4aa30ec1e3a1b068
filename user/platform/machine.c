// SPDX-License-Identifier: GPL-2.0
/* The CPU's model and the machine's topology. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "metrics/family.h"
#include "platform/machine.h"

static const char *parse_cpu(const char *text, unsigned long *cpu)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	*cpu = strtoul(text, &end, 10);
	return *cpu < MAX_CPUS ? end : NULL;
}

bool cpuset_parse(struct cpuset *set, const char *list)
{
	unsigned long first, last;

	memset(set, 0, sizeof(*set));
	do {
		list = parse_cpu(list, &first);
		if (!list)
			return false;
		last = first;
		if (*list == '-')
			list = parse_cpu(list + 1, &last);
		if (!list || last < first || (*list && *list != ','))
			return false;
		while (first <= last)
			set->has[first++] = true;
	} while (*list++);
	return true;
}

static __printf(1, 0) char *first_line(const char *path_fmt, va_list args)
{
	char path[PATH_MAX], *line = NULL;
	size_t size;
	FILE *file;

	vsnprintf(path, sizeof(path), path_fmt, args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getline(&line, &size, file) < 0) {
		free(line);
		line = NULL;
	} else {
		line[strcspn(line, "\n")] = '\0';
	}
	fclose(file);
	return line;
}

char *sysfs_text(const char *path_fmt, ...)
{
	va_list args;
	char *line;

	va_start(args, path_fmt);
	line = first_line(path_fmt, args);
	va_end(args);
	return line;
}

long sysfs_number(long fallback, const char *path_fmt, ...)
{
	va_list args;
	long number;
	char *line;

	va_start(args, path_fmt);
	line = first_line(path_fmt, args);
	va_end(args);
	number = line ? strtol(line, NULL, 0) : fallback;
	free(line);
	return number;
}

/* All but the name, for where /proc is not mounted. The kernel numbers Intel 0 and AMD 2. */
static void read_modalias(struct cpu_id *id)
{
	char *alias = sysfs_text(CPU_DIR "/modalias");
	unsigned int vendor, family, model;

	if (alias && sscanf(alias, "cpu:type:x86,ven%4xfam%4xmod%4x", &vendor, &family, &model) == 3) {
		snprintf(id->vendor, sizeof(id->vendor), "%s",
			 vendor == 0 ? INTEL : vendor == 2 ? AMD : "unknown");
		id->family = (int)family;
		id->model = (int)model;
	}
	free(alias);
}

void machine_cpu_id(struct cpu_id *id)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256];

	*id = (struct cpu_id){};
	if (!file) {
		read_modalias(id);
		return;
	}
	/* The first CPU's model name is the last line that is needed. */
	while (!*id->name && fgets(line, sizeof(line), file)) {
		char *value = strstr(line, ": ");

		if (!value)
			continue;
		value += 2;
		value[strcspn(value, "\n")] = '\0';
		if (skip_prefix(line, "vendor_id\t"))
			snprintf(id->vendor, sizeof(id->vendor), "%s", value);
		else if (skip_prefix(line, "cpu family\t"))
			id->family = (int)strtol(value, NULL, 10);
		else if (skip_prefix(line, "model\t"))
			id->model = (int)strtol(value, NULL, 10);
		else if (skip_prefix(line, "model name\t"))
			snprintf(id->name, sizeof(id->name), "%s", value);
	}
	fclose(file);
}

bool machine_is_virtual(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 1)
		found = skip_prefix(line, "flags") && strstr(line, " hypervisor");
	free(line);
	fclose(file);
	return found;
}

static int topology_id(int cpu, const char *name)
{
	long id = sysfs_number(0, CPU_DIR "/cpu%d/topology/%s", cpu, name);

	return (int)MAX(id, 0);
}

void machine_place(int cpu, struct place *place)
{
	*place = (struct place){
		.cpu = cpu,
		.socket = topology_id(cpu, "physical_package_id"),
		.die = topology_id(cpu, "die_id"),
		.core = topology_id(cpu, "core_id"),
		.thread = -1,
	};
}

static int add_places(struct run *run, const char *cpu_list, const char *online_list)
{
	struct cpuset online, wanted;

	if (!cpuset_parse(&online, online_list))
		return fail("the online CPUs are %s, but the limit is %d CPUs", online_list,
			    MAX_CPUS);
	if (!cpuset_parse(&wanted, cpu_list ?: online_list))
		return refuse_usage("-C takes a list such as 0-2,5, not '%s'", cpu_list);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		int place;

		if (!wanted.has[cpu])
			continue;
		if (!online.has[cpu])
			return refuse_usage("CPU %d is not online: choose from %s", cpu, online_list);
		place = run_add_place(run);
		if (place < 0)
			return -1;
		machine_place(cpu, &run->places[place]);
	}
	return 0;
}

static bool read_cpus(const char *state, struct cpuset *set)
{
	char *list = sysfs_text(CPU_DIR "/%s", state);
	bool found = list && cpuset_parse(set, list);

	free(list);
	return found;
}

bool machine_online(struct cpuset *set)
{
	return read_cpus("online", set);
}

static void add_spares(struct run *run)
{
	struct cpuset offline, present;

	if (!read_cpus("offline", &offline) || !read_cpus("present", &present))
		return;
	run->spare_cpus = xcalloc(MAX_CPUS, sizeof(*run->spare_cpus));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (offline.has[cpu] && present.has[cpu])
			run->spare_cpus[run->nr_spare_cpus++] = cpu;
}

int machine_describe(struct run *run, const char *cpu_list)
{
	char *online = sysfs_text(CPU_DIR "/online");
	int err;

	if (!online)
		return fail("cannot read " CPU_DIR "/online: %s; is /sys mounted?", strerror(errno));
	machine_cpu_id(&run->cpu);
	run->smt = sysfs_number(0, CPU_DIR "/smt/active") == 1;
	run->grain = AGGR_CPU;
	run->cpu_list = cpu_list ? xstrdup(cpu_list) : NULL;
	err = add_places(run, cpu_list, online);
	free(online);
	if (!cpu_list)
		add_spares(run);
	return err;
}
