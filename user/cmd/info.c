// SPDX-License-Identifier: GPL-2.0
/* pstat-read info: the machine, what can be measured on it, and what stands in the way. */
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/survey.h"
#include "live/choice.h"
#include "peak/peak.h"
#include "pmu/events.h"
#include "pmu/pmu.h"
#include "pstat_version.h"
#include "render/printer.h"
#include "source/module/client.h"
#include "util/json.h"

enum ability_id {
	ABILITY_BANDWIDTH,
	ABILITY_CYCLES,
	ABILITY_LEVEL1,
	ABILITY_LEVEL2,
	ABILITY_SOFTWARE,
	ABILITY_POWER,
	NR_ABILITIES,
};

/* Why something cannot be measured. Of several causes, it is the one that root would meet too. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_PERMISSION,
	OBSTACLE_DRIVER,
	OBSTACLE_HARDWARE,
	OBSTACLE_UNSUPPORTED,	/* the hardware may have it, but pstat does not */
	OBSTACLE_ERROR,
};

struct ability {
	enum obstacle obstacle;
	const char *source;		/* without an obstacle */
	struct reason why;		/* with one: the cause and the fix */
	const char *part;		/* with one: words for what works all the same, or NULL */
};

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
		"slow", "slow: where its own readings cannot be trusted on this kernel, the module wakes a thread to ask perf. The values are right, but cost more"
	},
};

