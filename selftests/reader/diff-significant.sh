#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff gives each change its spreads and its interval, and --significant holds the gates to that.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"

# recording FILE COUNT...: a run for each count of cycles. It is also the ms of user time.
recording()
{
	local count

	for count in "${@:2}"; do
		steady 1 "$count" 1000
		echo "E 0 1 ${count}000000 ${system:-500000000}"
	done | seal "$(whole_run=true runs=$(($# - 1)) header cycles instructions |
		sed "${experiment:+s/\"runs\"/\"experiment\":\"$experiment\",&/}")" >"$1"
}

# fields NAME KEYS [FLAG...]: of that row of the CSV.
fields()
{
	"$PSTAT_READ" diff -x, "${@:3}" old new | grep -E "^(name|$1)," | pick_columns "$2"
}

# gates STATUS REASON GATE...
gates()
{
	local flags=("${@:3}")

	run "$PSTAT_READ" diff -v --significant "${flags[@]/#/--fail-if=}" old new
	check_match "${flags[*]} gives $1: $2" "^$1 .*$2" "$status $(grep -F "$3" <<<"$out")"
}

# Student's sleep data, in tenths and from 100. The intervals are those of R's WRS2, at 96%.
recording old 107 84 98 88 99 134 137 108 100 120
recording new 119 108 111 101 99 144 155 116 146 134
bounds="delta_low delta_high"
check_near "the interval is R's" "-8.426718 41.760052" \
	"$("$PSTAT_READ" diff -x, old new | awk -F, '$1 == "cycles" { print $15, $16 }')" 0.000001
check_near "also for a metric" "-0.008427 0.041760" \
	"$(fields cpi "$bounds" --metric cpi=cycles/instructions)" 0.000001
check_near "and for user time" "-0.008427 0.041760" "$(fields user "$bounds" --significant)" 0.000001
check_eq "the runs" "10 10 false" "$(fields cycles "old_runs new_runs significant")"
run "$PSTAT_READ" diff -x, old new
check_eq "the new fields come last" \
	name,unit,old,new,delta,percent,within_noise,doubtful,kind,pmu,old_spread,new_spread,old_runs,new_runs,delta_low,delta_high,significant \
	"$(head -n 1 <<<"$out")"
check_lacks "CSV has the CPU times only with --significant or --run" '^(user|system),' "$out"
run "$PSTAT_READ" diff -v old new
check_eq "text has them too" "Name Unit Baseline New Delta Change OldSpread NewSpread OldRuns NewRuns DeltaLow DeltaHigh" \
	"$(head -n 1 <<<"$out" | xargs)"
check_eq "and the same rows and sentence as with --significant" \
	"$("$PSTAT_READ" diff -v --significant old new | cut -d ' ' -f 1)" "$(cut -d ' ' -f 1 <<<"$out")"
run "$PSTAT_READ" diff -v --fail-if 'cycles>+5%' old new
check_eq "a plain gate trips within the noise" 3 "$status"
gates 4 'undecided +the runs cannot tell no change from \+10\.0%' 'cycles>+5%'

check_eq "without --significant the figures are the rounded means" "108 123" "$(fields cycles "old new")"
check_near "and with it R's trimmed means" "105.333 122" "$(fields cycles "old new" --significant)" 0.001

experiment=1 recording old 107 84 98 88 99 134 137 108 100 120
experiment=1 recording new 119 108 111 101 99 144 155 116 146 134
check_near "the runs of diff --run are tested in pairs" "-0.172871 33.5062" "$(fields cycles "$bounds")" 0.0001
# The machine slows down throughout.
experiment=1 recording old 100 110 120 130 140 150 160 170 180 190
experiment=1 recording new 112 121 133 141 152 163 171 182 193 201
gates 3 'tripped +beyond the noise' 'cycles>+5%'
experiment=2 recording new 112 121 133 141 152 163 171 182 193 201
gates 4 undecided 'cycles>+5%'

# Twice as long, and an outlier on either side.
recording old 54 53 55 54 54 53 55 54 54 54
recording new 105 104 106 105 1100 105 104 106 105 105
gates 3 'tripped +beyond the noise' 'user>+5%'
check_near "the change is that of the other runs" "54 105 51" "$(fields cycles "old new delta")" 0.2
run "$PSTAT_READ" diff --markdown old new
check_match "and people are told" '^Outliers are left out: .*cycles' "$out"
recording old 54 53 55 54 1100 53 55 54 54 54
recording new 105 104 106 105 105 105 104 106 105 105
gates 3 tripped 'user>+5%'
run "$PSTAT_READ" diff -v --fail-if 'user>+5%' old new
check_eq "a slow run in the baseline passes no plain gate either" 3 "$status"
recording old 54 53 55 54 54 53 55 54 54 54
recording new 54 53 55 54 1100 53 55 54 54 54
gates 0 'passed$' 'user>+5%'
run "$PSTAT_READ" diff -v --fail-if 'user>+5%' old new
check_eq "a plain gate still catches a run that is rarely slow" 3 "$status"

