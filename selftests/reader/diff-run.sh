#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff --run warms two commands up, alternates them, and compares only an experiment that is whole.

# shellcheck disable=SC2016 # for the commands' shell
# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

touch "$counters/still"
cat >log <<'EOT'
#!/bin/sh
printf '%s' "$1" >>order
EOT
chmod +x log

# experiment ARGUMENT...: also sets $order.
experiment()
{
	: >order
	rm -f "$counters/opened"
	run "${reader[@]}" diff --run -e cs "$@"
	order=$(<order)
}

# The CPUs that events were opened on.
opened_on()
{
	grep -o 'cpu=[-0-9]*' "$counters/opened" | sort -u | xargs
}

experiment -x, './log A' './log B'
check_eq "one warm-up, and ten runs in turn" "0 ABABBAABBAABBAABBAABBA" "$status$err $order"
check_eq "of which the warm-up is not compared" "10 10 1000000 1000000" \
	"$(grep -E '^(name|cs),' <<<"$out" | pick_columns "old_runs new_runs old new")"
check_eq "the commands are followed" cpu=-1 "$(opened_on)"
check_eq "nothing is left behind" "log order" "$(echo *)"
experiment -r 3 --warmup 2 --pre './log "("' --post './log ")"' './log A' './log B'
check_eq "-r, --warmup, --pre and --post" "(A)(B)(B)(A)(A)(B)(B)(A)(A)(B)" "$order"
experiment --keep three -x, './log A' './log B' './log C'
check_eq "three commands take turns to begin" "0 ABC ABCCBA BCAACB CABBAC 33" \
	"$status ${order::3} ${order:3:6} ${order:9:6} ${order:15:6} ${#order}"
check_eq "and their recordings give the same ranking" "$out" "$("$PSTAT_READ" diff -x, three/{1,2,3}.data)"
rm -r three
experiment -r 1 --warmup 0 -C 0 './log A' './log B'
check_eq "no warm-up, and -C" "0 AB cpu=0" "$status $order $(opened_on)"
experiment -r 1 -a true true
check_match "-a" '^0 cpu=0' "$status $(opened_on)"
experiment -r 3 -M cpus_utilized --metric 'twice=2*cs' -x, true true
check_eq "-M and --metric are counted" "1; 2000000" \
	"$(grep -E '^(name|cpus_utilized|twice),' <<<"$out" | pick_columns new)"

# Each run has the next one count 100 more, as on a machine that warms up.
cat >drift <<'EOT'
#!/bin/sh
echo "1 3 $(($(wc -l <"$COUNTERS/rates") * 100))" >>"$COUNTERS/rates"
EOT
chmod +x drift
experiment -x, ./drift ./drift
check_eq "a steady drift cancels" "1250 1250" "$(grep -E '^(name|cs),' <<<"$out" | pick_columns "old new")"
echo '1 3 1000000' >>"$counters/rates"

for format in -j --markdown --compute=delta; do
	experiment -r 3 --keep kept --significant $format --fail-if 'cs>999999' './log A' './log B'
	first="$status $out"
	run "$PSTAT_READ" diff --significant $format --fail-if 'cs>999999' kept/{old,new}.data
	check_eq "kept recordings give the same with $format" "$first" "3 $out"
done
run "$PSTAT_READ" report kept/new.data
check_match "and open in report" "^0 .*'./log B' \(3 runs\)" "$status $(grep stats <<<"$out")"

# command_of OLD NEW: as the new one was run.
command_of()
{
	experiment -r 1 --warmup 0 --keep kept "$@"
	"$PSTAT_READ" report kept/new.data | sed -n "s/.*stats for '\(.*\)':/\1/p"
}

check_eq "words need no shell" "./log a;b  c" "$(command_of true "./log 'a;b  c'")"
check_eq "and keep their quotes' meaning" "a;b  c" "$(<order)"
experiment -r 1 --warmup 0 true "./log ''x"
check_eq "as do empty ones" "0 x" "$status $order"
echo './log sourced' >script
experiment -r 1 --warmup 0 true '. ./script'
check_eq "a script can be sourced" "0 sourced" "$status $order"
rm script
for command in 'true | true' 'A=1 true' 'cd .' 'echo $HOME' 'echo *' 'true # so' 'true >/dev/null'; do
	check_eq "$command needs one" "/bin/sh -c $command" "$(command_of true "$command")"
