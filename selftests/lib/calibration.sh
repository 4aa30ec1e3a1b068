# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# sysfs.sh, and calibrations on the made-up memory of reader/helpers/modelled_memory.c.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "${BASH_SOURCE[0]}")/sysfs.sh"

model=$selftests/reader/helpers/modelled_memory
nodes=/sys/devices/system/node
export TRACE=$tmp/trace

# available MIB
available()
{
	printf 'MemTotal: 999999999 kB\nMemAvailable: %d kB\n' $(($1 * 1024)) >"$tmp/meminfo"
}

available 100000
must mount --bind "$tmp/meminfo" /proc/meminfo

# cache INDEX CPUS KIB: one cache for the CPUs FIRST-LAST.
cache()
{
	local cpu

	for ((cpu = ${2%-*}; cpu <= ${2#*-}; cpu++)); do
		put "$cpus/cpu$cpu/cache/index$1/size" "$3K"
		put "$cpus/cpu$cpu/cache/index$1/shared_cpu_list" "$2"
	done
}

# node NUMBER CPUS FREE_MIB
node()
{
	put "$nodes/node$1/cpulist" "$2"
	put "$nodes/node$1/meminfo" "Node $1 MemFree: $(($3 * 1024)) kB"
}

# numa ONLINE WITH_MEMORY: a new machine of six CPUs, with 12 MiB of cache and those nodes.
numa()
{
	machine GenuineIntel 6 143 8086:09a2 2
	cache 0 0-5 12288
	put $nodes/online "$1"
	put $nodes/has_memory "$2"
}

two_nodes()
{
	numa 0-1 0-1
	node 0 0-2 50000
	node 1 3-5 50000
}

# calibrate [VARIABLE=VALUE...] [-- FLAG...]: as "run", and set $rows to the CSV's, on one line.
calibrate()
{
	local variables=()

	while [ $# -gt 0 ] && [ "$1" != -- ]; do
		variables+=("$1")
		shift
	done
	run env --default-signal "${variables[@]}" "$model" --calibrate -x, "${@:2}"
	# shellcheck disable=SC2034 # for the tests
	rows=$(sed 1d <<<"$out" | xargs)
}

# traced COLUMN: that column of the last calibration's trace.
traced()
{
	cut -d ' ' -f "$1" "$TRACE" | xargs
}
