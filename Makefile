# SPDX-License-Identifier: GPL-2.0
# "make [KDIR=dir]" builds pstat_uncore.ko and user/pstat-read.

KDIR ?= /lib/modules/$(shell uname -r)/build

all: module user

module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR): install linux-headers-$$(uname -r)," \
		     "set KDIR, or build only the reader with 'make user'." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

user:
	$(MAKE) -C user

# Kbuild's own clean would need the headers, and would reach into build/.
clean:
	$(MAKE) -C user clean
	$(RM) pstat_uncore.* Module.symvers modules.order .*.cmd .module-common.o
	$(RM) module/*.o module/.*.cmd

.PHONY: all module user clean
