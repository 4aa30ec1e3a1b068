#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Terms and modifiers reach perf_event_open() as perf would send them.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine GenuineIntel 6 0x3f 8086:2f00 1
four_wide_core 0x3
controllers amd_umc 1 0 :
put "$pmu/format/rdwrmask" config:8-9
put "$pmu/format/rd" config:10

# opens EVENT FIELDS: what is opened for it.
opens()
{
	rm -f "$counters/opened"
	must "${reader[@]}" -q -C 0 -e "$1" true
	cut -d ' ' -f "$2" "$counters/opened" | xargs
}

check_eq "a term that starts like a raw event" config=0x10a "$(opens amd_umc/event=0x0a,rdwrmask=1/ 2)"
check_eq "in either order" config=0x20a "$(opens amd_umc/rdwrmask=2,event=0x0a/ 2)"
check_eq "a term that reads as one" config=0x40a "$(opens amd_umc/event=0x0a,rd/ 2)"
check_eq "a raw event" "config=0x10e config=0x10e" "$(opens r10e,cpu/r10e/ 2)"
check_eq "keeps the fields before it" "config=0x100010e config=0x100010e" \
	"$(opens cpu/cmask=1,r10e/,cpu/cmask=1,config=0x10e/ 2)"

for event in cycles cycles:u r10e cpu/event=0xc0/ topdown-slots-issued; do
	check_eq "$event counts guests too" "exclude_host=0 exclude_guest=0" "$(opens $event 4,5)"
done
check_eq ":H leaves them out" "exclude_host=0 exclude_guest=1" "$(opens cycles:H 4,5)"
check_eq ":G counts only them" "exclude_host=1 exclude_guest=0" "$(opens cycles:uG 4,5)"
check_eq ":GH counts both" "exclude_host=0 exclude_guest=0" "$(opens '{cycles:G}:H' 4,5)"
check_eq "a device's PMU would refuse the bit" "exclude_host=0 exclude_guest=0" \
	"$(opens amd_umc/event=0x0a/ 4,5)"
check_eq "a guest's counts meet only each other" "1.5 1.5" \
	"$(figures "ipc ipc:G" -e cycles,instructions,cycles:G,instructions:G)"
finish
