#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --store and -z: the same figures in less room, also from a file that was cut or damaged.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

server=$selftests/reader/helpers/server_recording

# last_time FILE: of the last interval that replays.
last_time()
{
	"$PSTAT_READ" report -x , --metric-only "$1" 2>"$tmp/notes" | tail -n 1 | cut -d , -f 1
}

must "$server" 12 cpu >each
for form in "cpu -z:-A" "core:--per-core" "die -z:--per-die" "socket:--per-socket" "socket -z:-a" "machine:-a"; do
	# shellcheck disable=SC2086 # one word or two
	must "$server" 12 ${form%:*} >stored
	for layout in --metric-only --no-metric-only; do
		flags=(-x ',' --summary --timestamp "${form#*:}" "$layout")
		check "--store ${form%:*} replays as each CPU's readings do, $layout" \
			cmp <("$PSTAT_READ" report "${flags[@]}" each) <("$PSTAT_READ" report "${flags[@]}" stored 2>&1)
	done
done
run "$PSTAT_READ" report --per-socket stored
check_match "a finer scope is refused with its cause" \
	"^1 .*recorded with --store machine.*'record --store socket'" "$status$out $err"
run "$PSTAT_READ" script stored
check_match "so are raw readings" "^1 .*recorded with --store machine" "$status$out $err"
run "${reader[@]}" record --store socket --per-core true
check_match "and record refuses to show what it would not keep" "^2 .*--store socket keeps no" "$status $err"
run script -qec "${reader[*]@Q} record -z -o - --timeout 10" /dev/null </dev/null
check_match "compressed bytes never reach a terminal" '^1 pstat-read: .*not for a terminal[[:print:]]*.$' "$status $out"
run "${reader[@]}" record --store node true
check_match "the scopes are named" "^2 .*cpu, core, die, socket or machine" "$status $err"

# Three minutes, which are three frames.
must "$server" 1800 socket -z >long
size=$(stat -c %s long)
check "a day takes under 300 MB: $((size * 480 / 1000000))" [ $((size * 480)) -lt 300000000 ]
check "zstd unpacks it to a recording" cmp <("$PSTAT_READ" report long) <(zstd -dc long | "$PSTAT_READ" report -)
check "it comes through a pipe too" cmp <("$PSTAT_READ" report long) <(dd if=long status=none | "$PSTAT_READ" report -)

# Every interval takes about the same room, so a share of the bytes is that share of the time.
header=$("$server" 0 socket -z | wc -c)
for part in 3 166 334 501 777 999; do
	head -c $((header + (size - header) * part / 1000)) long >short
	check_near "cut at $part/1000, it replays to within a second" "$((part * 18))e-2" "$(last_time short)" 1
	check_match "with a warning" 'cut short' "$(<"$tmp/notes")"
done
check_eq "a cut file passes no gate" 1 "$(gate_status short)"
head -c 100 long >short
run "$PSTAT_READ" report short
check_match "cut inside its header, it is refused" '^1 .*compressed.*cut short' "$status $err"

total=$("$PSTAT_READ" report -x , --summary long | grep 'summary.*,cycles,' | cut -d , -f 2)
for part in 100 450 600; do
	cp long damaged
	printf 'wrong' | dd of=damaged bs=1 seek=$((size * part / 1000)) conv=notrunc status=none
	run "$PSTAT_READ" report -x , --summary damaged
	check_eq "damage at $part/1000 is reported, and loses no count" "1 1 $total" \
		"$status $(grep -c damaged <<<"$err") $(grep 'summary.*,cycles,' <<<"$out" | cut -d , -f 2)"
	check "nor more than a minute's intervals" [ "$(grep -c ',cycles,' <<<"$out")" -ge 1200 ]
done

run "${reader[@]}" record -z --store machine -a -e cs -r 3 -x , --log-fd 1 -o repeated true
check_eq "repeats replay as they were printed" "0 $out" "$status $("$PSTAT_READ" report -x , repeated 2>&1)"

"${reader[@]}" record -z -e cs -I 20 -x , -o killed >printed &
# shellcheck disable=SC2317 # wait_for calls it
printed_for_long()
{
	[ "$(wc -l <printed)" -ge 70 ]
}
wait_for printed_for_long
kill -KILL $!
wait $! 2>/dev/null
check_near "a run that was killed replays to within a second" "$(tail -n 1 printed | cut -d , -f 1)" \
	"$(last_time killed)" 1
finish
