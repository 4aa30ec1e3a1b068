// SPDX-License-Identifier: GPL-2.0
/*
 * The cached calibration, a JSON file under $XDG_STATE_HOME/pstat, and the peak that comes of it.
 * Each machine has its own file, so that several can share a home.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/json.h"
#include "peak/peak.h"
#include "pmu/machine.h"

#define VERSION		1
#define BELOW_HOME	"/.local/state"
#define MAX_FILE_SIZE	(256 << 10)

/* Kernels differ in what they reserve, as for crash dumps. One DIMM of 32 is still 3%. */
#define MEMORY_SLACK		0.02
#define MEMORY_SLACK_MIB	1024

/* FNV-1a */
static u64 hash(const char *text)
{
	u64 sum = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		sum = (sum ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return sum;
}

/* A laptop's name changes with its network, so the ID comes first. That is not to be shown. */
static void read_host(struct buf *text)
{
	char *id = sysfs_text("/etc/machine-id");
	struct utsname names;

	uname(&names);
	buf_printf(text, "%016" PRIx64, hash(id && *id ? id : names.nodename));
	free(id);
}

static void add_line(struct buf *text, char *line)
{
	buf_text(text, line ?: "");
	free(line);
}

static void read_board(struct buf *text)
{
	add_line(text, sysfs_text(DMI_DIR "/product_name"));
	buf_text(text, "; ");
	add_line(text, sysfs_text(DMI_DIR "/board_name"));
}

static void read_cpu(struct buf *text)
{
	const struct cpu_id *id = machine_cpu();

	if (id->midr)
		buf_printf(text, "MIDR %#" PRIx64, id->midr);
	else
		buf_printf(text, "%s-%d-%X %s", id->vendor, id->family, id->model, id->name);
}

static void read_online(struct buf *text)
{
	add_line(text, sysfs_text(CPU_DIR "/online"));
}

/* As "0:0-3 1:4-7". */
static void read_nodes(struct buf *text)
{
	struct cpuset nodes;

	sysfs_cpus(&nodes, NODE_DIR "/online");
	for (int node = 0; node < MAX_CPUS; node++) {
		if (!nodes.has[node])
			continue;
		buf_printf(text, "%s%d:", text->len ? " " : "", node);
		add_line(text, sysfs_text(NODE_DIR "/node%d/cpulist", node));
	}
}

/* What tells one machine from another, and a machine from what it was. Any user can read it all. */
static const struct trait {
	const char *key;
	const char *words;	/* for messages */
	void (*read)(struct buf *text);
	bool names_file;
} traits[] = {
	{ "host", "machine ID", read_host, true },
	{ "board", "board", read_board, true },
	{ "cpu", "CPU model", read_cpu, true },
	{ "online", "set of online CPUs", read_online, false },
	{ "nodes", "layout of NUMA nodes", read_nodes, false },
};

static u64 machine_hash(void)
{
	struct buf text = {};
	u64 sum;

	for (const struct trait *trait = traits; trait->names_file; trait++) {
		buf_text(&text, text.len ? "\n" : "");
		trait->read(&text);
	}
	sum = hash(buf_string(&text));
	buf_free(&text);
	return sum;
}

/* The XDG specification has a relative path ignored. */
static bool add_path(struct names *paths, const char *base, const char *below)
{
	char *path;

	if (!base || *base != '/')
		return false;
	path = xasprintf("%s%s/pstat/peak-%016" PRIx64 ".json", base, below, machine_hash());
	names_add(paths, path);
	free(path);
	return true;
}

static const char *home_of(uid_t uid)
{
	const struct passwd *user = getpwuid(uid);

	return user ? user->pw_dir : NULL;
}

/* Where to look for the file, with or without sudo. The first is where it is to be written. */
static void find_paths(struct names *paths)
{
	bool named = add_path(paths, getenv("XDG_STATE_HOME"), "");
	uid_t uid;

	if (sudo_user(&uid))
		add_path(paths, home_of(uid), BELOW_HOME);
	/* A system service has no $HOME. */
	if (!named)
		add_path(paths, getenv("HOME") ?: home_of(geteuid()), BELOW_HOME);
}

/*
 * In a user's folder, root acts as that user. It then leaves nothing that the user cannot replace,
 * follows no link that the user could not, and gets into a home that NFS closes to root. The user
 * is the owner of the first folder on the way that is not root's.
 */
static void act_as_owner(const char *path)
{
	struct stat st = {};

	if (geteuid())
		return;
	for (const char *end = path; !st.st_uid && (end = strchr(end + 1, '/')); ) {
		char *folder = xstrndup(path, end - path);
		int err = stat(folder, &st);

		free(folder);
		if (err)
			return;
	}
	if (st.st_uid) {
		setfsgid(st.st_gid);
		setfsuid(st.st_uid);
	}
}

static void act_as_self(void)
{
	setfsuid(geteuid());
	setfsgid(getegid());
}

/* Set *@text, which is to be freed. The error is -EINVAL for all but a small regular file. */
static int read_file(const char *path, char **text)
{
	struct stat st;
	int fd, err;

	act_as_owner(path);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &st)) {
		err = -errno;
	} else if (!S_ISREG(st.st_mode) || st.st_size > MAX_FILE_SIZE) {
		err = -EINVAL;
	} else {
		*text = xcalloc(st.st_size + 1, 1);
		err = read(fd, *text, st.st_size) < 0 ? -errno : 0;
	}
	if (fd >= 0)
		close(fd);
	act_as_self();
	return err;
}

