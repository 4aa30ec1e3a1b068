/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the module needs of a kernel; Kbuild includes this in every file. The
 * code keeps to interfaces that Linux 6.1 and later kernels share, so nothing
 * is chosen by version.
 */
#ifndef PSTAT_COMPAT_H
#define PSTAT_COMPAT_H

#ifndef CONFIG_X86_64
#error "pstat_uncore needs an x86-64 kernel"
#endif

#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_PCI) || !defined(CONFIG_NET)
#error "pstat_uncore needs CONFIG_PERF_EVENTS, CONFIG_PCI and CONFIG_NET"
#endif

#endif
