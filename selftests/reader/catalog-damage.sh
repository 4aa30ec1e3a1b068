#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A damaged or oversized file of the catalogue is refused by name, and one that is only saved otherwise is read.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

events=$PSTAT_CATALOG/x86/otter/pipeline.json
metrics=$PSTAT_CATALOG/x86/otter/otter-metrics.json
uncore=$PSTAT_CATALOG/x86/otter/uncore-memory.json
mapfile=$PSTAT_CATALOG/x86/mapfile.csv

restore()
{
	rm -r "$PSTAT_CATALOG"
	must cp -r "$selftests/reader/data/catalog" "$PSTAT_CATALOG"
}

# refused NAME FILE CAUSE [FLAG...]: one message names both, and nothing is counted.
refused()
{
	local flags=("${@:4}")

	[ $# -gt 3 ] || flags=(-e loads.miss -M read_bandwidth)
	count "${flags[@]}"
	check_match "$1" "^1 1 pstat-read: .*$2.*$3" "$status$out $(wc -l <<<"$err") $err"
	restore
}

otter
for file in "$events" "$metrics" "$uncore"; do
	truncate -s -30 "$file"
	refused "${file##*/} is cut short" "$file" "cut short in line [0-9]+; restore it"
	truncate -s 17M "$file"
	refused "${file##*/} is too large" "$file" "the limit is 16 MiB"
done
: >"$events"
refused "empty" "$events" "cut short"
sed -i '3s/:/;/' "$events"
refused "not JSON" "$events" "line 3 is not valid JSON"
echo '[]' >>"$events"
refused "text after its end" "$events" "not valid JSON"
echo '{ "EventName": "LOADS.MISS" }' >"$events"
refused "no list" "$events" "no list of events"
echo '[ 1 ]' >"$events"
refused "no entries" "$events" "no event or metric"
printf '[%.0s' {1..5000} >"$events"
refused "nested without end" "$events" "not valid JSON"
iconv -t UTF-16 "$selftests/reader/data/catalog/x86/otter/pipeline.json" >"$events"
refused "UTF-16" "$events" "not UTF-8"
rm "$events" && mkfifo "$events"
refused "a FIFO" "$events" "no regular file"
sed -i 's/"0xd1"/"0xdz"/' "$events"
refused "a code that is no number" "$events" 'LOADS.MISS has a wrong "EventCode"'
sed -i 's/"LOADS.HIT"/"LOADS\\u001b[2J"/' "$events"
refused "a name that is no text" "$events" 'wrong "EventName"'
sed -i 's/ \* 64 / * * 64 /' "$metrics"
refused "a formula" "$metrics" 'read_bandwidth has a wrong "MetricExpr"'
sed -i 's/tma_retiring > 0.7/tma_retiring >/' "$metrics"
refused "a threshold" "$metrics" 'wrong "MetricThreshold"' --td-level 3
sed -i 's/1MB/MB/' "$metrics"
refused "a scale" "$metrics" 'wrong "ScaleUnit"'
touch "$PSTAT_CATALOG"/x86/otter/{1..300}.json
refused "too many files" "$PSTAT_CATALOG/x86/otter" "the limit is 256 files"
rm -r "$PSTAT_CATALOG/x86/otter"
refused "no folder" "$PSTAT_CATALOG/x86/otter" "missing or empty"
sed -i 's/(E0|E1)/(E0|E1/' "$mapfile"
refused "a pattern" "$mapfile" "line 3"
sed -i 's/,v1,stoat,core//' "$mapfile"
refused "a row" "$mapfile" "line 2"
sed -i 's/[^,]*/"&"/g' "$mapfile"
refused "quoted, as by a spreadsheet" "$mapfile" "line 1"
truncate -s 17M "$mapfile"
refused "the mapfile is too large" "$mapfile" "the limit is 16 MiB"

truncate -s -30 "$uncore"
run "${reader[@]}" list
check_match "list refuses it too" "^1 pstat-read: .*$uncore" "$status $err"
truncate -s -30 "$events"
count -x, -e cycles,data_reads
check_eq "a run that needs no catalogue does not mind" "0 12000000000" "$status ${out%%,*}$err"
restore

echo '{"Ratios": "Metrics of miss_ratio"}' >"${metrics%/*}/extra-metricgroups.json"
count -j --metric-only -M miss_ratio
check_eq "the descriptions of groups that a build of perf leaves" 20 "$(values miss_ratio)$err"

sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$events" "$metrics" "$uncore" "$mapfile"
count -j --metric-only -M miss_ratio,read_bandwidth
check_eq "a byte order mark and CRLF" "20 419.4304" "$(values miss_ratio read_bandwidth)$err"
finish
