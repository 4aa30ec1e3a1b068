#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The board's counters overflow and interrupt, so perf record finds where an event happens.
# guest: --icount
# guest: --board zen4 --icount
# guest with --all: --board sapphirerapids --icount
# guest with --all: --board cloud-icelake --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
program=$PWD/helpers/two_functions misses=412e
[[ $PSTAT_BOARD != zen* ]] || misses=964

# This function misses 200 times a microsecond, and the rest of the program 10 times.
board_set task_rate two_functions $misses 200 "$("$program")"
must perf record -q --no-buildid --no-bpf-event -o "$tmp/data" \
	-e cycles/period=299993/u,cache-misses/period=29989/u "$program" 200
run perf script -i "$tmp/data" -F event,ip,sym

# samples EVENT FUNCTION
samples()
{
	grep -c "$1.* $2\$" <<<"$out"
}

# In user mode there are 750 cycles a microsecond, so 375 samples in 150 ms and 125 in 50 ms.
check_near "cycles are where the time goes" "375 125" "$(samples cycles often) $(samples cycles seldom)" 30
# Likewise 7.5 and 150 misses a microsecond.
check_near "misses are in the function that has its own rate" 250 "$(samples cache-misses seldom)" 15%
check_near "and a few in the other" 37 "$(samples cache-misses often)" 25
finish
