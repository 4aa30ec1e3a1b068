#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bandwidth belongs to a socket: finer scopes show it once for each.
# guest: --board sapphirerapids --cpus 4 --sockets 2
# guest with --all: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
imc_stop
uncore_load

expected=1000
[ "$PSTAT_BOARD" != sapphirerapids ] || expected="1000 1000"

for source in module direct; do
	for scope in --per-socket --per-die --per-core -A; do
		run "$PSTAT_READ" --source "$source" -a "$scope" -x, --metric-only \
			-e data_reads,cycles sh -c "echo 16384000 >$board/data_reads/step"
		check_eq "$source, $scope" "$expected" \
			"$(columns read_mib <<<"$err" | awk '$1 != "empty" { print $1 + 0 }' | xargs)"
	done
done
finish
