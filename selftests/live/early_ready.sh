#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A reader that is held up while its session starts still gets its intervals.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_module
run timeout 30 env LD_PRELOAD="$PWD/preload/late_ack.so" "$PSTAT_READ" --source module -I 100 \
	--interval-count 3 -x, -e cs
check_eq "it ends by itself, with three rows" "0 3" "$status $(wc -l <<<"$out")"
finish
