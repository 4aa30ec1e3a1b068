#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# When the last readings are held up, bandwidth stays right and the cores' counts are marked.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine GenuineIntel 6 0x3f 8086:2f00 1
four_wide_core 0x3
controllers uncore_imc 1 0 cas 0x04 0x03 0x0c
touch "$counters/slow"
# No bundle opens, so each event is a reading of its own.
echo 1 >"$counters/width"

run "${reader[@]}" record -q -o run.data true
run "$PSTAT_READ" diff -v --fail-if 'mib_per_s>126' --fail-if 'mib_per_s<124' run.data run.data
check_eq "100 MiB/s in and 25 out, to within 1%" 0 "$status"
run "$PSTAT_READ" diff -v --fail-if 'cycles<0' run.data run.data
check_match "cycles cover more than the elapsed time" '^1 .*it is doubtful' "$status $(grep -w error <<<"$out")"
finish
