#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Phases in recordings with chosen readings: their totals, --phase, diff and the plot.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"
# shellcheck source=selftests/lib/phases.sh
. "$selftests/lib/phases.sh"

must cd "$tmp"
ms=1000000

# at KIND MS COUNT [RUNNING_MS [FLAGS]]: readings of one counter, with a deadline every 100 ms.
at()
{
	echo "$1 $(($2 / 100)) $(($2 * ms)) 0 $3 $(($2 * ms)) $((${4:-$2} * ms)) ${5:-0}"
}

# mark NAME MS COUNT [RUNNING_MS [FLAGS]]
mark()
{
	at i "${@:2}"
	echo "m $(($2 * ms)) {\"name\":\"$1\"}"
}

totals()
{
	"$PSTAT_READ" report -j --summary "$@"
}

{
	mark load 20 5
	at I 100 105
	mark 'work, \"x\"' 150 205
	mark load 170 1205
	mark 'work, \"x\"' 190 1207
	at I 200 1707
	at I 300 2707
} | seal "$(header cs)" >run.data
work='work, "x"'
check_eq "each phase has its own count, and one that recurs is added up" \
	'load=202x2 work, \"x\"=2500x2' "$(totals run.data | by_phase cs)"
check_eq "the whole run also has what came before the first mark" 2707 "$(totals run.data | whole cs)"
report -x '|' run.data
check_eq "marks end no interval" "105 1602 1000" "$(cut -d '|' -f 2 <<<"$out" | xargs)"
report run.data
check_match "text says where a phase began" "^# Phase 'load' began at 0.020 s\.$" "$out"
report -x, --metric-only --phase "$work" run.data
check_eq "--phase has only the intervals of that phase, and divides by its time" \
	"0.2 0.03 50000; 0.3 0.1 10000" "$(pick_columns "time duration context_switches_per_s" <<<"$out")"
check_eq "and the same total" 'work, \"x\"=2500x2' "$(totals --phase "$work" run.data | by_phase cs)"
check_eq "merged intervals" 'work, \"x\"=2500x2' "$(totals -I 200 --phase "$work" run.data | by_phase cs)"
check_eq "--time" 'work, \"x\"=1000x1' "$(totals --time 0.2, run.data | by_phase cs)"
report -x, --summary run.data
check_match "a CSV row ends with the phase and its count" ',cs,.*,,"work, ""x""",2$' "$out"
check_eq "and the totals all have as many fields" 1 \
	"$(grep summary <<<"$out" | sed 's/".*"/x/' | awk -F, '{ print NF }' | sort -u | wc -l)"
report -x, --metric-only --summary run.data
check_eq "--metric-only is one table" "1 7" \
	"$(grep -c ^time <<<"$out") $(awk -F, '{ sub(/".*"/, "x"); print NF }' <<<"$out" | sort -u)"
check_eq "in which an interval that lies in one phase has its name" ",|,|x,|,|load,2|x,2" \
	"$(sed '1d; s/".*"/x/' <<<"$out" | cut -d , -f 6- | paste -s -d '|')"
report --phase Load run.data
check_eq "a missing name is an error that lists those there are" \
	"1 pstat-read: run.data has no phase 'Load'; it has 'load', '$work'" "$status $out$err"
steady 1 5 | seal "$(header cs)" >plain.data
report --phase load plain.data
check_match "or says how to make one" '^1 .*it has none: .*--mark NAME' "$status $err"
report --phase load --time 0.2, run.data
check_match "a phase outside of --time" '^1 .*nothing was counted in it in the range' "$status $err"

sed 1s/'"version":1/"version":2/' run.data >raised.data
check_eq "a file whose version was raised reads the same" "$(totals run.data)" "$(totals raised.data 2>&1)"
tr '\n' '\r' <run.data >returns.data
report --phase load returns.data
check_match "line ends that hide the marks are named" '^1 .*carriage return alone' "$status $err"
sed 's/"load"/"loud"/' run.data >changed.data
report --phase loud changed.data
check_match "a mark has its checksum" '^1 .*damaged' "$status $err"

{ mark a 0 0; at I 100 10; echo E 0 0 0 0; mark b 50 7; mark a 60 8; mark a 70 18; at I 100 38; } |
	seal "$(runs=2 whole_run=true header cs)" >runs.data
check_eq "runs give the mean of those that have the phase" "a=20x1.50 b=1x1" "$(totals runs.data | by_phase cs)"
check_eq "which follow the intervals of several runs unasked" "a=20x1.50 b=1x1" \
	"$("$PSTAT_READ" report -j -I 100 runs.data | by_phase cs)"
report -x, --metric-only runs.data
check_eq "flat records" "- -; a 1.5; b 1" "$(pick_columns "phase phase_count" <<<"$out")"
for _ in 1 2; do
	must "$PSTAT_READ" report -x, --metric-only --append -o log.csv runs.data
done
check_eq "can be appended to, under one header" "1 7" "$(grep -c phase log.csv) $(wc -l <log.csv)"

# The counter runs for 20 ms of every 40, while a gains 10 a millisecond and b gains 1.
{
	mark a 0 0 0; mark b 10 100 10; mark a 20 110 20; mark b 30 110 20
	mark a 40 110 20; mark b 50 210 30; mark a 60 220 40; mark b 70 220 40
	at I 80 220 40 | sed 's/^I 0/I 1/'
} | seal "$(header cs)" >turns.data
check_eq "a phase that often finds its counter waiting is still estimated" "a=400x4 b=40x4" \
	"$(totals turns.data | by_phase cs)"
