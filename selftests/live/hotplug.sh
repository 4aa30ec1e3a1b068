#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With either source a CPU counts again when it returns, and the time without it is marked.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
at_exit "set_online 1 1"
must cd "$tmp"
online=/sys/devices/system/cpu/cpu1/online
# Leaves time for the counters to be made again.
step="sleep 0.3; echo all 7777 1000 >$board/step"

for source in module direct; do
	counting=(--source "$source" -a "-x,")
	run "$PSTAT_READ" record -o runs "${counting[@]}" -r 3 -e r7777,cycles -- \
		sh -c "echo 0 >$online; echo all 7777 1000 >$board/step; sleep 0.1"
	check_eq "$source: later runs count the CPU that is left" "0 1000 ?" \
		"$status $(counts r7777 <<<"$err") $(marks r7777 <<<"$err")"
	check_eq "$source: and replay" "$err" "$("$PSTAT_READ" report -x, runs 2>&1)"
	set_online 1 1

	run "$PSTAT_READ" "${counting[@]}" -e r7777 -- sh -c "echo 0 >$online; echo 1 >$online; $step"
	check_eq "$source: it counts again in a run without intervals" "2000 ?" \
		"$(counts r7777 <<<"$err") $(marks r7777 <<<"$err")"

	run "$PSTAT_READ" record -o back "${counting[@]}" -A -I 100 -e r7777 -- \
		sh -c "echo 0 >$online; sleep 0.4; echo 1 >$online; $step; sleep 0.6"
	rows=$(grep CPU1 <<<"$err")
	check_match "$source: while it is away, it is marked" '<not counted>.*,doubtful' "$rows"
	check_eq "$source: then it counts" 1000 "$(counts r7777 <<<"$rows" | sum)"
	check_match "$source: and is sound again" '\?\.' "$(marks r7777 <<<"$rows")"
	check_eq "$source: a gate refuses the total" 1 "$(gate 'r7777>+5%' back)"

	set_online 1 0
	run "$PSTAT_READ" record -o new "${counting[@]}" -e r7777 -- sh -c "echo 1 >$online; $step"
	check_eq "$source: a recording that lacks a new CPU is marked" "1000 ? 1" \
		"$(counts r7777 <<<"$err") $(marks r7777 <<<"$err") $(gate 'r7777>+5%' new)"
done

set_online 1 0
run "$PSTAT_READ" --source module -a -x, -e r7777 -- sh -c "echo 1 >$online; $step"
check_eq "the module counts a new CPU for the whole machine" 2000 "$(counts r7777 <<<"$err")"

run "$PSTAT_READ" -a -x, -e '{r7777,r7778}' -- \
	sh -c "echo all 7778 1000 >$board/step; echo 0 >$online; echo 1 >$online; $step"
check_eq "a group keeps its counts, and is made again" "2000 2000" "$(cut -d, -f1 <<<"$err" | xargs)"
finish
