#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A reader that is stopped for 2 s at -I 100 loses no interval.
# guest: --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

in_background -I 100 --interval-count 40 -x, --metric-only -o "$tmp/rows"
wait_for has_lines 5 "$tmp/rows"
kill -STOP "$reader"
sleep 2
check_near "it printed nothing while stopped" 5 "$(wc -l <"$tmp/rows")" 3
stop_reader CONT
check_eq "exit status" 0 "$status"
check_near "every interval is there, on time" "$(seq 0.1 0.1 4.01)" "$(columns time <"$tmp/rows")" 0.002
check_near "each with its own traffic" 640 "$(columns read_mib <"$tmp/rows")" 1.5%
finish
