/* SPDX-License-Identifier: GPL-2.0 */
/* The source that counts through pstat_uncore.ko. */
#ifndef PSTAT_SOURCE_MODULE_MODULE_H
#define PSTAT_SOURCE_MODULE_MODULE_H

#include "source/source.h"

/* As source_open_direct(), and -ENOENT is a module that is not loaded. */
int source_open_module(struct source **source, struct run *run, const struct scopes *buckets,
		       struct reason *why);

#endif