static int make_folders(const char *path)
{
	int err = 0;

	for (const char *end = path; !err && (end = strchr(end + 1, '/')); ) {
		char *folder = xstrndup(path, end - path);

		if (mkdir(folder, 0700) && errno != EEXIST)
			err = -errno;
		free(folder);
	}
	return err;
}

static int replace(const char *path, const char *text)
{
	char *draft = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	int err = fd < 0 ? -errno : write_all(fd, text, strlen(text));

	if (!err && (fsync(fd) || rename(draft, path)))
		err = -errno;
	if (fd >= 0) {
		close(fd);
		if (err)
			unlink(draft);
	}
	free(draft);
	return err;
}

/* Replace the file in one step. Returns 0 or a negative errno. */
static int write_file(const char *path, const char *text)
{
	sigset_t all, before;
	int err;

	/* Ctrl-C must not leave the draft behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	act_as_owner(path);
	err = make_folders(path) ?: replace(path, text);
	act_as_self();
	sigprocmask(SIG_SETMASK, &before, NULL);
	return err;
}

static void add_throughput(const struct json_writer *json, const struct throughput *throughput)
{
	jsonw_int(json, "cpus", throughput->nr_cpus);
	for (int direction = 0; direction < NR_DIRECTIONS; direction++)
		jsonw_number(json, DIRECTION_KEY(direction), throughput->mib_per_s[direction], 0);
}

static void compose(const struct json_writer *json, const struct calibration *calibration)
{
	struct buf text = {};

	jsonw_begin(json, NULL, '{');
	jsonw_int(json, "version", VERSION);
	buf_utc(&text, clock_ns(CLOCK_REALTIME));
	jsonw_text(json, "date", buf_string(&text));
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++) {
		text.len = 0;
		traits[i].read(&text);
		jsonw_text(json, traits[i].key, buf_string(&text));
	}
	buf_free(&text);
	jsonw_bool(json, "disturbed", calibration->disturbed);
	jsonw_int(json, "memory_mib", (long)machine_memory_mib());
	jsonw_begin(json, "whole", '{');
	add_throughput(json, &calibration->whole);
	jsonw_end(json, '}');
	jsonw_begin(json, "of_node", '[');
	for (int node = 0; node < MAX_NODES; node++) {
		if (!calibration->of_node[node].nr_cpus)
			continue;
		jsonw_begin(json, NULL, '{');
		jsonw_int(json, "node", node);
		add_throughput(json, &calibration->of_node[node]);
		jsonw_end(json, '}');
	}
	jsonw_end(json, ']');
	jsonw_end(json, '}');
	buf_char(json->out, '\n');
}

char *peak_cache_save(const struct calibration *calibration)
{
	struct names paths = {};
	struct buf text = {};
	char *path = NULL;
	int err;

	find_paths(&paths);
	compose(&(struct json_writer){ .out = &text }, calibration);
	err = paths.nr ? write_file(*paths.list, buf_string(&text)) : 0;
	if (!paths.nr)
		note("there is no home to keep the calibration in: set XDG_STATE_HOME to a folder's full path");
	else if (err)
		note("cannot write %s: %s; set XDG_STATE_HOME to a folder that you can write to",
		     *paths.list, strerror(-err));
	else
		path = xstrdup(*paths.list);
	buf_free(&text);
	names_free(&paths);
	return path;
}

/* NULL unless @object has such a member. */
static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

/* -1 unless it is a whole number from 0 to @most. */
static int64_t number(struct json_object *object, const char *key, double most)
{
	struct json_object *value = member(object, key, json_type_int);
	int64_t found = value ? json_object_get_int64(value) : -1;

	return found < 0 || (double)found > most ? -1 : found;
}

static bool take_throughput(struct json_object *object, struct throughput *throughput)
{
	bool valid;

	throughput->nr_cpus = (int)number(object, "cpus", INT32_MAX);
	valid = throughput->nr_cpus > 0;
	for (int direction = 0; direction < NR_DIRECTIONS; direction++) {
		throughput->mib_per_s[direction] = number(object, DIRECTION_KEY(direction),
							  MAX_PEAK_MIB_PER_S);
		valid &= throughput->mib_per_s[direction] > 0;
	}
	return valid;
}

static bool take_calibration(struct json_object *root, struct calibration *calibration)
{
	struct json_object *nodes = member(root, "of_node", json_type_array);

	*calibration = (struct calibration){
		.disturbed = json_object_get_boolean(member(root, "disturbed", json_type_boolean)),
	};
	if (!nodes || !take_throughput(member(root, "whole", json_type_object), &calibration->whole))
		return false;
	for (size_t i = 0; i < json_object_array_length(nodes); i++) {
		struct json_object *object = json_object_array_get_idx(nodes, i);
		int64_t node = number(object, "node", MAX_NODES - 1);

		if (node < 0 || !take_throughput(object, &calibration->of_node[node]))
			return false;
	}
	return true;
}

/* Compared as they are written, since that replaces bytes that are not UTF-8. */
static bool has_changed(const struct trait *trait, const char *stored)
{
	struct buf now = {}, a = {}, b = {};
	bool changed;

	trait->read(&now);
	buf_json(&a, stored);
	buf_json(&b, buf_string(&now));
	changed = strcmp(buf_string(&a), buf_string(&b)) != 0;
	buf_free(&now);
	buf_free(&a);
	buf_free(&b);
	return changed;
}

static int take(struct json_object *root, const char *path, struct calibration *calibration,
		struct reason *why)
{
	int64_t version = number(root, "version", INFINITY);
	int64_t mib = number(root, "memory_mib", INFINITY);
	double mib_now = machine_memory_mib();

	if (version > VERSION)
		return refuse(why, -1, "%s is from a newer pstat-read", path);
	if (version != VERSION || mib < 0 || !take_calibration(root, calibration))
		return refuse(why, -1, "%s is damaged", path);
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++) {
		struct json_object *stored = member(root, traits[i].key, json_type_string);

		if (!stored)
			return refuse(why, -1, "%s is damaged", path);
		if (has_changed(&traits[i], json_object_get_string(stored)))
			return refuse(why, -1, "this machine was calibrated with another %s",
				      traits[i].words);
	}
	if (fabs(mib - mib_now) > fmax(MEMORY_SLACK * mib_now, MEMORY_SLACK_MIB))
		return refuse(why, -1, "this machine was calibrated with another amount of memory");
	return 0;
}

