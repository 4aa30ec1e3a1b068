// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: modelled_core verify [FLAG...]
 *
 * The reader's verify, linked with stand-ins for its loops, both sources, the clocks and the
 * scheduler. A round of a loop takes 10 ns, and counts what the file $ROUNDS says, in lines of
 * "LOOP EVENT COUNT [WHERE]". WHERE is the only PMU that the line holds for, or "core" for an event
 * that any thread of the core counts. The last line that fits holds.
 *
 *   ALLOWED  the CPUs that it may run on
 *   BUSY     the CPUs that are at work all the time, in the made-up /proc/stat
 *   DENIED   "cpus" or "all": what there is no permission to count
 *   LACKS    an event that the kernel refuses
 *   MODULE   loads the module, and names the event that it counts by $MODULE_PERCENT
 *   OTHERS   for so many loops, another task runs as long again on the CPU and counts as much
 *   RUNNING  the thousandths of the time for which events have a counter
 */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "live/choice.h"
#include "verify/loops.h"

#define MADE_UP_CPUS		6
#define ROUND_NS	10
#define MAX_LINES	256
/* What starting adds to instructions and branches, and what the kernel would add to any event. */
#define START_COUNT	500000
#define KERNEL_COUNT	1e9

static struct line {
	char loop[32], event[96], where[32];
	double count;
} lines[MAX_LINES];

struct model {
	struct source source;
	bool is_module;
	u64 since;
};

static struct model *counting[2];
static int pinned = -1;
static u64 wall = NSEC_PER_SEC, own, others_left;

static u64 number(const char *name, u64 fallback)
{
	parse_u64(getenv(name) ?: "", 10, &fallback);
	return fallback;
}

static bool is_set_to(const char *name, const char *text)
{
	return !strcmp(getenv(name) ?: "", text);
}

static bool has_cpu(const char *name, int cpu, bool fallback)
{
	const char *list = getenv(name);
	struct cpuset set;

	return list && cpuset_parse(&set, list) ? set.has[cpu] : fallback;
}

static void write_stat(void)
{
	FILE *file = fopen("/proc/stat", "w");

	if (!file)
		abort();
	fputs("cpu  9999 0 0 0\n", file);
	for (int cpu = 0; cpu < MADE_UP_CPUS; cpu++)
		fprintf(file, "cpu%d %d 0 0 0\n", cpu,
			has_cpu("BUSY", cpu, false) ? (int)(wall / (10 * NSEC_PER_MSEC)) : 0);
	fclose(file);
}

int usleep(useconds_t useconds)
{
	wall += useconds * 1000;
	write_stat();
	return 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	*tp = to_timespec(clock_id == CLOCK_THREAD_CPUTIME_ID ? own : wall);
	return 0;
}

int getrusage(__rusage_who_t who, struct rusage *usage)
{
	*usage = (struct rusage){ .ru_nivcsw = (long)(number("OTHERS", 0) - others_left) };
	return 0;
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
	CPU_ZERO_S(cpusetsize, cpuset);
	for (int cpu = 0; cpu < MADE_UP_CPUS; cpu++)
		if (has_cpu("ALLOWED", cpu, true))
			CPU_SET_S(cpu, cpusetsize, cpuset);
	return 0;
}

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
	for (int cpu = 0; cpu < MADE_UP_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, cpusetsize, cpuset))
			pinned = CPU_COUNT_S(cpusetsize, cpuset) == 1 ? cpu : -1;
	return 0;
}

static const char *name_of(const struct event *event)
{
	return event->id.usual ?: event->id.base;
}

static double per_round(const char *loop, const struct event *event, bool runs_there)
{
	double count = 0;

	for (const struct line *line = lines; *line->loop; line++)
		if (!strcmp(line->loop, loop) && !strcmp(line->event, name_of(event)) &&
		    (!strcmp(line->where, "core") ||
		     (runs_there && (!*line->where || !strcmp(line->where, event->id.pmu.name)))))
			count = line->count;
	return count;
}

static void count_rounds(struct model *model, const char *loop, u64 rounds)
{
	const struct plan *plan = model->source.plan;

	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr; target++) {
		for_each_counter(counter, target) {
			const struct event *event = &plan->events[counter->event];
			double count = per_round(loop, event, plan->per_task || target->id.cpu == pinned);

			if (model->is_module && is_set_to("MODULE", name_of(event)))
				count *= (double)number("MODULE_PERCENT", 100) / 100;
			model->source.record.snapshot.readings[counter->reading].count += (u64)(count * (double)rounds);
		}
	}
}

