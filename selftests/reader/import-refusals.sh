#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What cannot be read is named, with its place and the fix, and never becomes data.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

# refused NAME REGEX: of $tmp/file
refused()
{
	run "$PSTAT_READ" report "$tmp/file"
	check_eq "$1: fails, and prints nothing" 1 "$status$out"
	check_match "$1: the message" "$2" "$err"
}

# warned NAME REGEX: $tmp/file is reported, but no gate passes on it.
warned()
{
	run "$PSTAT_READ" diff --fail-if 'cycles<0' "$tmp/file" "$tmp/file"
	check_eq "$1: a gate fails" 1 "$status"
	run "$PSTAT_READ" report -x '|' "$tmp/file"
	check_match "$1: the warning" "$2" "$err"
}

printf 'PERFILE2\150\0\0\0' >"$tmp/file"
refused "perf.data" "perf script -i $tmp/file"
iconv -t UTF-16 "$samples/whole.txt" >"$tmp/file"
refused "UTF-16" "iconv -f UTF-16"
gzip -c "$samples/whole.txt" >"$tmp/file"
refused "gzip" "compressed"
: >"$tmp/file"
refused "an empty file" "empty"
printf '42 files copied\n1,2,3\n' >"$tmp/file"
refused "other text" "holds no counts"
run "$PSTAT_READ" report -I 100 "$samples/profile-old.perf-report.txt"
check_match "a profile has no intervals" "^1 .*is a profile" "$status $err"
sed 's/, "/,\n  "/g' "$samples/whole.json" >"$tmp/file"
refused "indented JSON" "one object to a line"
paste -s -d , "$samples/whole.json" >"$tmp/file"
refused "JSON on one line" "one object to a line"

sed 's/12,345/12.345/' "$samples/whole.txt" >"$tmp/file"
refused "12.345 beside decimal points" "file:5: 12.345 is ambiguous"
counts "$tmp/file" 1,234 "MiB  uncore_imc/data_reads/"
refused "1,234 MiB" "file:2: 1,234 is ambiguous"
cat "$samples/whole.txt" "$samples/repeats.txt" >"$tmp/file"
refused "two commands" "another command"
cat "$samples/whole.txt" "$samples/intervals.txt" >"$tmp/file"
refused "totals, then intervals" "file of its own"

yes 1,,cycles,1,100.00,, | head -n 1025 >"$tmp/file"
refused "too many events" "limit is 1024"
seq -f 'CPU%g,1,,cycles,1,100.00,,' 0 8192 >"$tmp/file"
refused "too many CPUs" "limit is 8192"
sed -i '$d' "$tmp/file"
check_eq "8192 CPUs" 8192 "$(total "$tmp/file" cycles)"
head -c 2000000 /dev/zero | tr '\0' 7 >"$tmp/file"
refused "a long line" "limit is 1048576"
counts "$tmp/file" 1 "$(printf 'x%.0s' {1..1025})"
refused "a long name" "limit is 1024"

for count in 12,,345 12,34x 1,23,4 99999999999999999999 '12 34' 1.2E+04 -12; do
	sed "s/12,345/$count/" "$samples/whole.txt" >"$tmp/file"
	warned "a count of $count" "file:5: cannot read"
	check_lacks "a count of $count: no row" page-faults "$out"
done
sed 's/^12345/1.2E+44/' "$samples/whole.csv" >"$tmp/file"
warned "an exponent beyond 64 bits" "file:2: cannot read"
sed '2s/"unit.*//' "$samples/whole.json" >"$tmp/file"
warned "half an object" "file:2: cannot read"
sed 6d "$samples/intervals.txt" >"$tmp/file"
warned "a row is missing" "file:8: .* 3 of the 4 rows"
head -n 9 "$samples/whole.txt" >"$tmp/file"
warned "no elapsed time" "cut short"
head -n -1 "$samples/intervals.txt" >"$tmp/file"
warned "the last row is missing" "cut short"
check_eq "a missing row is absent, not 0" "500 1500" "$(grep '|S1|.*cycles' <<<"$out" | cut -d '|' -f 4 | xargs)"

sed 's/97014312/ 7014312/' "$samples/interval.perf-script.txt" >"$tmp/file"
run "$PSTAT_READ" report "$tmp/file"
check_match "a dump that counts backwards" "^1 .*file:6: .*damaged" "$status $err"

# Wherever the last row is cut, its count comes back whole or not at all.
for sample in intervals.{txt,csv,json}; do
	wrong=
	for ((cut = 1; cut < $(tail -n 1 "$samples/$sample" | wc -c); cut++)); do
		head -c -$cut "$samples/$sample" >"$tmp/file"
		run "$PSTAT_READ" diff -x , --fail-if 'cycles<0' "$tmp/file" "$tmp/file"
		[[ $status$out == 0*,12004500,* || $status$out == 1*,12002000,* ]] || wrong+=" $cut"
	done
	check_eq "$sample, cut in its last row" "" "$wrong"
done
finish
