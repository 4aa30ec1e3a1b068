#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a clock without noise, every line of the default table is the board's.
# guest: --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

for source in module direct; do
	run "$PSTAT_READ" --source "$source" -I 500 --interval-count 4
	rows=$(table_rows <<<"$out")
	check_near "$source: the times" "0.5 1 1.5 2" "$(awk '{ print $1 }' <<<"$rows")" 0.001
	# The registers move once a millisecond.
	check_near "$source: MiB/s read" 6400 "$(awk '{ print $2 }' <<<"$rows")" 0.3%
	check_near "$source: MiB/s written" 1600 "$(awk '{ print $3 }' <<<"$rows")" 0.3%
	check_near "$source: MiB/s" 8000 "$(awk '{ print $4 }' <<<"$rows")" 0.3%
	# The board has 1000 cycles and 800 reference cycles in a microsecond, at a base clock of 1 GHz.
	check_eq "$source: busy, its GHz, IPC and topdown" "80.0% 1.25 1.10 31.0% 7.0% 17.0% 45.0%" \
		"$(awk '{ print $5, $6, $7, $8, $9, $10, $11 }' <<<"$rows" | sort -u)"
done

run timeout --preserve-status 2.5 "$PSTAT_READ"
check_near "no arguments means -I 1000" "1 2" \
	"$(table_rows <<<"$out" | awk 'NR <= 2 { print $1 }')" 0.001

run "$PSTAT_READ" -I 1 --interval-count 50 -x, -e cycles
check_near "-I 1 gives a million cycles a line" 1000000 "$(counts cycles <<<"$out" | sed 1d)" 10%
check_eq "and as many lines as were asked for" 50 "$(wc -l <<<"$out")"
finish
