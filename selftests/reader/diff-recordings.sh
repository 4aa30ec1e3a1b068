#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff knows from two recordings whether they are alike, repeated, whole and successful.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

# fnv SUM TEXT
fnv()
{
	local sum=$1 byte

	for byte in $(printf %s "$2" | od -An -v -tu1); do
		sum=$(((sum ^ byte) * 0x01000193 & 0xffffffff))
	done
	echo "$sum"
}

# recording FILE EDIT STATUS CYCLES...: a run for each count; EDIT is sed's, for the header.
recording()
{
	local header sum number=0 run=0 cycles line lines=()

	header=$(sed "$2" <<<'{"format":"pstat-recording","version":1,"writer":"1.0.0",
		"request":"events","command":"./bench","cpu_list":null,"cpu_vendor":"GenuineIntel",
		"cpu_name":"Model","cpu_family":6,"cpu_model":60,"smt":false,"interval_ms":100,
		"whole_run":true,"runs":'$(($# - 3))',"places":[{"cpu":0,"socket":0,"die":0,"core":0}],
		"events":[{"name":"cycles","meaning":"cycles","unit":"","scale":1.0,"head":0,
		"twin":-1,"supported":true,"places":[0]}]}' | tr -d '\n\t')
	for cycles in "${@:4}"; do
		run=$((run + 1))
		lines+=("B $((++number)) $run 0"
			"I $((++number)) $run 1 100000000 0 100 100 100 0"
			"I $((++number)) $run 2 200000000 0 $cycles 200 200 0"
			"E $((++number)) $run $3 0 0 0")
	done
	sum=$(fnv 0x811c9dc5 "$header")
	{
		echo "$header"
		for line in "${lines[@]}" "F $((++number)) $run"; do
			printf '%s %08x\n' "$line" "$(fnv "$sum" "$line")"
		done
	} >"$1"
}

old=$tmp/old new=$tmp/new

gate()
{
	run "$PSTAT_READ" diff --fail-if 'cycles>+50%' "$@"
}

# The standard error of each is 100, so the noise reaches 2 x 141.
recording "$old" "" 0 900 1100
recording "$new" "" 0 1150 1350
gate "$old" - < <(cat "$new")
check_eq "alike, and one on a pipe" 0 "$status$err"
check_match "means, within the noise" '^cycles +1000 +1250 +\+250 +\+25\.00% +within noise$' "$out"
gate --time ,0.1 "$old" "$new"
check_match "--time" '^cycles +100 +100 +0 ' "$out"
recording "$new" "" 0 1200 1400
gate "$old" "$new"
check_match "beyond the noise" '^cycles .*\+30\.00%$' "$out"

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
sed '3s/ 100 100 100 / 101 100 100 /' "$new" >"$tmp/damaged"
for bad in failed cut damaged; do
	gate "$old" "$tmp/$bad"
	check_match "NEW is $bad" "^1 .*error .*$bad" "$status $(tail -n 1 <<<"$out")"
	gate "$tmp/$bad" "$old"
	check_eq "OLD is $bad" 1 "$status"
	run "$PSTAT_READ" diff "$old" "$tmp/$bad"
	check_match "without a gate, $bad is a warning" "$bad" "$err"
done
finish
