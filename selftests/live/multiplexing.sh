#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counts are scaled on each CPU before they are added, in every scope.
# guest: --cpus 4 --threads 2
# guest with --all: --cpus 4 --sockets 2 --dies 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

# CPU 0 is busy and short of counters, and the others nearly idle with plenty.
# Scaling the sum instead would give less than half of the right count.
events=r7777,r7778,r7779,r777a,cpu-clock
board_set rate all 7777 4000
board_set speed 1-3 5
board_set counters 0 1
share=1
! has_smt || share=2

# Events per microsecond and CPU, for each scope.
rates()
{
	quotients "$(counts r7777 <<<"$err")" "$(counts cpu-clock <<<"$err")" |
		awk -v share="$share" '{ print $1 / 1000 * share }'
}

one="4000 200 200 200" two="2100 200" four=1150
if has_smt; then
	declare -A expected=([-a]=$four [--per-socket]=$four [--per-die]=$four [--per-core]=$two [-A]=$one)
else
	declare -A expected=([-a]=$four [--per-socket]=$two [--per-die]=$one [--per-core]=$one [-A]=$one)
fi

run perf stat -a -A -x, -e "$events" sleep 1
check_near "perf, per CPU" "$one" "$(rates)" 15%

for source in module direct; do
	for scope in -a --per-socket --per-die --per-core -A; do
		run "$PSTAT_READ" --source "$source" -a "$scope" -x, -e "$events" sleep 1
		check_near "$source, $scope" "${expected[$scope]}" "$(rates)" 15%
	done
	check_near "$source: CPU 0 counted for a quarter of the time" "25 100 100 100" \
		"$(field r7777 2 <<<"$err")" 20
done

board_set counters all 0
for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -x, -e r7777,cycles sleep 0.1
	check_eq "$source: an event that never got a counter" "<not counted>" "$(counts r7777 <<<"$err")"
done
finish