static void run_loop(const char *loop, u64 rounds)
{
	bool shared = others_left && rounds > 1;

	others_left -= shared;
	own += rounds * ROUND_NS;
	wall += rounds * ROUND_NS * (1 + shared);
	for (size_t i = 0; i < ARRAY_SIZE(counting); i++)
		if (counting[i])
			count_rounds(counting[i], loop,
				     rounds * (1 + (shared && !counting[i]->source.plan->per_task)));
}

static void straight(u64 rounds)
{
	run_loop("straight", rounds);
}

static void branchy(u64 rounds)
{
	run_loop("branchy", rounds);
}

static void *chase(void *at, u64 rounds)
{
	run_loop("chase", rounds);
	return at;
}

static u64 mispredict(u64 seed, u64 rounds)
{
	run_loop("random", rounds);
	return seed;
}

const struct loops *loops_native(void)
{
	static const struct loops loops = { straight, branchy, chase, mispredict };

	return &loops;
}

static int model_start(struct source *source)
{
	struct model *model = container_of(source, struct model, source);

	snapshot_clear(&source->record.snapshot, source->plan->targets.nr_readings);
	model->since = wall;
	counting[model->is_module] = model;
	return 0;
}

static int model_stop(struct source *source)
{
	struct model *model = container_of(source, struct model, source);
	const struct plan *plan = source->plan;
	u64 running = number("RUNNING", 1000);

	counting[model->is_module] = NULL;
	source->record.snapshot.seq = 1;
	source->record.snapshot.time = wall - model->since;
	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr; target++) {
		for_each_counter(counter, target) {
			struct reading *reading = &source->record.snapshot.readings[counter->reading];
			const struct event *event = &plan->events[counter->event];

			if (event_id_is(&event->id, "instructions") || event_id_is(&event->id, "branches"))
				reading->count += START_COUNT;
			if (!(event->id.exclude & EXCLUDE_KERNEL))
				reading->count += (u64)KERNEL_COUNT * (wall - model->since > ROUND_NS);
			reading->enabled = source->record.snapshot.time;
			reading->running = reading->enabled * running / 1000;
			reading->count = reading->count * running / 1000;
		}
	}
	write_stat();
	return 0;
}

static int model_next(struct source *source)
{
	return 1;
}

static void model_close(struct source *source)
{
	free(source->record.snapshot.readings);
	free(container_of(source, struct model, source));
}

int source_open(struct source **source, struct source_request *request, struct plan *plan,
		struct reason *why)
{
	enum source_choice *choice = &request->choice;
	static const struct source_ops ops = {
		.start = model_start, .next = model_next, .stop = model_stop, .close = model_close,
	};
	bool has_module = getenv("MODULE") && !plan->per_task;
	struct model *model;

	if (*choice == SOURCE_MODULE && !has_module)
		return refuse(why, -ENOENT, "the module is not loaded");
	if (is_set_to("DENIED", "all") || (is_set_to("DENIED", "cpus") && !plan->per_task))
		return refuse(why, -EACCES, "no permission");
	if (*choice == SOURCE_AUTO)
		*choice = has_module ? SOURCE_MODULE : SOURCE_DIRECT;
	for (int i = 0; i < plan->nr_events; i++)
		plan->events[i].unsupported = is_set_to("LACKS", name_of(&plan->events[i]));

	model = xcalloc(1, sizeof(*model));
	model->is_module = *choice == SOURCE_MODULE;
	model->source = (struct source){ .ops = &ops, .plan = plan };
	model->source.record.snapshot.readings = xcalloc(plan->targets.nr_readings + 1, sizeof(struct reading));
	*source = &model->source;
	return 0;
}

/* verify does not call it. Without it, the real source_open() would be linked in too. */
struct source *source_reopen(const struct source_request *request, const struct plan *plan, int set)
{
	abort();
}

int main(int argc, char **argv)
{
	FILE *file = fopen(getenv("ROUNDS") ?: "", "r");
	char text[256], count[32];

	for (int i = 0; file && i < MAX_LINES - 1 && fgets(text, sizeof(text), file); i++) {
		if (sscanf(text, "%31s %95s %31s %31s", lines[i].loop, lines[i].event, count,
			   lines[i].where) < 3)
			abort();
		lines[i].count = strtod(count, NULL);
	}
	if (!file || fclose(file))
		abort();
	others_left = number("OTHERS", 0);
	write_stat();
	return cmd_main(argc, argv);
}
