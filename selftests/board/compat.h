/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the board runs on. Kbuild sets the HAVE_ macros. */
#ifndef BOARD_COMPAT_H
#define BOARD_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/perf_event.h>

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* A perf context's clock at its last update, and how far it is ahead of local_clock(). */
#ifdef HAVE_PERF_TIME_CTX
#define context_time(ctx)	((ctx)->time.time)
#define context_offset(ctx)	((ctx)->time.offset)
#else
#define context_time(ctx)	((ctx)->time)
#define context_offset(ctx)	((ctx)->timeoffset)
#endif

/* This came with the hybrid CPUs, in Linux 5.13. */
#ifndef PERF_PMU_CAP_EXTENDED_HW_TYPE
#define PERF_PMU_CAP_EXTENDED_HW_TYPE 0
#endif

#endif /* BOARD_COMPAT_H */
