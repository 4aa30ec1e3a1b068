# SPDX-License-Identifier: GPL-2.0
# "make [KDIR=dir]" builds pstat_uncore.ko and user/pstat-read.
# "make catalog [KSRC=dir]" copies the kernel's vendor events to share/pstat/catalog.
# "make install [PREFIX=dir] [DESTDIR=dir]" installs all but the module.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
RST2MAN ?= rst2man

bindir = $(PREFIX)/bin
includedir = $(PREFIX)/include
datadir = $(PREFIX)/share/pstat
mandir = $(PREFIX)/share/man
docdir = $(PREFIX)/share/doc/pstat-read
completiondir = $(PREFIX)/share/bash-completion/completions
# The reader looks for this as ../share/pstat/catalog from $(bindir).
catalogdir = $(datadir)/catalog
monitoring = alerts.yml dashboard.json
unitdir = $(PREFIX)/lib/systemd/system
unit = pstat-prometheus.service

# The module is for x86-64 only.
native_module := $(if $(filter x86_64,$(shell uname -m)),module)

all: $(native_module) user

module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR): install linux-headers-$$(uname -r)," \
		     "set KDIR, or build only the reader with 'make user'." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

user:
	$(MAKE) -C user

catalog:
	@scripts/catalog

man: build/pstat-read.1

build/pstat-read.1: Documentation/pstat-read.rst
	@command -v $(RST2MAN) >/dev/null || { \
		echo "The manual page needs $(RST2MAN): install python3-docutils." >&2; exit 1; }
	@mkdir -p $(@D)
	$(RST2MAN) --halt=warning $< $@

# Where there are kernel headers, the module is also built, ready for insmod.
install: install-user $(if $(wildcard $(KDIR)/Makefile),$(native_module))

install-user: user man install-catalog
	install -D -m 755 user/pstat-read "$(DESTDIR)$(bindir)/pstat-read"
	install -D -m 644 include/pstat.h "$(DESTDIR)$(includedir)/linux/pstat.h"
	install -D -m 644 include/pstat_mark.h "$(DESTDIR)$(includedir)/pstat_mark.h"
	install -D -m 644 build/pstat-read.1 "$(DESTDIR)$(mandir)/man1/pstat-read.1"
	install -D -m 644 -t "$(DESTDIR)$(docdir)/Documentation" Documentation/*.rst Documentation/*.svg
	install -D -m 644 -t "$(DESTDIR)$(docdir)/Documentation/netlink" Documentation/netlink/*.yaml
	install -D -m 644 scripts/packaging/pstat-read.bash "$(DESTDIR)$(completiondir)/pstat-read"
	install -D -m 644 -t "$(DESTDIR)$(datadir)" $(addprefix scripts/packaging/,$(monitoring))
	sed 's|@bindir@|$(bindir)|' scripts/packaging/pstat-prometheus.service.in >build/$(unit)
	install -D -m 644 build/$(unit) "$(DESTDIR)$(unitdir)/$(unit)"
	$(RM) build/$(unit)

# An older catalogue goes first, as files that the kernel has renamed would be read twice.
install-catalog:
	@scripts/catalog --optional
	@if [ -d share/pstat/catalog ]; then \
		set -e; umask 022; \
		$(RM) -r "$(DESTDIR)$(catalogdir)"; \
		install -d "$(DESTDIR)$(catalogdir)"; \
		cp -R share/pstat/catalog/. "$(DESTDIR)$(catalogdir)"; \
	fi

uninstall:
	$(RM) "$(DESTDIR)$(bindir)/pstat-read" "$(DESTDIR)$(includedir)/linux/pstat.h" \
		"$(DESTDIR)$(includedir)/pstat_mark.h" \
		"$(DESTDIR)$(mandir)/man1/pstat-read.1" "$(DESTDIR)$(completiondir)/pstat-read" \
		"$(DESTDIR)$(unitdir)/$(unit)" $(monitoring:%="$(DESTDIR)$(datadir)/%")
	$(RM) -r "$(DESTDIR)$(catalogdir)" "$(DESTDIR)$(docdir)/Documentation"
	@rmdir "$(DESTDIR)$(datadir)" "$(DESTDIR)$(docdir)" 2>/dev/null || true

# Kbuild's own clean would need the headers, and would reach into build/.
clean:
	$(MAKE) -C user clean
	$(RM) pstat_uncore.* Module.symvers modules.order .*.cmd .module-common.o
	$(RM) module/*.o module/.*.cmd build/pstat-read.1

.PHONY: all module user catalog man install install-user install-catalog uninstall clean
