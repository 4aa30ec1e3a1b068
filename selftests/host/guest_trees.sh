#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Without the metrics register, the trees of the kernel's catalogue stand on general counters.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

need_checkout
PSTAT_CATALOG=$KSRC/tools/perf/pmu-events/arch
ids=(retiring bad_speculation frontend_bound backend_bound heavy_operations branch_mispredict
	fetch_latency memory_bound tma_store_bound tma_divider)

# tree GUEST DIVIDER: of the 2 billion cycles a second, 5% wait for stores and 2% divide.
tree()
{
	$1
	all_formats
	rate 0x20040a6 100000000
	rate "$2" 40000000
}

tree "ice_lake_guest 0x6a" 0x1000914
count -j --metric-only --td-level 3
check_eq "Ice Lake" "31 7 17 45 6.2 6 11 30 5 2" "$(values "${ids[@]}")"

tree "sapphire_rapids_guest 0x8f" 0x10009b0
count -j --metric-only --td-level 3
check_eq "Sapphire Rapids" "31 7 17 45 6 6 11 30 5 2" "$(values "${ids[@]}")"
check_lacks "no event of the register is opened" '0x(4|8[0-7])00(,|$)' "$(opened 3)"
count -j --metric-only --td-level 6
check_eq "to the last level" "31 7 17 45 6 6 11 30 5 2" "$(values "${ids[@]}")"
count -j --metric-only -M tma_retiring
check_eq "-M with a share that names only the register" "31 false" "$(values retiring doubtful)"
count -j --metric-only -M tma_info_thread_slots
check_eq "and with a metric that is no share" 72000000000 "$(values tma_info_thread_slots)"

count -j --metric-only --no-multiplex -M tma_branch_mispredicts -e topdown.bad_spec_slots
check_eq "two events for counter 0 get two groups" 2 \
	"$(grep -E '^0 4 0x[48]a4 ' "$counters/details" | cut -d ' ' -f 3,5 | sort -u | cut -d ' ' -f 2 | sort -u | wc -l)"

echo 3 >"$counters/width"
echo "4 0x4c2 6" >"$counters/absent"
count -j --metric-only --td-level 3
check_eq "three counters, and no frontend MSR" "31 7 17 45 6 6 11 30 5 2" "$(values "${ids[@]}")"
check_match "the node that needs it has no figure" '^(-|null)$' "$(values tma_microcode_sequencer)"

run "${reader[@]}" record -a --td-level 3 -o made.data --log-fd 1 true
check_match "text has the tree" '^ +Store Bound +5.0%' "$out"
check_eq "which replays without a catalogue" "$out" "$(PSTAT_CATALOG=$tmp/none "$PSTAT_READ" report made.data)"

rate 0x2a4 0
count --td-level 3
check_match "a filtered event marks the nodes below it" '^ +Store Bound +5.0%.*doubtful' "$out"
check_match "and there is no verdict" 'No verdict' "$out"
finish
