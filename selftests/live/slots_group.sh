#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The slots group gives the shares that perf gives, from either source and after hotplug or a sleep.
# guest: --board sapphirerapids --cpus 4 --sockets 2
# guest with --all: --kernel 6.12 --board icelake-server --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

# The metrics register holds 79, 18, 43 and 115 of 255 for level 1, and 16, 15, 28 and 77 for
# the first share of each pair of level 2. The second is the rest of its parent.
level=2 ids="$level1_ids $level2_ids" bytes="79 18 43 115 16 63 15 3 28 15 77 38" width=6
[ "$PSTAT_BOARD" != icelake-server ] || level=1 ids=$level1_ids bytes="79 18 43 115" width=5
shares=$(awk '{ for (i = 1; i <= NF; i++) print $i / 2.55 }' <<<"$bytes")

run perf stat -a --topdown --td-level $level sleep 1
check_near "perf's shares" "$shares" "$(grep -m 1 % <<<"$err" | grep -oE '[0-9.]+%' | tr -d %)" 0.06
for source in module direct; do
	run "$PSTAT_READ" --source $source -a --td-level $level -x, --metric-only sleep 1
	check_near "$source: the same" "$shares" "$(columns "$ids" <<<"$err")" 0.06
done

run "$PSTAT_READ" -v -I 100 --interval-count 1
check_match "the default run takes the module" 'source: module' "$err"
run "$PSTAT_READ" --source module -x, --metric-only -I 100 --interval-count 1
check_near "and has topdown when the module is named" "$level1_shares" "$(columns "$level1_ids" <<<"$out")" 0.2

# A CPU counts 79 of 255 slots as retiring, while it has its group.
counted_cpus()
{
	tail -n 8 "$tmp/rows" | awk -F, -v width=$width '$4 == "topdown-retiring" && $5 > 0 {
		ratio = $2 / $5 / width * 255
		cpus = sprintf("%.0f", $5 / ($1 - time) / 1e9)
	} $4 == "topdown-retiring" { time = $1 } END { print (ratio > 78.5 && ratio < 79.5 ? cpus : 0) }'
}

# shellcheck disable=SC2317 # wait_for calls it
counts_all_cpus()
{
	[ "$(counted_cpus)" = 4 ]
}

set_online 3 0
at_exit "set_online 3 1"
in_background --source module -I 200 -x, -o "$tmp/rows" -e '{slots,topdown-retiring}'
at_exit "kill $reader 2>/dev/null"
must wait_for has_lines 4 "$tmp/rows"
set_online 3 1
check "a CPU that was offline at the start gets its group" wait_for counts_all_cpus
set_online 1 0
set_online 1 1
: >"$tmp/rows"
check "so does one that returns" wait_for counts_all_cpus
prepare_suspend
echo mem >/sys/power/state
: >"$tmp/rows"
check "and all of them after a sleep" wait_for counts_all_cpus
stop_reader TERM
check_eq "exit status" 0 "$status"
finish
