#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# To perf, the board refuses the groups that the real driver does, tells events apart by
# config1, and gives exactly the totals of its bursts.
# guest: --board sapphirerapids --icount

# shellcheck source=selftests/live/lib/tree.sh
. "$(dirname "$0")/lib/tree.sh"

# fits EVENT...: "yes" if they count as one group, and "no" if the kernel refuses one of them.
fits()
{
	local IFS=,

	case $("$perf" stat -a -x, -e "{$*}" true 2>&1) in
	*"not supported"*) echo no ;;
	[0-9]*) echo yes ;;
	esac
}

need_board
need_vendor_events

low=(mem_load_retired.{l1_hit,l2_hit,l3_hit,l3_miss})
check_eq "four events of counters 0-3, after four of any" yes \
	"$(fits exe_activity.{1,2,3,4}_ports_util "${low[@]}")"
check_eq "but not five" no "$(fits "${low[@]}" idq.mite_uops)"
check_eq "nor two of counter 0" no "$(fits topdown.{bad_spec,br_mispredict}_slots)"

offcore=(ocr.demand_{rfo,data_rd,code_rd}.any_response)
check_eq "two offcore values, one of them twice" yes "$(fits "${offcore[@]:0:2}" "${offcore[0]}")"
check_eq "but not three" no "$(fits "${offcore[@]}")"
check_eq "one frontend value, twice" yes "$(fits uops_retired.ms cpu/uops_retired.ms,cmask=1/)"
check_eq "but not two" no "$(fits uops_retired.ms int_misc.unknown_branch_cycles)"

board_set speed all 0
board_set burst_rate all 12a:1 1000 0
board_set burst_rate all 12a:2 0.125 2000
run "$perf" stat -C 0 -x, -e cpu/config=0x12a,config1=1,name=one/ \
	-e cpu/config=0x12b,config1=2,name=two/ -- sh -c "echo 7 20 200 1500 >$board/bursts; sleep 2"
read -r first second <"$board/bursts"
check_eq "the bursts last as long as was asked" 1500000000 $((first + second))
check_near "and take turns" 0.5 "$(quotients "$first" 1500000000)" 0.3
check_eq "an event of the first phase" "$first" "$(counts one <<<"$err")"
check_eq "an event of both, under the other offcore code" $((first / 8000 + second * 2)) \
	"$(counts two <<<"$err")"
board_set bursts 7 20 200 1500
# shellcheck disable=SC2016 # for awk
wait_for awk '{ exit $1 + $2 < 1500000000 }' "$board/bursts"
check_eq "a seed gives the same bursts again" "$first $second" "$(<"$board/bursts")"
finish
