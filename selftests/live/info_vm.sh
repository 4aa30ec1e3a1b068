#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a virtual machine with no counters, info and verify blame the machine and not the user.
# guest: --board none

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_root
if ! grep -qw hypervisor /proc/cpuinfo || [ -e /sys/bus/event_source/devices/cpu ]; then
	skip_all "needs a virtual machine with no counters"
fi

run setpriv --reuid nobody "$PSTAT_READ" info
note "$out"
check_eq "info succeeds" 0 "$status"
for topic in 'Memory bandwidth' 'GHz and IPC' 'Topdown level 1' 'Topdown level 2'; do
	check_match "$topic: no hardware" "^$topic +no hardware$" "$out"
done
check_match "only software events wait for permission" '^Software[a-z ]* +no permission$' "$out"
check_match "the cause is named" 'virtual machine cannot see the memory controller' "$out"
check_lacks "insmod is not suggested" 'insmod|modprobe' "$out"

run "$PSTAT_READ" verify
check_match "verify skips" '^4 SKIP' "$status ${out##*$'\n'}"
finish
