#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -C counts those CPUs only, and shares that lack an SMT sibling are doubtful.
# guest: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
board_set speed 2-3 10

for source in module direct; do
	run "$PSTAT_READ" --source "$source" -C 1,3 -A -x, -e cycles sleep 0.5
	check_eq "$source: the CPUs" "CPU1 CPU3" "$(cut -d, -f1 <<<"$err" | xargs)"
	check_near "$source: their own rates" "1 0.1" \
		"$(quotients "$(counts cycles <<<"$err")" "$(field cycles 1 <<<"$err")")" 5%

	run "$PSTAT_READ" --source "$source" -C 2-3 -x, --metric-only -I 1000 --interval-count 1
	check_near "$source: bandwidth is counted although -C leaves out its CPU" 8000 \
		"$(columns mib_per_s <<<"$out")" 20%
done

shares=(--topdown -a -o "$tmp/shares")
must "$PSTAT_READ" -C 0-1 "${shares[@]}" -x, --metric-only sleep 1
check_near "a whole core's shares" "$level1_shares" "$(columns "$level1_ids" <"$tmp/shares")" 1
check_eq "are sound" 0 "$(columns doubtful <"$tmp/shares")"

must "$PSTAT_READ" -C 0 "${shares[@]}" -x, --metric-only sleep 0.2
check_eq "one sibling's are doubtful in wide CSV" 1 "$(columns doubtful <"$tmp/shares")"
must "$PSTAT_READ" -C 0 "${shares[@]}" -x, --no-metric-only sleep 0.2
check_match "in CSV rows" 'Retiring.*doubtful' "$(<"$tmp/shares")"
must "$PSTAT_READ" -C 0 "${shares[@]}" -j --no-metric-only sleep 0.2
check_match "in JSON rows" 'Retiring.*doubtful' "$(<"$tmp/shares")"
must "$PSTAT_READ" -C 0 "${shares[@]}" -I 200 --interval-count 1
check_match "in text" '%.*doubtful' "$(<"$tmp/shares")"

run "$PSTAT_READ" -C 9 -e cycles true
check_eq "a CPU that is not there is a usage error" 2 "$status"
finish
