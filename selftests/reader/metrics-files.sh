#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -M and --metric in report and diff: the figures, their doubt, gates, and what is refused.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
mpki='mpki=1000*LLC\-load\-misses/instructions'

# flat ARGUMENT...: the metrics of each flat record under their header, and its doubtful mark.
flat()
{
	"$PSTAT_READ" report -x ' ' --metric-only "$@" 2>&1 | sed -E 's/^[^ ]* [^ ]* //; s/ [^ ]*$//' |
		sed -E 's/(\.[0-9]*[1-9])0*|\.0+/\1/g' | paste -s -d ';'
}

# refused STATUS REGEX ARGUMENT...
refused()
{
	run "$PSTAT_READ" "${@:3}"
	check_match "${*:3}" "^$1 pstat-read: .*$2" "$status$out $err"
}

counts old 4000 cycles 6000 instructions 33 LLC-load-misses 50 page-faults
counts new 4000 cycles 6000 instructions 45 LLC-load-misses 50 page-faults
check_eq "-M gives those columns, in that order" "page_faults_per_s ipc doubtful;50 1.5 0" \
	"$(flat -M page_faults_per_s,IPC old)"
check_eq "--metric adds a column after the others" \
	"LLC_load_misses_per_s page_faults_per_s ghz ipc mpki doubtful;33 50  1.5 5.5 0" \
	"$(flat --metric "$mpki" old)"
check_eq "a formula names metrics, later ones and rates too" "a b doubtful;7.5 2.5 0" \
	"$(flat -M a --metric 'a = 3 * b' --metric 'b=ipc + page_faults_per_s / 50' old)"
check_eq "a quotient by zero is unknown" "x doubtful; 0" "$(flat -M x --metric 'x=1/(cycles-4000)' old)"

report -x , --metric "$mpki" --metric one=instructions/6000 --metric two=ipc+.5 --metric three=2*ipc old
check_eq "no row drops a figure" "1.50,insn per cycle 1.000,one 2.000,two 3.000,three 33.000,/sec 5.500,mpki" \
	"$(sed -n '2,7s/.*,\([^,]*,[^,]*\)$/\1/p' <<<"$out" | xargs -d '\n')"
for format in '' '-x,' -j; do
	must "$PSTAT_READ" report ${format:+"$format"} --metric "$mpki" --metric 'i=instructions' -o own old
	check_eq "'$format' with such rows reads back" \
		"$(totals old | grep -v '^elapsed\|_per_s'; printf '%s\n' 'i 6000.000000' 'mpki 5.500000')" \
		"$(totals own | grep -v '^elapsed\|_per_s')"
done
report -M ipc -x , old
check_eq "rows show the events behind -M" "cycles instructions" "$(cut -d , -f 3 <<<"$out" | xargs)"

counts modes 300 cycles:u 100 cycles:k 400 cycles 600 instructions:u 50 instructions:k \
	6 page-faults:u 1 page-faults:k
check_eq "events meet those of the same modifiers" "f:u f:k doubtful;0.01 0.02 0" \
	"$(flat -M f --metric 'f=page\-faults/instructions' modes)"
check_eq "unless the formula has its own" "k doubtful;0.25 0" "$(flat -M k --metric 'k=cycles:k/cycles' modes)"
counts hybrid 400 cpu_atom/cycles/ 100 cpu_atom/instructions/ 100 cpu_core/cycles/ 200 cpu_core/instructions/
check_eq "each kind of core has its figure" "pmu cpi doubtful;cpu_core 0.5 0;cpu_atom 4 0" \
	"$(flat -M cpi --metric cpi=cycles/instructions hybrid)"
counts uncore 10 uncore_cha_0/clockticks/ 30 uncore_cha_1/clockticks/ 7 uncore_upi_0/clockticks/
check_eq "a PMU's instances are added up" "sum each doubtful;40 20 0" "$(flat -M sum,each \
	--metric sum=uncore_cha@clockticks@ --metric 'each=sum/source_count(uncore_cha@clockticks@)' uncore)"
counts shares 200 topdown-retiring 100 topdown-bad-spec 300 topdown-fe-bound 400 topdown-be-bound \
	500 topdown-mem-bound
check_eq "a share is in percent, as printed" "stalls doubtful;70 0" \
	"$(flat -M stalls --metric stalls=frontend_bound+backend_bound shares)"
check_eq "and brings its doubt along" "m doubtful;100 1" "$(flat -M m --metric m=2*memory_bound shares)"

