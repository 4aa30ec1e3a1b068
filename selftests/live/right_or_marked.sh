#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Through seeded random hotplug, outages, resets and stalls, every count is exactly what
# the board stepped, or it is marked: in intervals, totals, the recording, Prometheus and
# gates. $PSTAT_SEED is the first seed.
# guest: --board sapphirerapids --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
imc_stop
board_set device 0x0c00
uncore_load
at_exit "set_online 1 1; set_online 2 1; set_online 3 1"
must cd "$tmp"
# Only the second socket's controller, whose events move. A step can fall between two reads.
cpumask=/sys/bus/event_source/devices/uncore_imc_0/cpumask
echo 2 >cpumask
must mount --bind cpumask $cpumask
at_exit "umount $cpumask"

steps=12
# Step N adds 2^N to each of these, so an interval's count tells which steps it holds.
# The factor is what the event sees of a step: helpers/chaos says why.
declare -A factor=([imc]=4 [cas]=3 [core]=1)
events=pstat_uncore/event=1,name=imc/,uncore_imc_0/event=4,umask=3,name=cas/,cpu/r7777,name=core/

# faults EVENT: what is wrong with the intervals and the total on stdin.
faults()
{
	awk -F, -v event="$1" -v factor="${factor[$1]}" -v steps=$steps '
		function bits(n, first,    last) {
			for (last = first; n % 2; last++)
				n = (n - 1) / 2
			return n ? -1 : last
		}
		$4 != event { next }
		$1 ~ /summary/ {
			summed = 1
			if (!/,doubtful/ && $2 != factor * (2 ^ steps - 1))
				print "the total is " $2
			next
		}
		/,doubtful/ { excused = 1; next }
		$2 !~ /^[0-9]+$/ { print "no count and no mark at" $1 }
		$2 > 0 {
			n = $2 / factor
			for (first = 0; n >= 1 && n % 2 == 0; first++)
				n /= 2
			last = bits(n, first)
			if (last < 0 || first < next_step || (first > next_step && !excused))
				print $2 " at" $1 ", when step " next_step + 0 " was next"
			next_step = last
			excused = 0
		}
		END {
			if (!summed || (next_step != steps && !excused))
				print "the intervals end before step " next_step + 0
		}'
}

# check_round NAME EVENT
check_round()
{
	local truth=$((factor[$2] * (2 ** steps - 1))) total served doubted

	check_eq "$1, $2: intervals and total" "" "$(faults "$2" <rows)"
	total=$(grep "summary,.*,$2," rows)
	check_eq "$1, $2: a gate passes only on that total, unmarked" "$(grep -c ,doubtful <<<"$total")" \
		"$("$PSTAT_READ" diff --fail-if "$2<$truth" --fail-if "$2>$truth" run run &>/dev/null; echo $?)"
	served=$(awk -v series="pstat_events_total{event=\"$2\"}" '$1 == series { print $2 }' last.prom)
	doubted=$(awk '/^pstat_doubtful_seconds_total.*pstat_events_total/ { print ($2 > 0) }' last.prom)
	check_match "$1, $2: Prometheus" "^$truth | 1$" "$served $doubted"
}

first=${PSTAT_SEED:-1}
for source in module direct; do
	for seed in 0 $(seq "$first" $((first + (${PSTAT_LONG:-0} ? 9 : 1)))); do
		board_set data_reads/value 0x40000000
		before=$(<$board/data_reads/total)
		run "$PSTAT_READ" record -o run --source "$source" -a -I 100 -x, --summary --log-fd 3 \
			--prometheus now.prom -e $events -- "$selftests/live/helpers/chaos" "$seed" $steps 3>rows
		note "$out"
		check_eq "$source, seed $seed: the board's own total" "0 $((4 * (2 ** steps - 1)))" \
			"$status $(($(<$board/data_reads/total) - before))"
		check_eq "$source, seed $seed: the recording replays" "$(<rows)" \
			"$("$PSTAT_READ" report -x, --summary run)"
		for event in imc cas core; do
			check_round "$source, seed $seed" $event
		done
		# Without this, marking everything would pass.
		[ "$seed" != 0 ] || check_eq "$source: with no fault, no total is marked" "..." \
			"$(for event in imc cas core; do grep summary rows | marks $event; done)"
	done
done
finish
