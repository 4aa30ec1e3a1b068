#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The PMU's files are those of the kernel's own uncore_imc, and the module loads by PCI alias.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
uncore_load
must modprobe intel-uncore
ours=/sys/bus/event_source/devices/pstat_uncore
theirs=/sys/bus/event_source/devices/uncore_imc

# The kernel's driver ends these files without a newline.
for event in "${imc_events[@]}"; do
	check_eq "$event" "$(paste "$theirs/events/$event"{,.scale,.unit})" \
		"$(paste "$ours/events/$event"{,.scale,.unit})"
done
check_eq "data_reads in full" $'event=0x01\n6.103515625e-5\nMiB' \
	"$(cat "$ours"/events/data_reads{,.scale,.unit})"
check_eq "format" config:0-7 "$(<"$ours/format/event")"
check_eq "cpumask" 0 "$(<"$ours/cpumask")"

# What udev's "modprobe $MODALIAS" would load.
modules=$tmp/lib/modules/$(uname -r)
mkdir -p "$modules"
cp "$PSTAT_KO" "$modules"
must depmod -b "$tmp" 2>/dev/null
resolve()
{
	modprobe -d "$tmp" -R "$(</sys/bus/pci/devices/0000:00:00.0/modalias)" 2>/dev/null
}
check_eq "a supported bridge's alias" pstat_uncore "$(resolve)"
unload intel_uncore
board_set device 0x7d01
check_eq "a newer bridge's alias" pstat_uncore "$(resolve)"
board_set device 0x1237
check_eq "another bridge's alias" "" "$(resolve)"
finish