static const char * const bridge_faults[] = {
	[PSTAT_BRIDGE_MCHBAR_DISABLED] =
		"the firmware has disabled the bridge's MCHBAR window: try a firmware update",
	[PSTAT_BRIDGE_MCHBAR_INVALID] =
		"the firmware gave the bridge no usable MCHBAR address: try a firmware update",
	[PSTAT_BRIDGE_DEAD] = "the memory controller has stopped answering: reboot",
	[PSTAT_BRIDGE_REMOVED] = "the bridge was removed: rescan the PCI bus and reload the module",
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

/* False unless the module is loaded and will tell us. */
static bool describe_module(struct module_description *description)
{
	struct client client;
	struct reason why;
	int err;

	if (client_open(&client, &why))
		return false;
	err = client_describe(&client, description, &why);
	client_close(&client);
	return !err;
}

/* The obstacle that an error from a plan_*() function stands for. */
static enum obstacle obstacle_of(int err)
{
	switch (err) {
	case 0:
		return OBSTACLE_NONE;
	case -ENOPKG:
		return OBSTACLE_DRIVER;
	case -ENODEV:
		return OBSTACLE_HARDWARE;
	case -EOPNOTSUPP:
		return OBSTACLE_UNSUPPORTED;
	default:
		return OBSTACLE_ERROR;
	}
}

static int find_bandwidth(struct plan *plan, struct reason *why)
{
	struct module_description module;
	bool tells = describe_module(&module) && module.bridge_state < ARRAY_SIZE(bridge_faults);
	const char *fault = tells ? bridge_faults[module.bridge_state] : NULL;
	int err = plan_bandwidth(plan, why);

	if (fault && (err || pmu_exists(PSTAT_PMU_NAME)))
		return refuse(why, -ENODEV, "%s", fault);
	return err;
}

static int find(struct plan *plan, enum ability_id id, struct reason *why)
{
	switch (id) {
	case ABILITY_BANDWIDTH:
		return find_bandwidth(plan, why);
	case ABILITY_CYCLES:
		if (!plan->machine.cores.nr)
			return refuse(why, -ENODEV, NO_CORE_PMU);
		return resolve_events(plan, "cycles,instructions") ? -1 : 0;
	case ABILITY_POWER:
		return plan_power(plan, why);
	case ABILITY_SOFTWARE:
		return resolve_events(plan, "cpu-clock,context-switches,page-faults") ? -1 : 0;
	default:
		return plan_topdown(plan, id == ABILITY_LEVEL1 ? 1 : 2, why);
	}
}

static enum obstacle try_open(struct plan *plan, struct ability *ability)
{
	struct source *source;
	struct source_request request = {};
	int err = source_open(&source, &request, plan, &ability->why);

	if (err)
		return err == -EPERM || err == -EACCES ? OBSTACLE_PERMISSION : OBSTACLE_ERROR;
	source_close(source);
	for (int i = 0; i < plan->nr_events; i++)
		if (plan->events[i].unsupported)
			return refuse(&ability->why, OBSTACLE_HARDWARE,
				      "the kernel cannot count %s on this CPU", plan->events[i].name);
	ability->source = request.choice == SOURCE_MODULE ? "module" : "direct";
	return OBSTACLE_NONE;
}

/* Some emulators and hypervisors offer the cycle counter alone. */
static void credit_ghz(struct ability *ability, const struct plan *plan)
{
	int cycles = plan_find(plan, "cycles");

	if (cycles < 0 || plan->events[cycles].unsupported)
		return;
	ability->part = "GHz only";
	reason_set(&ability->why,
		   "the kernel counts cycles on this CPU but not instructions, so there is GHz but no IPC");
}

/*
 * Plan and open the real counters. Hardware is looked for first, in sysfs, which anyone can read.
 * The kernel checks permission before it looks at an event, so its refusal says nothing of that.
 */
static void ability_probe(struct ability *ability, enum ability_id id)
{
	struct plan plan;

	*ability = (struct ability){ .obstacle = OBSTACLE_ERROR };
	reason_set(&ability->why, "its events could not be set up; see the message on stderr");
	plan_init(&plan);
	if (!machine_describe(&plan, NULL))
		ability->obstacle = obstacle_of(find(&plan, id, &ability->why)) ?:
				    try_open(&plan, ability);
	if (id == ABILITY_CYCLES && ability->obstacle == OBSTACLE_HARDWARE)
		credit_ghz(ability, &plan);
	plan_free(&plan);
}

static void print_names(struct buf *out, const char *label, const char *lead,
			const struct names *names)
{
	buf_printf(out, SURVEY_LABEL "%s", label, names->nr ? lead : "none");
	for (int i = 0; i < names->nr; i++)
		buf_printf(out, "%s ", names->list[i]);
	buf_end_line(out);
}

static void print_abilities(struct buf *out, const struct ability *abilities)
{
	for (int id = 0; id < NR_ABILITIES; id++) {
		const struct ability *ability = &abilities[id];

		buf_printf(out, "%-18s%s", ability_names[id].title,
			   ability->part ?: obstacle_names[ability->obstacle].title);
		if (!ability->obstacle)
			buf_printf(out, ", from the %s source", ability->source);
		/* One explanation serves all the lines above it that share it. */
		else if (id + 1 == NR_ABILITIES || strcmp(ability->why.text, ability[1].why.text) != 0)
			buf_printf(out, "\n  %s", ability->why.text);
		buf_char(out, '\n');
	}
}

static void print_memory(struct buf *out, const struct info *info)
{
	const struct memory_driver *driver = info->drivers[0], *more = info->drivers[1];

	if (driver)
		buf_printf(out, SURVEY_LABEL "%s%s%s%s\n", "Controllers", driver->pmu,
			   more ? " and " : "", more ? more->pmu : "",
			   driver->events[FLOW_BOTH][0] ? ", which counts reads and writes as one" : "");
	if (info->unconverted.nr)
		print_names(out, "Not read", "for want of their bytes to a count: ",
			    &info->unconverted);
	if (info->peak.basis)
		buf_printf(out, SURVEY_LABEL "%.0f MiB/s, %s\n", "Peak", info->peak.mib_per_s,
			   info->peak.basis == PEAK_DIMMS ? "from the DIMMs' speed" : "calibrated");
	else
		buf_printf(out, SURVEY_LABEL "%s\n", "No peak", info->no_peak.text);
}

static int print_text(const struct info *info, const struct style *style)
{
	struct report report = {};
	struct buf *out = report_text(&report);

	survey_print(out, &info->survey);
	print_names(out, "PMUs", "", &info->pmus);
	if (info->readout)
		buf_printf(out, SURVEY_LABEL "%s\n", "Readout", info->readout->title);
	buf_printf(out, SURVEY_LABEL "CAP_PERFMON %s, CAP_SYS_ADMIN %s", "Permissions",
		   info->perfmon ? "yes" : "no", info->sys_admin ? "yes" : "no");
	if (info->paranoid != LONG_MIN)
		buf_printf(out, ", perf_event_paranoid %ld", info->paranoid);
	buf_text(out, "\n\n");
	print_abilities(out, info->abilities);
	buf_char(out, '\n');
	print_memory(out, info);
	return print_report(style, &report);
}

static void put_number(const struct json_writer *json, const char *key, long number, bool known)
{
	jsonw_number(json, key, known ? (double)number : NAN, 0);
}

static void put_id(const struct json_writer *json, const char *key, unsigned int id, bool known)
{
	char text[16];

	snprintf(text, sizeof(text), "%04x", id);
	jsonw_text(json, key, known ? text : NULL);
}

static void put_names(const struct json_writer *json, const char *key, const struct names *names)
{
	jsonw_begin(json, key, '[');
	for (int i = 0; i < names->nr; i++)
		jsonw_text(json, NULL, names->list[i]);
	jsonw_end(json, ']');
}

static void put_cpu(const struct json_writer *json, const struct survey *survey)
{
	bool has_model = !survey->arm.nr && *survey->cpu.vendor;
	struct names midrs = {};

	jsonw_begin(json, "cpu", '{');
	jsonw_text(json, "vendor", unless_empty(survey->cpu.vendor));
	jsonw_text(json, "name", unless_empty(survey->cpu_name));
	put_number(json, "family", survey->cpu.family, has_model);
	put_number(json, "model", survey->cpu.model, has_model);
	jsonw_int(json, "online", survey->nr_cpus);
	jsonw_bool(json, "smt", survey->smt);
	jsonw_bool(json, "virtual", survey->virtual);
	for (int i = 0; i < survey->arm.nr; i++)
		names_take(&midrs, xasprintf(MIDR_FORMAT, survey->arm.list[i].midr));
	if (midrs.nr)
		put_names(json, "midr", &midrs);
	else
		jsonw_text(json, "midr", NULL);
	jsonw_end(json, '}');
	names_free(&midrs);
}

static void put_survey(const struct json_writer *json, const struct survey *survey)
{
	const struct bridge *bridge = &survey->bridge;

	jsonw_begin(json, "reader", '{');
	jsonw_text(json, "version", PSTAT_VERSION);
	jsonw_int(json, "protocol", PSTAT_GENL_VERSION);
	jsonw_end(json, '}');

	jsonw_begin(json, "module", '{');
	jsonw_bool(json, "loaded", survey->loaded);
	jsonw_text(json, "version", unless_empty(survey->version));
	put_number(json, "protocol", survey->protocol, survey->protocol);
	jsonw_end(json, '}');

	jsonw_text(json, "kernel", survey->kernel.release);
	put_cpu(json, survey);

	jsonw_begin(json, "bridge", '{');
	put_id(json, "vendor", bridge->vendor, bridge->vendor);
	put_id(json, "device", bridge->device, bridge->vendor);
	jsonw_text(json, "family", bridge->generation);
	jsonw_bool(json, "inferred", bridge->inferred);
	jsonw_end(json, '}');
}

static void put_abilities(const struct json_writer *json, const struct ability *abilities)
{
	jsonw_begin(json, "measurements", '{');
	for (int id = 0; id < NR_ABILITIES; id++) {
		const struct ability *ability = &abilities[id];

		jsonw_begin(json, ability_names[id].key, '{');
		jsonw_text(json, "status", obstacle_names[ability->obstacle].key);
		jsonw_text(json, "source", ability->source);
		jsonw_text(json, "reason", ability->obstacle ? unless_empty(ability->why.text) : NULL);
		jsonw_end(json, '}');
	}
	jsonw_end(json, '}');
}

static void put_memory(const struct json_writer *json, const struct info *info)
{
	enum peak_basis basis = info->peak.basis;

	jsonw_begin(json, "memory", '{');
	jsonw_text(json, "driver", info->drivers[0] ? info->drivers[0]->pmu : NULL);
	jsonw_text(json, "additional_driver", info->drivers[1] ? info->drivers[1]->pmu : NULL);
	put_names(json, "unconverted", &info->unconverted);
	put_number(json, PEAK_KEY, lround(info->peak.mib_per_s), basis);
	jsonw_text(json, PEAK_BASIS_KEY, basis ? peak_basis_words[basis] : NULL);
	jsonw_text(json, "no_peak_reason", basis ? NULL : unless_empty(info->no_peak.text));
	jsonw_end(json, '}');
}

static int print_json(const struct info *info)
{
	struct buf out = {};
	struct json_writer json = { .out = &out };

	jsonw_begin(&json, NULL, '{');
	put_survey(&json, &info->survey);
	put_names(&json, "pmus", &info->pmus);

	jsonw_begin(&json, "permissions", '{');
	jsonw_bool(&json, "cap_perfmon", info->perfmon);
	jsonw_bool(&json, "cap_sys_admin", info->sys_admin);
	put_number(&json, "perf_event_paranoid", info->paranoid, info->paranoid != LONG_MIN);
	jsonw_end(&json, '}');

	put_abilities(&json, info->abilities);
	put_memory(&json, info);
	jsonw_text(&json, "readout", info->readout ? info->readout->key : NULL);
	jsonw_end(&json, '}');
	puts(buf_string(&out));
	buf_free(&out);
	return finish_stdout();
}

int cmd_info(const struct options *options)
{
	struct info info = {
		.perfmon = capable(CAP_PERFMON),
		.sys_admin = capable(CAP_SYS_ADMIN),
		.paranoid = sysfs_number(LONG_MIN, "/proc/sys/kernel/perf_event_paranoid"),
	};
	struct module_description module;
	int status;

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
	if (describe_module(&module) && (size_t)module.readout < ARRAY_SIZE(readout_names))
		info.readout = &readout_names[module.readout];
	status = style_is_json(&options->style) ? print_json(&info) : print_text(&info, &options->style);
	names_free(&info.unconverted);
	names_free(&info.pmus);
	return status;
}
