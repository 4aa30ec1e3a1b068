#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff sets two runs' totals and metrics side by side, and invents no figure.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

old=$tmp/old new=$tmp/new
counts "$old" 1000 cycles 2000 instructions 0 cpu-migrations 50 cs 7 only-old \
	"<not counted>" branches 100.00 "MiB  uncore_imc/data_reads/"
elapsed=2.000000000 counts "$new" 9 only-new 150.00 "MiB  pstat_uncore/data_reads/" 1500 instructions \
	1100 cycles 4 cpu-migrations 10 context-switches 5 branches

# compare FIELDS OPTION...: of the events' rows.
compare()
{
	"$PSTAT_READ" diff -x , "${@:2}" "$old" "$new" | grep ,event, | cut -d , -f "$1" | xargs
}

check_eq "deltas, in the baseline's order, matched by meaning" \
	"cycles,100 instructions,-500 cpu-migrations,4 cs,-40 only-old, branches, uncore_imc/data_reads/,50.000000 only-new," \
	"$(compare 1,5)"
check_eq "no ratio of zero or of nothing" \
	"1000,1.100000 2000,0.750000 0, 50,0.200000 7, , 100.000000,1.500000 ," "$(compare 3,5 -c ratio)"
check_eq "+delta sorts by size" "instructions cycles uncore_imc/data_reads/ cs cpu-migrations only-old branches only-new" \
	"$(compare 1 -c +delta)"
check_eq "+ratio with -b" "uncore_imc/data_reads/ cycles instructions cs cpu-migrations only-old branches" \
	"$(compare 1 -c +ratio -b)"

run "$PSTAT_READ" diff -v "$old" "$new"
check_eq "status and warnings" 0 "$status$err"
check_match "elapsed" '^elapsed +s +1\.0+ +2\.0+ +\+1\.0+ +\+100\.00%$' "$out"
check_match "a metric" '^ipc +2\.00 +1\.36 +-0\.64 +-31\.82%$' "$out"
check_match "a zero baseline" '^cpu-migrations +0 +4 +\+4$' "$out"
check_match "one side only" '^only-old +7 +only in baseline$' "$out"
check_match "not counted" '^branches +5 +not counted in baseline$' "$out"

run "$PSTAT_READ" diff -j - "$new" <"$old"
check_match "JSON, from standard input" \
	'^\{"name" : "only-new", "unit" : "", "old" : null, "new" : 9, "delta" : null, "percent" : null, ' "$out"

counts "$old" 18446744073709551615 cycles 1 'a"b,<c>'
counts "$new" 18446744073709551614 cycles 1 'a"b,<c>'
run "$PSTAT_READ" diff -x , "$old" "$new"
check_match "large counts are exact" '^cycles,,18446744073709551615,18446744073709551614,-1,' "$out"
check_match "a name is quoted" '^"a""b,<c>",' "$out"

counts "$old" 10.00 "MiB  uncore_imc_0/cas_count_read/" 10.00 "MiB  uncore_imc_1/cas_count_read/" 5 cycles:u
counts "$new" 20.00 "MiB  uncore_imc/cas_count_read/" 5 cycles
check_eq "a part is not matched with the whole" \
	"uncore_imc_0/cas_count_read/, uncore_imc_1/cas_count_read/, cycles:u, uncore_imc/cas_count_read/, cycles," \
	"$(compare 1,5)"

# The errors are 10 and 10, so the noise reaches 2 x 14.1.
runs=5 counts "$old" 1000 "cycles ( +- 1.00% )" 1000 "branches ( +- 1.00% )"
runs=5 counts "$new" 1025 "cycles ( +- 0.98% )" 1035 "branches ( +- 0.97% )"
check_eq "within the noise" "cycles,true branches,false" "$(compare 1,7)"
run "$PSTAT_READ" diff -v "$old" "$new"
check_match "within the noise, in text" '^cycles .*within noise$' "$out"

run "$PSTAT_READ" diff -x , --time 0.5,1 "$samples"/intervals.{txt,csv}
check_match "--time" '^cycles,,4001500,4001500,0,' "$out"

workload=./other counts "$new" 1 cycles
run "$PSTAT_READ" diff -v "$old" "$new"
check_match "another command" "^0 .*command differs: './bench' in .*'./other' in" "$status $err"
workload="CPU(s) 0-3" counts "$old" 1 cycles
workload="system wide" counts "$new" 1 cycles
run "$PSTAT_READ" diff -v "$old" "$new"
check_match "other CPUs" "CPU list differs: 0-3 in .*all in" "$err"

for words in "$old" "-c wdiff $old $new" "-x, -j $old $new" "- -" "--tiem 1,2 $old $new"; do
	# shellcheck disable=SC2086 # a list of words
	run "$PSTAT_READ" diff $words
	check_eq "usage: ${words//$tmp/}" 2 "$status$out"
done
run "$PSTAT_READ" diff -v "$old" "$tmp/none"
check_match "a missing file" "^1 .*none: No such file" "$status $err"
"$PSTAT_READ" diff "$old" "$old" >/dev/full 2>"$tmp/err"
check_eq "a write error" 1 $?
finish
