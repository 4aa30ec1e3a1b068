# shellcheck shell=bash
# sysfs.sh, with a copy of the made-up catalogue in reader/data/catalog, and its machines.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "${BASH_SOURCE[0]}")/sysfs.sh"

must cp -r "$selftests/reader/data/catalog" "$PSTAT_CATALOG"

# The formats of Intel's cores that sysfs.sh leaves out.
all_formats()
{
	put "$pmu/format/edge" config:18
	put "$pmu/format/inv" config:23
	put "$pmu/format/offcore_rsp" config1:0-63
	put "$pmu/format/frontend" config1:0-23
}

# Four general counters. Level 1 is 25, 5, 10 and 60%, and Memory Bound 45%. Of the cycles,
# L1 Bound is 15%, DRAM Bound 40%, Ferry Full 30% and Divider 2%. A load in five misses.
otter()
{
	machine GenuineIntel 6 0xe1 8086:09a2 2
	big_core
	all_formats
	rate 0x3c 2000000000
	rate 0x110 2000000000
	rate 0x210 400000000
	rate 0x410 800000000
	rate 0x810 3600000000
	rate 0x120 1200000000
	rate 0x220 900000000
	rate 0x420 800000000
	rate 0x820 600000000
	rate 0x1000130 40000000
	rate 0x20d1 1000
	rate 0x4d1 4000
	rate 0x20004d1 500
	controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
}

# arm_machine MIDR: a core that is five slots wide, at 2 GHz.
arm_machine()
{
	machine none 0 0 0000:0000 1
	printf 'processor\t: 0\nBogoMIPS\t: 50.00\nCPU part\t: 0xee0\n\n' >"$tmp/cpuinfo"
	put "$cpus/cpu0/regs/identification/midr_el1" "$1"
	pmu armv8_pmuv3_0
	rm "$pmu/format/umask"
	put "$pmu/format/event" config:0-15
	put "$pmu/cpus" 0-5
	put "$pmu/caps/slots" 0x00000005
	put "$pmu/events/cpu_cycles" event=0x0011
	put "$pmu/events/inst_retired" event=0x0008
	rate 0 2000000000 0
	rate 1 3000000000 0
}

# count FLAG...: run "true" under the reader, and forget what earlier runs have opened.
count()
{
	: >"$counters/details"
	run "${reader[@]}" -a --log-fd 1 "$@" true
}

# opened FIELDS: those fields of preload/counters.c's details, for each event on CPU 0.
opened()
{
	grep '^0 ' "$counters/details" | cut -d ' ' -f "$1" | paste -s -d ,
}

# values KEY...: of the flat JSON records in $out, with "-" for a key that is absent.
values()
{
	local line key

	while read -r line; do
		for key; do
			grep -oP "\"\\Q$key\\E\" : \"?\\K[^,\"}]+" <<<"$line" | sed -E '/\./s/\.?0*$//' |
				grep . || echo -
		done
	done <<<"$out" | xargs
}
