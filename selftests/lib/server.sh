# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# sysfs.sh, and one server that has all that the manual tells of.
#
# Two sockets have three CPUs each, and are a node and a cluster. Each CPU has its own L2 cache.
# A socket has two memory controllers, so the machine reads 400 MiB/s and writes 100. Its
# packages take 2 * 50 W and its DRAM 2 * 10. A CPU or a task has 1000 context switches a second.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "${BASH_SOURCE[0]}")/sysfs.sh"

# The search for leaks takes longer than a brief run.
# shellcheck disable=SC2034 # for the tests
no_leak_check=${ASAN_OPTIONS:-}:detect_leaks=0
cgroups=/sys/fs/cgroup
nodes=/sys/devices/system/node
touch "$counters/rings"

# server [MODEL]: Sapphire Rapids by default.
# shellcheck disable=SC2120
server()
{
	local cpu node first

	machine GenuineIntel 6 "${1:-0x8f}" 8086:09a2 2
	rate 0 1000000000 1
	rate 1 1000000000 1
	rate 3 1000 1
	slots_core 2
	reference_cycles cpu
	controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
	rapl 0,3 50 10
	put $nodes/online 0-1
	put $nodes/has_memory 0-1
	for node in 0 1; do
		put $nodes/node$node/cpulist $((3 * node))-$((3 * node + 2))
		put $nodes/node$node/meminfo "Node $node MemFree: 50000000 kB"
	done
	mkdir -p "$cpus"/cpu{0..5}/cache/index{0,1}
	for cpu in {0..5}; do
		first=$((cpu - cpu % 3))
		put "$cpus/cpu$cpu/topology/cluster_id" $((cpu / 3))
		put "$cpus/cpu$cpu/cache/index0/level" 2
		put "$cpus/cpu$cpu/cache/index0/shared_cpu_list" "$cpu"
		put "$cpus/cpu$cpu/cache/index1/level" 3
		put "$cpus/cpu$cpu/cache/index1/shared_cpu_list" "$first-$((first + 2))"
	done
	put /sys/kernel/tracing/events/sched/sched_switch/id 300
	put "$counters/mounts" "cgroup2 $cgroups cgroup2 rw 0 0"
	mkdir -p $cgroups/{batch,shop}
}

# pstat ARGUMENT...: as "run". What earlier runs have opened is forgotten.
pstat()
{
	local log

	for log in opened details targets calls; do
		: >"$counters/$log"
	done
	run "${reader[@]}" "$@"
}

# ticking COMMAND...: with a clock that moves, as intervals and timeouts need.
ticking()
{
	rm "$counters/still"
	"$@"
	: >"$counters/still"
}

# Whom the last run's core and software events counted, then "devices" if it opened any of those.
counted()
{
	awk '{ print ($1 < 10 ? $2 : "devices") }' "$counters/targets" | sort -u | xargs
}

subcommands()
{
	"$PSTAT_READ" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}
