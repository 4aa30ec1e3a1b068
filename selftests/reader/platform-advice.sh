#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The advice is something that would help on that machine.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine GenuineIntel 6 0x3c 8086:0c00 1
four_wide_core 0x3

# check_advice NAME REGEX UNWANTED: of info, of the default run, and of --source module.
check_advice()
{
	local flags

	for flags in info "-a true" "--source module true" "-e data_reads true"; do
		# shellcheck disable=SC2086 # several flags
		run "${reader[@]}" $flags
		check_match "$1, $flags" "not loaded: .*$2" "$out$err"
		check_lacks "and nothing else" "$3" "$(grep -v rapl <<<"$out$err")"
	done
}

put /sys/kernel/security/lockdown '[none] integrity confidentiality'
check_advice "without lockdown" insmod sign
put /sys/kernel/security/lockdown 'none [integrity] confidentiality'
check_advice "with lockdown" signing 'insmod|modprobe'
rm /sys/kernel/security/lockdown
put /sys/module/module/parameters/sig_enforce Y
check_advice "with sig_enforce" signing 'insmod|modprobe'

mkdir /sys/module/pstat_uncore
run "${reader[@]}" --source module true
check_match "a module that is loaded is not said to be missing" '^1 .*network namespace' "$status $err"

machine GenuineIntel 6 0x7e 8086:8a12 1
slots_core 1
run "${reader[@]}" record -o run.data -a --topdown true
check_match "Ice Lake is not sent to level 2" 'main bottleneck is the back end [^;]*$' "$err"
check_match "nor by a replay" 'main bottleneck is the back end [^;]*$' "$("$PSTAT_READ" report run.data)"
slots_core 2
run "${reader[@]}" -a --topdown true
check_match "a CPU that has it is" 'main bottleneck is the back end .*--td-level 2' "$err"

# An Arm server: no vendor, no bridge, and a core PMU of another name.
rm -r $pmus/cpu /sys/bus/pci
echo 'processor : 0' >"$tmp/cpuinfo"
core armv8_pmuv3_0 0-5 0 0
check_eq "what pstat lacks on Arm is not the hardware's fault" "unsupported ok unsupported unsupported" \
	"$(abilities)"

machine GenuineIntel 6 0x3c 8086:0c00 1
four_wide_core 0x3
# The sanitizers cannot start without /proc/self, nor look for leaks with no more than that.
mkdir proc
run env ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" unshare --mount sh -ec "
	mount --rbind /proc proc; mount -t tmpfs tmpfs /proc; ln -s '$PWD/proc/self' /proc
	exec \"\$@\"" - "${reader[@]}" info
check_match "without /proc, Haswell still has level 2" '^Topdown level 2 +yes' "$out"
finish
