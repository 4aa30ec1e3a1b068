// SPDX-License-Identifier: GPL-2.0
/* pstat-read info: the machine, what can be measured on it, and what stands in the way. */
#include <json.h>
#include <limits.h>
#include <linux/capability.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/ability.h"
#include "cmd/commands.h"
#include "cmd/survey.h"
#include "util/fold.h"
#include "util/stream.h"
#include "core/peak.h"
#include "peak/peak.h"
#include "pmu/machine.h"
#include "pmu/memory.h"
#include "pmu/pmu.h"
#include "pstat.h"
#include "pstat_version.h"
#include "source/module/client.h"

#define LINE_WIDTH	80

struct name {
	const char *key;
	const char *title;
};

static const struct name ability_names[NR_ABILITIES] = {
	[ABILITY_BANDWIDTH]	= { "bandwidth", "Memory bandwidth" },
	[ABILITY_CYCLES]	= { "ghz_ipc", "GHz and IPC" },
	[ABILITY_LEVEL1]	= { "topdown_level1", "Topdown level 1" },
	[ABILITY_LEVEL2]	= { "topdown_level2", "Topdown level 2" },
	[ABILITY_SOFTWARE]	= { "software_events", "Software events" },
	[ABILITY_POWER]		= { "power", "Power" },
};

static const struct name obstacle_names[] = {
	[OBSTACLE_NONE]		= { "ok", "yes" },
	[OBSTACLE_PERMISSION]	= { "no_permission", "no permission" },
	[OBSTACLE_DRIVER]	= { "no_driver", "no driver" },
	[OBSTACLE_HARDWARE]	= { "no_hardware", "no hardware" },
	[OBSTACLE_UNSUPPORTED]	= { "unsupported", "not supported by pstat" },
	[OBSTACLE_ERROR]	= { "error", "error" },
};

static const struct name readout_names[] = {
	[PSTAT_READOUT_FAST] = {
		"fast", "fast: the module reads counters in the timer's interrupt, and has found no difference from perf's readings"
	},
	[PSTAT_READOUT_SLOW] = {
		"slow", "slow: where its own readings cannot be trusted on this kernel, the module wakes a thread to ask perf. The figures are right, but cost more"
	},
};

struct info {
	struct survey survey;
	struct names pmus;
	bool perfmon;
	bool sys_admin;
	long paranoid;		/* LONG_MIN in a kernel without perf events */
	struct ability abilities[NR_ABILITIES];
	const struct name *readout;		/* NULL unless the module tells */
	const struct memory_driver *drivers[2];	/* of main memory, and of any beside it; or NULL */
	struct names unconverted;
	struct peak peak;
	struct reason no_peak;
};

static bool capable(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, data) &&
	       (data[capability / 32].effective & BIT(capability % 32));
}

static const struct name *find_readout(void)
{
	struct module_description description;
	struct client client;
	struct reason why;
	int err;

	if (client_open(&client, &why))
		return NULL;
	err = client_describe(&client, &description, &why);
	client_close(&client);
	if (err || (size_t)description.readout >= ARRAY_SIZE(readout_names))
		return NULL;
	return &readout_names[description.readout];
}

static const char *source_name(const struct ability *ability)
{
	return ability->source == SOURCE_MODULE ? "module" : "direct";
}

