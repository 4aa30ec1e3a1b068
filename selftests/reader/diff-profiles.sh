#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff compares two perf report profiles by shared object and symbol.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

old=$samples/profile-old.perf-report.txt new=$samples/profile-new.perf-report.txt

# compare ARGUMENT...: the table and any message, with single blanks.
compare()
{
	"$PSTAT_READ" diff "$@" 2>&1 | sed 's/^ *//; s/  */ /g'
}

ratios="\
Baseline Ratio Shared Object Symbol
80.02% old [.] only_in_baseline
19.64% 0.69 [kernel.kallsyms] [k] clear_page
0.30% 0.17 [kernel.kallsyms] [k] mm_alloc
0.04% 0.20 [kernel.kallsyms] [k] kmem_cache_alloc"
check_eq "-c ratio -b" "$ratios" "$(compare -c ratio -b "$old" "$new")"
check_eq "-c +ratio -b" "Symbol clear_page kmem_cache_alloc mm_alloc only_in_baseline" \
	"$(compare -c +ratio -b "$old" "$new" | awk '{ print $NF }' | xargs)"
check_eq "deltas are in points" "\
Baseline Delta Shared Object Symbol
19.64% +7.46% [kernel.kallsyms] [k] clear_page
0.30% -0.20% [kernel.kallsyms] [k] mm_alloc
0.04% -0.02% [kernel.kallsyms] [k] kmem_cache_alloc
80.02% old [.] only_in_baseline
new [.] only_in_new" "$(compare -c +delta "$old" "$new")"
check_match "CSV" '^,72\.780000,,new,only_in_new,cache-misses$' "$(compare -x , "$old" "$new")"

# 27.10% of 5,000,000 over 19.64% of 10,000,000.
sed -E 's/ +Period//; s/% +[0-9]+/%/' "$new" >"$tmp/new"
check_match "without a Period column" '^19\.64% 0\.69 .*clear_page' "$(compare -c ratio "$old" "$tmp/new")"
sed -i '/Event count/d' "$tmp/new"
check_match "and without an event count" '^19\.64% \[kernel' "$(compare -c ratio "$old" "$tmp/new")"

sed '1s/^/\xef\xbb\xbf/; s/$/\r/; s/27\.10/27,10/' "$new" >"$tmp/new"
check_eq "a BOM, CRLF and a comma, on a pipe" "$ratios" "$(compare -c ratio -b "$old" - < <(cat "$tmp/new"))"
sed -E '/^# \.\./d; s/([^ ])  +/\1;/g' "$new" >"$tmp/new"
check_eq "perf report -t" "$ratios" "$(compare -c ratio -b "$old" "$tmp/new")"

graph=$samples/callgraph.perf-report.txt
check_eq "Self, summed over commands, without the call graph" "\
Baseline Delta Shared Object Symbol
60.00% 0.00% bench [.] copy
35.00% 0.00% bench [.] std::map<int, long>::find
5.00% 0.00% bench [.] main" "$(compare "$graph" "$graph")"

run "$PSTAT_READ" report -x '|' "$graph"
check_eq "report lists one profile" "0 overhead symbol 60.000000 copy" "$status $(columns 1,3 | head -n 2 | xargs)"

cat "$old" "$graph" >"$tmp/old"
cat "$graph" "$new" >"$tmp/new"
run compare -c ratio "$tmp/old" "$tmp/new"
check_match "several events: the first" '^19\.64% 0\.69 .*clear_page cache-misses$' "$out"
check_match "several events: the second" '^5\.00% 1\.00 .*main cycles:P$' "$out"
check_match "another event" 'event differs' "$(compare "$old" "$graph")"

sed 's/only_in_new/größe\xff/' "$new" >"$tmp/new"
check_match "a name that is not all UTF-8" 'größe\?$' "$(compare "$old" "$tmp/new")"
sed 's/5100/51x0/' "$new" >"$tmp/new"
check_match "a bad row" 'new:9: cannot read' "$(compare "$old" "$tmp/new")"
sed "s/of event '/of events 'cycles, /" "$new" >"$tmp/new"
check_match "a group" 'no-group' "$(compare "$old" "$tmp/new")"
sed "s/only_in_new/f($(printf 'long, %.0s' {1..20})int)/" "$new" >"$tmp/new"
on_terminal 80 "$PSTAT_READ" diff "$old" "$tmp/new"
check_match "a long symbol is whole" 'int\)$' "$screen"
check_lacks "and fits a terminal" '^.{81}' "$screen"
run "$PSTAT_READ" diff "$old" "$samples/whole.txt"
check_match "a profile and counts" '^1 .*two of a kind' "$status $err"
run "$PSTAT_READ" diff --fail-if 'ipc<1' "$old" "$new"
check_eq "a gate does not pass on profiles" 1 "$status"
finish
