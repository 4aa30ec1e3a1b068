#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Our own rows read back as perf's do, and a doubtful mark reaches a gate.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

counts "$tmp/sound" 1000 topdown-retiring 1000 topdown-bad-spec 1000 topdown-fe-bound \
	1000 topdown-be-bound 500 topdown-mem-bound
# One of the CPUs never got a counter, which only the mark tells once they are added up.
cat >"$tmp/starved" <<EOT
CPU THREAD VAL ENA RUN TIME EVENT
0 -1 1000 1000 1000 1000 branches
1 -1 0 1000 0 1000 branches
0 -1 20 1000 1000 1000 branch-misses
1 -1 20 1000 1000 1000 branch-misses
EOT

for format in "" "-x," "-j"; do
	for sample in "$samples"/{whole.txt,intervals.csv,repeats.txt,hybrid.txt} "$tmp/sound"; do
		must "$PSTAT_READ" report ${format:+"$format"} -o "$tmp/own" "$sample"
		# The later fields need the number of runs, which only text has.
		check_eq "'$format' of ${sample##*/}" \
			"$("$PSTAT_READ" diff -x , "$sample" "$sample" | grep ,event, | cut -d , -f -10)" \
			"$("$PSTAT_READ" diff -x , "$tmp/own" "$tmp/own" 2>&1 | grep -E ',event,|^pstat-read' | cut -d , -f -10)"
	done

	must "$PSTAT_READ" report ${format:+"$format"} -o "$tmp/own" "$tmp/starved"
	run "$PSTAT_READ" diff -v --fail-if 'branch_miss_rate>50' "$tmp/own" "$tmp/own"
	check_match "'$format' keeps the mark" "^1 .*it is doubtful" "$status $(grep -w error <<<"$out")"
done
finish
