# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# counters.sh, on the /sys and /proc/cpuinfo of real machines. Sourcing this restarts the
# test in namespaces of its own. The PMUs are those of the kernel's arch/x86/events.
#
# Every big core runs at 2 GHz and 1.5 instructions per cycle, with shares of 31, 7, 17
# and 45%. Each memory event counts 100 MiB/s of reads or 25 of writes. A run takes 1 s.

if [ -z "${PSTAT_UNSHARED:-}" ] && unshare --map-root-user --mount --net true; then
	PSTAT_UNSHARED=1 exec unshare --map-root-user --mount --net "$0"
fi

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "${BASH_SOURCE[0]}")/counters.sh"

[ -n "${PSTAT_UNSHARED:-}" ] || skip_all "needs user namespaces"
pmus=/sys/bus/event_source/devices
cpus=/sys/devices/system/cpu
touch "$counters/still" "$tmp/cpuinfo"
must mount -t tmpfs tmpfs /sys
must mount --bind "$tmp/cpuinfo" /proc/cpuinfo

# put FILE TEXT
put()
{
	[ -d "${1%/*}" ] || mkdir -p "${1%/*}"
	echo "$2" >"$1"
}

# rate CONFIG PER_SECOND [TYPE]: by default on the last PMU.
rate()
{
	echo "${3:-$type} $1 $2" >>"$counters/rates"
}

