#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every raw event's encoding, every formula and every model are those of the kernel's tables.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
helpers=$selftests/host/helpers

for folder in sandybridge jaketown ivybridge ivytown haswell haswellx broadwell broadwellde \
	broadwellx skylake skylakex cascadelakex amdzen4 amdzen5 icelake icelakex tigerlake rocketlake \
	sapphirerapids emeraldrapids graniterapids; do
	check $folder "$helpers/pmu_events.py" "$KSRC/tools/perf/pmu-events/arch/x86" $folder \
		"$helpers/family_events" "$PSTAT_READ"
done

# Alder Lake, Sierra Forest, Silvermont, Zen 2 and four kinds of Zen 3.
check_eq "other CPUs get none of these" "0" "$(printf '%s\n' 'GenuineIntel 6 '{151,175,55} \
	'AuthenticAMD '{'23 49','25 1','25 33','25 48','25 80'} | "$helpers/family_events" | wc -w)"
finish
