#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Intel's controllers, HBM and RAPL on two sockets, through both sources.
# The debug kernel has no cgroup events, which --top needs.
# guest: --kernel 6.12 --board sapphirerapids --cpus 4 --sockets 2
# guest with --all: --kernel 6.1 --board sapphirerapids --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

need_board
board_load memory=cas,hbm
uncore_load
imc_stop
for source in module direct; do
	check_eq "$source: DDR and twice as much HBM" "S0 3000 750; S1 3000 750" \
		"$(stepped $source --per-socket "socket read_mib write_mib")"
	run "$PSTAT_READ" --source $source -a --power -x, --metric-only -e cs sleep 0.2
	check_match "$source: power has its columns" 'package_watts,dram_watts,package_joules,dram_joules' "$err"
	run "$PSTAT_READ" --source $source -a --power -j -e cs sleep 0.2
	check_near "$source: the joules are the board's watts over the time that they ran" "65 12" \
		"$(sed -n 's/.*"counter-value" : "\([^"]*\)".*power\/.*"event-runtime" : \([0-9]*\).*/\1 \2/p' <<<"$err" |
			awk '{ print $1 / $2 * 1e9 }')" 0.01%
done

# 16,000 MiB/s in all, and 130 W.
board_load
uncore_load
keys "$PSTAT_READ --top --peak 32000" Enter
expect "--top has the share of the peak" '^DRAM .* (4[5-9]|5[0-5])%\?? of peak '
expect "and the watts below it" '^CPUs .* 1[23][0-9]\?? W, RAM 2[0-9]'
keys q
keys "clear; $PSTAT_READ --by process --td-level 2 --limit 2 -I 500 --interval-count 1" Enter
expect "--by keeps the traffic on its first line" '~[0-9.k]+\?? +\(unattributed\)'
check_match "and has level 2 on a second" '^# +Heavy% .* Core%$' "$screen"

board_set dram_watts 0
at_exit "board_load; rmmod rapl; modprobe rapl"
must rmmod rapl
must modprobe rapl
run "$PSTAT_READ" -a --power -x, --metric-only -e cs sleep 0.2
check_near "without a domain for DRAM, the packages' watts are still there" 130 "$(columns package_watts <<<"$err")" 10%
check_lacks "and no others" dram_ "$err"
finish
