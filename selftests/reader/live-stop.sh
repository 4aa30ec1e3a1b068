#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A signal or --timeout ends the reader and its workload, even if nobody reads what it writes.
# shellcheck disable=SC2016 # for the workload's shell

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

workload=(sh -c 'echo $$ >pid; exec sleep 600 >/dev/null 2>&1')

has_ended()
{
	! kill -0 "$1" 2>/dev/null
}

# ends NAME: the reader in the background, and any workload. Sets $status.
ends()
{
	local pid=$! deadline=$((SECONDS + 20)) left

	until has_ended $pid || [ $SECONDS -ge $deadline ]; do
		sleep 0.05
	done
	left=$(for process in $pid $(cat pid 2>/dev/null); do has_ended "$process" || echo "$process"; done)
	# shellcheck disable=SC2086 # a list
	[ -z "$left" ] || kill -KILL $left
	wait $pid
	status=$?
	check_eq "$1" "" "$left"
	rm -f pid
}

# Whether the reader in the background has come as far as to handle or block signal 15.
catches_sigterm()
{
	[ "$(readlink "/proc/$!/exe")" = "$(realpath "$PSTAT_READ")" ] &&
		grep -qE '^Sig(Blk|Cgt):.*[4-7c-f]...$' "/proc/$!/status"
}

mkfifo unread full
for flags in "record -o unread" "-o unread"; do
	for signal in INT TERM; do
		# shellcheck disable=SC2086 # several flags
		"${reader[@]}" $flags -e cs "${workload[@]}" 2>errors &
		wait_for catches_sigterm
		kill -$signal $!
		ends "$flags, SIG$signal"
	done
done
"${reader[@]}" record -o unread -e cs --timeout 100 2>errors &
ends "record -o unread, --timeout"
check_match "is a failure that names the cause" '^1 .*nobody has opened it' "$status $(<errors)"

exec 3<>full
dd if=/dev/zero of=full bs=4096 oflag=nonblock 2>/dev/null
"${reader[@]}" -e cs -I 1 --timeout 200 >full 2>errors &
ends "a full pipe, --timeout"
check_match "is a failure that names the cause" '^1 .*nobody is reading it' "$status $(tail -n 1 errors)"
"${reader[@]}" -a -e cs -I 1 --timeout 500 "${workload[@]}" 2>full &
ends "the same for standard error, with a workload"
for signal in INT TERM; do
	"${reader[@]}" -a -e cs -I 1 --log-fd 3 "${workload[@]}" 2>errors &
	wait_for test -s pid
	kill -$signal $!
	ends "a full pipe, SIG$signal"
done
"${reader[@]}" record -q -e cs -o - >full 2>errors &
wait_for catches_sigterm
kill -TERM $!
ends "a recording into a full pipe"

"${reader[@]}" -e cs -x, -I 1 --interval-count 2000 | { sleep 4; wc -l >lines; }
check_eq "until it has to end, it waits for its reader" "0 2000" "${PIPESTATUS[0]} $(<lines)"
finish