# Cycles run throughout. Instructions are starved in the second interval, and both stop
# for half of the third.
seal "$(cpus='0.0 0.0 1.0' header cycles instructions cs | sed 's/"interval_ms"/"timed":true,&/
	s/"places":\[0,1,2\]/"places":[0]/g')" >doubt <<EOT
I 1 100000000 0 100 100000000 100000000 0 200 100000000 100000000 0 9 100000000 100000000 0
I 2 200000000 0 200 200000000 200000000 0 220 200000000 110000000 0 18 200000000 200000000 0
I 3 300000000 0 250 250000000 250000000 0 320 250000000 160000000 0 27 300000000 300000000 0
EOT
marks()
{
	flat -M x --metric "x=$1" doubt | tr ';' '\n' | awk 'NR > 1 { printf "%s", $NF }'
}
check_eq "a ratio is doubtful with a thin count, but not with two short ones" 010 "$(marks cycles/instructions)"
check_eq "nor with a count that it does not name" 000 "$(marks 'cs+0')"
check_eq "a rate is doubtful with a short count" 001 "$(marks cycles/duration_time)"
check_eq "and so is a ratio of a short count and a whole one" 001 "$(marks cycles/cs)"
check_eq "a dead branch brings no doubt" 000 "$(marks 'instructions if #smt_on else cs')"
check_eq "a recording of the first release has the machine's parts" "x doubtful;322 0" \
	"$(flat --interval-count 1 -M x --metric 'x=100*#num_cpus_online+10*#num_cores+#NUM_PACKAGES' doubt)"

run "$PSTAT_READ" diff -x , -M mpki --metric "$mpki" --fail-if 'mpki>+30%' --fail-if 'ipc<1' old new
check_eq "diff prints what -M names" "mpki,,5.500000,7.500000" "$(sed 1d <<<"$out" | cut -d , -f 1-4)"
check_match "a gate trips on it" '^3 .*mpki>\+30% .*tripped' "$status ${err//$'\n'/ }"
check_match "and other gates see every row" 'ipc<1 .*passed' "$err"
run "$PSTAT_READ" diff -v --metric "$mpki" --fail-if 'mpki>+40%' old new
check_eq "a gate passes" 0 "$status"
run "$PSTAT_READ" diff -v --metric x=cycles/instructions --fail-if 'x>9' --time .1,.2 doubt doubt
check_match "but not on a doubtful figure" '^1 .*it is doubtful' "$status $(grep -w error <<<"$out")"
run "$PSTAT_READ" diff -v --metric "$mpki" --fail-if 'mpki>+30%' modes new
check_match "nor if one file lacks an event" "^1 .*modes lacks 'LLC-load-misses'" "$status ${err//$'\n'/ }"

refused 2 "column 6 of '1000\*/2': a number" report --metric 'x=1000*/2' old
refused 2 "column 4 of '\(1\+': it ends" diff --metric 'x=(1+' old new
refused 1 "column 3 of .*lacks 'LLC'.*written \\\\-" report --metric 'x=2*LLC-load-misses' old
refused 1 "column 1 .*did you mean 'cycles'" report --metric x=cyles old
refused 1 "lacks '#num_cores'" report --metric 'x=#num_cores' old
refused 2 "by way of itself" report --metric x=y --metric y=1+x old
refused 2 "by way of itself" diff --metric x=x old new
for id in ipc Retiring cycles duration min a_stddev page_faults_per_s; do
	refused 2 "'$id'.*another id" report --metric "$id=1" old
done
refused 2 "an earlier --metric" report --metric x=1 --metric X=2 old
refused 2 "an id is" report --metric 'a,b=1' old
refused 2 "ID=FORMULA" report --metric cycles old
refused 2 "-M takes ids" report -M ipc,,ghz old
refused 1 "did you mean 'ipc'" report -M ipx old
refused 1 "needs the event LLC-loads, which old lacks" report -M llc_miss_rate old
refused 1 "needs topdown events" report -M retiring old
report --svg plot -M ipc doubt
check_match "a plot has the metrics of -M" '^0 .*>IPC, up to' "$status $(grep 'up to' plot)"
refused 1 "no metric 'absent'" diff -M absent old new
chain=(--metric m0=cycles)
for n in {1..40}; do
	chain=(--metric "m$n=m$((n - 1))+m$((n - 1))" "${chain[@]}")
done
run "$PSTAT_READ" report "${chain[@]}" old
check_match "a long chain of metrics is refused" '^2 .*too deeply: the limit is 32' "$status $err"
check_match "one within the limit is computed once, not 2^30 times" ' 4294967296000 ' \
	"$(flat "${chain[@]:20}" old | tr ';' ' ')"
finish
