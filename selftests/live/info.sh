#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# info tells a missing driver from missing hardware and from a missing permission,
# and suggests insmod only where the module would help.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
nobody=(setpriv --reuid nobody)
perfmon=("${nobody[@]}" --inh-caps +perfmon --ambient-caps +perfmon)
paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<$paranoid) >$paranoid"
echo 2 >$paranoid

# expect NAME "BANDWIDTH CYCLES LEVEL1 LEVEL2 SOFTWARE POWER" [PREFIX...]: each a source or an obstacle.
expect()
{
	run "${@:3}" "$PSTAT_READ" info -j
	check_eq "$1" "0 $2" "$status $(grep -oP '"(status" : "\Kno_|status" : "\K(error|unsupported)|source" : "\K)\w*' <<<"$out" | xargs)$err"
}

expect "without the module, only bandwidth is missing" "no_driver direct direct direct direct direct"
check_match "and insmod is the fix" insmod "$out"
check_match "the module has no version yet" '"loaded" : false, "version" : null, "protocol" : null' "$out"
expect "a user learns the same of the driver" \
	"no_driver no_permission no_permission no_permission no_permission no_permission" "${nobody[@]}"

uncore_load
expect "with the module, it serves everything" "module module module module module module"
check_lacks "and there is no word of insmod" 'insmod|modprobe' "$out"
expect "CAP_PERFMON is enough" "module module module module module module" "${perfmon[@]}"
check_match "and is seen" '"cap_perfmon" : true, "cap_sys_admin" : false, "perf_event_paranoid" : 2' "$out"
expect "without it, permission is all that is missing" \
	"no_permission no_permission no_permission no_permission no_permission no_permission" "${nobody[@]}"

run "${nobody[@]}" "$PSTAT_READ" info
note "$out"
check_match "a user sees the module's versions" \
	"^Module +$(</sys/module/pstat_uncore/version), protocol 1$" "$out"
check_match "the CPU" "family 6, model 0x3c, $(nproc) online, SMT off$" "$out"
check_match "the bridge" '^Bridge +8086:0c00, Haswell$' "$out"
check_match "the PMUs" '^PMUs .* cpu .*pstat_uncore' "$out"
check_match "and the fix" '^  no permission.*CAP_PERFMON' "$out"

board_set dead 1
"$PSTAT_READ" -I 10 --interval-count 2 >/dev/null 2>&1
expect "a dead controller is no hardware" "no_hardware module module module module module"
board_set dead 0

uncore_unload
board_set device 0x0d04
run "$PSTAT_READ" info
check_match "an inferred bridge is marked" '^Bridge +8086:0d04, Haswell \(support inferred' "$out"

board_set mchbar 0x10000000
uncore_load
expect "a disabled MCHBAR is no hardware" "no_hardware module module module module module"
check_match "and is named" 'firmware has disabled.*MCHBAR' "$out"
check_lacks "and insmod would not help" 'insmod|modprobe' "$out"

board_load
must modprobe intel-uncore
expect "the kernel's own driver serves bandwidth" "direct direct direct direct direct direct"
check_lacks "so insmod is not needed" 'insmod|modprobe' "$out"

board_load
board_set vendor 0x1022
board_set device 0x14d8
expect "a foreign bridge is no hardware" "no_hardware direct direct direct direct direct"
check_lacks "and nothing that insmod would mend" 'insmod|modprobe' "$out"
finish
