#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A damaged, cut or newer recording is named for what it is, and never becomes data.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
for n in 1 2 3 4; do steady $n $((n * n)); done | seal "$(header cs)" >whole

counts_of()
{
	report -x '|' "$@"
	counts=$(columns 2 | xargs)
}

counts_of whole
check_eq "the whole file" "0 1 3 5 7 " "$status $counts $err"
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' whole; } >saved
counts_of saved
check_eq "with CRLF and a BOM" "0 1 3 5 7 " "$status $counts $err"
sed 's/$/ \t/; $s/$/\n  /' whole >saved
counts_of saved
check_eq "with blanks after its lines" "0 1 3 5 7 " "$status $counts $err"

sed '4s/ 4 200000000/ 5 200000000/' whole >changed
counts_of changed
check_eq "a changed digit costs its line and no count" "1 1 8 7" "$status $counts"
check_match "and has a place" '^pstat-read: changed:4: .*damaged' "$err"
sed 4d whole >missing
counts_of missing
check_match "a missing line" '^1 1 8 7 .*missing:4: .*lines are missing' "$status $counts $err"
sed 4p whole >repeated
counts_of repeated
check_match "a repeated line" '^1 1 3 5 7 .*repeated:5: ' "$status $counts $err"
cat whole whole >twice
counts_of twice
check_match "two recordings in one file" '^1 1 3 5 7 .*twice:9: .*after the end' "$status $counts $err"
sed '1s/"scale":1.0/"scale":2.0/' whole >scale
counts_of scale
check_match "a changed header" '^1  .*header .*damaged' "$status $counts $err"

{ head -n 4 whole; head -c 4096 /dev/zero; } >crashed
counts_of crashed
check_match "the zeros that a crash leaves" '^0 1 3 .*cut short' "$status $counts $err"
head -n 2 whole >empty
counts_of empty
check_match "no interval at all is a failure" '^1 .*no whole interval' "$status ${err//$'\n'/ }"

sed '1s/"version":1/"version":3/' whole >newer
counts_of newer
check_match "a newer version is refused by name" '^1 .*format version 3' "$status $err"
steady 1 5 | seal "$(header cs | sed 's/"writer"/"later":[1],&/')" >extended
counts_of extended
check_eq "an unknown member is passed over" "0 5" "$status $counts"

# shellcheck disable=SC2046 # a count for each CPU
steady 1 $(seq 4096) | seal "$(cpus=$(seq -f 0.%g 4096) header cs)" >big
counts_of big
check_eq "4,096 CPUs" $((4096 * 4097 / 2)) "$counts"
cpus=$(seq -f 0.%g 8193) header cs >bigger
counts_of bigger
check_match "too many CPUs" '^1 .*limit is 8192' "$status $err"
header e{0..1024} >bigger
counts_of bigger
check_match "too many events" '^1 .*limit is 1024' "$status $err"
counts_of - < <(head -n 3 whole; tr '\0' 1 </dev/zero)
check_match "an endless line" '^1 .*line too long' "$status $err"

# short_of_memory NUMBER FILE
short_of_memory()
{
	run env LD_PRELOAD="$selftests/reader/preload/no_memory.so" NO_MEMORY_FOR="$1" \
		ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" "$PSTAT_READ" report "$2"
	check_eq "a lack of memory is no damage in ${2##*/}" "1 pstat-read: out of memory" "$status $err"
}
short_of_memory 1.0 whole
short_of_memory 100.00 "$samples/whole.json"
finish
