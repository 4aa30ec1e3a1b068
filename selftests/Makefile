# SPDX-License-Identifier: GPL-2.0
# The tests, as kselftest collections. Documentation/testing.rst says how to add one.
#
#   make run_tests [TARGETS="reader live"]   on this machine; what needs the model skips
#   make install [INSTALL_PATH=DIR]          a folder to copy to another machine
#
# Both work from a copy of the tests in $(O), laid out as run_kselftest.sh expects.

TARGETS ?= reader module live hardware
top := $(abspath ..)
O ?= $(top)/build/$(if $(SANITIZE),sanitize/)selftests
INSTALL_PATH ?= $(top)/build/kselftest_install
reader := $(top)/$(if $(SANITIZE),build/sanitize/)user

kernel_source := $(shell $(top)/scripts/kernel source)
ifeq ($(kernel_source),)
$(error kselftest comes from the kernel's source: run scripts/setup, or name a tree with KSRC=DIR)
endif
kselftest := $(kernel_source)/tools/testing/selftests

libraries := libnl-genl-3.0 json-c libzstd ncursesw libdw libelf zlib
# A sanitizer's report needs only the line tables, which are quicker to make.
CFLAGS ?= -O2 $(if $(SANITIZE),-g1,-g)
flags := -Wall -Wextra -Werror -Wno-unused-parameter -D_GNU_SOURCE -pthread \
	-I$(top)/user -I$(top)/include -I$(CURDIR) -isystem $(kselftest) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(libraries))) \
	$(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
LDLIBS := $(shell pkg-config --libs $(libraries)) -liberty -lm

collections := $(wildcard $(TARGETS))
in_collections = $(sort $(wildcard $(addsuffix /$(1),$(collections))))
tests := $(basename $(call in_collections,*.c)) $(call in_collections,*.sh)
programs := $(addprefix $(O)/,$(basename $(call in_collections,*.c) $(call in_collections,helpers/*.c)))
preloads := $(patsubst %.c,$(O)/%.so,$(call in_collections,preload/*.c))
# What a program of collection $(1) links besides itself.
shared_objects = $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c $(1)/lib/*.c))

all: $(programs) $(preloads) $(O)/lib/helpers/tenant
	@mkdir -p $(O)
	@rsync -a --include='programs/*' --exclude='*.[ch]' lib $(collections) \
		$(kselftest)/kselftest $(kselftest)/run_kselftest.sh $(O)
	@for collection in $(collections); do cp settings $(O)/$$collection; done
	@printf '%s\n' $(subst /,:,$(tests)) >$(O)/kselftest-list.txt

all $(programs): | build-reader
$(reader)/libpstat.a: build-reader ;
build-reader:
	@$(MAKE) --no-print-directory -C $(top)/user $(if $(SANITIZE),O=$(reader) CFLAGS='$(CFLAGS)',O=.)

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/%.so: %.c
	@mkdir -p $(@D)
	$(CC) $(filter-out -fsanitize=%,$(flags)) $(CFLAGS) -shared -fPIC -o $@ $<

# A sanitizer would add page faults of its own.
$(O)/lib/helpers/tenant: lib/helpers/tenant.c $(top)/user/util/util.c $(top)/include/pstat_mark.h
	@mkdir -p $(@D)
	$(CC) $(filter-out -fsanitize=%,$(flags)) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

.SECONDEXPANSION:
$(programs): $(O)/%: $(O)/%.o $$(call shared_objects,$$(firstword $$(subst /, ,$$*))) $(reader)/libpstat.a
	$(CC) $(flags) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# run_kselftest.sh exits 0 whatever happens, so the verdict comes from its TAP.
run_tests: all
	@PSTAT_TOP=$(top) PSTAT_READ=$(reader)/pstat-read PSTAT_KO=$(top)/pstat_uncore.ko \
		KSRC=$(kernel_source) $(O)/run_kselftest.sh | tee $(O)/output.log
	@awk -f lib/judge.awk $(O)/output.log

install: all
	mkdir -p $(INSTALL_PATH)/user
	rsync -a --exclude='*.[od]' $(O)/ $(wildcard $(top)/pstat_uncore.ko) $(INSTALL_PATH)
	cp $(reader)/pstat-read $(INSTALL_PATH)/user
	$(top)/scripts/catalog
	mkdir -p $(INSTALL_PATH)/share/pstat
	rsync -a --delete $(top)/share/pstat/catalog/ $(INSTALL_PATH)/share/pstat/catalog

clean:
	rm -rf $(O)

# For tools that parse the sources.
print-flags:
	@echo $(flags)

-include $(wildcard $(O)/*/*.d $(O)/*/*/*.d)
.PHONY: all build-reader run_tests install clean print-flags
