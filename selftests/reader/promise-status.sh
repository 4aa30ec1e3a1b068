#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each exit status of the manual.
# shellcheck disable=SC2016 # for the workloads' shell

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

# ends STATUS NAME ARGUMENT...
ends()
{
	pstat "${@:3}"
	check_eq "$1: $2" "$1" "$status"
}

# interrupted SIGNAL ARGUMENT...: set $status, for a signal that comes once the file "began" has text.
interrupted()
{
	rm -f began
	"${reader[@]}" "${@:2}" >/dev/null 2>&1 &
	wait_for test -s began
	kill "-$1" $!
	status=0
	wait $! || status=$?
}

into_closed_pipe()
{
	"${reader[@]}" "$@" | true
	status=${PIPESTATUS[0]}
}

server
ends 0 success record true
for signal in INT TERM; do
	ticking interrupted $signal -I 5 -o began
	check_eq "0: after SIG$signal" 0 "$status"
done
ticking into_closed_pipe -I 5
check_eq "0: after a closed pipe" 0 "$status"
ends 0 "a gate holds" diff --fail-if 'ipc>1.6' pstat.data pstat.data
ends 0 "--mark outside a run" --mark steady

ends 1 "a write error" report -o /dev/full
ends 1 "a write error, with a COMMAND" -o /dev/full true
ends 1 "no such file" report missing.data
echo nonsense >bad.data
ends 1 "a bad file" report bad.data
sed '3s/^I 2 1 1 1/I 2 1 1 2/' "$selftests/reader/data/recordings/haswell.data" >damaged.data
ends 1 "a damaged file" report damaged.data
ends 1 "a gate cannot be judged" diff --fail-if 'ipc>1' --fail-if 'memory_bound>1' pstat.data pstat.data
ends 1 "a command of diff --run fails" diff --run true 'sh -c "exit 7"'
echo "0 0 2" >"$counters/absent"
ends 1 "nothing is countable" -e cycles true
rm "$counters/absent"
# The made-up counters go by the clock, and not by the work.
ticking ends 1 "a check of verify fails" verify --only counts
touch "$counters/paranoid"
ends 1 "no permission" -a true
ends 0 "info, whatever it finds" info
rm "$counters/paranoid"

ends 2 "an unknown flag" --no-such-flag
ends 2 "a misspelt event" -e cylces true
ends 2 "a malformed formula" --metric 'x=1*/2' true
ends 2 "a gate in percent on a share" diff --fail-if 'retiring>+5%' pstat.data pstat.data
ends 3 "a gate trips" diff --fail-if 'ipc>1.4' pstat.data pstat.data
ticking ends 4 "a gate is undecided" diff --run --max-time 0.000001 --fail-if 'elapsed>+5%' true true
ends 4 "verify has nothing to check" verify --only sources

for command in stat record; do
	ends 7 "the COMMAND's own, from $command" $command sh -c 'exit 7'
	ends 126 "it cannot be run" $command ./bad.data
	ends 127 "it is not found" $command ./missing
	ends 138 "after SIGUSR1" $command sh -c 'kill -USR1 $$'
done
ticking ends 143 "after --timeout" --timeout 10 sleep 60
ends 8 "that of --pre" --pre 'exit 8' true
ends 9 "that of --post" --post 'exit 9' true
interrupted INT diff --run -r 100000 'echo >began' true
check_eq "130: Ctrl-C in diff --run" 130 "$status"
finish
