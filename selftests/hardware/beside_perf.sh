#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On real counters, the cycles, instructions and branches of a fixed loop are those of perf.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command perf taskset
as_root=()
[ "$EUID" = 0 ] || as_root=(sudo -n)
"${as_root[@]}" true || skip_all "needs root, or sudo with no password prompt"

# total: of perf's CSV on stdin, which on a hybrid part has a row for each PMU.
total()
{
	awk -F, '$1 ~ /^[0-9]+$/ { sum += $1; found = 1 } END { if (found) printf "%.0f\n", sum }'
}

run "${as_root[@]}" perf stat -x, -e instructions true
[ "$status" = 0 ] || bail_out "perf fails: $err"
[ -n "$(total <<<"$err")" ] || not_applicable "this machine has no hardware PMU"

rounds=4000000000
cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
# Both count the same run of the loop. One event at a time needs only two counters.
for event in cycles instructions branches; do
	counting=(-C "$cpu" "-x," -e "$event:u")
	run "${as_root[@]}" perf stat "${counting[@]}" -- "$PSTAT_READ" "${counting[@]}" --log-fd 1 -- \
		taskset -c "$cpu" helpers/fixed_loop $rounds
	note "$event: perf $(total <<<"$err"), pstat-read $(total <<<"$out")"
	check_eq "$event: exit status" 0 "$status"
	check_near "$event: within 2% of perf" "$(total <<<"$err")" "$(total <<<"$out")" 2%
done
check "the loop's own branches are all there" test "$(total <<<"$out")" -ge $((rounds * 98 / 100))
finish
