# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include -include $(src)/module/compat.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

obj-m := pstat_uncore.o
pstat_uncore-y := $(addprefix module/, main.o work.o generation.o bridge.o imc.o pmu.o \
		  counter.o queue.o timeline.o sampler.o session.o registry.o request.o netlink.o)
