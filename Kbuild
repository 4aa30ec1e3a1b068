# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -include $(src)/module/compat.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-y += $(shell grep -qw hrtimer_setup $(srctree)/include/linux/hrtimer.h || \
		     echo -DPSTAT_LACKS_HRTIMER_SETUP)
# Before Linux 5.18, the kernel's own language is C89.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

obj-m := pstat_uncore.o
pstat_uncore-y := $(addprefix module/, main.o work.o generation.o bridge.o imc.o pmu.o \
		  counter.o readout.o queue.o timeline.o sampler.o upkeep.o session.o registry.o \
		  request.o netlink.o)