/* Leaves @why as it is if there is no such file. */
static int load(const char *path, struct calibration *calibration, struct reason *why)
{
	char *text = NULL;
	int err = read_file(path, &text);

	if (!err) {
		struct json_object *root = json_parse(text, NULL);

		err = take(root, path, calibration, why);
		json_object_put(root);
	} else if (err != -ENOENT && err != -ENOTDIR) {
		reason_set(why, "cannot read %s (%s)", path,
			   err == -EINVAL ? "it is not a small regular file" : strerror(-err));
	}
	free(text);
	return err ? -1 : 0;
}

int peak_cache_load(struct calibration *calibration, struct reason *why)
{
	struct names paths = {};
	int err = refuse(why, -1, "this machine is not calibrated");

	find_paths(&paths);
	for (int i = 0; err && i < paths.nr; i++)
		err = load(paths.list[i], calibration, why);
	names_free(&paths);
	return err;
}

static double larger(const struct throughput *throughput)
{
	return fmax(throughput->mib_per_s[DIRECTION_READ], throughput->mib_per_s[DIRECTION_WRITE]);
}

int peak_find(struct peak *peak, struct reason *why)
{
	struct calibration calibration;
	struct reason uncalibrated, unlisted;

	*peak = (struct peak){};
	if (!peak_cache_load(&calibration, &uncalibrated)) {
		peak->basis = PEAK_CALIBRATED;
		peak->mib_per_s = larger(&calibration.whole);
		for (int node = 0; node < MAX_NODES; node++)
			peak->of_node[node] = larger(&calibration.of_node[node]);
		return 0;
	}
	peak->mib_per_s = dimms_peak(&unlisted);
	if (!peak->mib_per_s)
		return refuse(why, -1, "%s, and %s: run 'pstat-read --calibrate', or give --peak MIB_PER_S",
			      uncalibrated.text, unlisted.text);
	peak->basis = PEAK_DIMMS;
	return 0;
}
