#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How --by learns who is running: never with PERF_EVENT_IOC_REFRESH, which hangs some kernels.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_command strace
# LeakSanitizer does not work under a tracer.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
start_tenant hog spin

for flags in '--by process' '--by thread' '--by cgroup' '--by process --resctrl'; do
	# shellcheck disable=SC2086 # a list of flags
	run strace -o "$tmp/calls" -e trace=ioctl "$PSTAT_READ" $flags -e cs -j -I 50 --interval-count 4
	calls=$(grep -o 'PERF_EVENT_IOC_[A-Z_]*' "$tmp/calls")
	check_lacks "$flags: no event is armed for one sample" REFRESH "$calls"
	# The group of each CPU is enabled for good.
	check_eq "$flags: each probe is switched off again" \
		"$(($(grep -c ENABLE <<<"$calls") - $(getconf _NPROCESSORS_ONLN)))" "$(grep -c DISABLE <<<"$calls")"
	[ "$flags" != '--by process' ] ||
		check_eq "a task that never sleeps is in each interval" 4 "$(grep -c '"hog"' <<<"$out")"
done
finish
