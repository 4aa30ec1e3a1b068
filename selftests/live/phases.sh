#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With exact steps on the board, each phase has exactly its own count, from both sources.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"
# shellcheck source=selftests/lib/phases.sh
. "$selftests/lib/phases.sh"

need_board
need_command perf
uncore_load
imc_stop
must cd "$tmp"
must mkfifo ctl ack
exec 3<>ctl 4<>ack
reads=pstat_uncore/data_reads/

# The workload: a number is a step of so many MiB, +NAME a mark, ~S a sleep, and the rest a command.
cat >steps <<END
for word; do
	case \$word in
	[0-9]*) echo \$((word * 16384)) >$board/data_reads/step ;;
	+*) "$PSTAT_READ" --mark "\${word#+}" ;;
	~*) sleep "\${word#?}" ;;
	*) echo "\$word" >&3; head -c 5 <&4 >/dev/null ;;
	esac
done
END

# An emulated CPU may be held up for a good part of a brief phase, which is then marked.
brief_may_doubt()
{
	sed -E 's/([ac]=[0-9]+x[0-9])\?/\1/g'
}

for source in module direct; do
	tool=(--source "$source" -a -j -e "$reads" --control "fd:3,4")
	work=(bash steps 1 +a 20 'mark b' 300 '~0.5' 400 'mark a' 5 +c)
	run "$PSTAT_READ" "${tool[@]}" "${work[@]}"
	check_eq "$source: each phase has its own steps" "726 a=25x2 b=700x1 c=0x1" \
		"$(whole "$reads" <<<"$err") $(by_phase "$reads" <<<"$err" | brief_may_doubt)"

	run "$PSTAT_READ" record -o run.data -I 200 --summary "${tool[@]}" "${work[@]}"
	check_eq "$source: with intervals too" "a=25x2 b=700x1 c=0x1" "$(by_phase "$reads" <<<"$err" | brief_may_doubt)"
	check_eq "$source: the intervals lose nothing" 726 "$(pick counter-value '"interval"' <<<"$err" | sum)"
	# A busy host can make any one of them late.
	check_near "$source: the intervals between marks keep their deadlines" 0.1 \
		"$(awk '/^m/ { marked = 1 }
			/^I/ && $4 > seq { seq = $4; if (marked) print $5 / 2e8 - seq }' run.data |
			sed '$d' | sort -g | head -n 1)" 0.1
	check_eq "$source: --phase" b=700x1 \
		"$("$PSTAT_READ" report -j --summary --phase b run.data | by_phase "$reads")"

	must "$PSTAT_READ" record -q -o old.data -I 100 --source "$source" -a -e "$reads" \
		bash steps +warm-up 50 '~0.2' +steady 100 '~0.3' 100 +end 9
	must "$PSTAT_READ" record -q -o new.data -I 100 --source "$source" -a -e "$reads" \
		bash steps +warm-up 50 '~0.7' +steady 117 '~0.3' 117 +end 9
	check_match "$source: a longer warm-up does not hide 17% more" "^ *200\.00 +234\.00 +\+17\.00% .*$reads|$reads.* \+17\.00%" \
		"$("$PSTAT_READ" diff -v --phase steady old.data new.data)"

	script=(-a "-x," -e "$reads" -D -1 --control "fifo:ctl,ack" bash steps 1 enable 20 disable 300 enable 400 disable 5)
	[ "$source" = direct ] || theirs=$(perf stat "${script[@]}" 2>&1 | counts "$reads")
	check_eq "$source: one control script gives perf's count" "420.00 420.00" \
		"$theirs $("$PSTAT_READ" --source "$source" "${script[@]}" 2>&1 | counts "$reads")"
done

# Four events share one counter, and marks come far more often than their turns.
board_set rate all 7777 4000
board_set counters all 1
for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -j -e r7777,r7778,r7779,r777a,cpu-clock \
		"$tenant" own phases 2000 a 0 b 0
	check_near "$source: marks do not starve a multiplexed counter" 4000000 \
		"$(quotients "$(whole r7777 <<<"$err")" "$(whole cpu-clock <<<"$err")")" 15%
done
finish
