#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The default table takes what each kind of machine has.
# guest: --board sapphirerapids --cpus 4 --sockets 2
# guest: --board sandybridge
# guest with --all: --board sandybridge --cpus 4 --threads 2
# guest with --all: --board ivybridge
# guest with --all:
# guest with --all: --cpus 4 --threads 2
# guest with --all: --board skylake --cpus 4 --threads 2
# guest with --all: --board icelake
# guest with --all: --board zen4
# guest with --all: --kernel 6.12 --board zen5

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

ipc=1.1 bandwidth=8000
! has_smt || ipc=0.55
[ "$PSTAT_BOARD" != sapphirerapids ] || bandwidth=16000

for source in auto module direct; do
	run "$PSTAT_READ" --source "$source" -I 2000 --interval-count 1 -x, --metric-only
	check_eq "$source: exit status" 0 "$status"
	check_near "$source: GHz and IPC" "1 $ipc" "$(columns "ghz ipc" <<<"$out")" 10%
	check_near "$source: MiB/s, of all sockets" "$bandwidth" "$(columns mib_per_s <<<"$out")" 10%
	check_near "$source: level 1" "$level1_shares" "$(columns "$level1_ids" <<<"$out")" 1
	check_eq "$source: nothing is missing" "" "$err"
done
finish
