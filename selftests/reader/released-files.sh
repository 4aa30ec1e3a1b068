#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report, script and diff print what the released reader printed, but for the listed corrections.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"
# shellcheck source=selftests/lib/released.sh
. "$selftests/lib/released.sh"

# each FILES ARGUMENTS...: a transcript for each list of arguments, followed by the files.
each()
{
	local arguments

	for arguments in "${@:2}"; do
		# shellcheck disable=SC2086 # lists of words
		transcribe "$arguments $1" "$PSTAT_READ" $arguments $1
	done
}

plot()
{
	"$PSTAT_READ" report --svg "$tmp/plot.svg" "$1" && cat "$tmp/plot.svg"
}

every_recording()
{
	each "$1" report 'report --summary --color' 'report -x, --summary' \
		'report -j --metric-only --summary' 'report -x, --metric-only -A' \
		'report --no-metric-only --interval-count 1 --summary' \
		'report --metric-only --per-core' 'report --td-level 1 -I 200' \
		'report --topdown -e cycles -x; --time 0,0.1'
}

every_flag()
{
	each "$1" script 'report -j' 'report -j -A --interval-count 1' 'report -x, --per-socket' \
		'report --per-die --no-metric-only' 'report -j --per-core --metric-only --timestamp' \
		'report --timestamp --summary' 'report -x| --timestamp --no-csv-summary --summary' \
		'report -B --time 0.1,' 'report -e data_reads -x, --metric-only' \
		'report -e data_writes,data_reads --summary' 'report -e instructions -j --metric-only' \
		'report -e topdown-retiring --summary' 'report -e cs' 'report -I 150' \
		'report --td-level 2 --summary'
	transcribe "report --svg $1" plot "$1"
}

comparisons()
{
	each "$1" diff 'diff -x, -c +ratio -b' 'diff -j --time 0,0.1' \
		'diff -b -x, --fail-if ipc>1 --fail-if total_mib>+5% --fail-if backend_bound<-3' \
		'diff --fail-if retiring>+5%'
}

perf_output()
{
	each "$1" report 'report -x, --summary' 'report -a -j --metric-only' 'report -a --metric-only'
}

prepare_expected
must cd "$released/recordings"
for file in *.data; do
	check_transcript "${file%.data}" every_recording "$file"
done
for name in haswell sapphirerapids alderlake; do
	check_transcript "flags-$name" every_flag $name.data
done
for pair in haswell:haswell-rows skylake-level2:sapphirerapids alderlake:icelake-modes \
	names:ratios trouble:zen4-smt; do
	check_transcript "diff-${pair%:*}" comparisons "${pair%:*}.data ${pair#*:}.data"
done
must cd "$selftests/reader/data/perf"
for file in hybrid.txt interval.perf-script.txt {intervals,whole}.{csv,json,txt} repeats.txt \
	topdown.perf-stat.txt; do
	check_transcript "perf-${file//./-}" perf_output "$file"
done
check_transcript perf-raw-events each raw-events.txt 'report -x, --metric-only' 'report -x,'
check_transcript perf-diff comparisons "whole.txt repeats.txt"
check_transcript perf-profiles each "profile-old.perf-report.txt profile-new.perf-report.txt" \
	diff 'diff -c +ratio -b -x,'
finish
