#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest survives its kernel patching the scheduler while other CPUs run it.
# perf does that when the first event opens, and a second after the last one closes.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command qemu-system-x86_64

wanted=$((${PSTAT_LONG:-0} ? 1000 : 200))
# shellcheck disable=SC2016 # for the guest's shell
run "$PSTAT_TOP/scripts/vm" --kernel 6.12 --cpus 4 --timeout 400 "wanted=$wanted"'
	while echo; do :; done | while read -r; do :; done &
	for ((flips = 0; flips < wanted; flips++)); do
		echo $((!(flips % 2))) >/proc/sys/kernel/sched_schedstats || exit
	done
	echo $flips'
check_eq "a static key flips $wanted times" "0 $wanted " "$status $out $err"
finish
