#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where level 2 needs the catalogue, it comes from there, or is explained and never made up.
# guest: --board zen4 --cpus 4 --sockets 2
# guest with --all: --board icelake

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

run "$PSTAT_READ" --catalog /none --td-level 2 -I 200 --interval-count 1 -x, --metric-only
check_match "the reason" '[Ll]evel 2 .*make catalog' "$err"
check_lacks "no level-2 column" memory_bound "$out"
PSTAT_CATALOG=/none run "$PSTAT_READ" info
check_match "info says the same" '^Topdown level 2 +(unsupported|not supported)' "$out"

run "$PSTAT_READ" --td-level 2 -I 1000 --interval-count 1 -x, --metric-only
check_match "the catalogue brings it" ,memory_bound, "$out"
check_near "below the same level 1" "$level1_shares" "$(columns "$level1_ids" <<<"$out")" 1

run "$PSTAT_READ" --td-level 0 -I 1000 --interval-count 1 -x, --metric-only
check_near "level 0 gives level 1" "$level1_shares" "$(columns "$level1_ids" <<<"$out")" 1
check_no_match "without complaint" '[Ll]evel 2' "$err"
finish
