#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# This machine's memory counters count what is streamed through its memory. Run
# it on real hardware, while little else does.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

program=$PSTAT_READ
if [ -n "${PSTAT_BOARD:-}" ]; then
	need_board
	imc_stop
	program=$PWD/helpers/memory_bus
fi
need_module

run "$program" verify
note "$out$err"
[ "$status" != "$KSFT_SKIP" ] || skip_all "${out##*SKIP: }"
check_eq "the counts match the traffic" 0 "$status"
finish
