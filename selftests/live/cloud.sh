#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A VM whose PMU has no metrics register gets topdown from general counters, for every target.
# guest: --kernel 6.12 --board cloud --icount
# guest: --kernel 5.10 --board cloud-icelake --icount
# guest: --kernel newest --board cloud --icount
# guest with --all: --kernel 6.1 --board cloud --icount
# guest with --all: --kernel 6.12 --board cloud --icount --counters 4
# guest with --all: --kernel 6.12 --board cloud-icelake --icount
# guest with --all: --kernel 6.1 --board cloud-icelake --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"

need_board
uncore_load
flat=("-x," --metric-only --log-fd 1)
ids="$level1_ids $level2_ids doubtful" shares="$level1_shares $level2_shares 0"

run "$PSTAT_READ" -I 500 --interval-count 1
check_match "the default table has level 1" ' 31\.0% +7\.0% +17\.0% +45\.0%' "$out"
check_lacks "and does not leave it out" topdown "$err"

for source in module direct; do
	run "$PSTAT_READ" --source $source --catalog /none --td-level 2 -I 500 --interval-count 2 "${flat[@]}"
	check_near "$source: levels 1 and 2, with no catalogue" "$shares $shares" "$(columns "$ids" <<<"$out")" 0.2
done
run "$PSTAT_READ" -a --td-level 2 --no-multiplex "${flat[@]}" sleep 0.2
check_near "without multiplexing" "$shares" "$(columns "$ids" <<<"$out")" 0.2

# The divider is busy for 2% of the cycles.
board_set rate all 10009b0 20
board_set rate all 1000914 20
must "$PSTAT_READ" record -q -a --td-level 3 -o "$tmp/run.data" sleep 2
run "$PSTAT_READ" report --td-level 3 "${flat[@]}" "$tmp/run.data"
check_near "level 3, replayed, is below the same level 1" "$level1_shares 2" \
	"$(columns "$level1_ids tma_divider" <<<"$out")" 0.2
run "$PSTAT_READ" -a --td-level 3 -v sleep 2
check_match "and prints as a tree" '^ +Divider +2\.0%' "$err"

run "$PSTAT_READ" --task --td-level 2 "${flat[@]}" timeout 0.15 "$tenant" hog spin
check_near "--task" "$shares" "$(columns "$ids" <<<"$out")" 0.2
house hog batch
for flags in "-p $pid" "-G batch" "--by process"; do
	# shellcheck disable=SC2086 # a list of flags
	run "$PSTAT_READ" $flags --td-level 2 --timeout 150 "${flat[@]}"
	[[ $flags != --by* ]] || out=$(grep -E '^time|,hog,' <<<"$out")
	check_near "$flags" "$shares" "$(columns "$ids" <<<"$out")" 0.2
done
kill -KILL "$pid"

board_set counters all 2
run "$PSTAT_READ" --td-level 2 -I 1000 --interval-count 1 "${flat[@]}"
check_near "two free counters are enough" "$level1_shares $level2_shares" \
	"$(columns "$level1_ids $level2_ids" <<<"$out")" 0.2

# The hypervisor filters TOPDOWN.BACKEND_BOUND_SLOTS, so its slots would pass for Bad Speculation.
board_load
board_set rate all 2a4 0
run "$PSTAT_READ" --topdown -I 500 --interval-count 1 "${flat[@]}"
check_eq "a filtered event makes the shares doubtful" 1 "$(columns doubtful <<<"$out")"
check_match "and is named" 'backend_bound_slots.* counted 0' "$err"
finish
