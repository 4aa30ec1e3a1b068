#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# AMD's controllers through the kernel's amd_uncore driver, which has them from Linux 6.7 on.
# guest: --kernel 6.12 --board zen4 --cpus 4 --sockets 2
# guest with --all: --kernel 6.12 --board zen5 --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
imc_stop
run "$PWD/helpers/memory_bus" verify --only memory --size 256
check_match "verify adds the controllers up" 'data_reads +1024.0 +2048.0 ' "$out"

uncore_load
for source in module direct; do
	check_eq "$source: each UMC" "S0-umc_0 750 187.5; S0-umc_1 250 62.5; S1-umc_2 750 187.5; S1-umc_3 250 62.5" \
		"$(stepped $source --per-channel "channel read_mib write_mib")"
done

# This driver restarts a counter that reaches bit 47, and older ones let it stop for good. With the
# ceiling just below that bit, so does this one. Each step is a fifth of what then fits.
board_set umc_ceiling $((2 ** 47 - 1))
for source in module direct; do
	rm -f "$tmp/rows"
	in_background --source $source -C 0 -I 50 -x, -e amd_umc/event=0x0a,rdwrmask=1/ -o "$tmp/rows"
	for _ in {1..8}; do
		wait_for has_lines 1 "$tmp/rows"
		imc_step data_reads $((2 ** 45))
		wait_for has_lines $(($(wc -l <"$tmp/rows") + 5)) "$tmp/rows"
	done
	stop_reader INT
	check_eq "$source: amd_umc counts on past its ceiling" $((2 ** 48)) "$(cut -d , -f 2 "$tmp/rows" | sum)"
done
finish
