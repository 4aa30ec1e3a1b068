#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The 1,000th line of -I 10 is at 10.00 s, where perf's has drifted.
# guest: --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
imc_stop
uncore_load

last_time()
{
	tail -n 1 "$tmp/rows" | cut -d, -f1
}

counting=(-a -I 10 --interval-count 1000 "-x," -e cycles -o "$tmp/rows")
for source in module direct; do
	must "$PSTAT_READ" --source "$source" "${counting[@]}"
	check_eq "$source: lines" 1000 "$(wc -l <"$tmp/rows")"
	check_near "$source: the last one's time" 10 "$(last_time)" 0.002
done

must perf stat "${counting[@]}"
check "perf is further off, so this clock can show drift" awk "BEGIN { exit $(last_time) < 10.005 }"
finish
