#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On big.LITTLE a task gets each event on each cluster's PMU, also where the kernel is too old to
# take a generic event that names one.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine ARM 0 0 1def:e100 1
big_core armv8_cortex_a55 0-3
big_core armv8_cortex_a76 4-5

# The type and config of each event that is opened.
opens()
{
	rm -f "$counters/opened"
	must "${reader[@]}" -q --task -e cycles true
	cut -d ' ' -f 1,2 "$counters/opened" | sort -u | xargs
}

check_eq "the PMU is in the upper half of the config" "type=0 config=0xa00000000 type=0 config=0xb00000000" "$(opens)"
printf '0 %s 2\n' 0xa00000000 0xb00000000 >"$counters/absent"
check_eq "or else it is the type of CPU_CYCLES" "type=10 config=0x11 type=11 config=0x11" "$(opens)"
finish
