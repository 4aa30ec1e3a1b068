#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A gate exits with 3 when it trips, and with 1 rather than pass on bad data.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

# sample FILE READ_MIB INSTRUCTIONS BACKEND_SLOTS MIGRATIONS
sample()
{
	counts "$1" "$2" "MiB  uncore_imc/data_reads/" 0.00 "MiB  uncore_imc/data_writes/" \
		1000 cycles "$3" instructions $((900 - $4)) topdown-retiring 50 topdown-bad-spec \
		50 topdown-fe-bound "$4" topdown-be-bound "$5" cpu-migrations \
		"<not counted>" branches "<not supported>" iTLB-loads 5 "cache-misses (1.00%)" 50 cache-references
}

old=$tmp/old new=$tmp/new
sample "$old" 100.00 2000 550 0
sample "$new" 110.00 1800 610 3

while read -r expected gate; do
	run "$PSTAT_READ" diff -v --fail-if "$gate" "$old" "$new"
	check_eq "$gate" "$expected" "$status"
done <<EOT
3 total_mib>+5%
0 total_mib>+10%
3 total_mib>+9.999%
0 total_mib<-5%
3 total_mib<+20%
3 ipc<-5%
0 ipc<-10%
3 ipc<-0.1
3 ipc<1.9
0 ipc<1.8
3 backend_bound>+3
0 backend_bound>+6
3 backend_bound>60
0 backend_bound>61
3 Backend Bound > 60
3 data_reads>+5
0 elapsed>+1%
3 migrations>2
0 cpu-migrations>3
1 cpu-migrations>+50%
1 cpu-migrations>+5
1 branches>1
1 iTLB-loads>1
1 cache-misses>100
1 cache_miss_rate>50
1 memory_bound>1
1 nonesuch>1
2 backend_bound>+3%
2 Backend Bound>+3%
2 total_mib>5%
2 ipc
2 >1
2 ipc>
2 ipc>=1
2 ipc>nan
2 ipc>0x1
2 ipc>1e999
2 ipc>1,5
2 ipc>+5%%
EOT

run "$PSTAT_READ" diff -v --fail-if 'total_mib>+5%' --fail-if 'ipc<1' "$old" "$new"
check_eq "one of two trips" 3 "$status"
check_match "old, new and limit" '^total_mib>\+5% +total_mib +100\.00 +110\.00 +105\.00 +tripped$' "$out"
check_match "one that passes is printed too" '^ipc<1 +ipc +2\.00 +1\.80 +1\.00 +passed$' "$out"
run "$PSTAT_READ" diff -v --fail-if 'total_mib>+5%' --fail-if 'ipcc<1' "$old" "$new"
check_match "bad data comes before a trip" '^1 .*did you mean ipc\?' "$status $(grep ^ipcc <<<"$out")"

run "$PSTAT_READ" diff -j --fail-if 'ipc<-5%' "$old" "$new"
check_match "JSON" '^\{"gate" : "ipc<-5%", "name" : "ipc", "old" : 2\.0+, "new" : 1\.80+, "limit" : 1\.90+, "result" : "tripped"' "$out"
run "$PSTAT_READ" diff -x , --fail-if 'ipc<-5%' "$old" "$new"
check_lacks "CSV holds one table" tripped "$out"
check_match "and its gates go to standard error" '^ipc<-5% .*tripped' "$err"

counts "$tmp/few" 1000 cycles
run "$PSTAT_READ" diff -v -b --fail-if 'ipc<-5%' "$tmp/few" "$new"
check_eq "a change needs the baseline" 1 "$status"
run "$PSTAT_READ" diff -v -b --fail-if 'ipc<1' "$tmp/few" "$new"
check_eq "a value does not" 0 "$status"
run "$PSTAT_READ" diff -v --fail-if 'ipc<1' "$old" "$tmp/few"
check_eq "missing from NEW" 1 "$status"

sed 's/ 200,000 / 100,000 /' "$samples/hybrid.txt" >"$new"
run "$PSTAT_READ" diff -v --fail-if 'ipc<-5%' "$samples/hybrid.txt" "$new"
check_eq "each PMU's row is judged" "3 [cpu_core] passed [cpu_atom] tripped" \
	"$status $(awk '/^ipc</ { print $3, $NF }' <<<"$out" | xargs)"
finish
