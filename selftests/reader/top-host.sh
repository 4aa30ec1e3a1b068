#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --top in tmux, with software events alone: its keys, its size, and the terminal after it.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"
# shellcheck source=selftests/lib/screen.sh
. "$(dirname "$0")/../lib/screen.sh"

# start [VARIABLE=VALUE...]: the shell then tells the status, and whether its modes are back.
start()
{
	# shellcheck disable=SC2016 # for that shell
	keys "clear; ulimit -c 0; modes=\$(stty -g); env --default-signal $* sh -c 'echo \$\$ >$tmp/pid; exec \"\$@\"' - " \
		"$PSTAT_READ --top -I 100 -e cs,page-faults; " \
		'echo ended $? $([ "$(stty -g)" = "$modes" ] && echo restored)' Enter
}

wake_ups()
{
	awk '/^voluntary_ctxt_switches/ { print $2 }' "/proc/$(<"$tmp/pid")/status"
}

has_woken()
{
	[ "$(wake_ups)" -ge "$1" ]
}

# Each interval wakes the reader, and takes a few more sleeps to end.
let_intervals_pass()
{
	wait_for has_woken $(($(wake_ups) + 20))
}

# Another process may be busier, so each call tries one line further down.
choose_tenant()
{
	tries=$((${tries:-0} % 6 + 1))
	keys p
	wait_for shows '^ +PID '
	keys -N "$tries" Down
	keys Enter
	wait_for shows '^By function, of '
	shows "^By function, of .*\($pid\)"
}

# gave_back NAME STATUS
gave_back()
{
	expect "$1 ends it, and the modes are restored" "ended $2 restored"
	check_eq "$1: so are the cursor and the first screen" "1 0" \
		"$("${tmux[@]}" display-message -p '#{cursor_flag} #{alternate_on}')"
	keys clear Enter
	wait_for eval '! shows ended'
}

start_tenant $'漢\e[2J字' spin
start
expect "a busy process is listed, and its name is text" "^ *$pid  漢\?\[2J字 +[01]\.[0-9]{2}"
check_match "it sorts by CPUs" '^ +PID  PROCESS +CPUs▼ +Switch/s +Fault/s$' "$screen"
check_match "bandwidth is unknown" '^DRAM  not counted$' "$screen"
check_match "the load has a history" '^CPUs  [0-9.]+ of [0-9]+ +[▁▂▃▄▅▆▇█]+$' "$screen"
check_match "the keys are on the last line" '^h help  q quit .*pause$' "$(sed -n 24p <<<"$screen")"
keys f
expect "f shows the machine's functions" '^ +[0-9.]+% +[0-9]+ .*tenant +[a-z_]+$'
expect "and says whose" '^By function, of the machine'
wait_for choose_tenant
expect "Down chooses a process, and Enter shows its functions" '^ +[0-9.]+%\?? +[0-9]+ .* tenant +[a-z_]+$'
check_eq "they are that process's alone" "" \
	"$(grep -E '^ +[0-9.]+%' <<<"$screen" | grep -vE 'tenant|libc|vdso|kernel|\(other\)')"
keys g
expect "g shows cgroups" '^CGROUP '
keys c
expect "c shows CPUs" '^CPU0 +[01]\.[0-9]{2}'
keys Tab s
expect "Tab goes round, and s sorts by the next column" 'PROCESS +CPUs +Switch/s▼'
keys Left Left
expect "an arrow goes back" 'Fault/s▼'

keys Space
expect "space pauses" '^PAUSED'
before=$(head -n 22 <<<"$screen")
let_intervals_pass
capture
check_eq "and the figures stay" "$before" "$(head -n 22 <<<"$screen")"
"${tmux[@]}" resize-window -x 40 -y 7
expect "on a small screen, columns go and the rest is added up" '^ +\(other\) +[0-9]'
check_match "the sorted column stays" '^ +PID  PROCESS +Fault/s▼$' "$screen"
check_match "the keys move up" '^PAUSED' "$(sed -n 7p <<<"$screen")"
"${tmux[@]}" resize-window -x 3 -y 2
let_intervals_pass
"${tmux[@]}" resize-window -x 80 -y 24
keys Space h
expect "h shows the help" '^\(unattributed\) .*devices$'
keys q
gave_back q 0

start LC_ALL=C TERM=vt100
expect "without UTF-8, a name has '?' for its letters" "^ *$pid  \?\?\[2J\? "
check_lacks "and all is ASCII" '[^ -~]' "$screen"
keys C-c
gave_back Ctrl-C 0

for signal in TERM HUP QUIT; do
	start
	wait_for shows '^CPUs  '
	kill "-$signal" "$(<"$tmp/pid")"
	gave_back "SIG$signal" "$([ $signal = QUIT ] && echo 131 || echo 0)"
done

start TERM=dumb
expect "a dumb terminal is refused" "cannot move the cursor of the terminal 'dumb'"
finish
