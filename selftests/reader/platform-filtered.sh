#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An event that the hypervisor filters counts 0. The shares that need it are doubtful, and say why.

# shellcheck source=selftests/lib/verify.sh
. "$(dirname "$0")/../lib/verify.sh"

# filters GUEST LEVEL CONFIG:NAME...: each in its turn.
filters()
{
	local event

	for event in "${@:3}"; do
		$1
		rate "${event%:*}" 0
		check_eq "$1, ${event#*:}" 1 "$(figures doubtful --td-level "$2")"
		[ "$2" = 1 ] || check_eq "level 1 does without it" 0 "$(figures doubtful)"
		run "${reader[@]}" -a --td-level "$2" --log-fd 1 true
		check_match "a note names it" ": ${event#*:} counted 0 .*hypervisor filters" "$err"
		check_lacks "no verdict" 'bottleneck|stands out' "$out"
	done
}

filters "sapphire_rapids_guest 0x8f" 1 0x1a4:topdown.slots_p 0x2c2:uops_retired.slots \
	0x19c:idq_uops_not_delivered.core 0x2a4:topdown.backend_bound_slots
filters "sapphire_rapids_guest 0x8f" 2 0x1c2:uops_retired.heavy 0x8a4:topdown.br_mispredict_slots \
	0x600019c:idq_bubbles.cycles_0_uops_deliv.core 0x10a4:topdown.memory_bound_slots
filters "ice_lake_guest 0x6a" 2 0x3079:idq.ms_uops 0xc5:br_misp_retired.all_branches \
	0x140014a3:cycle_activity.stalls_mem_any

run "${reader[@]}" record -a --td-level 2 -o made.data --log-fd 1 true
live=$out$(grep 'counted 0' <<<"$err")
run "$PSTAT_READ" report made.data
check_eq "a replay has the same marks and note" "$live" "$out$err"
run "$PSTAT_READ" diff --fail-if 'core_bound>99' made.data made.data
check_eq "and passes no gate" 1 "$status"

ice_lake_guest 0x6a
printf '4 %s 0\n' 0x104010d 0x10401c3 >>"$counters/rates"
check_eq "a load may have no clears" "8 44 8 0 0" \
	"$(figures "bad_speculation backend_bound branch_mispredict machine_clears doubtful" --td-level 2)"

sapphire_rapids_guest 0x8f
printf '4 %s 0\n' 0x1a4 0x2c2 0x19c 0x2a4 0x10ad >>"$counters/rates"
run "${reader[@]}" -a -M retiring -j --metric-only --log-fd 1 true
check_match "with all of them filtered, the cycles show the work" '"retiring" : null.*"doubtful" : true' "$out"
printf '0 %s 0\n' 0 1 >>"$counters/rates"
run "${reader[@]}" -a --topdown --log-fd 1 true
check_lacks "a machine that is idle is not doubtful" 'doubtful' "$out$err"

# slots LOOP RETIRING FRONTEND BACKEND
slots()
{
	counts "$1" topdown.slots_p 100
	counts "$1" uops_retired.slots "$2"
	counts "$1" idq_uops_not_delivered.core "$3"
	counts "$1" topdown.backend_bound_slots "$4"
}

slots chase 2 1 96
slots random 18 26 4
verify topdown
check_eq "verify passes right shares" "0: 2 1 1 96; 18 52 26 4" \
	"$(rows retiring bad_speculation frontend_bound backend_bound)"
slots random 18 0 4
verify topdown
check_eq "but not Bad Speculation with the front end's slots" "1: ok not_counted" "$(results)"
check_match "and says why" 'idq_uops_not_delivered.core counted 0' "$err"
finish
