#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report prints, byte for byte, what record printed: every layout and scope, with
# bandwidth, topdown and unequal multiplexing.
# guest: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
board_set counters 0 2
board_set speed 2-3 30

sources=(module direct)
n=0
for layout in --metric-only --no-metric-only "-x, --metric-only" "-x, --no-metric-only" \
	"-j --metric-only" "-j --no-metric-only"; do
	for scope in "" --per-socket --per-die --per-core -A; do
		source=${sources[n++ % 2]}
		read -ra flags <<<"$layout $scope"
		must "$PSTAT_READ" record -o "$tmp/pstat.data" --source "$source" -I 50 \
			--interval-count 3 "${flags[@]}" >"$tmp/live" 2>"$tmp/notes"
		must has_lines 3 "$tmp/live"
		run "$PSTAT_READ" report "${flags[@]}" "$tmp/pstat.data"
		check "$source, ${flags[*]}" diff "$tmp/live" "$tmp/out"
	done
done
finish
