#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --by on this machine's own kernel: brief lives, threads, odd names, lost records and replays.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_command perf
must cd "$tmp"
# A reader that other tests starve would lose records.
renice -n -10 $$ >/dev/null
rows=(-j --no-metric-only -e page-faults)

# More end than are kept apart, and in one interval.
run "$PSTAT_READ" record -a -o brief.data --by process --limit 0 "${rows[@]}" -- \
	perf stat -j -o perf.json -e page-faults -- "$tenant" brief spawn 1500 100
live=$(grep '^{' <<<"$err")
check_eq "each brief process has its row" 1500 "$(count_of page-faults '"brief.child"' <<<"$live" | wc -l)"
check_near "and with their parent's, those add up to perf's count" "$(count_of page-faults '' <perf.json)" \
	"$(grep -E '"brief(.child)?"' <<<"$live" | count_of page-faults '' | sum)" 2%
run "$PSTAT_READ" report --limit 0 "${rows[@]}" -e cpu-clock brief.data
check_eq "a replay prints the same" "$live" "$out"
machine=$("$PSTAT_READ" report -a "${rows[@]}" brief.data | count_of page-faults '')
check_eq "all rows add up to the machine's count" "$machine" "$(count_of page-faults '' <<<"$live" | sum)"
run "$PSTAT_READ" report --limit 3 "${rows[@]}" brief.data
check_eq "--limit 3 leaves five rows" 5 "$(count_of page-faults '' <<<"$out" | wc -l)"
check_eq "which still add up" "$machine" "$(count_of page-faults '' <<<"$out" | sum)"
run "$PSTAT_READ" report --limit 3 -I 200 "${rows[@]}" brief.data
check_eq "and so do the intervals" "$machine" "$(count_of page-faults '' <<<"$out" | sum)"
run "$PSTAT_READ" report --limit 0 --sort page_faults_per_s -j brief.data
rates=$(pick page_faults_per_s '' <<<"$out")
check_eq "--sort puts the largest first" "$(sort -rg <<<"${rates:-none}")" "$rates"

run "$PSTAT_READ" record -z -o threads.data -I 50 --summary --by thread "${rows[@]}" -- \
	sh -c "sleep 0.2 | '$tenant' crew threads 3000 7000"
live=$(grep '^{' <<<"$err")
check_near "each thread has its own count" "3000 7000" \
	"$(grep -v interval <<<"$live" | count_of page-faults '"crew.' | sort -n)" 3%
check_eq "a compressed recording replays the same" "$live" \
	"$("$PSTAT_READ" report --summary "${rows[@]}" -e cpu-clock threads.data 2>/dev/null)"

name=$'=a,"b\e[31m\n<\xff'
must "$PSTAT_READ" record -q -o odd.data --by process -- "$tenant" "$name" touch 20000
run "$PSTAT_READ" report odd.data
check_match "in text, what cannot be printed is a '?'" ' =a,"b\?\[31m\?<\?( |$)' "$out"
run "$PSTAT_READ" report -x, odd.data
check_match "CSV quotes a name, and no spreadsheet runs it" ',"'\''=a,""b\?\[31m\?<\?",' "$out"
run "$PSTAT_READ" report -j odd.data
check_match "JSON escapes it" '"comm" : "=a,\\"b\\u001b\[31m\\n<\?"' "$out"
for flags in --no-metric-only '--no-metric-only -x,'; do
	# shellcheck disable=SC2086 # a list of flags
	run "$PSTAT_READ" report $flags odd.data
	check_match "$flags: rows do the same" 'b\?\[31m\?<\?-[0-9]+' "$out"
done

# A ring has room for fewer switches than these.
# shellcheck disable=SC2016 # for that shell
run "$PSTAT_READ" -a --by process -j -o lost.json -- \
	sh -c 'kill -STOP $PPID; "$0" player bounce 20000; kill -CONT $PPID' "$tenant"
check_match "lost records are reported" 'records of context switches were lost' "$err"
check_eq "and every figure is marked" true "$(pick doubtful '' <lost.json | sort -u)"

# The line that brings the first child is lost.
sed '0,/^T .*"brief.child"/s/^T \(.*"brief.child"\)/T 0\1/' brief.data >damaged.data
run "$PSTAT_READ" report --limit 0 "${rows[@]}" damaged.data
check_eq "a damaged line costs one owner, and is an error" "1 1499" \
	"$status $(count_of page-faults '"brief.child"' <<<"$out" | wc -l)"

run "$PSTAT_READ" report --by cgroup brief.data
check_match "another kind was not recorded" "^1 .*take 'record --by cgroup'" "$status $err"
run "$PSTAT_READ" report --sort cpus_utilised brief.data
check_match "a wrong --sort gets a hint" '^2 .*try cpus_utilized' "$status $err"
check_eq "script lists only the CPUs" 0 "$("$PSTAT_READ" script brief.data | grep -c '^ *-1')"
finish
