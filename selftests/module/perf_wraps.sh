#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock perf gets an exact count from the PMU through several wraps, without reading in between.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_command perf
imc_stop
board_set data_reads/value 0xfffffff0
uncore_load

# 15,000,000,000 lines are three and a half wraps, and 915,527.34 MiB.
run perf stat -a -x, -e pstat_uncore/event=1/,pstat_uncore/data_reads/,pstat_uncore/event=2/ -- \
	sh -c "for i in 1 2 3 4 5; do echo 3000000000 >$board/data_reads/step; sleep 1.5; done"
check_match "lines" '^15000000000,,pstat_uncore/event=1/' "$err"
check_match "MiB" '^915527\.34,MiB,pstat_uncore/data_reads/' "$err"
check_match "the neighbouring register" '^0,,pstat_uncore/event=2/' "$err"
finish
