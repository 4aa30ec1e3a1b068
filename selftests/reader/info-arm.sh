#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# info describes Arm machines that QEMU cannot be: mixed cores, unknown ones, and bare metal.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

# arm MIDR...: one for each of the six CPUs.
arm()
{
	local cpu=0 midr

	machine ARM 0 0 1def:e100 1
	echo 'processor : 0' >"$tmp/cpuinfo"
	put $cpus/modalias cpu:type:aarch64:feature:,0000
	big_core armv8_pmuv3_0 0-5
	for midr; do
		put "$cpus/cpu$((cpu++))/regs/identification/midr_el1" "0x00000000$midr"
	done
}

cpu_lines()
{
	"${reader[@]}" info | grep -A 1 ^CPU | cut -c 14- | paste -sd '|'
}

arm 412fd050{,,,} 414fd0b1{,}
check_eq "each kind of core is named and counted" \
	"4 x Arm Cortex-A55 r2p0, 2 x Arm Cortex-A76 r4p1|MIDR 0x412fd050, MIDR 0x414fd0b1, 6 online, SMT off" \
	"$(cpu_lines)"
check_match "in JSON too" '"midr" : \["0x412fd050", "0x414fd0b1"\]' "$("${reader[@]}" info -j)"
check_lacks "the module and its bridges are not mentioned" '[Mm]odule|[Bb]ridge|1def' "$("${reader[@]}" info)"

arm c00ffff2{,,,,,}
check_match "an unknown part has its number" '^Ampere part 0xfff r0p2\|' "$(cpu_lines)"
arm ff0fd0c0{,,,,,}
check_match "and so has an unknown maker, whose parts are not Arm's" '^implementer 0xff part 0xd0c r0p0\|' \
	"$(cpu_lines)"

put /sys/class/dmi/id/sys_vendor GIGABYTE
check_lacks "a server is not virtual" virtual "$(cpu_lines)"
put /sys/class/dmi/id/sys_vendor QEMU
check_match "a guest with ACPI is" ', virtual$' "$(cpu_lines)"

machine GenuineIntel 6 0x3c 8086:0c00 1
check_match "x86 has no MIDR" '"family" : 6, "model" : 60, .*"midr" : null' "$("${reader[@]}" info -j)"
finish
