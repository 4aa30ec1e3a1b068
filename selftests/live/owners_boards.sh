#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A task's and an owner's figures, under a slots leader, on two kinds of core, and on AMD.
# guest: --kernel 6.12 --board sapphirerapids --cpus 4 --sockets 2
# guest: --kernel 6.12 --board alderlake --cpus 4
# guest: --kernel 6.12 --board zen4 --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_board
ms=1500 misses=412e level=2 ids="$level1_ids $level2_ids" shares="$level1_shares $level2_shares"
# Events that are read one by one agree only on the instruction clock, where time is dear.
[ "$PSTAT_BOARD" != zen4 ] || ms=300 misses=4844 level=1 ids=$level1_ids shares=$level1_shares
board_set task_rate hog c0 400
board_set task_rate hog "$misses" 50
house hog batch

for flags in "--by cgroup" "-p $pid" "-G batch"; do
	# shellcheck disable=SC2086 # a list of flags
	run "$PSTAT_READ" $flags -j --metric-only --td-level "$level" --timeout "$ms"
	line=$(grep '"batch"' <<<"$out" | grep -v cpu_atom)
	[[ $flags != -p* ]] || line=$(grep -v cpu_atom <<<"$out")
	check_near "$flags: IPC" 0.4 "$(pick ipc '' <<<"$line")" 2%
	check_near "$flags: topdown" "$shares" "$(for id in $ids; do pick "$id" '' <<<"$line"; done)" 1
	[[ $flags != --by* ]] ||
		check_near "$flags: traffic is 64 bytes a miss" 3051.8 \
			"$(quotients "$(pick traffic_mib_per_s '' <<<"$line")" "$(pick cpus_utilized '' <<<"$line")")" 2%
done
finish
