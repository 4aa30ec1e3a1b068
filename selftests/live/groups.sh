#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A group's events count together, however they are multiplexed.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
board_set counters all 2

for source in module direct; do
	run "$PSTAT_READ" --source $source -a -x, -o "$tmp/rows" \
		-e '{branches,branch-misses},r10e,r2c2,r19c' sleep 1
	check_eq "$source: exit status" 0 "$status"
	check_match "it was multiplexed" '^[1-8]?[0-9]\.' "$(field branches 2 <"$tmp/rows")"
	check_eq "its events ran for the same time" "$(field branches 1 <"$tmp/rows")" \
		"$(field branch-misses 1 <"$tmp/rows")"
	check_near "and keep their ratio" 0.03 \
		"$(quotients "$(counts branch-misses <"$tmp/rows")" "$(counts branches <"$tmp/rows")")" 0.1%

	run "$PSTAT_READ" --source $source -a -A -x, -o "$tmp/rows" -I 50 \
		-e '{branches,branch-misses},r10e,r2c2,r19c' sleep 1
	check_match "in intervals, it runs too" '[1-9]' "$(field branches 1 <"$tmp/rows")"
	check_eq "with the same times in each" \
		"$(field branches 1 <"$tmp/rows"; field branches 2 <"$tmp/rows")" \
		"$(field branch-misses 1 <"$tmp/rows"; field branch-misses 2 <"$tmp/rows")"

	run "$PSTAT_READ" --source $source -a -x, -e '{r10e,r2c2,r19c,r3079,r8a2}' true
	check_no_match "a group too big for the PMU gets no made-up count" '^[0-9]+,,r8a2' "$err"
	check_match "and says so" 'group|not supported' "$err"
done
finish
