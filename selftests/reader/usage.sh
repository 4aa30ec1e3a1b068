#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A mistake on the command line exits with 2, and says what to type instead.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

# refused MESSAGE ARGUMENT...
refused()
{
	run "$PSTAT_READ" "${@:2}"
	check_match "${*:2}" "^2 pstat-read: .*$1" "$status$out $err"
}

refused "perf stat's --group is not supported" --group
refused "perf stat's -b .* is not supported" -ab 1
refused "--iostat is not supported" --iostat
refused "--per-cache takes L1 to L4" --per-cache=3
refused "--filter follows the -e" --filter 'fd == 1'
refused "--filter is for tracepoints, and cs is none" -e cs --filter 'fd == 1' true
refused "give -r a number above 0" record -r 0 true
refused "drop it, or --no-scale" record --store machine --no-scale
refused "--metric-only shows none" --hybrid-merge --metric-only
refused "--bpf-prog is not supported" record --bpf-prog=1
refused "whose threads: add -a" --per-thread
refused "--task follows a workload" --task
refused "--task leaves the machine out: drop it, or -a" --task -a true
refused "choose one of -p and -G" -p 1 -G /
refused "--by looks inside one cgroup" -G a,b --by process
refused "-p follows tasks to any CPU" -p 1 --per-core
refused "--by takes process, thread, cgroup, function, line or data" --by user
refused "--limit is for --by" --limit 3
refused "--resctrl is for --by" --resctrl
refused "each process cannot match the tasks of several runs.*drop -r" --by process -r 2 true
refused "use --by cgroup" --by process --prometheus x.prom
refused "did you mean 'report'" reprot
refused "did you mean 'record'" recrod -o x
refused "did you mean --topdown" --topdwn
refused "--svg is for 'pstat-read report'" --svg x
refused "-C is for 'pstat-read stat'" report -C 0
refused "-I needs a value" -I
refused "--summary takes no value" --summary=1
for value in 0 -5 1.5 10ms 99999999999999999999; do
	refused "-I takes a whole number from 1 " -I $value
done
refused "add -I" --interval-count 3
refused "from 0 to 6" --td-level 7
refused "auto, module or direct" --source kernel
refused "auto, always or never" --color=blue
refused "one of -x and -j" -x, -j
refused "one of -A and --per-socket" -A --per-socket
refused "one of -o and --log-fd" -o x --log-fd 1
refused "add -o FILE" --append
refused "add -- COMMAND" -r 3
refused "would not keep fields apart" -x .
refused "STOP must come after START" report --time 2,1
refused "START,STOP" report --time 2
refused "only one input" report a b
refused "a list such as" -C 1-
refused "CPU 8191 is not online" -C 8191
refused "did you mean 'cycles'" -e cylces
refused "did you mean 'data_reads'" -e data_raeds
refused "no PMU 'sofware'; did you mean 'software'" -e sofware/config=0/
refused "software has no event or term 'colour'" -e software/colour=1/
refused "takes a number" -e software/config=zero/
refused "closing '}'" -e '{cs,faults'
refused "closing '/'" -e software/config=0
refused "an event should follow" -e cs,
refused "'I' is not supported: the modifiers are u, k, h, G, H, p, P, S, D and W" -e cycles:uI
refused "a breakpoint is mem:ADDRESS" -e mem:here
refused "a breakpoint is mem:ADDRESS" -e mem:0x1000:q
refused "'x' is not supported: the modifiers are" -e cycles:x
refused "-n counts nothing" -n -e cs true
refused "one of --all-user and --all-kernel" --all-user --all-kernel
refused "add -- COMMAND" --no-multiplex
refused "drop it, or -I" --no-multiplex -I 100 true
refused "drop it, or --metric-no-group" --no-multiplex --metric-no-group true
refused "add -r N" --table true
refused "add -I MS" --interval-clear true
refused "--interval-clear is for text" --interval-clear -I 100 -j
refused "use --store core" record --store socket --per-node
refused "--store takes" record --store node
refused "did you mean --no-multiplex" --no-multiplx
refused "the limit is 1024" -e "$(printf 'cs,%.0s' {1..1024})cs"

run "$PSTAT_READ" --version
check_match "--version" '^0 pstat-read [0-9]+\.[0-9]+\.[0-9]+$' "$status $out"
for command in stat record report script list; do
	run "$PSTAT_READ" $command --help
	check_match "$command --help" '^0 Usage: pstat-read' "$status $out"
done
run "$PSTAT_READ" list
check_match "list has events" '^context-switches +software +or cs' "$out"
check_match "and metrics" '^backend_bound +metric +Backend Bound' "$out"
run "$PSTAT_READ" list --catalog /none MIB_PER
check_eq "list filters" "NAME mib_per_s read_mib_per_s write_mib_per_s" "$(cut -d ' ' -f 1 <<<"$out" | xargs)"
finish
