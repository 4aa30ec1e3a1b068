#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A virtual machine without the metrics register gets levels 1 and 2 from general counters.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

level1="retiring bad_speculation frontend_bound backend_bound"
ids="$level1 heavy_operations light_operations branch_mispredict machine_clears fetch_latency
	fetch_bandwidth memory_bound core_bound doubtful"
expected="31 7 17 45 6 25 6 1 11 6 30 15 0"

# of FLAG...: $ids for another target than the machine.
of()
{
	"${reader[@]}" --td-level 2 -x, --metric-only --log-fd 1 "$@" true | pick_columns "$ids"
}

for model in 0x6a 0x6c 0x7d 0x7e 0x8c 0x8d 0xa7; do
	ice_lake_guest $model
	check_eq "model $model" "31 7 17 45 6.2 24.8 6 1 11 6 30 15 0" "$(figures "$ids" --td-level 2)"
done
check_eq "Ice Lake: info" "no_hardware ok ok ok" "$(abilities)"
for model in 0xad 0xae 0xcf 0x8f; do
	sapphire_rapids_guest $model
	check_eq "model $model" "$expected" "$(figures "$ids" --td-level 2)"
done
check_eq "Sapphire Rapids: info" "no_hardware ok ok ok" "$(abilities)"
check_match "list has the events" '^topdown.slots_p +raw +r1a4' "$("${reader[@]}" list raw)"
check_eq "one CPU" "$expected" "$(of -C 2)"
check_eq "a command" "$expected" "$(of --task)"
check_eq "a process" "$expected" "$(of -p $$)"
check_eq "in several runs" "$expected" "$(of -a --no-multiplex)"
echo 2 >"$counters/width"
check_eq "and in more on two counters" "$expected" "$(of -a --no-multiplex)"
rm "$counters/width"
put $cpus/smt/active 1
put $cpus/cpu1/topology/core_id 0
check_eq "one thread of a core has slots of its own" "$expected" "$(of -C 1)"

run "${reader[@]}" -a -M memory_bound -x, --metric-only --log-fd 1 true
check_eq "-M" "30 0" "$(pick_columns "memory_bound doubtful" <<<"$out")"
run "${reader[@]}" -a -I 1000 true
check_match "the default table has level 1" '31\.0.* 7\.0.* 17\.0.* 45\.0' "$out$err"
check_lacks "and no rates of its events" 'slots|uop' "$out$err"

run "${reader[@]}" record -a --td-level 2 -o made.data --log-fd 1 true
check_match "the verdict" 'main bottleneck is memory \(Memory Bound, 30.0% of slots\)' "$out"
machine AuthenticAMD 0x19 0x11 1022:14a4 1
check_eq "a recording replays elsewhere" "$out" "$("$PSTAT_READ" report made.data)"

# old_kernel: it lists the register's events all the same. They count nothing.
old_kernel()
{
	sapphire_rapids_guest 0x8f
	event slots 0x00 0x4 0
	for name in 0:retiring 1:bad-spec 2:fe-bound 3:be-bound; do
		event "topdown-${name#*:}" 0x00 "0x8${name%:*}" 0
	done
}

old_kernel
check_eq "listed events that count nothing" "$expected" "$(figures "$ids" --td-level 2)"
check_lacks "are not in list" 'cpu/(slots|topdown)' "$("${reader[@]}" list)"
for config in 0x400 0x8000; do
	echo "4 $config 22" >"$counters/absent"
	check_eq "listed events, of which $config is refused" "$expected" "$(figures "$ids" --td-level 2)"
done
echo "4 0x400 13" >"$counters/absent"
check_match "without permission to try them, sysfs is believed" 'cpu/slots/' "$("${reader[@]}" list)"
rm "$counters/absent"

cloud_vm 0x8f
slots_core 2
check_eq "a guest that has the register uses it" "$expected" "$(figures "$ids" --td-level 2)"
check_lacks "and has no raw events" 'slots_p' "$("${reader[@]}" list)"
finish
