# SPDX-License-Identifier: GPL-2.0
# A libFuzzer target for each of the reader's parsers, under ASan and UBSan.
#
#   make [TARGETS="gate counts"]   a short run from a fixed seed, as in CI
#   make FUZZ_SECONDS=600          that long for each target, from a fresh seed
#
# Logs, the corpus of the long runs and any failing input are left in $(O).

top := $(abspath ../..)
O ?= $(top)/build/fuzz
TARGETS ?= $(basename $(wildcard *.c))
CLANG ?= clang

libraries := libnl-genl-3.0 json-c libzstd ncursesw libdw libelf zlib
flags := -O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(top)/user -I$(top)/include -I$(top)/selftests \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
programs := $(addprefix $(O)/,$(TARGETS))

run: $(programs)
	@./run "$(FUZZ_SECONDS)" $(programs)

$(O)/user/libpstat.a: build-reader ;
build-reader:
	@$(MAKE) -s -C $(top)/user O=$(O)/user CC=$(CLANG) SANITIZE=1 \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(O)/user/libpstat.a

$(programs): $(O)/%: %.c fuzz.h $(O)/user/libpstat.a
	@$(CLANG) $(flags) -o $@ $< $(O)/user/libpstat.a $(shell pkg-config --libs $(libraries)) -liberty -lm

clean:
	rm -rf $(O)

.PHONY: run build-reader clean
