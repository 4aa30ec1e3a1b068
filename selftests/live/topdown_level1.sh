#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Level-1 shares are the board's and those of perf stat --topdown, with SMT on and off.
# guest: --cpus 4 --threads 2
# guest with --all:
# guest with --all: --board skylake --cpus 4 --threads 2
# guest with --all: --board icelake

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

# compare NAME SHARES
compare()
{
	local source

	run perf stat -a --topdown sleep 1
	check_near "$1: perf's shares" "$2" "$(grep -m 1 % <<<"$err" | grep -oE '[0-9.]+%' | tr -d %)" 1
	for source in auto direct; do
		run "$PSTAT_READ" --source "$source" -a --topdown -x, --metric-only sleep 1
		check_near "$1: the $source source's" "$2" "$(columns "$level1_ids" <<<"$err")" 1
	done
}

compare "as loaded" "$level1_shares"

# Take ten points from the frontend, of 4,000 slots or of 5,000, and give them to the backend.
board_set rate all 19c 280
board_set rate all 8200 350
board_set rate all 8300 2750
compare "with a faster frontend" "31 7 7 55"
finish
