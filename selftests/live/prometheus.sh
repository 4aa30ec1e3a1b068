#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --prometheus keeps running totals in a file that is always whole, and removes it at the end.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
imc_stop
uncore_load
mkdir "$tmp/textfiles"
file=$tmp/textfiles/pstat.prom
reads='pstat_memory_bytes_total{direction="read"}'

start()
{
	"$PSTAT_READ" --prometheus "$file" "$@" >"$tmp/table" &
	reader=$!
	wait_for test -e "$file"
}

stop()
{
	kill "$reader"
	wait "$reader"
}

# Until the file is one that was sampled after this call.
catch_up()
{
	local now=$EPOCHREALTIME

	# shellcheck disable=SC2016 # for awk
	wait_for awk -v now="$now" '/^pstat_last_update/ { exit !($2 > now + 0.3) }' "$file"
}

value()
{
	awk -v series="$1" '$1 == series { print $2 }' "$file"
}

umask 077
before=$EPOCHREALTIME
start
check_eq "anyone can read the file, whatever the umask" 644 "$(stat -c %a "$file")"
check_near "without -I the first interval is 10 s" 10 \
	"$(value 'pstat_event_enabled_seconds_total{event="pstat_uncore/data_reads/"}')" 2
check "the time of the update is wall-clock time" awk -v from="$before" -v to="$EPOCHREALTIME" \
	-v at="$(value pstat_last_update_timestamp_seconds)" 'BEGIN { exit !(at > from && at < to + 1) }'
check "SIGTERM is a clean exit" stop
check_eq "without -I no table is printed" "" "$(<"$tmp/table")"
check_eq "a clean exit leaves nothing in the folder" "" "$(ls -A "$tmp/textfiles")"

start -I 100
exec 3<"$file"
held=$(cat /dev/fd/3)
imc_step data_reads 1000
catch_up
imc_step data_reads 234
catch_up
check_eq "the total is cumulative, in bytes" $((1234 * 64)) "$(value "$reads")"
check_eq "an update replaces the file, and leaves the one that is being read" "$held" "$(cat <&3)"
check_lacks "no sample is a rate, a share or not a number" '^[^#].* (-|nan|inf)|mib|percent' \
	"$(<"$file")"

board_set dead 1
catch_up
check_eq "a dead controller's series is left out" "" "$(value "$reads")"
check_match "and its time is counted as doubtful" \
	'^pstat_doubtful_seconds_total\{metric="pstat_memory_bytes_total"\} [0-9.]*[1-9]' "$(<"$file")"
board_set dead 0
stop

# More slots retired than issued or than there are: Bad Speculation is negative.
board_set rate all 2c2 9000
start -I 100
catch_up
check_lacks "doubtful shares add no slots" '^pstat_topdown' "$(<"$file")"
check_match "and their time is counted" \
	'^pstat_doubtful_seconds_total\{metric="pstat_topdown_slots_total"\} [0-9.]*[1-9]' "$(<"$file")"
stop

start -I 100 -e cpu-clock,data_reads
imc_step data_reads 16384
catch_up
text=$(<"$file")
stop
check_match "MiB become bytes" '^pstat_event_bytes_total\{event="[^"]*data_reads/?"\} 1048576$' "$text"
check_near "milliseconds become seconds" \
	"$(awk '/^pstat_event_enabled_seconds_total.*cpu-clock/ { print $2 }' <<<"$text")" \
	"$(awk '/^pstat_event_seconds_total.*cpu-clock/ { print $2 }' <<<"$text")" 10%
check_lacks "what is not counted has no series" 'write|topdown' "$(grep -v '^#' <<<"$text")"

run "$PSTAT_READ" --prometheus "$tmp/absent/pstat.prom"
check_match "a missing folder fails at once" "^1 .*$tmp/absent/pstat.prom: No such file" "$status $err"
mkfifo "$tmp/fifo"
for path in "$tmp/textfiles" "$tmp/fifo"; do
	run "$PSTAT_READ" --prometheus "$path"
	check_match "${path##*/} is refused" '^1 .*not a regular file' "$status $err"
done
check "and left as it was" test -p "$tmp/fifo"
finish
