#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# This machine's counters count the work that verify does. Run it on real hardware, while little
# else runs. The board's cores count by the clock, and verify_cores.sh sets them up to match.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

command=("$PSTAT_READ" verify)
if [ -n "${PSTAT_BOARD:-}" ]; then
	need_board
	imc_stop
	command=("$PWD/helpers/memory_bus" verify --only memory)
fi
need_module

run "${command[@]}"
note "$out$err"
[ "$status" != "$KSFT_SKIP" ] || skip_all "${out##*SKIP: }"
check_eq "the counts match the work" 0 "$status"
finish
