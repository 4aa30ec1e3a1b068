#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module loads before or after the kernel's intel_uncore, and both count each register alike.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_command perf

events='' steps='' expected=''
for n in 1 2 3 4 5; do
	events+=,pstat_uncore/event=$n/,uncore_imc/event=$n/
	steps+="echo ${n}000$n >$board/${imc_events[n - 1]}/step;"
	expected+=" ${n}000$n ${n}000$n"
done

check_both()
{
	imc_stop
	run perf stat -a -x, -e "${events#,}" -- sh -c "$steps"
	check_eq "$1" "${expected# }" "$(cut -d, -f1 <<<"$err" | xargs)"
}

uncore_load
must modprobe intel-uncore
check_both "loaded first"

uncore_unload
uncore_load
check_both "loaded second"
finish
