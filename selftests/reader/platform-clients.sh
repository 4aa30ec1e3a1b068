#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each client from Tiger Lake on gets both controllers once, and a record for each kind of core.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

ids="mib_per_s ghz ipc retiring bad_speculation frontend_bound backend_bound doubtful"
big="250 2 1.5 31 7 17 45 0"
small="- 1 0.8 20 10 30 40 0"
gracemont=("0xc2 0x0" "0x71 0x0" "0x74 0x0")
skymont=("0xc2 0x02" "0x9c 0x01" "0xa4 0x02")

# client MODEL BRIDGE
client()
{
	machine GenuineIntel 6 "$1" "8086:$2" 1
	controllers uncore_imc_free_running 2 0 free_running
}

# hybrid NAME MODEL BRIDGE SMALL_CORE...: its uncore_imc_N count the same again, and name no event.
hybrid()
{
	client "$2" "$3"
	controllers uncore_imc 2 0 rate 0x22 1638400
	slots_core 2 cpu_core 0-1
	small_core cpu_atom 2-5 1000 "${@:4}"
	check_eq "$1" "cpu_core $big; cpu_atom $small" "$(figures "pmu $ids")"
	check_eq "$1: info" "ok ok ok ok" "$(abilities)"
}

client 0x8c 9a14
slots_core 1
check_eq "Tiger Lake" "$big" "$(figures "$ids")"
check_eq "Tiger Lake: info" "ok ok ok unsupported" "$(abilities)"

hybrid "Alder Lake" 0x97 4660 "${gracemont[@]}"
hybrid "Raptor Lake" 0xb7 a700 "${gracemont[@]}"
hybrid "Meteor Lake" 0xaa 7d01 "${gracemont[@]}"
hybrid "Lunar Lake" 0xbd 6400 "${skymont[@]}"
hybrid "Arrow Lake" 0xc6 7d1a "${skymont[@]}"

# The kernel refuses "slots", and so the events that it leads.
for config in 0x400 0x8{0..7}00; do
	echo "4 $config 22" >>"$counters/absent"
done
for level in 1 3; do
	run "${reader[@]}" -a --td-level $level true
	check_match "level $level without slots says which shares are missing, and why" \
		'left out: .*topdown of cpu_core \(the kernel refused' "$err"
	check_match "and has those of the small cores" 'cpu_atom.* 20\.0%|Retiring +20\.0%' "$err"
	check_lacks "and no rates of their events" 'topdown.*/s' "$err"
done
rm "$counters/absent"
check_eq "only the big cores have level 2" "30; -" "$(figures memory_bound --td-level 2)"

client 0xc5 7d06
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-3 1000 "${skymont[@]}"
small_core cpu_lowpower 4-5 500 "${gracemont[@]}"
check_eq "Arrow Lake-H" "cpu_core $big; cpu_atom $small; cpu_lowpower - 0.5 0.8 20 10 30 40 0" \
	"$(figures "pmu $ids")"
check_eq "each CPU has one record" "cpu_core; cpu_core; cpu_atom; cpu_atom; cpu_lowpower; cpu_lowpower" \
	"$(figures pmu -A)"
run "${reader[@]}" -a -x, -e cycles true
check_eq "an event has a row for each PMU" \
	"4000000000,,cpu_core/cycles/ 2000000000,,cpu_atom/cycles/ 1000000000,,cpu_lowpower/cycles/" \
	"$(cut -d, -f1-3 <<<"$err" | xargs)"
run "${reader[@]}" -a --topdown true
check_eq "the table's columns line up" 1 "$(grep -E 'PMU|^ *[0-9.]+ +cpu_' <<<"$err" | awk '{ print length }' |
	sort -u | wc -l)"
finish