/* Print @text after @label, with each further line under its start. */
static void print_wrapped(const char *label, const char *text)
{
	int indent = printf(SURVEY_LABEL, label), column = indent;

	while (*text) {
		int len = (int)strcspn(text, " ");

		if (column > indent && column + 1 + len > LINE_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf("%s%.*s", column > indent ? " " : "", len, text);
		text += len + (text[len] == ' ');
	}
	putchar('\n');
}

static void print_names(const char *label, const char *lead, const struct names *names)
{
	struct buf text = {};

	buf_text(&text, lead);
	for (int i = 0; i < names->nr; i++)
		buf_printf(&text, "%s ", names->list[i]);
	print_wrapped(label, text.len ? buf_string(&text) : "none");
	buf_free(&text);
}

static void print_reason(const struct reason *why)
{
	int columns = terminal_columns(STDOUT_FILENO);
	struct buf line = {};

	buf_printf(&line, "  %s", why->text);
	if (columns)
		fold_lines(&line, 0, columns);
	puts(buf_string(&line));
	buf_free(&line);
}

static void print_memory(const struct info *info)
{
	const struct memory_driver *driver = info->drivers[0], *more = info->drivers[1];

	putchar('\n');
	if (driver)
		printf(SURVEY_LABEL "%s%s%s%s\n", "Controllers", driver->pmu, more ? " and " : "",
		       more ? more->pmu : "",
		       driver->events[FLOW_BOTH][0] ? ", which counts reads and writes as one" : "");
	if (info->unconverted.nr)
		print_names("Not read", "for want of their bytes to a count: ", &info->unconverted);
	if (info->peak.basis)
		printf(SURVEY_LABEL "%.0f MiB/s, %s\n", "Peak", info->peak.mib_per_s,
		       info->peak.basis == PEAK_DIMMS ? "from the DIMMs' speed" : "calibrated");
	else
		print_wrapped("No peak", info->no_peak.text);
}

static void print_text(const struct info *info)
{
	survey_print(&info->survey);
	print_names("PMUs", "", &info->pmus);
	if (info->readout)
		print_wrapped("Readout", info->readout->title);
	printf(SURVEY_LABEL "CAP_PERFMON %s, CAP_SYS_ADMIN %s", "Permissions",
	       info->perfmon ? "yes" : "no", info->sys_admin ? "yes" : "no");
	if (info->paranoid != LONG_MIN)
		printf(", perf_event_paranoid %ld", info->paranoid);
	puts("\n");

	for (int id = 0; id < NR_ABILITIES; id++) {
		const struct ability *ability = &info->abilities[id];

		printf("%-18s%s", ability_names[id].title,
		       ability->part ?: obstacle_names[ability->obstacle].title);
		if (!ability->obstacle)
			printf(", from the %s source", source_name(ability));
		putchar('\n');
		/* One explanation serves all the lines above it that share it. */
		if (ability->obstacle &&
		    (id + 1 == NR_ABILITIES || strcmp(ability->why.text, ability[1].why.text) != 0))
			print_reason(&ability->why);
	}
	print_memory(info);
}

static void put_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && *text ? json_object_new_string(text) : NULL);
}

static void put_number(struct json_object *object, const char *key, long number, bool known)
{
	json_object_object_add(object, key, known ? json_object_new_int64(number) : NULL);
}

static void put_flag(struct json_object *object, const char *key, bool flag)
{
	json_object_object_add(object, key, json_object_new_boolean(flag));
}

static void put_id(struct json_object *object, const char *key, unsigned int id, bool known)
{
	char text[16];

	snprintf(text, sizeof(text), "%04x", id);
	put_text(object, key, known ? text : NULL);
}

static struct json_object *put_object(struct json_object *parent, const char *key)
{
	struct json_object *object = json_object_new_object();

	json_object_object_add(parent, key, object);
	return object;
}

static void put_midrs(struct json_object *cpu, const struct arm_kinds *arm)
{
	struct json_object *list = arm->nr ? json_object_new_array() : NULL;
	char text[16];

	for (int i = 0; i < arm->nr; i++) {
		snprintf(text, sizeof(text), MIDR_FORMAT, arm->list[i].midr);
		json_object_array_add(list, json_object_new_string(text));
	}
	json_object_object_add(cpu, "midr", list);
}

