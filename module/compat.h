/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the module needs of a kernel, and what older ones lack. Kbuild includes
 * this in every file. Distributions backport interfaces without changing the
 * version, so each shim goes by what the kernel's headers hold.
 */
#ifndef PSTAT_COMPAT_H
#define PSTAT_COMPAT_H

#ifndef CONFIG_X86_64
#error "pstat_uncore needs an x86-64 kernel"
#endif

#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_PCI) || !defined(CONFIG_NET)
#error "pstat_uncore needs CONFIG_PERF_EVENTS, CONFIG_PCI and CONFIG_NET"
#endif

#include <linux/hrtimer.h>
/* Before Linux 5.16, kvmalloc() and its kin are declared here and not in slab.h. */
#include <linux/mm.h>
#include <net/netlink.h>

/* This came in the same release as generic netlink's policy for each command. */
#ifndef NLA_POLICY_MASK
#error "pstat_uncore needs Linux 5.10 or later"
#endif

/* hrtimer_setup() came in Linux 6.13. Kbuild defines this where hrtimer.h does not have it. */
#ifdef PSTAT_LACKS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif
