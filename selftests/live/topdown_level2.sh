#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All twelve shares: from multiplexed raw events, and from the slots group.
# guest:
# guest: --board sandybridge
# guest with --all: --board sandybridge --cpus 4 --threads 2
# guest with --all: --board ivybridge
# guest with --all: --cpus 4 --threads 2
# guest with --all: --board skylake --cpus 4 --threads 2
# guest with --all: --board sapphirerapids --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

sources=(module direct)
[ "$PSTAT_BOARD" != sapphirerapids ] || sources=(auto)

for source in "${sources[@]}"; do
	run "$PSTAT_READ" --source "$source" -a --td-level 2 -x, --metric-only sleep 2
	check_near "$source: the shares" "$level1_shares $level2_shares" \
		"$(columns "$level1_ids $level2_ids" <<<"$err")" 1
	check_match "$source: bandwidth stays" '^[1-9]' "$(columns mib_per_s <<<"$err")"
done

run "$PSTAT_READ" -a --td-level 0 -x, --metric-only sleep 1
check_near "level 0 is the deepest" 30 "$(columns memory_bound <<<"$err")" 1

run "$PSTAT_READ" -a --td-level 2 -e branches -x, sleep 1
check_match "-e adds its event" ',branches,' "$err"
check_match "to the shares" 'Memory Bound' "$err"
if [ "$PSTAT_BOARD" != sapphirerapids ]; then
	check_match "the events took turns" '^[1-8]?[0-9]\.' "$(field branches 2 <<<"$err")"
fi
finish
