#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf's users type means what it does in perf.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine GenuineIntel 6 0x3c 8086:0c00 1
four_wide_core 0x3

# counts ARGUMENT...: "NAME=COUNT" for each row of a run of one second.
counts()
{
	"${reader[@]}" -a -x, --log-fd 1 "$@" true | awk -F, '$3 != "" { print $3 "=" $1 }' | xargs
}

both='cycles=12000000000 instructions=18000000000'
run "${reader[@]}" stat record -q -a -e cycles -o one.data true
check_match "stat record, and stat report" '^0 12000000000,,cycles' "$status $("$PSTAT_READ" stat report -x, one.data)"
run "${reader[@]}" stat -e instructions -a record -q -o two.data true
check_match "with flags before it" '^0 18000000000,,instructions' "$status $("$PSTAT_READ" stat -x, report two.data)"
run "${reader[@]}" -a -e cycles -- record
check_match "after --, it is a program" '^127 .*cannot run record' "$status $err"
check_eq "help" "$("$PSTAT_READ" --help)" "$("$PSTAT_READ" help 2>&1)"
check_match "help record" '^[Uu]sage: pstat-read record' "$("$PSTAT_READ" help record 2>&1)"

check_eq ":S" "$both" "$(counts -e '{cycles,instructions}:S')"
echo 1 >"$counters/width"
check_eq "a group that does not fit" "cycles=12000000000 instructions=<not supported>" \
	"$(counts -e '{cycles,instructions}' 2>/dev/null)"
check_eq "is broken up with :W" "$both" "$(counts -e '{cycles,instructions}:W')"
rm "$counters/width"

# Its second run is its last.
run "${reader[@]}" -a -x, --log-fd 1 -e cycles -r 0 --post '! rm ran 2>/dev/null || exit 9; touch ran' true
check_eq "-r 0 prints each run, until one fails" "9 12000000000 12000000000" \
	"$status $(cut -d , -f 1 <<<"$out" | xargs)"
# LeakSanitizer needs ptrace() for itself.
ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 run strace -f -e trace=sync -o trace "${reader[@]}" -q -a -e cycles -r 3 --sync true
check_eq "--sync comes before each run" 3 "$(grep -c 'sync()' trace)"

# Pairs of CPUs share an L2 and a cluster, and threes an L3.
for cpu in {0..5}; do
	put "$cpus/cpu$cpu/topology/cluster_id" $(((cpu - cpu % 2) * 4))
	for level in 1 2 3; do
		put "$cpus/cpu$cpu/cache/index$((level - 1))/level" $level
		put "$cpus/cpu$cpu/cache/index$((level - 1))/shared_cpu_list" \
			"$((cpu - cpu % level))-$((cpu - cpu % level + level - 1))"
	done
done

# scopes COMMAND...: each row's scope, CPUs and count.
scopes()
{
	"$@" | cut -d , -f 1-3 | xargs
}

live=("${reader[@]}" -a '-x,' --log-fd 1 -e cycles)
by_l3='S0-D0-L3-ID0,3,6000000000 S0-D0-L3-ID3,3,6000000000'
check_eq "--per-cache" "$by_l3" "$(scopes "${live[@]}" --per-cache true)"
check_eq "--per-cache=L2" "S0-D0-L2-ID0,2,4000000000 S0-D0-L2-ID2,2,4000000000 S0-D0-L2-ID4,2,4000000000" \
	"$(scopes "${live[@]}" --per-cache=l2 true)"
check_eq "--per-cluster" "S0-D0-CLS0,2,4000000000 S0-D0-CLS8,2,4000000000 S0-D0-CLS16,2,4000000000" \
	"$(scopes "${live[@]}" --per-cluster true)"
must "${reader[@]}" record -q -a -e cycles -o plain.data true
check_eq "any recording can be shown per cache" "$by_l3" "$(scopes "$PSTAT_READ" report -x, --per-cache plain.data)"
run "$PSTAT_READ" report --per-cache=L2 plain.data
check_match "but only at its own level" "^1 .*record --per-cache=L2" "$status $err"

machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
check_eq "--hybrid-merge" "cycles=8000000000 instructions=9200000000" \
	"$(counts --hybrid-merge -e cycles,instructions)"
check_match "keeps each kind's own figures" ',0\.80,insn per cycle \(cpu_atom\)' \
	"$("${reader[@]}" -a -x, --log-fd 1 --hybrid-merge -e cycles,instructions true)"
finish
