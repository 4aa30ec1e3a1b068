#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A figure that perf printed, and that the counts do not give, is kept and labelled.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

only=$forms/topdown-printed-only.txt
check_eq "level 1" "25 3 10 62 1.5 $level1" "$(figures "$level1 ipc printed" "$only")"
check_eq "per socket" "S0 31 7 17 45" "$(figures "socket $level1" "$forms/per-socket-printed.txt")"
check_eq "a part of level 1" "S0 - 7 - 45 0" \
	"$(figures "socket $level1 doubtful" "$forms/per-socket-printed.csv")"
for file in "$forms"/per-socket-printed.*; do
	run "$PSTAT_READ" report "$file"
	check_eq "${file##*/} is sound" 0 "$status$err"
	check_lacks "${file##*/}: a group is no event" TopdownL1 "$out"
done

run "$PSTAT_READ" report "$only"
check_match "the label in rows" "as perf printed +# +62.0% Backend Bound" "$out"
check_match "the verdict" "bottleneck is the back end .*62.0%" "$out"
check_match "the label of the table" "^# Taken as perf printed.*: Retiring, " \
	"$("$PSTAT_READ" report --metric-only "$only")"
check_match "the label in JSON" '"printed" : true, "metric-value" : 62.0' \
	"$("$PSTAT_READ" report -j "$only")"
check_eq "--topdown beside -e" "62 absent" "$(figures "backend_bound ipc" --topdown -e cycles "$only")"
check_eq "a user's formula" 65 "$(figures lost --metric 'lost=backend_bound+bad_speculation' "$only")"

run "$PSTAT_READ" diff -v --fail-if 'backend_bound>+26' "$forms/topdown-columns.txt" "$only"
check_eq "27 points trip a gate of 26" 3 "$status"
check_match "the label in diff" "^backend_bound .*\+27.0 +as perf printed" "$out"
run "$PSTAT_READ" diff -v --fail-if 'backend_bound>+27' "$forms/topdown-columns.txt" "$only"
check_eq "but not one of 27" 0 "$status"
run "$PSTAT_READ" diff -v --fail-if 'backend_bound>+8' "$samples/topdown.perf-stat.txt" "$only"
check_match "printed meets computed" "^3 .*backend_bound .*\+8.8 +as perf printed in new" \
	"$status $(grep -m 1 ^backend_bound <<<"$out")"

sed 's/tma_retiring/& (2.00%)/' "$only" >"$tmp/thin"
run "$PSTAT_READ" diff -v --fail-if 'backend_bound>90' "$tmp/thin" "$tmp/thin"
check_match "shares of 2% of the time" "^1 .*it is doubtful" "$status $(grep -w error <<<"$out")"

for format in "" "-x," "-j"; do
	for file in "$only" "$forms/atom-named-events.txt" "$forms/per-socket-printed.txt" \
		"$forms/topdown-columns.txt" "$tmp/thin"; do
		must "$PSTAT_READ" report ${format:+"$format"} -o "$tmp/own" "$file"
		check_eq "our '$format' of ${file##*/}" "$(figures "pmu $level1 doubtful" "$file")" \
			"$(figures "pmu $level1 doubtful" "$tmp/own")"
	done
done

# perf names a group only the first time. The second interval has three times the cycles.
cat >"$tmp/intervals.txt" <<EOT
     1.000000000      4,096,000,000      cycles
     1.000000000             TopdownL1                 #     20.0 %  tma_backend_bound
     1.000000000                                                  #     80.0 %  tma_retiring
     2.000000000     12,288,000,000      cycles
     2.000000000                                                  #     60.0 %  tma_backend_bound
     2.000000000                                                  #     40.0 %  tma_retiring
EOT
cat >"$tmp/intervals.csv" <<EOT
1.000000000,4096000000,,cycles,1000000000,100.00,,
1.000000000,,1000000000,100.00,,,,TopdownL1
1.000000000,,,,,,20.0,%  tma_backend_bound
1.000000000,,1000000000,100.00,,,80.0,%  tma_retiring
2.000000000,12288000000,,cycles,1000000000,100.00,,
2.000000000,,1000000000,100.00,,,60.0,%  tma_backend_bound
2.000000000,,1000000000,100.00,,,40.0,%  tma_retiring
EOT
times='"event-runtime" : 1000000000, "pcnt-running" : 100.00'
cat >"$tmp/intervals.json" <<EOT
{"interval" : 1.000000000, "counter-value" : "4096000000.000000", "unit" : "", "event" : "cycles", $times}
{"interval" : 1.000000000, $times, "metricgroup" : "TopdownL1"}
{"interval" : 1.000000000, "metric-value" : "20.000000", "metric-unit" : "%  tma_backend_bound"}
{"interval" : 1.000000000, $times, "metric-value" : "80.000000", "metric-unit" : "%  tma_retiring"}
{"interval" : 2.000000000, "counter-value" : "12288000000.000000", "unit" : "", "event" : "cycles", $times}
{"interval" : 2.000000000, $times, "metric-value" : "60.000000", "metric-unit" : "%  tma_backend_bound"}
{"interval" : 2.000000000, $times, "metric-value" : "40.000000", "metric-unit" : "%  tma_retiring"}
EOT
for file in "$tmp"/intervals.*; do
	check_eq "${file##*/}: the total is weighted by cycles" $'80 20\n40 60\n50 50' \
		"$(figures "retiring backend_bound" --summary "$file" 2>&1)"
