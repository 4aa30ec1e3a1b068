#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A live run opens just the events that its formulas need, on whichever core PMUs sysfs has.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

# events FLAG...: the names of the rows.
events()
{
	"${reader[@]}" -a -x , --log-fd 1 "$@" true | awk -F , '$3 != "" { print $3 }' | xargs
}

# flat FLAG...: each flat record less its times and marks.
flat()
{
	"${reader[@]}" -a -x ' ' --metric-only --log-fd 1 "$@" true |
		sed -E '1d; s/^[^ ]* [^ ]* //; s/ [01] 0$//; s/(\.[0-9]*[1-9])0*|\.0+/\1/g' | paste -s -d ';'
}

# refused STATUS REGEX FLAG...
refused()
{
	run "${reader[@]}" -a "${@:3}" touch ran
	check_match "${*:3}" "^$1 pstat-read: .*$2" "$status$out $err$(ls)"
	[ ! -e ran ] || bail_out "the workload was run"
}

machine GenuineIntel 6 0x55 8086:2020 2
four_wide_core 0x1
rate 0x10002 6000000 3
rate 0xc5 9000000
rate 0x10401c3 1000000
controllers uncore_imc 3 0,3 cas 0x04 0x03 0x0c
level1="topdown-total-slots topdown-slots-issued topdown-slots-retired topdown-fetch-bubbles topdown-recovery-bubbles"
mpki='mpki=1000*LLC\-load\-misses/instructions'

check_eq "a ratio" "cycles instructions" "$(events -M ipc)"
check_eq "an event that -e has is not opened again" "cpu-cycles instructions" "$(events -e cpu-cycles -M ipc)"
check_eq "a share takes all of level 1, and its own events" \
	"$level1 br_misp_retired.all_branches machine_clears.count" "$(events -M branch_mispredict)"
check_eq "their figures" "6.3 750 1.5" "$(flat -M branch_mispredict,mib_per_s,ipc)"
check_eq "a formula" 2 "$(flat -M mpki --metric "$mpki")"
check_eq "it adds to the default" "1.5 31 2" "$(figures 'ipc retiring mpki' --metric "$mpki")"
check_eq "a dead branch is not opened" instructions \
	"$(events -M x --metric 'x=cycles if #smt_on else instructions if #num_packages > 1 else absent')"
check_eq "the machine's constants, with -C" "6622 1" "$(flat -C 1 -M x,y --metric 'y=#core_wide' \
	--metric 'x=1000*#num_cpus+100*#num_cores+10*#num_dies+#num_packages')"
check_eq "terms, a label, and a vendor's name" "0.9 0.003" "$(flat -e 'cpu/event=0xc5,name=missed/' -M x,y \
	--metric 'x=missed/(missed+cpu@event\=0xc3\,umask\=1\,config\=0x1040000@)' \
	--metric 'y=missed/INST_RETIRED.ANY')"
check_eq "a device's instances, each socket's" "S0 3 300 3;S1 3 300 3" "$(flat --per-socket -M x,n \
	--metric 'x=uncore_imc@cas_count_read@' --metric 'n=source_count(uncore_imc@cas_count_read@)')"
check_eq "the CPU's model" "1 0" "$(flat -M a,b --metric 'a=strcmp_cpuid_str(GenuineIntel\-6\-55)' \
	--metric 'b=strcmp_cpuid_str(GenuineIntel\-6\-5E)')"

refused 2 "column 3 of '2\*cyles'.*did you mean 'cycles'" --metric x=2*cyles
refused 2 "column 1 .*'#typo'" --metric 'x=#typo'
refused 2 "did you mean 'ipc'" -M ipcc
refused 1 "no 'smt_contention'" -M smt_contention

run "${reader[@]}" record -a -M ipc,mpki --metric "$mpki" -x , --metric-only --log-fd 1 -o ../made true
check_eq "a recording shows what the run did, with no flag for its metrics" "$out" \
	"$("$PSTAT_READ" report -x , --metric-only ../made)"
check_match "it is of version 2" '^\{[^,]*,"version":2,' "$(head -n 1 ../made)"
must "${reader[@]}" record -aq -M mpki --metric "${mpki/1000/100}" -o ../other true
run "$PSTAT_READ" diff -v --fail-if 'mpki>+1%' ../made ../other
check_match "a gate does not compare two formulas" '^1 .*define it differently' "$status $(grep -w error <<<"$out")"
run "$PSTAT_READ" diff -v --metric "$mpki" --fail-if 'mpki>+1%' ../made ../other
check_eq "unless --metric replaces both" 0 "$status"

machine GenuineIntel 6 0xff 8086:ffff 1
slots_core 2 cpu_big 0-1
put "$pmu/type" 4
sed -i "s/^$type /4 /; s/^0 $((type << 32)) /0 $((4 << 32)) /; s/^0 $((type << 32 | 1)) /0 $((4 << 32 | 1)) /" \
	"$counters/rates"
small_core a_tiny 2-5 500 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
wanted="cpu_big 2 1.5 45 30;a_tiny 0.5 0.8 40 "
check_eq "core PMUs of any name, the biggest first" "$wanted" "$(flat -M ghz,ipc,backend_bound,memory_bound)"
run "${reader[@]}" record -a --td-level 2 -x , --metric-only --log-fd 1 -o ../made true
check_eq "and a recording knows them" "$out" "$("$PSTAT_READ" report -x , --metric-only ../made)"
run "${reader[@]}" -aq -I 1000 -M ipc --prometheus ../totals.prom true
check_eq "Prometheus says once that it leaves a ratio out" "0 1" "$status $(grep -c 'not ipc' <<<"$err")"

machine ARM 0 0 0000:0000 1
big_core armv8_pmuv3_0
put "$pmu/cpus" 0-5
check_eq "one core PMU is no hybrid" "1.5" "$(flat -M ipc)"
check_match "list has its generic events" '^cycles +hardware' "$("${reader[@]}" list)"

machine GenuineIntel 6 0x55 8086:2020 1
refused 1 "cannot count the metric ipc: the kernel sees no hardware counters" -M ipc
refused 1 "cannot count the metric mib_per_s: .*intel_uncore" -M mib_per_s
finish
