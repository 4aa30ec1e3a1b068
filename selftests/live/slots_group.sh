#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The slots group, which only the direct source can open, gives the shares that perf gives.
# guest: --board sapphirerapids --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

run perf stat -a --topdown --td-level 2 sleep 1
theirs=$(grep -m 1 % <<<"$err" | grep -oE '[0-9.]+%' | tr -d %)
run "$PSTAT_READ" -a --td-level 2 -x, --metric-only sleep 1
# The board's slots are 2% more than the four counts' sum: Backend Bound would be 44.1.
check_near "all twelve" "$theirs" "$(columns "$level1_ids $level2_ids" <<<"$err")" 0.2

run "$PSTAT_READ" -v --topdown -I 100 --interval-count 1
check_match "-v says why the source is direct" 'direct.*group|group.*direct' "$err"

run "$PSTAT_READ" --source module --topdown -I 100 --interval-count 1
check_match "--source module says why it cannot" group "$err"
finish