static void put_survey(struct json_object *root, const struct survey *survey)
{
	const struct bridge *bridge = &survey->bridge;
	struct json_object *part = put_object(root, "reader");
	bool has_model = !survey->arm.nr && *survey->cpu.vendor;

	put_text(part, "version", PSTAT_VERSION);
	put_number(part, "protocol", PSTAT_GENL_VERSION, true);

	part = put_object(root, "module");
	put_flag(part, "loaded", survey->loaded);
	put_text(part, "version", survey->version);
	put_number(part, "protocol", survey->protocol, survey->protocol);

	put_text(root, "kernel", survey->kernel.release);

	part = put_object(root, "cpu");
	put_text(part, "vendor", survey->cpu.vendor);
	put_text(part, "name", survey->cpu_name);
	put_number(part, "family", survey->cpu.family, has_model);
	put_number(part, "model", survey->cpu.model, has_model);
	put_number(part, "online", survey->nr_cpus, true);
	put_flag(part, "smt", survey->smt);
	put_flag(part, "virtual", survey->virtual);
	put_midrs(part, &survey->arm);

	part = put_object(root, "bridge");
	put_id(part, "vendor", bridge->vendor, bridge->vendor);
	put_id(part, "device", bridge->device, bridge->vendor);
	put_text(part, "family", bridge->generation);
	put_flag(part, "inferred", bridge->inferred);
}

static void put_names(struct json_object *object, const char *key, const struct names *names)
{
	struct json_object *list = json_object_new_array();

	for (int i = 0; i < names->nr; i++)
		json_object_array_add(list, json_object_new_string(names->list[i]));
	json_object_object_add(object, key, list);
}

static void put_memory(struct json_object *memory, const struct info *info)
{
	enum peak_basis basis = info->peak.basis;

	put_text(memory, "driver", info->drivers[0] ? info->drivers[0]->pmu : NULL);
	put_text(memory, "additional_driver", info->drivers[1] ? info->drivers[1]->pmu : NULL);
	put_names(memory, "unconverted", &info->unconverted);
	put_number(memory, PEAK_KEY, lround(info->peak.mib_per_s), basis);
	put_text(memory, PEAK_BASIS_KEY, basis ? peak_basis_words[basis] : NULL);
	put_text(memory, "no_peak_reason", basis ? NULL : info->no_peak.text);
}

static void print_json(const struct info *info)
{
	struct json_object *root = json_object_new_object(), *part;

	put_survey(root, &info->survey);
	put_names(root, "pmus", &info->pmus);

	part = put_object(root, "permissions");
	put_flag(part, "cap_perfmon", info->perfmon);
	put_flag(part, "cap_sys_admin", info->sys_admin);
	put_number(part, "perf_event_paranoid", info->paranoid, info->paranoid != LONG_MIN);

	part = put_object(root, "measurements");
	for (int id = 0; id < NR_ABILITIES; id++) {
		struct json_object *entry = put_object(part, ability_names[id].key);
		const struct ability *ability = &info->abilities[id];

		put_text(entry, "status", obstacle_names[ability->obstacle].key);
		put_text(entry, "source", ability->obstacle ? NULL : source_name(ability));
		put_text(entry, "reason", ability->obstacle ? ability->why.text : NULL);
	}
	put_memory(put_object(root, "memory"), info);
	put_text(root, "readout", info->readout ? info->readout->key : NULL);
	puts(json_object_to_json_string_ext(root, JSON_C_TO_STRING_SPACED |
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(root);
}

int cmd_info(const struct options *options)
{
	struct info info = {
		.perfmon = capable(CAP_PERFMON),
		.sys_admin = capable(CAP_SYS_ADMIN),
		.paranoid = sysfs_number(LONG_MIN, "/proc/sys/kernel/perf_event_paranoid"),
	};

	if (survey_take(&info.survey))
		return EXIT_FAILURE;
	pmu_list(&info.pmus);
	info.drivers[0] = memory_driver_find();
	info.drivers[1] = memory_driver_find_additional();
	memory_list_unconverted(&info.unconverted);
	if (peak_find(&info.peak, &info.no_peak))
		info.peak = (struct peak){};
	for (int id = 0; id < NR_ABILITIES; id++)
		ability_probe(&info.abilities[id], id);
	/* After the probes, whose counters the module has checked. */
	if (info.survey.loaded)
		info.readout = find_readout();
	if (options->style.json)
		print_json(&info);
	else
		print_text(&info);
	names_free(&info.unconverted);
	names_free(&info.pmus);
	return finish_stdout();
}
