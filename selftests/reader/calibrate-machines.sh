#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --calibrate uses every CPU on its own node's memory, and says what it had to leave out.

# shellcheck source=selftests/lib/calibration.sh
. "$(dirname "$0")/../lib/calibration.sh"

# CPUs 0 to 5 read 1000 to 6000 MiB/s, and write half of that.
both=",6,21000,10500 0,3,6000,3000 1,3,15000,7500"

two_nodes
calibrate
check_eq "the machine and each node get the sum of their CPUs" "0 $both" "$status $rows"
check_eq "under these keys" node,cpus,read_mib_per_s,write_mib_per_s "${out%%$'\n'*}"
check_eq "each CPU's buffer is bound to its node" "0 0 0 1 1 1" "$(traced 2)"
check_near "each rests while the other node is measured" 6.7 "$(traced 4)" 0.1
check_eq "the last stops after ten seconds" 10.0 "$(traced 5 | grep -o '[^ ]*$')"
check_eq "a pipe gets no progress" "pstat-read: saved in $(echo "$XDG_STATE_HOME"/pstat/*)" "$err"
run "$model" --calibrate -j -q
check_eq "-j has null for the whole machine, and -q says no more" \
	'{"node" : null, "cpus" : 6, "read_mib_per_s" : 21000, "write_mib_per_s" : 10500}
{"node" : 0, "cpus" : 3, "read_mib_per_s" : 6000, "write_mib_per_s" : 3000}
{"node" : 1, "cpus" : 3, "read_mib_per_s" : 15000, "write_mib_per_s" : 7500}' "$out$err"
run "$model" --calibrate
check_eq "the table" "\
Node    CPUs    Read MiB/s   Write MiB/s
all        6         21000         10500
0          3          6000          3000
1          3         15000          7500" "$out"
run script -qec "$model --calibrate" /dev/null
check_match "a terminal gets progress" 'Calibrating, +[0-9]+%: writing on node 1' "$out"

calibrate SLOW_UNTIL_MS=6000
check_eq "a slow spell does not lower the figures" "$both" "$rows"
calibrate FILL_MS=3000
check_eq "filling the buffers is part of the ten seconds" "$both 10.0" "$rows $(traced 5 | grep -o '[^ ]*$')"
calibrate CPU_PERCENT=60
check_match "other work is pointed out" 'other work took 40%' "$err"
calibrate STOPPED_CPU=4
check_match "a thread that never ran leaves no figure" '^1 pstat-read: .*stopped' "$status $out$err"
calibrate NO_BINDING=1
check_match "memory that may not be local is pointed out" 'would not bind' "$err"

numa 0 0
node 0 0-5 50000
calibrate
check_eq "one node has the machine's figures" ",6,21000,10500 0,6,21000,10500" "$rows"
rm -r $nodes
calibrate
check_eq "and so it is without NUMA" ",6,21000,10500 0,6,21000,10500" "$rows"

numa 0-3 0,2-3
node 0 0-1 50000
node 1 2-3 0
node 2 4-5 50000
node 3 '' 50000
calibrate
check_eq "only nodes with CPUs and memory have a row" \
	"0 ,6,21000,10500 0,2,3000,1500 2,2,11000,5500" "$status $rows"
check_eq "CPUs without memory take what is near" "0 0 -1 -1 2 2" "$(traced 2)"
check_match "that is said" 'node 1 has no memory' "$err"
check_match "and so is the memory that is left out" 'node 3 has memory but no CPUs' "$err"

numa 0-69 0-69
put $cpus/online 0-69
cache 0 0-69 12288
for n in {0..69}; do
	node "$n" "$n" 50000
done
calibrate WRITE_PERCENT=10
check_near "seventy nodes all count for the machine" $((70 * 71 * 500)) "$(cut -d , -f 3 <<<"$rows")" 0.1%
check_eq "each is bound" "$(echo {0..69})" "$(traced 2)"
check_eq "the first 64 have rows, within ten seconds" "$(echo {0..63}) 10.0" \
	"$(sed 1,2d <<<"$out" | cut -d , -f 1 | xargs) $(traced 5 | xargs -n 1 | sort -n | tail -n 1)"
