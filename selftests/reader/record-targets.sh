#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording goes where its name leads, and nothing else is written over it.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

record=("${reader[@]}" record -a -e cs)

mkdir store
echo last >store/run
ln -s store/run link
run "${record[@]}" -q -o link true
check_eq "a link stays, and its target is kept and replaced" "store/run last 0" \
	"$(readlink link) $(cat store/run.old) $(gate_status store/run)"
ln -s ../made store/dangling
run "${record[@]}" -q -o store/dangling true
check_eq "also if there is no target yet" "../made 0" "$(readlink store/dangling) $(gate_status made)"

# What /dev/stdout is. The real one would be at risk from a reader that gets this wrong.
ln -s /proc/self/fd/1 stdout
echo earlier >log
"${record[@]}" -o stdout --timeout 50 >>log 2>figures
sed 1d log >appended
check_eq "standard output is appended to" "/proc/self/fd/1 earlier 0" \
	"$(readlink stdout) $(sed 1q log) $(gate_status appended)"
check_match "and the figures go elsewhere" 'seconds time elapsed' "$(<figures)"
echo earlier >log
"${reader[@]}" -a -x, -e cs -o /dev/fd/3 true 3>>log
check_eq "so is a descriptor that -o prints to" "earlier cs" "$(cut -d, -f3 log | xargs)"

"${record[@]}" -q -I 20 -o a &
first=$!
wait_for has_intervals 2 a
for flags in "record -q -o a" "record -q -o ./a" "-o a" "--prometheus a"; do
	# shellcheck disable=SC2086 # several flags
	run "${reader[@]}" $flags -e cs true
	check_match "$flags, while a is recorded to" "^1 .*still running" "$status $err"
done
run "$PSTAT_READ" report -o a made
check_match "report -o a" "^1 .*still running" "$status $err"
kill $first
wait $first
check_eq "the first run keeps its file" "0 0 a" "$? $(gate_status a) $(echo a a.* | sed 's/ a.\*//')"

"${record[@]}" -q -I 20 -o b.old &
wait_for has_intervals 2 b.old
echo last >b
run "${record[@]}" -q -o b true
check_match "nor is a file moved over one" "^1 last .*b.old is in use" "$status $(<b) $err"
rm b.old
kill $!
wait $!
check_eq "a recording that was removed meanwhile is a failure" 1 $?

echo last >x.prom
for flags in "record -o x.prom --prometheus x.prom" "record -o new.prom --prometheus ./new.prom" \
	"record -o x.prom --prometheus x.prom.old" "-o x.prom --prometheus x.prom"; do
	# shellcheck disable=SC2086 # several flags
	run "${reader[@]}" $flags -e cs true
	check_match "$flags" '^1 last x.prom .*also writes' "$status $(cat x.prom) $(echo ./*.prom* | cut -c 3-) $err"
done
# shellcheck disable=SC2094 # the mistake that is to be caught
"${record[@]}" -o x.prom --timeout 50 >>x.prom 2>errors
check_match "figures are not printed into the recording" '^1 last .*into the recording' \
	"$? $(<x.prom) $(<errors)"
# shellcheck disable=SC2094 # likewise
"${record[@]}" -q -o x.prom echo noise >>x.prom 2>errors
check_match "nor is the workload's output" '^1 last .*into the recording' "$? $(<x.prom) $(<errors)"

cp made copy
for command in "script made" "diff made copy"; do
	# shellcheck disable=SC2086 # several words
	"$PSTAT_READ" $command >>made 2>errors
	check_eq "$command >>made is refused" "1 " "$? $(cmp made copy)"
done

sed '$d' made >cut.data
"$PSTAT_READ" report -x, -o out.csv cut.data <&- 2>&-
check_eq "with no standard error, a warning goes nowhere" "0 $("$PSTAT_READ" report -x, made)" \
	"$? $(<out.csv)"
"${reader[@]}" record -q -e cs -o closed -D 600000 -- true <&- >&- 2>&-
check_eq "nor into a recording" "0 { B E F" "$? $(cut -c 1 closed | xargs)"
for fd in 3 4 5 6 7; do
	run "${reader[@]}" -a -e cs --log-fd $fd true 3>&- 4>&- 5>&- 6>&- 7>&-
	check_match "--log-fd $fd is never one of the reader's own" '^1 .*not open' "$status $err"
done
finish
