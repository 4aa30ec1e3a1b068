#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two tasks with different rates share a CPU. Each target gets its own figures.
# guest: --kernel 6.12 --icount
# guest with --all: --kernel 6.1 --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_board
uncore_load
set_characters
must cd "$tmp"
house hog batch
hog=$pid
house shop web
shop=$pid

run "$PSTAT_READ" --td-level 1 -x, --metric-only -p "$shop" --timeout 200
check_near "-p: the service's shares are its own" "35 5 50 10" "$(columns "$level1_ids" <<<"$out")" 1
check_eq "-p: the machine's traffic is not" absent "$(columns mib_per_s <<<"$out")"
run "$PSTAT_READ" --td-level 3 -j --metric-only -G web --timeout 400
check_near "-G: so they are in the vendor's tree" 50 "$(pick frontend_bound '' <<<"$out")" 1
check_match "which goes to level 3" '"tma_branch_resteers" : [0-9]' "$out"
kill -KILL "$shop"
# Level 1 fits the counters. Multiplexed events would each see another mix of the two tasks.
run "$PSTAT_READ" -a --td-level 1 -- timeout 0.3 "$tenant" shop spin
check_match "the whole machine has the neighbour in its verdict" 'bottleneck is the back end' "$err"
run "$PSTAT_READ" --task --td-level 2 -- timeout 0.3 "$tenant" shop spin
check_match "--task blames the front end" 'bottleneck is.*Fetch' "$err"
run "$PSTAT_READ" --prometheus "$tmp/each.prom" -I 50 -e instructions -G batch -- \
	sh -c "until cat $tmp/each.prom; do sleep 0.02; done 2>/dev/null"
check_match "-G labels its series" '^pstat_events_total\{event="instructions",cgroup="batch"\} [1-9]' "$out"
kill -KILL "$hog"

paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<"$paranoid") >$paranoid"
nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
echo 3 >"$paranoid"
run "${nobody[@]}" "$PSTAT_READ" true
check_match "at Debian's 3, the message has the line that fixes it" \
	'^1 .*sudo sysctl kernel.perf_event_paranoid=2' "$status $err"
echo 2 >"$paranoid"
run "${nobody[@]}" "$PSTAT_READ" --topdown timeout 0.3 "$tenant" shop spin
check_match "at 2, a command is followed in user mode" 'user mode' "$err"
check_match "with its own topdown" 'bottleneck is the front end' "$err"
finish
