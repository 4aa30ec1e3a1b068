#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Who can mark, and that a phase is doubtful if a mark of it is lost or its marks outweigh its work.

# shellcheck disable=SC2016 # for other shells, and perl
# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"
# shellcheck source=selftests/lib/phases.sh
. "$selftests/lib/phases.sh"

must chmod 777 "$tmp"
must cp "$PSTAT_READ" "$tenant" "$tmp"
must cd "$tmp"
nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
connect='use Socket; socket(S, AF_UNIX, SOCK_SEQPACKET, 0); $SIG{PIPE} = "IGNORE";
	connect(S, pack_sockaddr_un("\0$ENV{PSTAT_MARKS}")) or die;'

# phases_of RECORDING [EVENT]: each one's name, with "?" if its switches, or that event, are doubtful.
phases_of()
{
	./pstat-read report -j "$1" 2>notes | by_phase "${2:-cs}" | sed -E 's/=[0-9.]+x[0-9]+//g'
}

# record SCRIPT: in which $0 marks, and "$@" runs a command as nobody.
record()
{
	run ./pstat-read record -q -o run.data --task -e cs -- sh -c "$1" ./pstat-read "${nobody[@]}"
}

record '$0 --mark root; sleep 0.2; "$@" $0 --mark dropped; sleep 0.2'
check_eq "a workload that drops its privileges can still mark" "0 root dropped" "$status $(phases_of run.data)"
must cp run.data whole.data
record '(sleep 0.1; "$@" $0 --mark orphan; touch marked) & exec sh -c "until [ -e marked ]; do sleep 0.05; done; sleep 0.2"'
check_eq "as can its descendants" "0 orphan" "$status $(phases_of run.data)"

./pstat-read record -q -o run.data --task -e cs -- \
	sh -c '$0 --mark ours; echo "$PSTAT_MARKS" >socket; until [ -e tried ]; do sleep 0.05; done' ./pstat-read \
	2>errors &
wait_for test -s socket
run "${nobody[@]}" env PSTAT_MARKS="$(<socket)" ./pstat-read --mark theirs
check_match "a stranger cannot" '^1 .*only the workload, and the user who runs pstat-read' "$status $err"
must "${nobody[@]}" env PSTAT_MARKS="$(<socket)" perl -e "$connect"'send(S, "theirs\0", 0); sysread(S, $_, 1)'
must "${nobody[@]}" env PSTAT_MARKS="$(<socket)" perl -e "$connect"
touch tried
wait $!
check_eq "nor with a client of its own, nor make our phases doubtful" ours "$(phases_of run.data)"
check_match "and the reader says so" 'mark from another user was refused' "$(<errors)"

# The released header hangs up on a reader of another user.
record "\$0 --mark first; sleep 0.2; perl -e '$connect'; sleep 0.2"
check_eq "a mark that is lost leaves a trace" "first? (other)?" "$(phases_of run.data)"
check_match "with its cause" 'doubtful, as a mark was lost' "$(<notes)"

sed '/^m .*dropped/s/dropped/dr0pped/' whole.data >damaged.data
check_eq "as does one that is damaged" "root?" "$(phases_of damaged.data)"

work=(./tenant own phases 100 brief 1 long 2000)
must ./pstat-read record -q -o brief.data --task -e task-clock -- "${work[@]}"
check_match "marks that outweigh a phase make its CPU time doubtful" '^brief\? long$' \
	"$(phases_of brief.data task-clock)"
run ./pstat-read diff -v --phase brief --fail-if 'task-clock>+5%' brief.data brief.data
check_eq "so that it passes no gate" 1 "$status"
must ./pstat-read record -q -o brief.data --task -e page-faults -- "${work[@]}"
run ./pstat-read diff -v --phase brief --fail-if 'page-faults>100' brief.data brief.data
check_match "but a mark takes no page fault" '^0 .*100 +100 +100 +passed' "$status $(xargs -d '\n' <<<"$out$err")"
finish
