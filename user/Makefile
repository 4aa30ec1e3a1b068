# SPDX-License-Identifier: GPL-2.0
#
# make [O=objdir] [SANITIZE=1] builds pstat-read, and libpstat.a for the tests.
# A cross build also takes CC, AR and SYSROOT, a folder with the other machine's libraries.

O ?= .
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PACKAGES := libnl-genl-3.0 json-c libzstd ncursesw libdw libelf zlib
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes

PSTAT_CPPFLAGS = -D_GNU_SOURCE -I. -I../include \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
PSTAT_CFLAGS = -std=gnu11 $(WARNINGS)
PSTAT_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -lm -lrt -pthread

# Not the default: a newer compiler's new warning must not stop a user's build.
ifdef WERROR
PSTAT_CFLAGS += -Werror
endif
ifdef SYSROOT
PSTAT_CFLAGS += --sysroot=$(SYSROOT)
PC_DIRS := $(addprefix $(SYSROOT)/usr/,lib/$(shell $(CC) -dumpmachine) lib64 lib share)
override PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(subst $() ,:,$(PC_DIRS:=/pkgconfig)) pkg-config
endif
ifdef SANITIZE
PSTAT_CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
endif

OBJS := $(patsubst %.c,$(O)/%.o,$(filter-out cmd/main.c,$(wildcard */*.c */*/*.c)))

all: $(O)/pstat-read

$(O)/pstat-read: $(O)/cmd/main.o $(O)/libpstat.a
	$(CC) $(PSTAT_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PSTAT_LIBS)

$(O)/libpstat.a: $(OBJS)
	$(RM) $@
	$(AR) qcs $@ $^

$(O)/%.o: %.c | check-libraries
	@mkdir -p $(@D)
	$(CC) $(PSTAT_CPPFLAGS) $(CPPFLAGS) $(PSTAT_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

check-libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) || { \
		echo "pstat-read needs pkg-config and the headers of $(PACKAGES) and libiberty."; \
		echo "On Debian, scripts/setup installs them."; \
		exit 1; } >&2

clean:
	$(RM) $(O)/pstat-read $(O)/libpstat.a $(O)/*.[od] $(O)/*/*.[od] $(O)/*/*/*.[od]

-include $(OBJS:.o=.d) $(O)/cmd/main.d

.PHONY: all check-libraries clean
