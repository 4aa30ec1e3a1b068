/* SPDX-License-Identifier: GPL-2.0 */
/* Counters that the module cannot make, which the reader opens and hands over to it. */
#ifndef PSTAT_SOURCE_MODULE_HANDOVER_H
#define PSTAT_SOURCE_MODULE_HANDOVER_H

#include "source/module/session.h"

/* What @event needs that only perf_event_open() gives, or NULL. */
const char *handover_reason(const struct event *event);
/* Whether a module is loaded that takes counters, and this process may open them. */
bool handover_is_possible(void);

/* Settle which events open, and whether the planned turns fit, as source_open_direct() does. */
int handover_try(struct plan *plan, struct reason *why);
/* Fill every vacant place, before the start. Returns 0 or a negative errno. */
int handover_all(struct module_session *session, struct reason *why);
/*
 * The same during the run, as far as it can be done, on the @cpus that a reply has named.
 * Returns whether a READY was dropped meanwhile.
 */
bool handover_again(struct module_session *session, const struct nlattr *cpus);

#endif
