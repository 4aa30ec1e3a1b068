#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a hybrid part, each kind of core has its own figures.
# guest: --board alderlake --cpus 4

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

run "$PSTAT_READ" -I 2000 --interval-count 1 -x, --metric-only
check_eq "exit status" 0 "$status"
check_eq "a record for each PMU" "cpu_core cpu_atom" "$(columns pmu <<<"$out" | xargs)"
check_near "their shares" "$level1_shares 20 10 30 40" "$(columns "$level1_ids" <<<"$out")" 1
check_near "their GHz and IPC" "1 1.1 0.6 0.8" "$(columns "ghz ipc" <<<"$out")" 10%
check_near "bandwidth, once" 8000 "$(columns mib_per_s <<<"$out" | grep -v empty)" 10%

run "$PSTAT_READ" --td-level 2 -I 500 --interval-count 1 -x, --metric-only
check_near "level 2 on the big cores" "$level2_shares" "$(columns "$level2_ids" <<<"$out" | sed 1q)" 1
check_eq "and none on the small ones" empty "$(columns memory_bound <<<"$out" | sed 1d)"

for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -A -x, -e cycles sleep 0.5
	for pmu in cpu_core cpu_atom; do
		per_ns=$(quotients "$(counts "$pmu/cycles/" <<<"$err")" "$(field "$pmu/cycles/" 1 <<<"$err")")
		check_near "$source: $pmu's cycles, on its two CPUs" \
			"$([ "$pmu" = cpu_core ] && echo 1 1 || echo 0.6 0.6)" "$per_ns" 5%
	done
done
finish
