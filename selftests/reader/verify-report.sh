#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The report of verify: its last line and exit status, its width, and its JSON.

# shellcheck source=selftests/lib/verify.sh
. "$(dirname "$0")/../lib/verify.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

command=("$model" verify --only "sources,topdown,counts,memory")

# ends NAME STATUS_AND_LAST_LINE [VARIABLE=VALUE...]
ends()
{
	run env "${@:3}" "${command[@]}"
	check_eq "$1" "$2" "$status ${out##*$'\n'}$err"
}

field()
{
	/usr/bin/python3 -c "import json, sys; report = json.load(sys.stdin.buffer); print($1)" <"$tmp/out"
}

ice_lake
ends "it passes without a memory controller" \
	"0 PASS: counts, topdown and sources passed; memory not checked" MODULE=none
check_eq "the memory's own verdict comes before all else" "SKIP Counts Topdown Both" \
	"$(grep -oE '^(SKIP|PASS|Counts|Topdown|Both)' <<<"$out" | sed 4q | xargs)"
check_match "a row has its figures" '^  branchy loop: branches +8000000 +8000000 +\+0\.00%  ok$' "$out"
whole=$out
run "$model" verify --only memory
check_eq "--only memory prints that part alone" "4 $out" "$status $(sed '/^SKIP/q' <<<"$whole")"

ends "one failure fails the whole" "1 FAIL: sources failed; memory not checked" MODULE=cycles MODULE_PERCENT=50
check_match "and its row is marked" ' cycles +7500000 +15000000 +-50\.00%  DIFFERS$' "$out"
ends "a count that others may have spoilt is no pass" \
	"4 SKIP: counts inconclusive; memory and sources not checked" OTHERS=1000000
ends "nor is checking nothing" "4 SKIP: no counter could be checked" DENIED=all
check_match "each check says why" '^Topdown +not checked: no permission$' "$out"
ends "a part of a check can pass" "0 PASS: counts and topdown passed; memory and sources not checked" DENIED=cpus
check_match "and says that it is one" '^Counts +passed in part' "$out"

on_terminal 80 env MODULE=none LACKS=topdown-fe-bound "${command[@]}"
check_match "on a terminal there is a reason to fold" 'topdown +not checked: ' "$screen"
check_lacks "and the lines fit 80 columns" '.{81}' "$(sed '1,/^SKIP/d' <<<"$screen")"

printf 'processor\t: 0\nmodel name\t: "\\\x01\xff\n' >"$tmp/cpuinfo"
verify memory,counts
check_eq "JSON stays valid whatever the CPU is called" "0x22 0x5c 0x1 0x3f" \
	"$(field '*(hex(ord(c)) for c in report["machine"]["cpu"])')"
check_eq "it has the documented keys" "machine result checks memory counts pass not_checked None" \
	"$(field '*report, *report["checks"], report["result"], *map(report["checks"]["memory"].get, ("result", "buffer_mib"))')"
check_eq "and so has a row" "name workload cpu pmu target source expected counted error_percent result reason" \
	"$(field '*report["checks"]["counts"]["rows"][0]')"

machine GenuineIntel 6 0x7e 8086:0000 1
ends "a machine without counters is skipped" "4 SKIP: no counter could be checked"
check_match "for that reason" '^Counts +not checked: the kernel sees no hardware counters' "$out"
finish