done

must "$PSTAT_READ" report --svg "$tmp/plot" "$tmp/intervals.txt"
check_match "the label of a plot" "slots \(%\), as perf printed" "$(<"$tmp/plot")"

block "$tmp/cpus" <<EOT
CPU0         4,096,000,000      cycles
CPU1        12,288,000,000      cycles
CPU0                TopdownL1                 #     20.0 %  tma_backend_bound
CPU1                                          #     60.0 %  tma_backend_bound
EOT
check_eq "per CPU" $'CPU0 20\nCPU1 60' "$(figures "cpu backend_bound" "$tmp/cpus")"
check_eq "their sum" "50 0" "$(figures "backend_bound doubtful" -a "$tmp/cpus")"
sed -i /cycles/d "$tmp/cpus"
check_eq "without cycles, a sum is doubtful" 1 "$(figures doubtful -a "$tmp/cpus")"
check_eq "and each CPU is not" $'0\n0' "$(figures doubtful "$tmp/cpus")"

block "$tmp/hybrid" <<EOT
         1,000,000      cpu_core/cycles/u
           400,000      cpu_atom/cycles/u
             TopdownL1 (cpu_core)                 #     30.1 %  tma_backend_bound
             TopdownL2 (cpu_core)                 #     12.5 %  tma_memory_bound
                                                  #      4.5 %  tma_branch_mispredicts
             TopdownL1 (cpu_atom)                 #     44.4 %  tma_backend_bound      ( +-  0.50% )  (50.00%)
EOT
check_eq "each PMU has its own, on both levels" $'cpu_core 30.1 12.5 4.5\ncpu_atom 44.4 - -' \
	"$(figures "pmu backend_bound memory_bound branch_mispredict" "$tmp/hybrid")"

cat >"$tmp/repeats" <<EOT
6000,,cycles,0.50%,1000000000,100.00,,
,0.50%,1000000000,100.00,,,,TopdownL1
,,,,,62.0,%  tma_backend_bound
EOT
check_eq "perf -r gives a share no spread" "62 -" \
	"$(figures "backend_bound backend_bound_stddev" "$tmp/repeats")"

block "$tmp/vendor" <<EOT
               100      topdown-retiring                 #     11.0 %  tma_retiring
               200      topdown-bad-spec
               300      topdown-fe-bound
               400      topdown-be-bound                 #     25.5 %  tma_memory_bound
             1,000      MEMORY_ACTIVITY.STALLS_L3_MISS   #      3.5 %  tma_dram_bound
                                                  #     -0.4 %  tma_l2_bound
                                                  #     0.67 CPI
                                                  # 123456789012.00 Instructions
             2,000      instructions                     #    2.00  insn per cycle
EOT
check_eq "counts come first, and the rest is kept" "10 25.5 3.5 -0.4 0.67 123456789012 2" \
	"$(figures "retiring memory_bound tma_dram_bound tma_l2_bound cpi perf_instructions ipc" \
		"$tmp/vendor")"
check_eq "a user's id wins" 4000 "$(figures cpi --metric 'cpi=2*instructions' "$tmp/vendor")"
run "$PSTAT_READ" diff -v --fail-if 'tma_dram_bound>3' "$tmp/vendor" "$tmp/vendor"
check_eq "a gate on a vendor's metric" 3 "$status"

block "$tmp/old" <<EOT
             1,000      uops_retired.retire_slots #     0.25 Retiring
                                                  #     0.62 Backend_Bound
               500      cache-misses              #    0.000 % of all cache refs
EOT
check_eq "older perf's fractions, and its zero for no ratio" "25 62 absent" \
	"$(figures "retiring backend_bound cache_miss_rate" "$tmp/old")"

echo '2.00,msec,task-clock,2000000,100.00,0.002,CPUs utilized' >"$tmp/asleep"
run "$PSTAT_READ" report "$tmp/asleep"
check_match "what is left out is named" "CPUs utilized is left out: add -e duration_time" "$err"
finish
