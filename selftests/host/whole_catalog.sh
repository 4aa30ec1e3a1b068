#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a made-up machine for each of the kernel's folders, every event opens with the encoding that
# the kernel's own jevents.py gives it, and every metric can be counted or is a listed exception.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

need_checkout
exceptions=$selftests/host/data/catalog-exceptions.txt
for arch in x86 arm64; do
	machine none 0 0 0000:0000 1
	run "$selftests/host/helpers/whole_catalog.py" "$KSRC" $arch "$counters" "${reader[@]}"
	check_match "$arch is walked" '^0 [0-9]+ folders, [0-9]{4,} events, [0-9]{3,} metrics$' "$status $err"
	note "$err"
	check_eq "$arch has the listed exceptions, and no others" \
		"$(sed -n "s/^$arch: //p" "$exceptions" | LC_ALL=C sort)" "$(LC_ALL=C sort <<<"$out")"
done
finish
