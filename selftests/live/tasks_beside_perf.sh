#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two tasks with different rates share a CPU, and perf, -p, -G and --by count them at once.
# guest: --kernel 6.12 --icount
# guest with --all: --kernel 6.1 --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_board
need_command perf
set_characters
must cd "$tmp"
house hog batch
hog=$pid
kill -STOP "$hog"
house shop web
shop=$pid
kill -STOP "$shop"

# The two run only while every tool counts.
window=(sh -c "kill -CONT $hog $shop; sleep 0.2; kill -STOP $hog $shop; sleep 0.3")
counted=(-j -e instructions)

must perf stat "${counted[@]}" -o perf.json -p "$hog,$shop" --per-thread -- \
	"$PSTAT_READ" "${counted[@]}" -o one.json -p "$hog,$shop" --per-thread -- \
	"$PSTAT_READ" "${counted[@]}" -o all.json -a --by process --no-metric-only -- "${window[@]}"
for name in hog shop; do
	theirs=$(count_of instructions "\"$name-" <perf.json)
	check_near "$name: -p has perf's count" "$theirs" "$(count_of instructions "\"$name-" <one.json)" 2%
	check_near "$name: so has --by process" "$theirs" "$(count_of instructions "\"$name\"" <all.json)" 2%
done

must perf stat "${counted[@]}" -e instructions -o perf.json -a -G batch,web -- \
	"$PSTAT_READ" "${counted[@]}" -e instructions -o one.json -a -G batch,web -- \
	"$PSTAT_READ" "${counted[@]}" -o all.json --by cgroup --no-metric-only -- "${window[@]}"
for name in batch web; do
	theirs=$(count_of instructions "\"$name\"" <perf.json)
	check_near "$name: -G has perf's count" "$theirs" "$(count_of instructions "\"$name\"" <one.json)" 2%
	check_near "$name: so has --by cgroup" "$theirs" "$(count_of instructions "$name\"" <all.json)" 2%
done

kill -CONT "$hog" "$shop"
figures=$("$PSTAT_READ" --by process -j --timeout 600)
run "$PSTAT_READ" record -o each.data -I 50 --interval-count 2 -x, --metric-only -M ipc \
	--for-each-cgroup 'b.*ch,web'
kill -STOP "$hog" "$shop"
check_near "--for-each-cgroup, with -M and -I" "0.4 1.6 0.4 1.6" "$(columns ipc <<<"$out")" 2%
check_eq "its replay is the same" "$out" "$("$PSTAT_READ" report -x, --metric-only each.data)"
run "$PSTAT_READ" report -x, --metric-only -G web each.data
check_near "report -G keeps one" "1.6 1.6" "$(columns ipc <<<"$out")" 2%

for id in $level1_ids; do
	pick "$id" '"hog"' <<<"$figures" >>hog.txt
	pick "$id" '"shop"' <<<"$figures" >>shop.txt
done
check_near "the neighbour's shares" "10 2 3 85" "$(<hog.txt)" 1
check_near "the service's" "35 5 50 10" "$(<shop.txt)" 1
check_near "their IPC" "0.4 1.6" "$(grep -E '"(hog|shop)"' <<<"$figures" | pick ipc '')" 2%
check_eq "none of that is doubtful" false "$(grep -E '"(hog|shop)"' <<<"$figures" | pick doubtful '' | sort -u)"
finish
