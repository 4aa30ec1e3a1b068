#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The vendor's metrics, groups and tree give their formulas' figures, live and from a recording.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

shares=(retiring bad_speculation frontend_bound backend_bound memory_bound core_bound tma_l1_bound
	tma_dram_bound tma_divider tma_ferry_full)

# The tree in $out, with a ';' for each line and a '.' for each level.
tree()
{
	sed -n '/Backend Bound  /,/^$/ { /^$/d; s/^ //; :a; s/^\(\.*\)  /\1./; ta; s/  */ /g; p }' <<<"$out" |
		paste -s -d ';'
}

otter
count -j --metric-only -M miss_RATIO,read_bandwidth,misses_per_%_kernel
check_eq "metrics, in lower case and in their units" "20 419.4304 2000" \
	"$(values miss_ratio read_bandwidth misses_per_%_kernel)"
count -j --metric-only -M tma_memory_bound,tma_dram_bound
check_eq "levels 1 and 2 keep our ids" "45 - 40 -" "$(values memory_bound tma_memory_bound tma_dram_bound retiring)"
count -j --metric-only -M topdownl3
check_eq "a group" "- - - - - - 15 40 2 -" "$(values "${shares[@]}")"
count -j --metric-only -M core_bound
check_eq "our own id finds the vendor's formula" 15 "$(values core_bound)"
count -j --metric-only -M x --metric 'x=tma_memory_bound + miss_ratio + loads.hit'
check_eq "--metric sees them as they are printed" 24065 "$(values x)"
count -j --metric-only -M Memory
check_eq "a group goes on without what is not there" "0 419.4304 0 -" \
	"$status $(values read_bandwidth imc_ticks home_ticks)"
check_match "and says so" 'cannot count the metric home_ticks: .*PMU uncore_cha' "$err"
count -M tma_sampled
check_match "a metric that is named does not" '^1 .*LOADS.MISS:R is a sampled latency' "$status $err"
count -M cachse
check_match "the nearest group" "^2 .*did you mean 'caches'" "$status $err"
count -M read_bandwidth
check_match "text has a line for each" '^ read_bandwidth +419.430 MB/s$' "$out"

for level in "1 25 5 10 60 - - - - - -" "3 25 5 10 60 45 15 15 40 2 -" "6 25 5 10 60 45 15 15 40 2 30"; do
	count -j --metric-only --td-level "${level%% *}"
	check_eq "--td-level ${level%% *}" "${level#* }" "$(values "${shares[@]}")"
done
check_match "what is left out is named" 'left out: topdown level 5 \(.* only 4 levels .*tma_sampled' "$err"
check_lacks "the events give no columns of their own" '(slots|stalls)\..*_per_s' "${out,,}"

count --td-level 3
check_eq "the tree" "Backend Bound 60.0% <;.Memory Bound 45.0% <;..DRAM Bound 40.0% < loads wait for main memory;\
..L1 Bound 15.0%;.Core Bound 15.0%;..Divider 2.0%;Retiring 25.0%;Frontend Bound 10.0%;Bad Speculation 5.0%" "$(tree)"
check_match "the verdict" '^ The main bottleneck is DRAM Bound \(40.0%\): loads wait for main memory, at 500.0 MiB/s\.$' "$out"
count --td-level 4
check_match "a node that we have no words for" 'is Ferry Full \(30.0%\): it estimates how often the ferry is full, at' "$out"
count --td-level 3 -e cs
check_match "rows are followed by the tree" '^     DRAM Bound +40.0%  <' "$out"
count --td-level 3 --per-socket
check_eq "a tree for each scope" "S0: DRAM S1: DRAM" "$(grep -oP '^ +\K(S.:|DRAM)' <<<"$out" | xargs)"

for flags in '' '-x,' '-j --metric-only' '--per-socket'; do
	# shellcheck disable=SC2086 # a list of words
	{
		run "${reader[@]}" record -a -o deep.data --log-fd 1 --td-level 3 $flags true
		live=$out
		run env PSTAT_CATALOG=/none "$PSTAT_READ" report $flags deep.data
	}
	check_eq "'$flags' replays the same without a catalogue" "0 $live" "$status $out$err"
done
run env PSTAT_CATALOG=/none "$PSTAT_READ" report -j --metric-only -M TopdownL3,tma_memory_bound deep.data
check_eq "and keeps the vendor's names and groups" "- - - - 45 - 15 40 2 -" "$(values "${shares[@]}")"
run "$PSTAT_READ" report -j --metric-only --td-level 2 deep.data
check_eq "report shows fewer levels" "25 5 10 60 45 15 - - - -" "$(values "${shares[@]}")"

must "${reader[@]}" record -q -a -o events.data -e loads.miss,loads.hit true
mv "$PSTAT_CATALOG" moved
run "$PSTAT_READ" report --catalog moved -j --metric-only -M miss_ratio events.data
check_eq "report computes a metric afterwards" 20 "$(values miss_ratio)"
run "$PSTAT_READ" diff --catalog moved -M miss_ratio --fail-if 'miss_ratio>19' events.data events.data
check_eq "and so does diff" 3 "$status"
run "$PSTAT_READ" report -M miss_ratio events.data
check_match "but not without the catalogue" "^1 .*need the catalogue" "$status $err"
printf '1,,LOADS.MISS,1000,100.00,,\n3,,LOADS.HIT,1000,100.00,,\n' >perf.csv
run "$PSTAT_READ" report --catalog moved -M miss_ratio perf.csv
check_match "perf's output names no CPU" '^1 .*set PERF_CPUID' "$status $err"
run env PERF_CPUID=GenuineIntel-6-E1 "$PSTAT_READ" report --catalog moved -j --metric-only -M miss_ratio perf.csv
check_eq "so the user does" 25 "$(values miss_ratio)"
mv moved "$PSTAT_CATALOG"

rate 0x420 2200000000 4
count --td-level 4
check_eq "a node out of range is doubtful, with all below it, and its siblings are not" \
	"Backend Bound 60.0% <;.Memory Bound 45.0% <;..DRAM Bound 110.0% (doubtful);...Ferry Full 30.0% (doubtful);\
..L1 Bound 15.0% < loads wait although they hit the L1 cache" "$(tree | cut -d ';' -f 1-5)"
check_match "and is not the verdict" 'bottleneck is L1 Bound \(15.0%\): [^,]*\.$' "$out"
must "${reader[@]}" record -q -a -o wild.data --td-level 3 true
run "$PSTAT_READ" diff --fail-if 'tma_dram_bound>200' deep.data wild.data
check_eq "nor does a gate pass on it" 1 "$status"
rate 0x120 1000000000 4
count --td-level 4
check_match "the path ends above the nodes that are within their thresholds" \
	'bottleneck is memory \(Memory Bound, 45.0% of slots\)' "$out"
finish
