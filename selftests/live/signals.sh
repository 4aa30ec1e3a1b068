#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ctrl-C and SIGTERM print the last, partial interval.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
imc_stop
uncore_load

for source in module direct; do
	for signal in INT TERM; do
		rm -f "$tmp/rows"
		in_background --source "$source" -I 1000 -x, -e pstat_uncore/event=1/ -o "$tmp/rows"
		wait_for has_lines 1 "$tmp/rows"
		imc_step data_reads 12345
		stop_reader "$signal"
		check_eq "$source, SIG$signal: exit status" 0 "$status"
		check_eq "$source, SIG$signal: what came after the last whole interval" 12345 \
			"$(counts pstat_uncore/event=1/ <"$tmp/rows" | sum)"
	done
done

in_background -I 100 -o "$tmp/killed"
wait_for has_lines 2 "$tmp/killed"
check "the module is in use while it reads" [ "$(</sys/module/pstat_uncore/refcnt)" -gt 0 ]
stop_reader KILL 2>/dev/null
uncore_unload
check "and can be removed after kill -9" [ ! -e /sys/module/pstat_uncore ]
finish