done
check_eq "which the other command then gets too" "/bin/sh -c true" "$(command_of 'cd .' true)"

noisy='echo out; echo err >&2; cat >>order; ls -l /proc/self/fd | grep -E "memfd|old.data" >>order; true'
experiment -r 1 -j "$noisy" "$noisy" <<<"typed"
check_eq "the commands read nothing, print nothing and hold no recording" "0" \
	"$status$order$err$(grep -v '^{' <<<"$out")"
experiment -r 1 --warmup 0 -j --show-output "$noisy" true
check_eq "--show-output is for standard error" "out err" "$(xargs <<<"$err")$(grep -v '^{' <<<"$out")"

before=$(cksum kept/*)
for _ in 1 2; do
	experiment --warmup 0 --keep kept true false
done
check_eq "experiments that fail push no recording aside" "1 $before" "$status $(cksum kept/*)"
rm -r kept
experiment --keep kept './log A' './log B; [ "$(cat order)" != ABABB ] || exit 3'
check_eq "a failure ends it, with no result and not as a gate would" "1 ABABB" "$status $order$out"
check_match "and is named" 'the new command ended with status 3 in run 2.*--show-output' "$err"
check_eq "what was kept passes no gate" "1 1" "$(gate_status kept/old.data) $(gate_status kept/new.data)"
experiment nonesuch './log B'
check_match "a program that is not there" '^1 .*old command .* 127 in warm-up 1.*not found' "$status$order $err"
experiment --keep log/sub './log A' './log B'
check_match "a folder that cannot be made" '^1 .*log/sub for --keep' "$status$order $err"
experiment -e nonesuch './log A' './log B'
check_eq "an unknown event is said once" "2 1" "$status$order $(grep -c "unknown event" <<<"$err")"

while IFS='|' read -r words message; do
	eval "run \"\$PSTAT_READ\" diff $words"
	check_match "usage: $words" "^2 .*$message" "$status$out $err"
done <<'EOT'
--run ./old 5 ./new 5|two commands, each in quotes
--run true ' '|the new command of --run is empty
--run --max-time 0 true true|--max-time takes seconds above 0
--run true true ''|command 3 of --run is empty
--run -r 0 true true|-r takes a whole number
--run --warmup x true true|--warmup takes a whole number
--run -r 2 --significant true true|too few runs
--run --td-level 9 true true|--td-level takes
-r 5 old new|-r .* add --run
EOT

rm "$counters/still"
run "${reader[@]}" diff --run -r 3 -e cs 'true; true' true
check_match "a shell's part in short runs is stated" 'include about [0-9.]+ ms for starting a shell' "$err"
run "${reader[@]}" diff --run -r 3 true true
check_eq "a note is printed once, and no progress in a pipe" "1 0" \
	"$(grep -c 'left out' <<<"$err") $(grep -c $'\r' <<<"$err")"

# The new command hangs in its first run that counts.
hangs='./log B; [ "$(cat order)" = AB ] || { echo $$ >pid; exec sleep 60; }'
: >order
"${reader[@]}" diff --run -e cs './log A' "$hangs" >out 2>err &
wait_for test -s pid
kill -TERM $!
wait $!
check_eq "SIGTERM ends it, with no result" 143 "$?$(<out)"
check "and the command too" test ! -e "/proc/$(<pid)"
rm pid
"${reader[@]}" diff --run -e cs 'sleep 60 & echo $! >pid; wait' true >out 2>err &
wait_for test -s pid
kill -TERM $!
wait $!
check "and a shell's child" test ! -e "/proc/$(<pid)"

: >order
rm pid
echo "${reader[*]@Q} diff --run -e cs './log A' ${hangs@Q}" >start
keys "cd ${PWD@Q}; clear; . ./start" Enter
expect "a terminal shows the progress" '^\[#+\.+\] run 2 of 20 or more'
wait_for test -s pid
keys C-c
expect "Ctrl-C replaces it" '^pstat-read: interrupted, so nothing is compared$'
keys 'echo "status $?"' Enter
expect "and is the status" '^status 130$'
check "the command has ended" test ! -e "/proc/$(<pid)"
keys "clear; ${reader[*]@Q} diff --run -r 10 -e cs true true; echo over" Enter
expect "a whole experiment" '^over$'
check_lacks "leaves no progress behind" 'run [0-9]+ of' "$screen"
check_match "but its result" '^Baseline  true \(10 runs\)$' "$screen"
finish
