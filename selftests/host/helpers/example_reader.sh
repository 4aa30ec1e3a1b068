#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pstat-read, for the examples of examples.sh. It adds the reader's status to $COUNTERS/statuses.
#
# The pids, cgroups and FIFOs that the flags name are made to exist, --top gets a terminal,
# --calibrate gets made-up memory, and a run that nothing ends gets Ctrl-C. verify and the module
# need real hardware, so for those it is success to be parsed, and then to fail for want of it.

PATH=$FULL_PATH
[ "${1:-}" != --mark ] || exec "$PSTAT_READ" "$@"
command=(env --default-signal LD_PRELOAD="$SELFTESTS/reader/preload/counters.so" "$PSTAT_READ")
lacking='' last='' terminal='' ends=''

for word; do
	case $last in
	-p | --pid | -t | --tid) word=$TEST_PID ;;
	-G | --cgroup | --for-each-cgroup)
		IFS=, read -ra names <<<"${word//.\*/x}"
		mkdir -p "${names[@]/#//sys/fs/cgroup/}"
		;;
	--control) IFS=, read -ra names <<<"${word#fifo:}" && mkfifo -m 600 "${names[@]}" ;;
	--source) [ "$word" != module ] || lacking=1 ;;
	esac
	case $word in
	--calibrate) command=("$SELFTESTS/reader/helpers/modelled_memory") ;;
	--top) terminal=1 ;;
	esac
	command+=("$word")
	last=$word
done

rm -f "$COUNTERS"/{paranoid,ran,targets}
[ "$PROMPT" = '#' ] || : >"$COUNTERS/paranoid"
case ${1:-} in
verify) : >"$COUNTERS/paranoid"; lacking='[14]' ;;&
verify | info | diff) ends=1 ;;&
# On a clock that stands still, no gate meets a doubtful value.
diff) ;;
*) rm -f "$COUNTERS/still" ;;
esac

if [ -n "$terminal" ]; then
	command+=(-I 20 --interval-count 1)
	TERM=xterm script -qec "stty cols 80 rows 24; ${command[*]@Q}" /dev/null >&2
else
	"${command[@]}" <&0 &
	# It is endless if it has counted for a while, and has started no workload.
	idle=0
	while [[ -z $ends && $idle -lt 5 ]] && kill -0 $! 2>/dev/null; do
		sleep 0.02
		[[ ! -s $COUNTERS/targets || -e $COUNTERS/ran || -n $(cat /proc/$!/task/*/children 2>&1) ]] ||
			idle=$((idle + 1))
	done
	[ "$idle" -lt 5 ] || kill -INT $!
	wait $!
fi
status=$?
[[ ! $status =~ ^$lacking$ ]] || status=0
echo "$status" >>"$COUNTERS/statuses"
exit "$status"
