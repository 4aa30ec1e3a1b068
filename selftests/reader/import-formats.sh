#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each form of perf's output gives its counts, and the metrics that follow from them.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

for format in txt csv json; do
	run "$PSTAT_READ" report -x '|' "$samples/whole.$format"
	check_eq "$format: counts and shares of time, not scaled again" "\
4321.50 task-clock 100.00
12345 page-faults 100.00
8643000000 cycles 80.00
12964500000 instructions 60.00
3241125000 stalled-cycles-backend 60.00
<not supported> iTLB-loads 100.00
<not counted> branches 0.00
6400.25 uncore_imc/data_reads/ 100.00
1599.75 uncore_imc/data_writes/ 100.00
987 cpu/event=0x3c,umask=0x1/ 100.00" "$(columns 1,3,5)$err"
	check_near "$format: elapsed, GHz, IPC and MiB/s" "2 2 1.5 4000" \
		"$(for id in elapsed ghz ipc mib_per_s; do total "$samples/whole.$format" $id; done)" 0

	file=$samples/intervals.$format
	run "$PSTAT_READ" report -x '|' "$file"
	check_eq "$format: intervals keep the file's grain" \
		"1000.50 S0 2000000 S0 20.00 S1 500 S1" "$(columns 4,2 | head -n 4 | xargs)$err"
	run "$PSTAT_READ" report -x '|' -I 1000 -e cycles "$file"
	check_eq "$format: -I merges them" "6000000 2000 6000000 2500" "$(columns 4 | xargs)"
	check_near "$format: sockets and intervals add up" "12004500 9120.75 1.5018" \
		"$(total "$file" cycles) $(total "$file" read_mib) $(total "$file" elapsed)" 0
done

run "$PSTAT_READ" report -x '|' - < <(cat "$samples/whole.csv")
check_match "a pipe" '^12345 page-faults$' "$(columns 1,3)"

run "$PSTAT_READ" report -x '|' "$samples/repeats.txt"
check_eq "-r keeps the noise and the share of time" "40000000000 1.00% 40.00" \
	"$(columns 1,4,6 | head -n 1)$err"
run "$PSTAT_READ" report "$samples/repeats.txt"
check_match "-r keeps the noise of the elapsed time" ' 10\.0+ \+- 0\.20* seconds' "$out"
printf '%s\n' 1000,,cycles,1.50%,900,100.00,, 500,,instructions,900,100.00,2.50%,, >"$tmp/file"
run "$PSTAT_READ" report -x '|' "$tmp/file"
check_eq "-r in CSV, in either column" "1000 1.50% 500 2.50%" "$(columns 1,4 | xargs)"
run "$PSTAT_READ" report "$tmp/file"
check_lacks "no number of runs is made up" '[0-9] runs' "$out"

check_near "a hybrid part has metrics per PMU" "2 0.5" "$(total "$samples/hybrid.txt" ipc)" 0
run "$PSTAT_READ" report -x '|' "$samples/hybrid.txt"
check_eq "a metric group's lines are no rows" "100.00 100.00 100.00 100.00" "$(columns 5 | xargs)$err"

counts "$tmp/file" 10 branches 20 branches 20 branches
check_eq "rows of one name stay apart" "10 20 20" "$(total "$tmp/file" branches)"

counts "$tmp/file" 1000 topdown-total-slots 3000 topdown-slots-issued 2500 topdown-slots-retired \
	9000 topdown-fetch-bubbles 100 $'topdown-recovery-bubbles  #  60.0% bad \nspeculation'
run "$PSTAT_READ" report "$tmp/file"
check_match "impossible shares are marked" '900\.0%.*Frontend Bound.*doubtful' "$out"
check_eq "and their counts kept, with the lines wrapped" 100 "$(total "$tmp/file" topdown-recovery-bubbles)"

for summary in "         summary," ""; do
	{ cat "$samples/intervals.csv"; echo "${summary}S0,4,12000000,,cycles,6007200000,100.00,,"; } >"$tmp/file"
	check_eq "a summary row '$summary' is not added again" 12004500 "$(total "$tmp/file" cycles)"
done

tail -n +2 "$samples/intervals.txt" >"$tmp/file"
check_eq "intervals without their header" "$(totals "$samples/intervals.txt")" "$(totals "$tmp/file")"
sed 's/^     /    9/' "$samples/intervals.txt" >"$tmp/file"
check_near "the tail of a log does not reach back to zero" 1.5018 "$(total "$tmp/file" elapsed)" 0
printf '%s,5,,cycles,9,100.00,,\n' 1.000000000 1.250000000 >"$tmp/file"
check_near "a short last interval is no sign of that" 1.25 "$(total "$tmp/file" elapsed)" 0
grep -v Performance "$samples/whole.txt" >"$tmp/file"
check_eq "totals without their heading" "$(totals "$samples/whole.txt")" "$(totals "$tmp/file")"

cat >"$tmp/file" <<EOT
CPU   THREAD             VAL             ENA             RUN            TIME EVENT
 -1     4242            3000            2000            1000          900000 cycles:u
 -1     4243             500            1000            1000          900000 cycles:u
 -1     4242         1500000            2000            2000          900000 task-clock
 -1     4243          500000            1000            1000          900000 task-clock
EOT
run "$PSTAT_READ" report -x '|' "$tmp/file"
check_eq "a workload's dump is scaled per thread" "6500 cycles:u 2.00 task-clock" "$(columns 1,3 | xargs)"

counts "$tmp/file" 1,500.123456 "task-clock (msec)" 16.00 "MiB  data_reads [uncore_imc]"
check_near "older names" "1.500123 16" "$(total "$tmp/file" cpus_utilized) $(total "$tmp/file" read_mib)" 0
counts "$tmp/file" 1,500,000,000 task-clock
check_near "a clock in ns" 1.5 "$(total "$tmp/file" cpus_utilized)" 0
counts "$tmp/file" "Web Content-71" "  1,000      cycles" bash-72 "  234      cycles"
check_eq "--per-thread rows are added up" 1234 "$(total "$tmp/file" cycles)"

counts "$tmp/first" 100 cycles
counts "$tmp/second" 300 cycles
cat "$tmp/first" "$tmp/second" >"$tmp/file"
check_eq "--append gives repeats" 200 "$(total "$tmp/file" cycles)"

# CSV and JSON do not state the elapsed time.
while read -r expected row; do
	echo "$row" >"$tmp/file"
	check_eq "elapsed from $row" "${expected#unknown}" "$(total "$tmp/file" elapsed)"
done <<EOT
1.500000 1500000000,ns,duration_time,1500000000,100.00,,
2.000000 8000.00,msec,cpu-clock,8000000000,100.00,4.000,CPUs utilized
0.250000 S0,4,77,,cycles,1000000000,100.00,,
unknown 1.81,msec,task-clock,1810000,100.00,0.017,CPUs utilized
unknown 77,,cycles,1000000000,100.00,,
unknown S0,1,5.00,MiB,uncore_imc/cas_count_read/,6000000000,100.00,,
EOT
finish
