#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Text follows the locale; CSV and JSON do not, and keep a user's text as text.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

need_command localedef python3
must cd "$tmp"
for locale in de_DE en_US en_IN fr_FR; do
	compile_numbers $locale UTF-8 "$tmp/$locale.UTF-8"
done

# Given a LOCPATH, glibc's newlocale() leaks its copy of it.
in_locale()
{
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 LOCPATH=$tmp LC_ALL=$1.UTF-8 report "${@:2}"
}

steady 1 1234567890 20234240 | seal "$(header cs data_reads=MiB=6.103515625e-5)" >numbers
for case in 'en_US 1,234,567,890 1,235.00' 'de_DE 1.234.567.890 1.235,00' \
	'en_IN 1,23,45,67,890 1,235.00' $'fr_FR 1\u202f234\u202f567\u202f890 1\u202f235,00'; do
	IFS=' ' read -r locale count mib <<<"$case"
	in_locale "$locale" numbers
	check_eq "digits in $locale" "$count $mib" "$(sed 1d <<<"$out" | cut -d ' ' -f 2 | xargs -d '\n')"
done
in_locale en_US --no-big-num numbers
check_match "--no-big-num" ' 1234567890 cs' "$out"
in_locale en_US --metric-only numbers
check_match "the table does not group" ' 12350.0 ' "$out"
in_locale en_US --metric-only -B numbers
check_match "but with -B" ' 12,350.0 ' "$out"
for format in '-x,' -j '-x; --metric-only' '-j --metric-only'; do
	read -ra flags <<<"$format"
	report "${flags[@]}" numbers
	plain=$out
	in_locale de_DE "${flags[@]}" -B numbers
	check_eq "$format is the same in de_DE" "$plain" "$out"
done

report -x, numbers
check_eq "perf's CSV" "0.100000000,1234567890,,cs,100000000,100.00,12.346,G/sec
0.100000000,1235.00,MiB,data_reads,100000000,100.00,12350.0,MiB/s" "$out"
report -x, --summary --no-csv-summary numbers
check_match "--no-csv-summary" '^1234567890,,cs,' "$out"
report -x '\t' --timestamp numbers
check_match "--timestamp in CSV" $'G/sec\t\t2023-11-14T22:13:20.100Z$' "$out"
TZ=Asia/Tokyo report --timestamp numbers
check_match "and in text, in UTC" '^2023-11-14T22:13:20.100Z 0.100000000 ' "$out"

# Python's own parsers give the names back.
# shellcheck disable=SC1003 # JSON's escapes
steady 1 1 2 3 4 5 | seal "$(header 'a,b' 'q\"<&\\' '@sum' 'caf\u00e9' 'line\nend\u001b')" >names
run "$PSTAT_READ" report -x, names
check_eq "names in CSV" "['a,b', 'q\"<&\\\\', \"'@sum\", 'caf\\xe9', 'line\\nend\\x1b']" \
	"$(python3 -c 'import csv, sys; print(ascii([r[3] for r in csv.reader(sys.stdin)]))' <"$tmp/out")"
run "$PSTAT_READ" report -j names
check_eq "names in JSON" "['a,b', 'q\"<&\\\\', '@sum', 'caf\\xe9', 'line\\nend\\x1b']" \
	"$(python3 -c 'import json, sys; print(ascii([json.loads(r)["event"] for r in sys.stdin]))' <"$tmp/out")"
report names
check_match "no control character reaches a terminal" ' line\?end\? ' "$out"
run "$PSTAT_READ" report -x ' ' "$samples/topdown.perf-stat.txt"
check_eq "every row has as many fields, whatever the separator" "{8}" \
	"$(python3 -c 'import csv, sys; print({len(r) for r in csv.reader(sys.stdin, delimiter=" ")})' <"$tmp/out")"
check_match "a second metric has a row of its own" '^     19.9 "Light Operations" $' "$out"

for n in {1..26}; do steady "$n" "$n"; done | seal "$(header cs)" >long
report long
check_eq "text repeats its header" "1 27" "$(grep -n '^#' <<<"$out" | cut -d : -f 1 | xargs)"
report -x, --metric-only -o log long
report -x, --metric-only -o log --append long
check_eq "CSV has one header, also after --append" "53 1" "$(wc -l <log) $(grep -c ^time, log)"
report -x, --metric-only -o log --append numbers
check_match "other columns are not appended" '^1 53 .*other columns' "$status $(wc -l <log) $err"
"$PSTAT_READ" report --log-fd 7 -x, long 7>log
check_eq "--log-fd" 26 "$(wc -l <log)"
report --log-fd 77 long
check_match "a closed descriptor" '^1 .*77 is not open' "$status $err"
report -o /dev/full long
check_match "a write error" '^1 .*No space left' "$status $err"
exec 7> >(:)
wait $!
report --log-fd 7 long
check_eq "a closed pipe ends quietly" "0 " "$status $err"
finish
