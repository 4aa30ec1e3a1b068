#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Forms from recent versions of perf and from busy terminals, with the figures that arithmetic gives.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

must cd "$tmp"

check_eq "duration_time on perf's PMU 'tool'" "2 4000" "$(figures "duration mib_per_s" "$forms/tool-duration.csv")"

for file in xeon amd; do
	check_eq "$file: one event for reads and writes" $'1000\n3000' "$(figures mib_per_s "$forms/$file-cas-all.txt")"
done
block both <<EOT
        16,384,000      umc_cas_cmd.rd
         8,192,000      umc_cas_cmd.wr
        24,000,000      umc_cas_cmd.all
EOT
check_eq "which adds nothing to those two" "1000 500 1500" "$(figures "read_mib write_mib total_mib" both)"

# left_out NAME SED_SCRIPT: the third second is spoilt.
left_out()
{
	sed "$2" "$forms/torn-row.txt" >torn
	run "$PSTAT_READ" report -x, --metric-only torn
	check_eq "$1: only its line is blamed" "1 torn:4" "$status $(grep -o 'torn:[0-9]*' <<<"$err" | uniq)"
	check_eq "$1: the other rates stay right" "1 1000000; 2 2000000; 3 -; 4 4000000" \
		"$(pick_columns "time page_faults_per_s" <<<"$out")"
}

left_out "the workload printed into a row" ''
left_out "a single word" 's/Warning.*/Retrying/'
left_out "into the count" 's/3,000,000 .*/3,0?0,000      page-faults/; 5d'

sed 's/   page-faults/Bytes llc_occupancy/; s/,000   B/,000 B/; 4,5d' "$forms/torn-row.txt" >units
run "$PSTAT_READ" report -x, units
check_eq "an unknown unit and event are no such words" "0 3" "$status $(grep -c ',Bytes,llc_occupancy,' <<<"$out")"

check_eq "a share that rounds to zero is zero" "0 0" \
	"$(figures "frontend_bound doubtful" "$forms/tiny-negative-share.json")"
run "$PSTAT_READ" diff --fail-if 'backend_bound>70' "$forms"/tiny-negative-share.json{,}
check_eq "and spoils no gate" 3 "$status"
finish
