#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --control and -D -1 on this machine's own kernel, beside perf.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"
# shellcheck source=selftests/lib/phases.sh
. "$selftests/lib/phases.sh"

need_command perf
must cd "$tmp"
must mkfifo ctl ack
exec 3<>ctl 4<>ack
ours=("$PSTAT_READ" --task)

# counted TOOL...: its counts, and what it has announced.
counted()
{
	run timeout 60 "$@"
	echo "$status $(awk -F, '/,page-faults,|,minor-faults,/ { print $1 } /^Event/' <<<"$err" | paste -s -d ,)"
}

# beside_perf NAME EXPECTED ARGUMENT...
beside_perf()
{
	check_eq "$1: perf" "0 $2" "$(counted perf stat -x, "${@:3}")"
	check_eq "$1: pstat-read" "0 $2" "$(counted "${ours[@]}" -x, "${@:3}")"
}

off='Events disabled' on='Events enabled'
for place in fifo:ctl,ack fd:3,4; do
	beside_perf "$place" "$off,$on,$off,$on,$on,$off,730" -D -1 --control "$place" -e page-faults \
		"$tenant" own ask 1 ping 50 enable 700 disable 90 enable 10 enable 20 stop 0 disable 40
done
beside_perf "one event" "$off,$on,Event minor-faults disabled,$off,300,100" -D -1 --control fd:3,4 \
	-e page-faults,minor-faults "$tenant" own ask 1 ping 0 enable 100 'disable minor-faults' 200 disable 5
beside_perf "a group follows its leader" "$off,Event page-faults enabled,$off,60,60" -D -1 --control fd:3,4 \
	-e '{page-faults,minor-faults}' "$tenant" own ask 1 ping 0 'enable page-faults' 60 disable 5
beside_perf "never enabled" "$off,<not counted>" -D -1 -e page-faults true

# replies TOOL...: the bytes that a row of commands gets.
replies()
{
	# shellcheck disable=SC2016 # for that shell
	run timeout 60 "$@" --control fd:3,4 -e cs -- bash -c 'printf "snapshot\nnonsense\nping\0evlist\n" >&3
		head -c 10 <&4; printf ping >&3; head -c 5 <&4; read -r -t 0.3 -N 1 more <&4; echo "$more"'
	od -An -c "$tmp/out" | xargs -0 | tr -s ' \n' ' '
}

check_eq "the replies are perf's" "$(replies perf stat)" "$(replies "${ours[@]}")"
check_eq "which are five bytes each" 16 "$(wc -c <"$tmp/out")"

# shellcheck disable=SC2016 # for that shell
run "$PSTAT_READ" record -o paused.data -a -D -1 --control fd:3,4 -j --metric-only -e cpu-clock -- \
	bash -c 'ask() { echo "$1" >&3; head -c 5 <&4; }; sleep 0.6; ask enable; sleep 0.5; ask disable; sleep 0.6'
check_near "a rate divides by the time that was enabled" "$(getconf _NPROCESSORS_ONLN)" \
	"$(pick cpus_utilized '' <<<"$err")" 2%
check "which is less than the run's" awk -v time="$(pick time '' <<<"$err")" \
	-v duration="$(pick duration '' <<<"$err")" 'BEGIN { exit !(duration >= 0.5 && time - duration >= 1.2) }'
check_eq "a replay prints the same" "$(grep '^{' <<<"$err")" "$("$PSTAT_READ" report -j --metric-only paused.data)"
check_match "and text says what was left out" '1\.[0-9]+ seconds disabled' "$("$PSTAT_READ" report paused.data)"

run "${ours[@]}" -j -r 2 -D -1 --control fd:3,4 -e page-faults \
	"$tenant" own ask 1 'mark a b' 9 enable 30 'mark c' 400 disable 9 'mark a b' 9 enable 2 disable 0
check_eq "a phase has only what was enabled, in each run anew" "a b=32x2 c=400x1" \
	"$(by_phase page-faults <<<"$err" | tr -d '?')"
run "${ours[@]}" -j --control fd:3,4 -e page-faults "$tenant" own ask 1 "mark $(printf '%0200d' 0)" 0 'enable x' 0
check_match "a name that is too long is answered" '^0 \(other\)=' "$status $out$(by_phase page-faults <<<"$err")"
check_match "and so is an unknown event" "no event 'x'" "$err"

start_tenant busy spin
"$PSTAT_READ" -j -p "$pid" --control fd:5 -o sent.json -e page-faults --timeout 1500 5< <(echo 'mark far')
check_match "a hang-up ends the listening, not the run" '"phase" : "far"' "$(<sent.json)"
kill "$pid"
exec 3<&- 4<&-

must mkfifo unread
run timeout 120 "${ours[@]}" -q --control fifo:ctl,unread -e cs -- sh -c 'yes ping | head -n 40000 >ctl'
check_eq "replies that nobody takes do not stall it" 0 "$status"
run timeout 60 "${ours[@]}" -x, --control fd:5 -e cs -- sleep 0.3 5</dev/zero
check_match "nor does endless input" '^0 .*,cs,' "$status $err"

# refused NAME PATTERN PLACE
refused()
{
	run "${ours[@]}" --control "$3" -e cs -- touch ran
	check_match "$1" "^$2" "$status $err$(ls ran 2>/dev/null)"
}

: >file
refused "another form" "2 .*fifo:CTL\[,ACK\] or fd:N\[,M\], not 'ctl'$" ctl
refused "a missing FIFO" '1 .*make it with mkfifo$' fifo:none
refused "a plain file" '1 .*needs a FIFO.*mkfifo$' fifo:file
refused "a closed descriptor" '1 .*descriptor 4 is not open for reading.*FIFO$' fd:4
refused "one FIFO for both" '1 .*two FIFOs$' fifo:ctl,ctl
must chmod 666 ctl
run "${ours[@]}" --control fifo:ctl -e cs true
check_eq "a FIFO in a private folder is the user's own" 0 "$status"
must chmod 755 "$tmp"
refused "but not one that all can write to" "1 .*other users can write to ctl.*600'$" fifo:ctl
must chmod 600 ctl
must chown 65534 ctl
refused "nor another user's" "1 .*other users can write to ctl.*600'$" fifo:ctl
run env SUDO_UID=65534 "${ours[@]}" --control fifo:ctl -e cs true
check_eq "unless that one has typed sudo" 0 "$status"
finish