check_eq "and marks do not change the whole run's estimate" 440 "$(totals turns.data | whole cs)"

{ mark a 0 0; mark b 30 3 30 6; at I 100 10; } | seal "$(header cs)" >fault.data
check_eq "a fault marks only its own phase" "a=3x1? b=7x1" "$(totals fault.data | by_phase cs)"
check_match "and its interval" '"interval".*"doubtful" : true' "$(totals fault.data)"

{ mark a 0 0; at i 30 3; echo 'm 0 {"name":"(other)","overrun":true}'; at I 100 10; } |
	seal "$(header cs)" >overrun.data
check_eq "where marks are missing, every phase is doubtful" "a=3x1? (other)=7x1?" \
	"$(totals overrun.data 2>/dev/null | by_phase cs)"
run "$PSTAT_READ" diff -v --phase a --fail-if 'elapsed>+5%' overrun.data overrun.data
check_match "and no gate passes on one" '^1 .*too fast' "$status $err"

# build WARM_UP_MS LINES_PER_MS: a warm-up that reads nothing, and then a steady second.
build()
{
	local time

	mark warm-up 0 0
	for ((time = 100; time <= $1 + 1000; time += 100)); do
		at I "$time" $((time > $1 ? (time - $1) * $2 : 0))
		[ "$time" != "$1" ] || mark steady "$time" 0
	done
}

memory=$(header pstat_uncore/data_reads/=MiB=6.103515625e-5)
build 500 16384 | seal "$memory" >old.data
build 1000 $((16384 * 117 / 100)) | seal "$memory" >new.data
run "$PSTAT_READ" diff -v --time 0.5,1.5 --fail-if 'read_mib<-30%' old.data new.data
check_eq "--time takes a longer warm-up for less traffic" 3 "$status"
run "$PSTAT_READ" diff -v --phase steady --fail-if 'read_mib>+16.9%' --fail-if 'read_mib>+17.1%' old.data new.data
check_eq "--phase finds 17% more, and no more than that" "3 tripped passed" \
	"$status $(awk '/^read_mib>/ { print $NF }' <<<"$out" | xargs)"
run "$PSTAT_READ" diff -v --phase steady old.data run.data
check_match "each file must have the phase" "^1 .*run.data has no phase 'steady'; it has 'load'" "$status $err"

# left PATTERN: where the band's stretch with this name begins, and how wide it is.
left()
{
	sed -nE "s/^<rect x='([0-9.]+)'.* width='([0-9.]+)'.*<title>$1<.*/\\1 \\2/p" plot.svg
}

# The time axis runs from 84 to 930.
must "$PSTAT_READ" report --svg plot.svg old.data
check_eq "the plot has each phase in its place" "84.0 282.0 366.0 564.0" "$(left warm-up) $(left steady)"
check_match "with its name" '>steady</text>' "$(<plot.svg)"
must "$PSTAT_READ" report --svg plot.svg --time 0.3, old.data
check_eq "also in a part of the run" "84.0 141.0" "$(left warm-up)"
must "$PSTAT_READ" report --svg plot.svg --phase steady old.data
check_eq "--phase plots only its own" "84.0 846.0 " "$(left steady) $(left warm-up)"
{ mark a 0 0; at I 100 9; mark b 150 9; at I 200 9; mark a 275 9; at I 300 9; } | seal "$memory" >twice.data
must "$PSTAT_READ" report --svg plot.svg --phase a twice.data
check_near "and greys out what lies between" "507 859.5" \
	"$(sed -nE "s/.*class='paused'.* d='M([0-9.]+) [0-9]+H([0-9.]+)v.*/\\1 \\2/p" plot.svg)" 2
{ mark '<a&b>' 0 0; mark brief 99 0; at I 100 9; } | seal "$memory" >odd.data
must "$PSTAT_READ" report --svg plot.svg odd.data
check_match "a name stays text" '>&lt;a&amp;b&gt;</text>' "$(<plot.svg)"
check_match "and one that has no room gets a key" "height='12'.*>brief</text>" "$(<plot.svg)"

# Each phase lasts 100 ms and its mark costs 1 ms, which is 5% of 20 ms.
task='{"kind":"task","tid":7,"name":"bench","counters":[[0,1,0],[1,1,0]]}'
step=$((100 * ms))
seal "$(version2 "$task" task-clock=msec=0.000001 page-faults | sed 's/"runs"/"per_task":true,&/')" >waits.data <<EOT
I 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
m 0 {"name":"waits","cost":$ms}
D 1 $step 0 0 0 $((19 * ms)) $((19 * ms)) 0 0 0 7 $((19 * ms)) 0 0 0
m $step {"name":"works","cost":$ms}
D 1 $step 0 0 0 $((21 * ms)) $((21 * ms)) 0 0 0 9 $((21 * ms)) 0 0 0
EOT
check_eq "a long phase's CPU time is doubtful if its marks take much of that" "waits=19x1? works=21x1" \
	"$(totals waits.data | by_phase task-clock)"
check_eq "its page faults are not" "waits=7x1 works=9x1" "$(totals waits.data | by_phase page-faults)"
for gate in 'waits task-clock 1' 'waits elapsed 0' 'works task-clock 0'; do
	read -r phase figure expected <<<"$gate"
	run "$PSTAT_READ" diff -v --phase "$phase" --fail-if "$figure>+5%" waits.data waits.data
	check_eq "a gate on $figure of the phase that $phase" "$expected" "$status"
done
finish
