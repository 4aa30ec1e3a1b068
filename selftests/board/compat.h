/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the board runs on. Kbuild sets the HAVE_ macros. */
#ifndef BOARD_COMPAT_H
#define BOARD_COMPAT_H

#include <linux/hrtimer.h>

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif /* BOARD_COMPAT_H */
