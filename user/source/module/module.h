/* SPDX-License-Identifier: GPL-2.0 */
/* The source that counts through pstat_uncore.ko. */
#ifndef PSTAT_SOURCE_MODULE_MODULE_H
#define PSTAT_SOURCE_MODULE_MODULE_H

#include "source/source.h"

#define NEWER_MODULE	"load the module of this release, or use --source direct"

/*
 * As source_open_direct(), and -ENOENT is a module that is not loaded. With @sums, the
 * module adds the CPUs up, and the readings are those of sums->run.
 */
int source_open_module(struct source **source, struct plan *plan, const struct sums *sums,
		       struct reason *why);

#endif
