#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bandwidth comes from whichever driver there is, summed over controllers, and only once.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board

# 1,000 MiB read and 250 written.
traffic="echo 16384000 >$board/data_reads/step; echo 4096000 >$board/data_writes/step"

# check_traffic DRIVERS
check_traffic()
{
	imc_stop
	run "$PSTAT_READ" -a --topdown -x, --metric-only sh -c "$traffic"
	check_near "$1: the table" "1000 250" "$(columns "read_mib write_mib" <<<"$err")" 0
	run "$PSTAT_READ" -a -x, -e data_reads,data_writes sh -c "$traffic"
	check_eq "$1: the bare names" "1000.00,MiB 250.00,MiB" "$(cut -d, -f1,2 <<<"$err" | xargs)"
}

must modprobe intel-uncore
check_traffic uncore_imc
uncore_load
check_traffic "uncore_imc and pstat_uncore"

run "$PSTAT_READ" -a -x, --metric-only -e pstat_uncore/data_reads/,uncore_imc/data_reads/ \
	sh -c "$traffic"
check_near "both, asked for by name, still make one figure" 1000 "$(columns read_mib <<<"$err")" 0

board_load free_running=1
check_traffic uncore_imc_free_running_N
board_load cas=1
check_traffic uncore_imc_N
board_load free_running=1 cas=1
check_traffic "uncore_imc_free_running_N and uncore_imc_N"
uncore_load
check_traffic "those two and pstat_uncore"
finish
