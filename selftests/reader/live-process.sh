#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The direct source starts afresh after a sleep, and its workload gets the caller's limits.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

run "${reader[@]}" record -o slept.data -a -I 50 -j -e cs -- \
	sh -c "sleep 0.3; touch '$counters/slept'; sleep 0.4"
check_match "the interval with the sleep is unknown" '"<not counted>".*"doubtful" : true' "$err"
check_lacks "what the counters held after it is no count" '"counter-value" : "[0-9]{10}' "$err"
check_match "they count again" '"counter-value" : "[1-9]' "$(sed '1,/not counted/d' <<<"$err")"
run "$PSTAT_READ" diff -v --fail-if 'cs>+5%' slept.data slept.data
check_match "and the total is doubtful" '^1 .*doubtful' "$status $(grep -w error <<<"$out")"

events=$(printf 'cs,%.0s' {1..70})cs
run prlimit --nofile=64: "${reader[@]}" -q -C 0 -e "$events" sh -c 'ulimit -S -n'
check_eq "the limit on descriptors is raised for the reader alone" "0 64" "$status $out"
finish
