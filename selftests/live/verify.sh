#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# verify passes memory counters that are right, fails those that are not, and skips what it cannot judge.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
program=$PWD/helpers/memory_bus

# verify NAME STATUS LAST_LINE [VARIABLE=VALUE...]: $program streams 1024 MiB each way.
verify()
{
	run env "${@:4}" "$program" verify --only memory --size 256
	[[ $status == "$2" && ${out##*$'\n'} =~ $3 ]]
	verdict "$(($?))" "$1" "status $status"$'\n'"$out"$'\n'"$err"
}

imc_stop
verify "no driver is a skip, with the fix" 4 '^SKIP.*insmod'

uncore_load
verify "right counts pass" 0 '^PASS.*no second driver'
check_match "the report has the figures" 'pstat_uncore/data_reads/ +1024.0 +1024.0 +0.0 +\+0.0% +ok' "$out"
check_match "and names the bridge" '8086:0c00' "$out"
check_match "and the kernel" "$(uname -r | sed 's/[+.]/\\&/g')" "$out"
verify "reads 8% high pass" 0 ^PASS BUS_READ_PERCENT=108
verify "reads 12% high fail" 1 '^FAIL.*do not match' BUS_READ_PERCENT=112
verify "writes counted by half fail" 1 '^FAIL.*do not match' BUS_WRITE_PERCENT=50
check_match "and that row is marked" 'data_writes/ +1024.0 +512.0 .* -50.0% +WRONG' "$out"
program=$PSTAT_READ verify "counters that see none of a real stream fail" 1 '^FAIL.*do not match'
verify "no permission is a skip" 4 '^SKIP.*CAP_PERFMON' setpriv --reuid nobody

# 15% of the stream: past the tolerance unless it is taken off, and slow, so stalls do no harm.
imc_rate data_reads 75
verify "steady background traffic is taken off" 0 ^PASS BUS_MB_PER_S=500
imc_rate data_reads 10000
verify "a miscount on a busy machine is a skip" 4 '^SKIP.*other traffic' BUS_READ_PERCENT=2000
imc_stop

board_set dead 1
verify "a dead controller fails" 1 '^FAIL.*did not answer'
board_set dead 0

must modprobe intel-uncore
verify "the kernel's driver agrees" 0 '^PASS.*drivers agree'
check_match "and has its own rows" 'uncore_imc/data_writes/ +1024.0 +1024.0 ' "$out"

# 5% more than 64 bytes to a count: near enough to the traffic, but not to the other driver.
scale=/sys/bus/event_source/devices/uncore_imc/events/data_reads.scale
echo 6.40869140625e-5 >"$tmp/scale"
must mount --bind "$tmp/scale" "$scale"
verify "drivers that disagree fail" 1 '^FAIL.*disagree'
must umount "$scale"

board_load cas=1
imc_stop
verify "a server's controllers are added up, with no module" 0 ^PASS
check_match "into one row" 'cas_count_read/ +1024.0 +1024.0 ' "$out"

board_load memory=cas,hbm
imc_stop
sed 's/^model\t.*/model\t\t: 143/' /proc/cpuinfo >"$tmp/cpuinfo"
must mount --bind "$tmp/cpuinfo" /proc/cpuinfo
verify "HBM's counts are added, and here it has seen the stream twice more" 1 '^FAIL.*do not match'
check_match "in the same row" 'data_reads +1024.0 +3072.0 ' "$out"
must umount /proc/cpuinfo

run "$PSTAT_READ" verify --only memory --size 8
check_match "a buffer that the cache could hold is refused" 'SKIP.*--size [0-9]+ or more' "$out"
run "$PSTAT_READ" verify --only memory --size 1000000
check_match "so is one that memory could not" 'SKIP.*available memory' "$out"
finish
