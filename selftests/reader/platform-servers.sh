#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each Xeon gets all of its channels on both sockets, and the topdown levels that it has.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

# xeon MODEL BRIDGE
xeon()
{
	machine GenuineIntel 6 "$1" "8086:$2" 2
}

# expect NAME EVENTS_PER_SOCKET LEVEL2 [GHZ IPC SHARES...]
expect()
{
	local core=${*:4}

	check_eq "$1" "$(($2 * 200)) $(($2 * 50)) $(($2 * 250)) ${core:-2 1.5 31 7 17 45} 0" \
		"$(figures "read_mib write_mib mib_per_s ghz ipc retiring bad_speculation
			frontend_bound backend_bound doubtful")"
	check_eq "$1: info" "ok ok ok $3" "$(abilities)"
}

# old_xeon NAME MODEL BRIDGE CHANNELS RECOVERY_UMASK
old_xeon()
{
	xeon "$2" "$3"
	four_wide_core "$5"
	controllers uncore_imc "$4" 0,3 cas 0x04 0x03 0x0c
	expect "$1" "$4" ok
}

old_xeon "Sandy Bridge-EP" 0x2d 3c00 4 0x3
old_xeon "Ivy Bridge-EP" 0x3e 0e00 8 0x3
old_xeon "Haswell-EP" 0x3f 2f00 8 0x3
old_xeon "Broadwell-EP" 0x4f 6f00 8 0x3
old_xeon "Skylake-SP and Cascade Lake" 0x55 2020 6 0x1

xeon 0x6a 09a2
slots_core 1
controllers uncore_imc 12 0,3 cas 0x04 0x0f 0x30
controllers uncore_imc_free_running 4 0,3 memory_event read 0xff 0x20 300
expect "Ice Lake-SP" 12 unsupported
run "${reader[@]}" -a -x, -e read true
check_match "an event named read is not the raw event 0xead" '^600.00,MiB,uncore_imc_free_running_3/read/' "$err"

for cpu in "0x8f Sapphire Rapids" "0xcf Emerald Rapids"; do
	xeon "${cpu%% *}" 09a2
	slots_core 2
	controllers uncore_imc 8 0,3 cas 0x05 0xcf 0xf0
	controllers uncore_imc_free_running 4 0,3 event rpq_cycles 0xff 0x20 1000000
	expect "${cpu#* }" 8 ok
done
check_eq "level 2 is the slots group's" "30 15" "$(figures "memory_bound core_bound" --td-level 2)"
check_eq "each socket has its own traffic" "S0 800; S1 800" "$(figures "socket read_mib" --per-socket)"

# As amd_umc does it: each controller has a PMU, whose cpumask is in its own socket.
for n in {0..7}; do
	put "$pmus/uncore_imc_$n/cpumask" $((n < 5 ? 0 : 3))
done
check_eq "also where the controllers' cpumasks differ" "S0 500; S1 300" \
	"$(figures "socket read_mib" --per-socket)"
run "${reader[@]}" -a --per-socket -x, -e data_reads true
check_eq "and in rows" "S0,1,500.00 S1,1,300.00" "$(cut -d, -f1-3 <<<"$err" | xargs)"

for events in two_schedulers one_scheduler_named; do
	xeon 0xaf 09a2
	small_core cpu "" 1000 "0x72 0x0" "0x71 0x0" "0x74 0x0"
	controllers uncore_imc 8 0,3 $events
	expect "Sierra Forest, $events" 16 unsupported 1 0.8 20 10 30 40

	xeon 0xad 09a2
	slots_core 2
	controllers uncore_imc 12 0,3 $events
	expect "Granite Rapids, $events" 24 ok
	run "${reader[@]}" record -o run.data -a -x, -e data_reads,data_writes true
	check_eq "the bare names are both schedulers'" "4800.00 1200.00" "$(cut -d, -f1 <<<"$err" | xargs)"
	check_eq "and replay so" "$err" "$("$PSTAT_READ" report -x, run.data)"
done
check_eq "the kernel's name for one scheduler is a doubtful bandwidth" "2400 1" \
	"$(figures "read_mib doubtful" -e uncore_imc/cas_count_read/)"

xeon 0xad 09a2
slots_core 2
controllers uncore_imc 12 0,3 two_schedulers
check_eq "as is either one by its own name" "2400 1" \
	"$(figures "read_mib doubtful" -e uncore_imc/cas_count_read_sch1/)"
check_eq "but not both" "4800 0" \
	"$(figures "read_mib doubtful" -e uncore_imc/cas_count_read_sch0/,uncore_imc/cas_count_read_sch1/)"
finish