# machine VENDOR FAMILY MODEL BRIDGE SOCKETS: six CPUs without SMT, and no PMU yet.
machine()
{
	local cpu vendor=0

	rm -rf /sys/*
	: >"$counters/rates"
	next_type=10
	[ "$1" = GenuineIntel ] || vendor=2
	printf 'processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\n' "$1" "$2" "$3" \
		>"$tmp/cpuinfo"
	printf 'model name\t: Made up\nflags\t\t: fpu\n\n' >>"$tmp/cpuinfo"
	put $cpus/modalias "$(printf 'cpu:type:x86,ven%04Xfam%04Xmod%04X:feature:,0000' $vendor "$2" "$3")"
	put $cpus/online 0-5
	put $cpus/present 0-5
	mkdir -p $cpus/cpu{0..5}/topology
	for cpu in {0..5}; do
		put "$cpus/cpu$cpu/topology/physical_package_id" $((cpu * $5 / 6))
		put "$cpus/cpu$cpu/topology/core_id" "$cpu"
	done
	put /sys/bus/pci/devices/0000:00:00.0/vendor "0x${4%:*}"
	put /sys/bus/pci/devices/0000:00:00.0/device "0x${4#*:}"
}

# pmu NAME [TYPE]: sets $pmu to its folder.
pmu()
{
	pmu=$pmus/$1
	type=${2:-$((next_type++))}
	mkdir -p "$pmu"/{events,format}
	put "$pmu/type" "$type"
	put "$pmu/format/event" config:0-7
	put "$pmu/format/umask" config:8-15
}

# event NAME EVENT UMASK PER_SECOND
event()
{
	put "$pmu/events/$1" "event=$2,umask=$3"
	rate $(($2 | $3 << 8)) "$4"
}

# memory_event NAME EVENT UMASK MIB_PER_SECOND
memory_event()
{
	event "$1" "$2" "$3" $(($4 * 16384))
	put "$pmu/events/$1.scale" 6.103515625e-5
	put "$pmu/events/$1.unit" MiB
}

# core NAME CPUS CYCLES INSTRUCTIONS: CPUS is empty unless the part is hybrid.
core()
{
	local extended=0

	if [[ $1 =~ ^cpu(_core)?$ ]]; then pmu "$1" 4; else pmu "$1"; fi
	put "$pmu/format/cmask" config:24-31
	if [ -n "$2" ]; then
		put "$pmu/cpus" "$2"
		extended=$((type << 32))
	fi
	rate $extended "$3" 0
	rate $((extended | 1)) "$4" 0
}

big_core()
{
	core "${1:-cpu}" "${2:-}" 2000000000 3000000000
}

# four_wide_core RECOVERY_UMASK: Sandy Bridge to Comet Lake.
four_wide_core()
{
	big_core
	event topdown-total-slots 0x3c 0x0 2000000000
	event topdown-slots-issued 0xe 0x1 2800000000
	event topdown-slots-retired 0xc2 0x2 2480000000
	event topdown-fetch-bubbles 0x9c 0x1 1360000000
	put "$pmu/events/topdown-recovery-bubbles" "event=0xd,umask=$1,cmask=1"
	rate $((0x100000d | $1 << 8)) 60000000
	put "$pmu/events/topdown-total-slots.scale" 4
	put "$pmu/events/topdown-recovery-bubbles.scale" 4
}

# slots_core LEVELS [NAME CPUS]: Ice Lake and later. Memory Bound is 30%.
slots_core()
{
	local names=(retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound)
	local i shares=(31 7 17 45 6 6 11 30)

	big_core "${@:2}"
	event slots 0x00 0x4 10000000000
	for ((i = 0; i < 4 * $1; i++)); do
		event "topdown-${names[i]}" 0x00 0x8$i $((shares[i] * 100000000))
	done
}

# cloud_vm MODEL: a virtual machine without the metrics register. It has slots_core's shares, and
# Frontend Bound's events also count the 2% of the slots that are dropped.
cloud_vm()
{
	machine GenuineIntel 6 "$1" 8086:1237 1
	put "$tmp/cpuinfo" "$(<"$tmp/cpuinfo") hypervisor"
	big_core
	rate 0x1a4 12000000000
	rate 0x2c2 3720000000
	rate 0x19c 2280000000
}

# sapphire_rapids_guest MODEL
sapphire_rapids_guest()
{
	cloud_vm "$1"
	rate 0x10ad 240000000
	rate 0x2a4 5400000000
	rate 0x1c2 720000000
	rate 0x8a4 720000000
	rate 0x600019c 260000000
	rate 0x10a4 3600000000
}

# ice_lake_guest MODEL: one point of Backend Bound is from clears. Level 2 has 10% of Retiring from
# microcode and 10% from decoder 0, 6 mispredicts to a clear, and 2 stalls in 3 on memory.
ice_lake_guest()
{
	cloud_vm "$1"
	rate 0x100d 240000000
	rate 0x2a4 5280000000
	rate 0x104010d 24000000
	rate 0x10e 4000000000
	rate 0x3079 400000000
	rate 0x479 1000000000
	rate 0x156 300000000
	rate 0x1000156 200000000
	rate 0xc5 6000000
	rate 0x10401c3 1000000
	rate 0x500019c 312000000
	rate 0x140014a3 700000000
	rate 0x20040a6 100000000
	rate 0x40004a3 838000000
	rate 0x2a6 200000000
	rate 0x4a6 200000000
}

# small_core NAME CPUS MHZ RETIRING FRONTEND BACKEND: each of those is "EVENT UMASK".
# It runs 0.8 instructions per cycle, with shares of 20, 10, 30 and 40%.
# shellcheck disable=SC2086 # two words each
small_core()
{
	core "$1" "$2" $(($3 * 1000000)) $(($3 * 800000))
	event topdown-retiring $4 2000000000
	event topdown-bad-spec 0x73 0x0 1000000000
	event topdown-fe-bound $5 3000000000
	event topdown-be-bound $6 4000000000
}

# zen_core WIDTH: the encodings are those of amdzen4/pipeline.json, whichever Zen it is.
zen_core()
{
	big_core
	put "$pmu/format/event" config:0-7,32-35
	rate 0xc1 $(($1 * 620000000))
	rate 0x7aa $(($1 * 760000000))
	rate 0x1000001a0 $(($1 * 340000000))
	rate 0x100001ea0 $(($1 * 900000000))
}

# controllers NAME N CPUMASK FUNCTION [ARGUMENT...]: FUNCTION gives each its events.
controllers()
{
	local n

	mkdir -p /sys/module/intel_uncore
	for ((n = 0; n < $2; n++)); do
		pmu "$1_$n"
		put "$pmu/cpumask" "$3"
		"${@:4}"
	done
}

# cas EVENT READ_UMASK WRITE_UMASK [SUFFIX]
cas()
{
	memory_event "cas_count_read${4:-}" "$1" "$2" 100
	memory_event "cas_count_write${4:-}" "$1" "$3" 25
}

# Granite Rapids and Sierra Forest.
two_schedulers()
{
	cas 0x05 0xcf 0xf0 _sch0
	cas 0x06 0xcf 0xf0 _sch1
}

# The same before Linux 6.12.78, which names only the first.
one_scheduler_named()
{
	cas 0x05 0xcf 0xf0
	rate 0xcf06 $((100 * 16384))
	rate 0xf006 $((25 * 16384))
}

# Tiger Lake and later clients.
free_running()
{
	memory_event data_total 0xff 0x10 125
	memory_event data_read 0xff 0x20 100
	memory_event data_write 0xff 0x30 25
}

# device NAME CPUMASK [FORMAT=BITS...]: a PMU that has no events/ folder.
device()
{
	local format

	pmu "$1"
	rmdir "$pmu/events"
	put "$pmu/cpumask" "$2"
	for format in "${@:3}"; do
		put "$pmu/format/${format%=*}" "${format#*=}"
	done
}

# umc NUMBER CPU READ_MIB_PER_SECOND WRITE_MIB_PER_SECOND
umc()
{
	device "amd_umc_$1" "$2" rdwrmask=config:8-9
	rate 0x10a $(($3 * 16384))
	rate 0x20a $(($4 * 16384))
}

# rapl CPUMASK PACKAGE_WATTS [DRAM_WATTS]
rapl()
{
	local name code=2 watts=("${@:2}")

	pmu power
	put "$pmu/cpumask" "$1"
	for name in pkg ${3:+ram}; do
		event "energy-$name" $code 0 $((watts[code - 2] << 32))
		put "$pmu/events/energy-$name.scale" 2.3283064365386962890625e-10
		put "$pmu/events/energy-$name.unit" Joules
		code=3
	done
}

# reference_cycles CORE_PMU...: each CPU is busy for a quarter of the time, with a TSC of 2.4 GHz.
reference_cycles()
{
	local name extended=0

	for name; do
		[ $# = 1 ] || extended=$(($(<"$pmus/$name/type") << 32))
		put "$pmus/$name/events/ref-cycles" event=0x00,umask=0x03
		rate $((extended | 9)) 600000000 0
	done
	pmu msr
	event tsc 0 0 2400000000
}

# figures IDS [FLAG...]: count with --topdown, and print those columns of each record.
figures()
{
	"${reader[@]}" -a --topdown -x, --metric-only --log-fd 1 "${@:2}" true 2>"$tmp/notes" |
		pick_columns "$1"
}

# What info says of bandwidth, GHz and IPC, level 1 and level 2.
abilities()
{
	"${reader[@]}" info -j | grep -oP '"status" : "\K\w+' | sed 4q | xargs
}
