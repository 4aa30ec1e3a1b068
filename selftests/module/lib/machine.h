/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own files and knobs. Errors are negative errnos. */
#ifndef SELFTESTS_MODULE_MACHINE_H
#define SELFTESTS_MODULE_MACHINE_H

#include "util/util.h"

/* Longer than the module's period of following the wraps. */
#define WRAP_PAUSE_US	1500000

__printf(1, 2) long read_number(const char *path_format, ...);
__printf(2, 3) int write_text(const char *text, const char *path_format, ...);

int set_cpu_online(int cpu, bool online);
/* All but CPU 0. Without them, loading a module need not wait for other vCPUs. */
int set_other_cpus_online(bool online);
int run_on_cpu(int cpu);
/* All of a suspend to RAM but the sleep: the other CPUs go offline, and come back. */
int suspend_machine(void);

/* The module's lines in the kernel's log since the last call, valid until the next. */
const char *module_log(void);

#endif
