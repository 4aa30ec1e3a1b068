// SPDX-License-Identifier: GPL-2.0
/* Getting and releasing one perf counter: a kernel counter, or one that the client opened. */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>

#include "counter.h"
#include "pmu.h"

static struct pstat_counter counter_of(struct perf_event *event, struct file *file)
{
	return (struct pstat_counter){
		.event = event,
		.file = file,
		.is_imc = pstat_pmu_owns(event),
		.wears = event->pmu->name && strstarts(event->pmu->name, PSTAT_STOPPING_PMU),
	};
}

/*
 * Kernel counters skip the checks of perf_event_open(), so nothing but type,
 * config and the exclude bits comes from the client. That already shuts out the
 * kprobe and uprobe PMUs, which reject an event without config1 or config2.
 */
int pstat_counter_open(struct pstat_counter *counter, const struct pstat_event *event,
		       unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.disabled = 1,
		.exclude_user = !!(event->exclude & PSTAT_EXCLUDE_USER),
		.exclude_kernel = !!(event->exclude & PSTAT_EXCLUDE_KERNEL),
		.exclude_hv = !!(event->exclude & PSTAT_EXCLUDE_HV),
		.exclude_idle = !!(event->exclude & PSTAT_EXCLUDE_IDLE),
		.exclude_host = !!(event->exclude & PSTAT_EXCLUDE_HOST),
		.exclude_guest = !!(event->exclude & PSTAT_EXCLUDE_GUEST),
	};
	struct perf_event *made;

	if (attr.type == PERF_TYPE_TRACEPOINT || attr.type == PERF_TYPE_BREAKPOINT)
		return -PSTAT_ETRACING;

	made = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(made))
		return PTR_ERR(made);

	/* A module cannot look a PMU up by type: only an event tells what it is. */
	if (has_aux(made)) {
		perf_event_release_kernel(made);
		return -PSTAT_ETRACING;
	}

	perf_event_enable(made);
	*counter = counter_of(made, NULL);
	return 0;
}

/*
 * perf's file operations are private, and perf_event_get() is not exported. But only the
 * kernel names a file of anon_inodefs, which has no directory to rename it in and cannot
 * be opened again. fget() has already refused an O_PATH descriptor of such a file.
 */
static bool is_perf_file(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	return dentry->d_sb->s_magic == ANON_INODE_FS_MAGIC && !file->f_op->owner &&
	       !strcmp(dentry->d_name.name, "[perf_event]");
}

static bool follows_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

static int check_adopted(const struct file *file, unsigned int cpu, struct netlink_ext_ack *extack)
{
	const struct perf_event *event = file->private_data;

	if (!is_perf_file(file)) {
		NL_SET_ERR_MSG(extack, "a descriptor is not a perf event");
		return -EBADF;
	}
	if (READ_ONCE(event->attach_state) & PERF_ATTACH_TASK || follows_cgroup(event)) {
		NL_SET_ERR_MSG(extack, "an event follows a task or a cgroup, not a whole CPU");
		return -EINVAL;
	}
	if (event->attr.sample_period) {
		NL_SET_ERR_MSG(extack, "an event samples, and the module only counts");
		return -EINVAL;
	}
	/* The driver of any other type may choose the CPU that counts for a whole socket. */
	if (event->attr.type < PERF_TYPE_MAX && READ_ONCE(event->cpu) != cpu) {
		NL_SET_ERR_MSG(extack, "an event counts on another CPU than the request names");
		return -EINVAL;
	}
	return 0;
}

/* Take a reference to the caller's @fd, so that it does not matter what the caller does next. */
int pstat_counter_adopt(struct pstat_counter *counter, int fd, unsigned int cpu,
			struct netlink_ext_ack *extack)
{
	struct file *file = fget(fd);
	int err;

	if (!file) {
		NL_SET_ERR_MSG(extack, "a descriptor is not open");
		return -EBADF;
	}
	err = check_adopted(file, cpu, extack);
	if (err) {
		fput(file);
		return err;
	}

	*counter = counter_of(file->private_data, file);
	return 0;
}

void pstat_counter_close(struct pstat_counter *counter)
{
	if (!counter->event)
		return;
	if (counter->file)
		fput(counter->file);
	else
		perf_event_release_kernel(counter->event);
	counter->event = NULL;
}

bool pstat_counter_is_worn(const struct pstat_counter *counter)
{
	/* The timer may be replacing its last reading, and either will do. */
	return counter->event && counter->wears && data_race(counter->count) >= PSTAT_RENEW_AT;
}

/*
 * When a CPU goes offline, perf detaches its events for good, except for the
 * uncore events that their driver has moved to another CPU. Those are detached
 * too while they move, so the caller must hold cpus_read_lock().
 */
bool pstat_counter_has_stopped(const struct pstat_counter *counter)
{
	return !(READ_ONCE(counter->event->attach_state) & PERF_ATTACH_CONTEXT);
}
