#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A task's and an owner's figures, under a slots leader, on two kinds of core, and on AMD.
# guest: --kernel 6.12 --board sapphirerapids --cpus 4 --sockets 2
# guest: --kernel 6.12 --board alderlake --cpus 4
# guest: --kernel 6.12 --board zen4 --icount
# guest with --all: --kernel 6.1 --board sapphirerapids --cpus 4 --sockets 2
# guest with --all: --kernel 6.1 --board alderlake --cpus 4
# guest with --all: --kernel 6.1 --board zen4 --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_board
ms=1500 misses=412e prefetches=0 level=2 ids="$level1_ids $level2_ids" shares="$level1_shares $level2_shares"
# Events that are read one by one agree only on the instruction clock, where time is dear.
[ "$PSTAT_BOARD" != zen4 ] || ms=300 misses=4844 prefetches=30 level=1 ids=$level1_ids shares=$level1_shares
board_set task_rate hog c0 400
# On Zen 4, most of a streaming loop's lines are fetched by the L2 before the L1 asks.
board_set task_rate hog "$misses" $((50 - prefetches))
board_set task_rate hog 1f72 "$prefetches"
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
[ "$PSTAT_BOARD" = alderlake ] || finish

# It spends a third of its time on a P-core, and misses there as often as on an E-core.
kill -KILL "$pid"
run "$PSTAT_READ" --by process -x, --metric-only --log-fd 1 -- sh -c \
	"taskset -c 0 '$tenant' hog spin & sleep 0.7; taskset -p -c 3 \$! >/dev/null; sleep 1.4; kill \$!"
rows=$(grep -E '^time|,hog,' <<<"$out")
check_eq "a task that ran on both kinds of core has a row for each" "cpu_core cpu_atom" \
	"$(columns pmu <<<"$rows" | xargs)"
check_near "with its own CPUs" "0.33 0.67" "$(columns cpus_utilized <<<"$rows")" 0.15
check_near "and its own traffic" 3051.8 \
	"$(quotients "$(columns traffic_mib_per_s <<<"$rows")" "$(columns cpus_utilized <<<"$rows")")" 10%
run taskset -c 3 "$PSTAT_READ" --task --topdown -x, --metric-only --log-fd 1 timeout 0.5 "$tenant" hog spin
check_near "so has that of --task" "0 1" "$(columns cpus_utilized <<<"$out")" 0.2
finish
