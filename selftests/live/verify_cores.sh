#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# verify passes a board whose cores count its workloads truly, and fails one that miscounts.
# The board counts by the clock, so the debug kernel's slow interrupts would pass for a miscount.
# guest: --kernel 6.12 --icount
# guest with --all: --kernel 6.1 --icount
# guest with --all: --kernel 6.12 --board skylake --icount
# guest with --all: --kernel 6.12 --board icelake --icount
# guest with --all: --kernel 6.12 --board sapphirerapids --icount
# guest with --all: --kernel 6.12 --board zen4 --icount

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_command perf chrt

# counts LOOP CONFIG PER_US: at the speed of 1% below, of which three quarters are in user mode.
counts()
{
	board_set task_rate "verify-$1" "$2" $((($3 * 400 + 1) / 3))
}

# shares LOOP RETIRING BAD_SPECULATION FRONTEND BACKEND
shares()
{
	case $PSTAT_BOARD in
	haswell | skylake)
		counts "$1" 3c 300
		counts "$1" 2c2 $((12 * $2))
		counts "$1" 10e $((12 * ($2 + $3)))
		counts "$1" 19c $((12 * $4))
		;;
	zen4)
		counts "$1" 76 300
		counts "$1" c1 $((18 * $2))
		counts "$1" 7aa $((18 * ($2 + $3)))
		counts "$1" 1000001a0 $((18 * $4))
		counts "$1" 100001ea0 $((18 * $5))
		;;
	*)
		counts "$1" 8000 $((12 * $2))
		counts "$1" 8100 $((12 * $3))
		counts "$1" 8200 $((12 * $4))
		counts "$1" 8300 $((12 * $5))
		;;
	esac
}

# verify NAME STATUS_AND_LAST_LINE CHECKS [COMMAND...]
verify()
{
	run "${@:4}" "$PSTAT_READ" verify --only "$3"
	[[ "$status ${out##*$'\n'}$err" == "$2" ]]
	verdict "$(($?))" "$1" "status $status"$'\n'"$out"$'\n'"$err"
}

# The figure in that column from the right, of the row that begins with those words.
figure()
{
	awk -v words="  $1" -v column="$2" 'index($0, words) == 1 { print $(NF + 1 - column) }' <<<"$out"
}

[ "$(nproc)" = 1 ] || skip_all "needs the clock of --icount"
branches=c4
[ "$PSTAT_BOARD" != zen4 ] || branches=c2
imc_stop
board_set speed all 1
board_set watchdog all 1

# Under --icount a microsecond is 1000 instructions, of which every 16th or 2nd is a branch.
counts straight c0 1000
board_set task_rate verify-straight $branches 8333
counts branchy c0 1000
counts branchy $branches 500
shares chase 2 1 1 96
shares random 18 52 26 4
verify "right counts pass with no module" "0 PASS: counts passed; sources not checked" counts,sources
check_match "which is the reason" '^Sources +not checked: .*not loaded' "$out"

uncore_load
verify "and with it, beside the NMI watchdog" "0 PASS: counts, topdown and sources passed" \
	counts,topdown,sources,overhead
note "$out"
check_match "the CPU was counted by the module" '^CPU 0, from the module source' "$out"
check_near "the shares are the board's" "96 52" \
	"$(figure 'pointer chase' 2) $(figure 'random branches: Bad' 4 | sed 1q)" 1
check_match "perf's cost stands beside ours" '^  perf stat( +[0-9.]+){4}$' "$out"
check_match "with what it leaves out" "besides the module's interrupts" "$out"

# With no counter left for cycles, the module needs its thread.
board_set counters all 0
run "$PSTAT_READ" verify --only overhead
check "the module's threads are a part of its cost" awk \
	"BEGIN { exit !($(figure 'pstat-read, module' 2) > 2 * $(figure 'pstat-read, direct' 2) + 1) }"
board_set counters all 4

verify "sources that count different things fail" "1 FAIL: sources failed" sources \
	env LD_PRELOAD="$PWD/preload/other_event.so"
check_match "in that row" ' cycles .* DIFFERS$' "$out"

paranoid=$(</proc/sys/kernel/perf_event_paranoid)
at_exit "echo $paranoid >/proc/sys/kernel/perf_event_paranoid"
echo 3 >/proc/sys/kernel/perf_event_paranoid
verify "a user without permission checks nothing" "4 SKIP: no counter could be checked" \
	counts,topdown,sources,overhead setpriv --reuid nobody
echo 2 >/proc/sys/kernel/perf_event_paranoid
verify "one who may count their own tasks checks those" "0 PASS: counts and topdown passed" \
	counts,topdown setpriv --reuid nobody

counts straight c0 1020
counts branchy $branches 490
shares random 18 26 52 4
# A CPU's count that is too high is inconclusive if a kernel thread ran meanwhile, so none may.
verify "a board that miscounts fails" "1 FAIL: counts and topdown failed" counts,topdown chrt -f 10
check_eq "on 2% more instructions, 2% fewer branches and two swapped shares" \
	"WRONG ok ok WRONG WRONG ok ok WRONG ok WRONG" "$(grep -oE '(ok|WRONG)$' <<<"$out" | xargs)"
finish
