#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every formula and threshold in the kernel's tables compiles, to the value that Python gives it.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
helpers=$selftests/host/helpers

for arch in x86 arm64; do
	run "$helpers/vendor_formulas.py" "$KSRC/tools/perf/pmu-events/arch/$arch" "$helpers/evaluate"
	check_match "$arch" '^0 [0-9]{3,} $' "$status $out $err"
	note "$out distinct formulas"
done
finish
