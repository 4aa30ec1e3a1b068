#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Marks on this machine's own kernel: each phase has its own page faults, and marks have limits.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"
# shellcheck source=selftests/lib/phases.sh
. "$selftests/lib/phases.sh"

must chmod 777 "$tmp"
must cp "$PSTAT_READ" "$tenant" "$tmp"
must cd "$tmp"
work=(./tenant own phases 3 a 100 b 0 c 2000 end 0)
exact='a=300x3 b=0x3 c=6000x3'

# faults ARGUMENT...: as "run", with the phases but the last in $phases. Most are brief enough for
# their rates to be doubtful; see phases-doubt-host.sh.
faults()
{
	run ./pstat-read "$@"
	phases=$(by_phase page-faults <<<"$err" | sed 's/ end=.*//; s/?//g')
}

# names ARGUMENT...: the same, without the counts.
names()
{
	faults -j -e page-faults --task "$@"
	phases=$(by_phase page-faults <<<"$err" | sed -E 's/=[0-9]+x/ x/g; s/\?//g')
}

for flags in --task "--task -I 10 --summary" "--task -r 3" -i; do
	# shellcheck disable=SC2086 # a list of flags
	faults -j -e page-faults $flags -- "${work[@]}"
	check_eq "$flags: each phase has exactly its own" "0 $exact" "$status $phases"
done
for flags in "" -z "--store machine"; do
	# shellcheck disable=SC2086
	faults record $flags -o task.data -j -e page-faults --task -- "${work[@]}"
	check_eq "record $flags: a replay prints the same" "$exact $err" \
		"$phases $(./pstat-read report -j task.data 2>&1)"
done

faults record -o by.data --by process -j --no-metric-only -e page-faults -- "${work[@]}"
check_eq "--by: a process has exactly its own in each phase" "$exact" \
	"$(grep -F '"comm" : "own"' <<<"$err" | by_phase page-faults | sed 's/ end=.*//; s/?//g')"
check_eq "and with --phase" c=6000x3 \
	"$(./pstat-read report -j --no-metric-only --phase c by.data | grep -F '"comm" : "own"' |
		by_phase page-faults | tr -d '?')"

must ./pstat-read record -q -a -o plain.data -e page-faults true
must ./pstat-read record -q -a -o marked.data -e page-faults "${work[@]}"
check_eq "marks do not change a recording's version" '"version":2 "version":2' \
	"$(grep -oh '"version":.' plain.data marked.data | paste -s -d ' ')"
./pstat-read record -q -a -o >(cat >piped.data) -e page-faults "${work[@]}"
wait $!
run ./pstat-read report -j piped.data
check_match "one that went through a pipe has them too" '^0 a=[0-9]+x3' "$status $(by_phase page-faults <<<"$out")"

# shellcheck disable=SC2016 # for that shell
names -- sh -c 'exec 3<&- 4<&- 5<&- 6<&- 7<&- 8<&- 9<&-; cd /; setsid -w sh -c "$0 --mark deep"' "$tmp/pstat-read"
check_eq "--mark works anywhere inside" "0 deep x1" "$status $phases"
run ./pstat-read --mark ''
check_eq "outside, it does nothing and succeeds" "0 " "$status $out$err"
run ./tenant own phases 1 a 0
check_eq "as does the header" "0 " "$status $out$err"
run env PSTAT_MARKS=gone ./pstat-read --mark late
check_eq "also once the run has ended" "0 " "$status $out$err"
run ./pstat-read --mark a -- true
check_match "--mark is no way to count" '^2 .*goes inside the workload' "$status $err"
names -D 300 -- sh -c './tenant own phases 1 a 0 b 0; sleep 1.5'
check_eq "counting that is delayed begins in the phase that is going on" "0 b x1" "$status $phases"
names -I 10 --interval-count 1 -- sh -c 'sleep 0.5; ./pstat-read --mark late'
check_eq "a mark after the counting is answered" "0 " "$status $phases"
names -- sh -c 'for _ in 1 2 3 4 5 6 7 8; do ./tenant own phases 50 a 0 & done; wait'
check_eq "marks from several processes at once all count" "0 a x400" "$status $phases"
# shellcheck disable=SC2016
run timeout 60 sh -c './pstat-read -q --task -e cs -- sh -c "kill -KILL \$PPID; ./tenant own phases 9 a 0; echo on" | cat'
check_eq "a workload goes on if the reader dies" "on" "$out"

run ./pstat-read diff -v --run -r 3 -e page-faults --phase steady --significant --fail-if 'page-faults>+10%' \
	'./tenant own phases 1 warm-up 5000 steady 1000 end 0' './tenant own phases 1 warm-up 100 steady 1170 end 0'
check_match "diff --run compares a phase" '^3 .*page-faults .* 1000 .* 1170 .*\+17\.00%' "$status $(grep ^page-faults <<<"$out")"
check_match "and its sentence says which" "^Phase 'steady': " "$out"

longest=$(printf '%064d' 0)
for name in '' "${longest}0" "$(printf '%09999d' 0)" $'a\nb' $'\e[2J' $'\xff'; do
	names -- ./tenant own phases 1 a 0 "$name" 0
	check_eq "the name $(printf %.12q "$name") is refused, and ends the phase before it" \
		"0 EINVAL a x1 (other) x1" "$status $out $phases"
done
check_match "with the rule" '1 to 64 bytes of UTF-8' "$err"
names -- ./tenant own phases 1 "$longest" 0 'größe 大' 0
check_eq "the longest name, and one that is not ASCII" "$longest x1 größe 大 x1" "$out$phases"
# shellcheck disable=SC2046 # pairs of words
faults record -o many.data -j -e page-faults --task -- ./tenant own phases 1 $(seq -f 'n%g 7' 150) end 0
check_match "past 100 names, the rest are added up" 'n100=7x1 \(other\)=35[0-9]x51$' "$phases"
check_eq "and --phase finds each" n150=7x1 "$(./pstat-read report -j --phase n150 many.data | by_phase page-faults | tr -d '?')"

faults record -o fast.data -I 20 --summary -j -e page-faults --task -- ./tenant own phases 50000 a 0 b 0
check_match "marks that come too fast meet the limit" '^0 EBUSY .*10000 at once and 1000 more each second' \
	"$status $out $(grep -v "^{" <<<"$err")"
check_match "the phases are then doubtful" '^a=[0-9]+x[0-9]+\? b=.*\? \(other\)=.*x1\?$' \
	"$(by_phase page-faults <<<"$err")"
check_match "and the last mark is where they end" '^\{"name":"\(other\)","overrun":true' \
	"$(grep '^m ' fast.data | tail -n 1 | cut -d ' ' -f 5)"
run ./pstat-read diff -v --phase a --fail-if 'page-faults>+1%' fast.data fast.data
check_match "a gate names that cause" '^1 .*error +in fast.data, the marks came too fast' \
	"$status $(grep -w error <<<"$out")"
finish
