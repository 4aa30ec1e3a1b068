// SPDX-License-Identifier: GPL-2.0
/* Choosing between the module and the direct source. */
#include <errno.h>

#include "source/source.h"

/* The kernel's counters cannot form groups, and the protocol carries one config. */
static int check_module_can_serve(const struct run *run, struct reason *why)
{
	for (int i = 0; i < run->nr_events; i++) {
		const struct event *event = &run->events[i];
		const struct counter *counter = &event->counter;

		if (counter->leader >= 0 || counter->config[1] || counter->config[2])
			return refuse(why, -EOPNOTSUPP, "the module cannot count %s, which needs %s: that takes --source direct",
				      event->name,
				      counter->leader >= 0 ? "a group" : "config1 or config2");
	}
	return 0;
}

int source_try(struct source **source, enum source_choice *choice, struct run *run,
	       const struct scopes *buckets, struct reason *why)
{
	int err = 0;

	reason_set(why, "it was asked for");
	if (*choice != SOURCE_DIRECT) {
		err = check_module_can_serve(run, why) ?: source_open_module(source, run, buckets, why);
		if (*choice == SOURCE_AUTO && !err)
			reason_set(why, "it is loaded, and can serve every event");
		if (*choice == SOURCE_AUTO)
			*choice = err ? SOURCE_DIRECT : SOURCE_MODULE;
	}
	if (*choice == SOURCE_DIRECT)
		err = source_open_direct(source, run, why);

	/* A sum that lacks one controller would be wrong. */
	for (int i = 0; !err && i < run->nr_events; i++)
		run->events[run->events[i].head].unsupported |= run->events[i].unsupported;
	for (int i = 0; !err && i < run->nr_events; i++)
		run->events[i].unsupported = run->events[run->events[i].head].unsupported;
	return err;
}

struct source *source_open(enum source_choice *choice, struct run *run,
			   const struct scopes *buckets, bool verbose)
{
	struct source *source = NULL;
	struct reason why;

	if (source_try(&source, choice, run, buckets, &why)) {
		note("%s", why.text);
		return NULL;
	}
	if (verbose)
		note("source: %s (%s)", *choice == SOURCE_MODULE ? "module" : "direct", why.text);
	return source;
}
