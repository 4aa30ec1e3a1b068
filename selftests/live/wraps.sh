#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A known number of lines, pushed through several wraps, comes back exactly:
# from pstat-read, from perf on our PMU, and from perf on the kernel's.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
imc_stop
board_set data_reads/value 0xfffffff0
must modprobe intel-uncore
uncore_load

# Four steps are less than a wrap, so a poll may be a whole second late.
cat >"$tmp/push" <<END
for step in \$(seq 14); do
	echo 1000000007 >$board/data_reads/step
	echo 700000001 >$board/data_writes/step
	sleep 0.5
done
END
reads=$((14 * 1000000007)) writes=$((14 * 700000001))
ours=pstat_uncore/event=0x01/,pstat_uncore/event=0x02/

# All count at once. The kernel's driver polls too seldom, so only it is read on the way.
must perf stat -a -x, -o "$tmp/kernel" -I 200 -e "${ours//pstat_uncore/uncore_imc}" -- \
	perf stat -a -x, -o "$tmp/perf" -e "$ours" -- \
	"$PSTAT_READ" --source direct -a -x, -o "$tmp/direct" -e "$ours" -- \
	"$PSTAT_READ" --source module -a -x, -o "$tmp/module" -e "$ours,data_reads" -- \
	sh "$tmp/push"

# totals FILE PMU
totals()
{
	echo "$(counts "$2/event=0x01/" <"$tmp/$1" | sum) $(counts "$2/event=0x02/" <"$tmp/$1" | sum)"
}

check_eq "pstat-read over netlink" "$reads $writes" "$(totals module pstat_uncore)"
check_eq "pstat-read directly" "$reads $writes" "$(totals direct pstat_uncore)"
check_eq "perf on pstat_uncore" "$reads $writes" "$(totals perf pstat_uncore)"
check_eq "perf on uncore_imc" "$reads $writes" "$(totals kernel uncore_imc)"
check_match "in MiB, at 16,384 lines each" '^854492\.19,MiB,.*data_reads' "$(<"$tmp/module")"
finish