check_match "and the rest are named" 'nodes from 64 up' "$err"

two_nodes
calibrate
check_eq "small caches get 1 GiB in all, in whole strides" 172 "$(traced 3 | xargs -n 1 | uniq)"
cache 1 0-2 $((300 * 1024))
cache 1 3-5 $((300 * 1024))
calibrate -- -v
check_eq "large ones get 16 times their sum" $((16 * 612)) "$(traced 3 | xargs -n 1 | sum)"
check_match "which -v tells" '612 MiB of caches' "$err"
available 12000
calibrate
check_eq "or half of what is available" 6000 "$(traced 3 | xargs -n 1 | sum)"
available 9000
calibrate
check_match "but never less than 8 times" "^1 .* takes $((8 * 612)) MiB.* 9000 MiB available" "$status $out$err"
available 100000
node 1 3-5 4000
calibrate
check_match "which each node must have" '^1 .* 4000 MiB available on node 1' "$status $out$err"
echo "Node 1 Inactive(file): $((2000 * 1024)) kB" >>$nodes/node1/meminfo
calibrate
check_eq "cached files make way" "$both" "$rows"
rm -r $cpus/cpu?/cache
calibrate
check_match "unknown caches are pointed out" '^0 .*does not tell the caches' "$status $err"

# in_cgroup LINES: calibrate with that in /proc/self/cgroup.
in_cgroup()
{
	echo "$1" >"$tmp/cgroup"
	# shellcheck disable=SC2016 # for the inner shell
	run sh -c 'mount --bind "$0" /proc/$$/cgroup && exec "$1" --calibrate -x,' "$tmp/cgroup" "$model"
}

two_nodes
rm -r "$XDG_STATE_HOME"
calibrate ALLOWED_CPUS=0-3
check_eq "some of the CPUs give their figures, and a failure" \
	"1 ,4,10000,5000 0,3,6000,3000 1,1,4000,2000" "$status $rows"
check_match "which says why" "not the machine's peak and is not kept.* 4 of the 6 CPUs" "$err"
calibrate ALLOWED_CPUS=0-3 -- --no-save -q
check_match "with --no-save it is only a note" "^0 .*not the machine's peak, " "$status $err"
calibrate ALLOWED_NODES=0
check_match "some of the memory is no peak either" '^1 .*not kept.*memory of node 1' "$status $err"

groups=/sys/fs/cgroup
put $groups/a/cpu.max '250000 100000'
put $groups/a/b/cpu.max 'max 100000'
in_cgroup 0::/a/b
check_match "nor is a parent cgroup's quota" '^1 .*not kept.* 2\.5 of the 6 CPUs' "$status $err"
put $groups/cpu/cpu.cfs_quota_us 50000
put $groups/cpu/cpu.cfs_period_us 100000
in_cgroup $'4:cpuset:/\n3:cpu,cpuacct:/seen/from/the/host'
check_match "in either version" '^1 .*not kept.* 0\.5 of the 6 CPUs' "$status $err"
check "and none of those was kept" test ! -e "$XDG_STATE_HOME"

put $groups/a/cpu.max '600000 100000'
put $groups/a/memory.max $((1000 << 20))
put $groups/a/memory.current $((500 << 20))
put $groups/a/memory.stat "inactive_file $((100 << 20))"
in_cgroup 0::/a/b
check_eq "the buffers take half of what a cgroup has left" "0 288" "$status $(traced 3 | xargs -n 1 | sum)"
put $groups/memory/c/memory.limit_in_bytes $((300 << 20))
in_cgroup 5:memory:/c
check_match "and too little is refused" '^1 .* 300 MiB available to this process' "$status $out$err"
finish
