#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The released reader works with today's module, and today's reader with the released module.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

release=1afc7da

need_checkout
need_command qemu-system-x86_64
git -C "$PSTAT_TOP" cat-file -e $release 2>/dev/null ||
	not_applicable "this checkout lacks the history back to $release"

old=$tmp/old
mkdir "$old"
git -C "$PSTAT_TOP" archive $release Kbuild module user include | tar -x -C "$old"
must make -s -C "$old/user" CFLAGS=-O0
must make -s -C "$("$PSTAT_TOP/scripts/kernel" 6.1)/build" M="$old" KCFLAGS=-g0 \
	CONFIG_DEBUG_INFO_BTF_MODULES= modules

# Each pair leaves what it printed in NAME.CASE. The board has slots, and a client's controller.
cat >"$tmp/pairs" <<'END'
cd "$1"
board=/sys/kernel/debug/pstat_board
echo 0 >$board/data_reads/rate

# pair NAME READER MODULE
pair()
{
	insmod "$3"
	"$2" --source module -a -x, -I 100 -e pstat_uncore/event=1/ -o "$1.step" -- \
		sh -c "echo 1234 >$board/data_reads/step; sleep 0.5"
	"$2" --source module -x, --metric-only -I 200 --interval-count 1 >"$1.default" 2>&1
	"$2" --source module -x, --metric-only -I 200 --interval-count 1 -e cycles,instructions >"$1.ipc"
	"$2" -v --topdown -x, --metric-only -I 200 --interval-count 1 >"$1.auto" 2>&1
	"$2" --source module --topdown -I 200 --interval-count 1 >"$1.named" 2>&1
	rmmod pstat_uncore
}

pair old-reader old/user/pstat-read "$PSTAT_KO"
pair old-module "$PSTAT_READ" old/pstat_uncore.ko
END
run "$PSTAT_TOP/scripts/vm" --board icelake --icount --share "$tmp" bash "$tmp/pairs" "$tmp"
check_eq "the guest's status" 0 "$status"

for pair in old-reader old-module; do
	check_eq "$pair: an exact step" 1234 "$(awk -F, '{ sum += $2 } END { print sum }' "$tmp/$pair.step")"
	# The metrics register holds 79, 18, 43 and 115 of 255.
	check_match "$pair: topdown" ',30\.980[0-9]*,7\.058[0-9]*,16\.862[0-9]*,45\.098[0-9]*,' "$(<"$tmp/$pair.auto")"
	check_match "$pair: IPC from the module" ',1\.10*,' "$(<"$tmp/$pair.ipc")"
done
check_match "today's reader does without the released module's groups" 'source: direct.*too old' \
	"$(<"$tmp/old-module.auto")"
check_match "and if that is named, says what to do" 'needs a group: load the module of this release' \
	"$(<"$tmp/old-module.named")"
check_match "but the default run only leaves topdown out" 'ipc.*newer module|newer module.*ipc' \
	"$(paste -s "$tmp/old-module.default")"
finish
