// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this has perf_event_open() count instructions when it is asked for cycles. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/util.h"

long syscall(long sysno, ...)
{
	typeof(syscall) *real = (typeof(syscall) *)dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr *attr;
	long arg[6];
	va_list args;

	va_start(args, sysno);
	for (size_t i = 0; i < ARRAY_SIZE(arg); i++)
		arg[i] = va_arg(args, long);
	va_end(args);
	attr = (struct perf_event_attr *)arg[0];
	if (sysno == SYS_perf_event_open && attr->type == PERF_TYPE_HARDWARE &&
	    attr->config == PERF_COUNT_HW_CPU_CYCLES)
		attr->config = PERF_COUNT_HW_INSTRUCTIONS;
	return real(sysno, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}
