#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A VM with no module and no hardware counters still shows what there is.
# guest: --board none

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"

need_root
if compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null; then
	skip_all "needs a machine without hardware counters"
fi

run "$PSTAT_READ" -I 500 --interval-count 2
check_eq "exit status" 0 "$status"
check_eq "two lines" 2 "$(table_rows <<<"$out" | wc -l)"
check_match "how busy it is" 'Busy' "$out"
check_lacks "and not the number of its CPUs" 'utilized' "$out"
check_match "context switches" '[Ss]witches' "$out"
check_match "page faults" '[Ff]aults' "$out"
check_lacks "no empty columns" 'MiB|IPC|Retiring' "$out"
check_match "it says that bandwidth is missing" 'bandwidth' "$err"
check_match "and hardware counters" 'hardware counters' "$err"

start_tenant hog spin
run "$PSTAT_READ" -A -I 1000 --interval-count 1 -x, --metric-only
check_near "one CPU is idle, and one is busy" "0 100" "$(columns busy_percent <<<"$out")" 25
kill -KILL "$pid"

for target in -a --task "-p $$" "--by process"; do
	# shellcheck disable=SC2086 # a list of flags
	run "$PSTAT_READ" $target --topdown true
	check_match "$target: --topdown alone is an error" '^1 .*no topdown: .*hardware counters' "$status $err"
done

must "$PSTAT_READ" record -q -a -o "$tmp/vm.data" sleep 0.3 2>/dev/null
run "$PSTAT_READ" report --svg "$tmp/vm.svg" "$tmp/vm.data"
check_eq "a plot has what was recorded" "0 context-switches/s cpu-migrations/s page-faults/s" \
	"$status $(grep -oP '[-a-z/]+(?=, up to)' "$tmp/vm.svg" | xargs)"

run "$PSTAT_READ" -a -x, -e cycles,page-faults true
check_eq "one event of two is enough" 0 "$status"
check_eq "the other is not supported" "<not supported>" "$(counts cycles <<<"$err")"

run "$PSTAT_READ" -I 100 --interval-count 1 -e cycles
check_eq "no countable event is a failure" 1 "$status"
finish
