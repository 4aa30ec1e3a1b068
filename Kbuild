# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -include $(src)/module/compat.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += $(shell grep -qw hrtimer_setup $(srctree)/include/linux/hrtimer.h || \
		     echo -DPSTAT_LACKS_HRTIMER_SETUP)
perf_event_h := $(srctree)/include/linux/perf_event.h
ccflags-y += $(shell grep -qw perf_time_ctx $(perf_event_h) && echo -DPSTAT_HAS_PERF_TIME_CTX)
ccflags-y += $(shell grep -qw timeoffset $(perf_event_h) && echo -DPSTAT_HAS_TIMEOFFSET)
# Before Linux 5.18, the kernel's own language is C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

obj-m := pstat_uncore.o
pstat_uncore-y := $(addprefix module/, main.o work.o generation.o bridge.o imc.o pmu.o \
		  perf.o counter.o readout.o check.o queue.o timeline.o sampler.o upkeep.o \
		  session.o registry.o request.o netlink.o)
