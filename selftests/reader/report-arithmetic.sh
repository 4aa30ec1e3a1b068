#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counts are differences, scaled per CPU and interval; unknown is never zero.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"

seal "$(header cycles)" >deltas <<EOF
I 1 100000000 0 1000 1000 100 0
I 2 200000000 0 1100 2000 1100 0
EOF
report -x '|' deltas
check_eq "each interval is scaled from its own deltas" $'10000 10.00\n100 100.00' "$(columns 2,6)"
report -x '|' --summary deltas
check_match "the total is the sum of the intervals" '^summary\|10100\|' "$out"

seal "$(cpus='0.0 0.1' header cycles)" >unequal <<<"I 1 100000000 0 250 100 25 0  0 100 75 0"
report -x '|' unequal
check_eq "CPUs are scaled before they are added" "1000 50.00" "$(columns 2,6)"

seal "$(header cycles)" >wraps <<EOF
I 1 100000000 0 18446744073709551606 100 100 0
I 2 200000000 0 20 200 200 0
EOF
report -x '|' --summary wraps
check_eq "readings wrap, and totals do not" $'18446744073709551606\n30\n18446744073709551636' \
	"$(columns 2)"

seal "$(header data_reads=MiB=6.103515625e-5 data_writes=MiB=6.103515625e-5)" >slow \
	<<<"I 1 125000000 0 1638400 1 1 0  16384 1 1 0"
report -x '|' slow
check_eq "rates divide by measured time" $'100.00 800.0 MiB/s\n1.00 8.0 MiB/s' "$(columns 2,7,8)"

seal "$(header cycles instructions)" >unknown <<<"I 1 100000000 0 0 100 0 0  500 100 100 0"
report -x '|' unknown
check_eq "an event that never ran has no count, and gives no metric" $'<not counted> \n500 ' \
	"$(columns 2,8)"
report -j --metric-only unknown
check_match "null in JSON" '"ghz" : null, "ipc" : null' "$out"
report -x, --metric-only unknown
check_match "empty in CSV, and marked" '^0.100000000,0.100000000,,,1,0$' "$out"

seal "$(header cycles instructions)" >turns <<<"I 1 100000000 0 500 100 50 0  300 100 25 0"
report -x '|' --no-scale turns
check_eq "--no-scale gives the counts as they were, and the figures as they are" $'500 10.000\n300 1.20' \
	"$(columns 2,7)"

# misses INTERVALS: an event counts 1,000 in each interval in which it has a turn, which is a "1".
misses()
{
	local n count=0 running=0

	for ((n = 1; n <= ${#1}; n++)); do
		count=$((count + ${1:n-1:1} * 500)) running=$((running + ${1:n-1:1} * 50000000))
		echo "I $n ${n}00000000 0 $count ${n}00000000 $running 0"
	done | seal "$(whole_run=true header r1)" >missed
	report -x '|' missed
}

misses 01101
check_eq "a total takes in the intervals in which an event missed its turn" "5000 " "$(columns 1,8)"
misses 11000
check_eq "but not those after it has lost its counter" "4000 doubtful" "$(columns 1,8)"

seal "$(header cycles instructions)" >zero <<<"$(steady 1 0 0)"
for format in '-x,' -j '-x, --metric-only' '-j --metric-only' --metric-only --summary; do
	# shellcheck disable=SC2086 # several flags
	report $format zero
	check_eq "0 / 0 with $format is no nan or inf" "0 0" "$status $(grep -ciwE 'nan|inf' <<<"$out")"
done

seal "$(header data_reads=MiB=6.103515625e-5)" >dead <<<"I 1 100000000 0 0 100 100 2"
report dead
check_match "a dead device has not measured zero" '<not counted> MiB' "$out"

mib=MiB=6.103515625e-5
seal "$(header {pstat_uncore,uncore_imc}/data_reads/=$mib uncore_imc_{0,1}/cas_count_write/=$mib)" \
	>drivers <<<"$(steady 1 16384 16384 32768 49152)"
report -j --metric-only drivers
check_match "controllers are added up, and drivers are not" \
	'"read_mib" : 1.000000, "write_mib" : 5.000000, "total_mib" : 6.000000, "mib_per_s" : 60.0' "$out"

seal "$(header data_reads=GB data_writes)" >units <<<"$(steady 1 3 16384)"
report -j --metric-only units
check_match "lines become MiB, and an unknown unit does not" \
	'"read_mib" : null, "write_mib" : 1.000000, "total_mib" : null' "$out"

seal "$(header {cycles,instructions}:u {cycles,instructions}:k)" >modes <<<"$(steady 1 10 20 10 5)"
report -j --metric-only modes
check_match "modifiers never mix" '"ipc:u" : 2.000000, "ipc:k" : 0.500000' "$out"

# Totals of 90, 100 and 110: the deviation is 10, and 10 / sqrt(3) is 5.77% of 100.
for total in 90 100 110; do
	steady 1 7
	steady 2 $total
	echo "E 0 0 0 0"
done | seal "$(whole_run=true runs=3 header cs)" >runs
report runs
check_match "the mean over runs, with its noise" '^100 cs .*\( \+- 5.77% \)$' "$out"
check_match "the number of runs" "^Performance counter stats .* \(3 runs\):$" "$out"
report -x '|' -I 100 runs
check_eq "intervals start afresh in each run" "7 83 7 93 7 103 100" "$(columns 2 | xargs)"
report -j --metric-only runs
check_match "a metric's noise is in its unit" \
	'"context_switches_per_s" : 500.000000, "context_switches_per_s_stddev" : 28.867513' "$out"
finish
