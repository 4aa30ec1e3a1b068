#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A gate that the runs cannot decide says so, diff warns of what spoils them, and several commands are ranked.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

timings=$(realpath "$selftests/reader/helpers/timings.py")
must cd "$tmp"

# compare OLD NEW [FLAG...]: each is the rest of a line for timings.py.
compare()
{
	printf 'old %s\nnew %s\n' "$1" "$2" | "$timings" 1 "${runs:-10}" "${noise:-0}"
	run "$PSTAT_READ" diff "${@:3}" old new
}

# Each has a standard deviation of 10, so the change of 3 has the interval 3 +- 2.99853 x 8.165: from -21.5 to 27.5.
noisy=("90,100,110" "93,103,113")
compare "${noisy[@]}" --significant --fail-if 'elapsed>+5%'
check_match "runs that cannot tell no change from 10%" "^4 .*'elapsed>\+5%' is undecided: .*cannot tell no change from \+10\.0%" "$status $(said)"
check_match "need 1.25 x 3 x (48.97 / 10)^2" 'about 90 runs of each would do' "$out"
check_match "which a log is told" 'a gate is undecided' "$err"
compare "${noisy[@]}" --significant --fail-if 'elapsed>+13%'
check_match "or from twice the limit" '^4 .*from \+26\.0%' "$status $(said)"
compare "${noisy[@]}" --significant --fail-if 'elapsed>+14%'
check_eq "28% they can tell" 0 "$status"
compare "${noisy[@]}" --significant --fail-if 'elapsed<-10%'
check_match "a fall too" '^4 .*from -20\.0%' "$status $(said)"
compare "${noisy[@]}" --significant --fail-if 'elapsed>0.11'
check_match "and a limit without a sign" '^4 .*cannot tell the limit from 121\.0 ms' "$status $(said)"
compare "${noisy[@]}" --significant -j --fail-if 'elapsed>+5%'
check_match "JSON has the word" '"result" : "undecided"' "$out"
compare "${noisy[@]}" --significant --fail-if 'elapsed>+5%' --fail-if 'page-faults>1'
check_eq "a gate that trips goes before it" 3 "$status"
compare "${noisy[@]}" --fail-if 'elapsed>+5%'
check_eq "a plain gate on files goes by the means" 0 "$status"
compare "${noisy[0]} {\"experiment\":\"1\"}" '113,103,93 {"experiment":"1"}' --fail-if 'elapsed>+5%'
check_eq "but not on those of --run" 4 "$status"
compare "${noisy[0]} {\"cpu\":50}" "${noisy[1]} {\"cpu\":55}" --significant --fail-if 'elapsed>+5%'
check_match "a steadier row is named" 'task-clock is steadier, and shows \+10\.0%.*but new takes 10\.0% more CPU time' "$(said)"
compare "${noisy[0]} {\"cpu\":50}" "${noisy[1]} {\"cpu\":50}" --significant --fail-if 'elapsed>+5%'
check_lacks "only if it shows the change" steadier "$out"

noise=3 compare 100 100
check_eq "ordinary noise gets no warning" 0 "$status$err"
compare 180,100,101,99,100 100
check_match "a cold first run" 'first run of old was cold: it took 180 ms, and no other more than 101 ms' "$err"
compare 100,100,180,99,100 100
check_eq "is not any slow one" 0 "$status$err"
compare 100 100,131,101,130,99,129,100,100,130,101
check_match "two modes" 'runs of new have two modes: 6 near 100 ms and 4 near 130 ms' "$err"
compare 100 100,105,110,115,120,125,130,135,140,145
check_eq "are not a wide spread" 0 "$status$err"
for load in "1200000000 0:machine was busy: other tasks took 60%" "0 200000000:steal time was 10%"; do
	members="100 {\"experiment\":\"1\",\"load\":\"2000000000 ${load%%:*}\"}"
	compare "$members" "$members" --markdown
	check_match "${load#*:}" "^pstat-read: warning: [a-z ]*${load#*:}" "$err"
	check_match "also in Markdown" "Warning: [a-z ]*${load#*:}" "$out"
done
members='100 {"experiment":"1","load":"2000000000 100000000 10000000"}'
compare "$members" "$members"
check_eq "a little of either is none" 0 "$status$err"

for command in a:120 b:100 c:200 d:100; do
	echo "${command%:*} ${command#*:} {\"experiment\":\"1\",\"command\":\"./${command%:*}\"}"
done | "$timings" 1 10 1
run "$PSTAT_READ" diff -x, a b c d
check_eq "a ranking's fields" label,rank,name,unit,value,changed,delta,percent,delta_low,delta_high,doubtful,kind,pmu,spread,runs "${out%%$'\n'*}"
check_match "two that the noise cannot tell apart share a rank" '^\./[bd] 1 false; \./[bd] 1 false; \./a 3 true; \./c 4 true$' \
	"$(grep -E '^label|,elapsed,' <<<"$out" | pick_columns "label rank changed")"
check_near "each is held against the fastest" "0 0 20 100" "$(awk -F, '$3 == "elapsed" { print $8 }' <<<"$out" | xargs)" 2
run "$PSTAT_READ" diff a b c d
check_match "the sentence" "^'./[bd]' and './[bd]' are the fastest, within the noise, in 10 runs each\. Next is './a', which is (19|20|21)\..% slower\.$" "${out##*$'\n'}"
run "$PSTAT_READ" diff --significant --fail-if 'elapsed>+5%' a b c d
check_eq "gates hold each against the first" "3 passed for './b' tripped for './c' passed for './d'" \
	"$status $(grep -oE "(passed|tripped) for '...'" <<<"$out" | paste -sd ' ')"
finish
