#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff knows from two recordings whether they are alike, repeated, whole and successful.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

# recording FILE EDIT STATUS CYCLES...: a run for each count; EDIT is sed's, for the header.
recording()
{
	local cycles

	for cycles in "${@:4}"; do
		steady 1 100
		steady 2 "$cycles"
		echo "E $3 0 0 0"
	done | seal "$(whole_run=true runs=$(($# - 3)) header cycles | sed "$2")" >"$1"
}

old=$tmp/old new=$tmp/new

gate()
{
	run "$PSTAT_READ" diff -v --fail-if 'cycles>+50%' "$@"
}

# The standard error of each is 100, so the noise reaches 2 x 141.
recording "$old" "" 0 900 1100
recording "$new" "" 0 1150 1350
gate "$old" - < <(cat "$new")
check_eq "alike, and one on a pipe" 0 "$status$err"
check_match "means, within the noise" '^cycles +1000 +1250 +\+250 +\+25\.00% +141 +141 +2 +2 +within noise$' "$out"
gate --time ,0.1 "$old" "$new"
check_match "--time" '^cycles +100 +100 +0 ' "$out"
recording "$new" "" 0 1200 1400
gate "$old" "$new"
check_match "beyond the noise" '^cycles .*\+30\.00% +141 +141 +2 +2$' "$out"

counts "$tmp/perf" 1600 cpu-cycles
gate "$old" "$tmp/perf"
check_eq "a recording against perf's text" 3 "$status"
check_match "which followed the workload alone" "CPU list differs" "$err"

while IFS='|' read -r edit warning; do
	recording "$new" "$edit" 0 1000
	gate "$old" "$new"
	check_match "$edit" "^0 pstat-read: warning: $warning" "$status $err"
done <<'EOT'
s/:60/:94/|the CPU model differs: .*model 60.*model 94
s/"smt":false/"smt":true/|SMT differs: off in .*, on in
s/"cpu":0/"cpu":3/|the CPU list differs: 0 in .*, 3 in
s/bench/other/|the command differs: './bench' in .*, './other' in
EOT

recording "$tmp/failed" "" 7 1000
recording "$new" "" 0 1000
head -n -1 "$new" >"$tmp/cut"
sed '3s/ 100 / 101 /' "$new" >"$tmp/damaged"
for bad in failed cut damaged; do
	gate "$old" "$tmp/$bad"
	check_match "NEW is $bad" "^1 .*error .*$bad" "$status $(grep '^cycles>' <<<"$out")"
	gate "$tmp/$bad" "$old"
	check_eq "OLD is $bad" 1 "$status"
	run "$PSTAT_READ" diff -v "$old" "$tmp/$bad"
	check_match "without a gate, $bad is a warning" "$bad" "$err"
done
finish