# rates FILE TENTHS...: runs of those lengths, with 1,000 page faults in each.
rates()
{
	local tenths

	for tenths in "${@:2}"; do
		steady "$tenths" 1000
		echo "E 0 0 0 0"
	done | seal "$(whole_run=true runs=$(($# - 1)) header page-faults)" >"$1"
}

# All faults over all time fall from 5,000 to 2,041 a second, but each new run but one has 10,000.
rates old 2 2 2 2 2 2 2 2 2 2
rates new 1 1 1 1 40 1 1 1 1 1
check_near "a rate's change lies in its interval" "5000 5000 5000" \
	"$(fields page_faults_per_s "delta_low delta delta_high")" 0.001

# The deviations are 10, and the change of 30 has an error of 8.165, with 4 degrees of freedom.
# R's qt(0.98, 4) is 2.99853.
recording old 990 1000 1010
recording new 1020 1030 1040
check_near "spreads" "10 10" "$(fields cycles "old_spread new_spread")" 0
check_near "three runs" "5.517 54.483" "$(fields cycles "$bounds")" 0.005
gates 3 'tripped +beyond the noise' 'cycles>+2%'
gates 0 'passed$' 'cycles>+3%'
gates 0 'passed$' 'cycles<-0%'
gates 3 tripped 'ipc<-2%'
gates 3 tripped 'user>+2%'
gates 3 tripped 'user>+0.02'
gates 0 'passed$' 'system>+0%'
gates 1 'user has that time in seconds' 'user_time>+2%'
gates 0 'within the noise at 98.33% confidence' 'cycles>+2%' 'instructions>+2%' 'elapsed>+2%'
run "$PSTAT_READ" diff -v --fail-if 'user>+2%' old new
check_eq "user time is gated without --significant too" 3 "$status"
run "$PSTAT_READ" diff -v --significant --time 0,0.01 --fail-if 'user>+2%' old new
check_eq "but not for a part of a run" 1 "$status"

# The new mean alone reaches down to 1030 - qt(0.98, 2) x 5.7735 = 1002.006.
gates 3 tripped 'cycles>1002'
gates 0 'passed +past the limit, but within the noise at 95% confidence' 'cycles>1003'
# A gate that no change would trip is held against its limit: 20 or 40 short, where the noise is 24.
gates 0 'within the noise' 'cycles<+50'
gates 3 tripped 'cycles<+70'

recording old 1000 1000 1000
recording new 1001 1001 1001
gates 3 tripped 'cycles>+0%'
gates 0 'passed$' 'instructions>+0%'
system=0 recording old 1000 1000 1000
gates 3 tripped 'system>+0.4'
gates 1 'the baseline is zero' 'system>+10%'
# These trimmed means round to 1 and 2.
recording old 1 1 1 2 2
recording new 1 1 2 2 2
gates 4 '1\.3 +1\.7 +1\.3 +undecided' 'cycles>+0%'
gates 0 'passed$' 'cycles>+150%'

recording old 1000 1001
recording new 1000 1001 1002
gates 1 'too few runs .*: 2 in old; use -r 3' 'cycles>+50%'
check_eq "two runs have a spread, but no interval" "0.707107 - -" "$(fields cycles "old_spread delta_low significant")"
gates 3 tripped 'cycles>900'
recording new 2000
gates 1 'too few runs .*: 1 in new' 'cycles>900'

# perf's errors are 10 and 10.4 over 10 runs each, so the interval is 40 +- 2.101 x 14.43.
error=1.00 repeats old 1.0 1000 cycles
error=1.00 repeats new 1.0 1040 cycles
check_near "perf stat -r" "31.62 10 9.69 70.31" "$(fields cycles "old_spread old_runs $bounds")" 0.01
gates 3 tripped 'cycles>+1%'
error=0.00 repeats old 1.0 1000000 cycles
error=0.00 repeats new 1.0 1000050 cycles
gates 0 'within the noise' 'cycles>+0%'
echo '1100000,,cycles,0.10%,1000000000,100.00,,' >new
gates 1 'new does not say how many runs' 'cycles>+1%'

run "$PSTAT_READ" diff -v --significant "$samples"/profile-{old,new}.perf-report.txt
check_match "profiles have no runs" '^2 .*--significant needs counts' "$status $err"
run "$PSTAT_READ" diff -v --ti 0.5,1 "$samples"/intervals.{txt,csv}
check_eq "--ti is --time" 0 "$status"
finish
