#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A workload keeps its status, its output and its signals.
# shellcheck disable=SC2016 # for the workload's shell and for awk

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_root
must cd "$tmp"

count()
{
	run "$PSTAT_READ" -a -x, -e cs,cpu-clock "$@"
}

count sh -c 'echo "$1"; exit 42' sh --help
check_eq "its status and its stdout" "42 --help" "$status $out"
check_eq "the counts go to stderr, and nothing else does" "cs cpu-clock" "$(cut -d , -f 3 <<<"$err" | xargs)"
count -- sh -c 'kill -USR1 $$'
check_eq "128 + N for a signal" $((128 + 10)) "$status"
count -- no-such-program
check_eq "127 if it is not found" "127 pstat-read: cannot run no-such-program: command not found" \
	"$status $err"
echo 'exit 9' >plain
count ./plain
check_eq "126 if it cannot be run" 126 "$status"
chmod +x plain
count ./plain
check_eq "a script without #! runs, as in a shell" 9 "$status"
count grep -E '^Sig(Blk|Ign)' /proc/self/status
check_eq "it inherits no blocked or ignored signal" "$(grep -E '^Sig(Blk|Ign)' /proc/self/status)" "$out"
count ls /proc/self/fd
check_eq "and no descriptor" "$(run ls /proc/self/fd; echo "$out")" "$out"

run "$PSTAT_READ" -e cs true
check_match "without -a, the command is followed" "stats for 'true'" "$err"
run "$PSTAT_READ" -C 0 -e cs true
check_lacks "not with -C" "stats for 'true'" "$err"
run "$PSTAT_READ" -a true
check_match "without -e it has perf's events" ' context-switches ' "$err"
check_match "and the elapsed time" ' seconds time elapsed$' "$err"

count -r 3 sh -c 'echo run'
check_eq "-r runs it that often" "0 run run run" "$status ${out//$'\n'/ }"
check_match "and prints one mean, with its noise" '^[0-9]+,,cs,[0-9.]+%,' "$err"
count -r 5 sh -c 'echo run; [ ! -e second ] || exit 6; : >second'
check_eq "the first failed run is the last" "6 run run" "$status ${out//$'\n'/ }"

count --timeout 200 sleep 600
check_eq "--timeout ends it" "143 2" "$status $(wc -l <<<"$err")"
count --timeout 3000 sh -c 'trap "" TERM; exec sleep 600'
check_eq "also if it ignores SIGTERM" 137 "$status"
count --timeout 100
check_eq "without a workload it prints totals" "0 cs cpu-clock" "$status $(cut -d , -f 3 <<<"$out" | xargs)"
count -I 100 --interval-count 2 sh -c 'sleep 1.5; exit 3'
check_eq "--interval-count waits for it" "3 4" "$status $(grep -vc 'a gap' <<<"$err")"

started=$EPOCHREALTIME
run "$PSTAT_READ" -a -e cs -D 1500 sleep 3
check "-D is left out of the elapsed time" awk -v most="$EPOCHREALTIME" -v started="$started" \
	'/time elapsed/ { ok = $1 > 0 && $1 <= most - started - 1.5 } END { exit !ok }' "$tmp/err"
count -D 600000 sh -c 'exit 5'
check_match "a run that ends within -D" '^5 .*nothing was counted' "$status $err"

"$PSTAT_READ" -a -x, -e cs -o counts sh -c 'trap "exit 21" TERM; : >ready; while :; do sleep 0.1; done' &
wait_for test -e ready
kill -TERM $!
wait $!
check_match "SIGTERM is passed on, and the counts are printed" '^21 [0-9]+,,cs,' "$? $(<counts)"

"$PSTAT_READ" -I 10 -e cs 2>errors | head -n 1 >/dev/null
check_eq "a closed pipe ends quietly" "0 " "${PIPESTATUS[0]} $(grep -v 'a gap' errors)"
run "$PSTAT_READ" -I 10 -e cs -o /dev/full
check_match "a write error is a failure" '^1 .*No space left' "$status ${err//$'\n'/ }"
finish
