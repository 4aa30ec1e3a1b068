#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From Tiger Lake on, the module counts the sum of the kernel's own uncore_imc_free_running_N.
# The kernel takes its offsets from the CPU's model, and the module from the bridge's ID.
# guest: --kernel 6.12 --board alderlake --cpus 4
# guest with --all: --board icelake --cpu Haswell,-hypervisor,check=off,model=0x8c
# guest with --all: --kernel 6.12 --board icelake --cpu Haswell,-hypervisor,check=off,model=0x8d
# guest with --all: --kernel 6.12 --board alderlake --cpu Haswell,-hypervisor,check=off,model=0xb7
# guest with --all: --kernel 6.12 --board alderlake --cpu Haswell,-hypervisor,check=off,model=0xaa

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_command perf

model=$(awk '$1 == "model" { printf "%#x", $3; exit }' /proc/cpuinfo)
case $model in
0x8c) bridges=(0x9a14) ;;
0x8d) bridges=(0x9a36) ;;
0x97) bridges=(0x4660 0x9a36 0xa700 0x7d01) ;;
0xb7) bridges=(0xa700) ;;
0xaa) bridges=(0x7d01) ;;
*) bail_out "no bridge is known for model $model" ;;
esac

# The board's own PMUs would take the names of the real ones.
board_load memory=none
imc_stop
board_set device "${bridges[0]}"
must modprobe intel-uncore
ours=/sys/bus/event_source/devices/pstat_uncore
theirs=/sys/bus/event_source/devices/uncore_imc_free_running

# Each step takes both controllers past 2^32, and the first one by more than 2^32.
reads=20000000004 writes=6000000008
steps="echo $reads >$board/data_reads/step; echo $writes >$board/data_writes/step"
events=pstat_uncore/event=1/,pstat_uncore/event=2/
for umask in 0x20 0x30; do
	events+=$(printf ",uncore_imc_free_running_%d/event=0xff,umask=$umask/" 0 1)
done

for bridge in "${bridges[@]}"; do
	uncore_unload
	board_set device "$bridge"
	board_set data_reads/value 0xfffffff0
	board_set data_writes/value 0xfffffff0
	uncore_load
	run perf stat -a -x, --no-merge -e "$events" -- sh -c "$steps"
	check_eq "$bridge: the module's sums, then the kernel's controllers" \
		"$reads $writes 15000000003 5000000001 4500000006 1500000002" \
		"$(cut -d, -f1 <<<"$err" | xargs)"
done

check_eq "only reads and writes are listed" "$(echo data_{reads,writes}{,.scale,.unit})" \
	"$(cd "$ours/events" && echo *)"
for event in data_read data_write; do
	check_eq "the scale and unit of ${event}s" "$(paste "${theirs}_0/events/$event".{scale,unit})" \
		"$(paste "$ours/events/${event}s".{scale,unit})"
done
finish
