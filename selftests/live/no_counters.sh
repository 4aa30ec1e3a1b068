#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A VM with no module and no hardware counters still shows what there is.
# guest: --board none

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_root
if compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null; then
	skip_all "needs a machine without hardware counters"
fi

run "$PSTAT_READ" -I 500 --interval-count 2
check_eq "exit status" 0 "$status"
check_eq "two lines" 2 "$(table_rows <<<"$out" | wc -l)"
check_match "CPUs utilized" 'CPUs' "$out"
check_match "context switches" '[Ss]witches' "$out"
check_match "page faults" '[Ff]aults' "$out"
check_lacks "no empty columns" 'MiB|IPC|Retiring' "$out"
check_match "it says that bandwidth is missing" 'bandwidth' "$err"
check_match "and hardware counters" 'hardware counters' "$err"

run "$PSTAT_READ" -a -x, -e cycles,page-faults true
check_eq "one event of two is enough" 0 "$status"
check_eq "the other is not supported" "<not supported>" "$(counts cycles <<<"$err")"

run "$PSTAT_READ" -I 100 --interval-count 1 -e cycles
check_eq "no countable event is a failure" 1 "$status"
finish
