#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A COMMAND is followed, beside the machine's devices where those are permitted; and what counts the machine.

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

machines="traffic.* of the whole machine"

# gives NAME WHOM IDS VALUES FLAG...: what a run of "true" counts, and its flat record.
gives()
{
	pstat -x, --metric-only --log-fd 1 "${@:5}" true
	check_eq "$1" "0 $2: $4" "$status $(counted): $(pick_columns "$3" <<<"$out")"
}

server
usual="cpus_utilized ghz ipc backend_bound read_mib write_mib"
gives "a command and its children, beside the machine's traffic" "devices family" "$usual" \
	"1 2 1.5 45 400 100" --topdown
gives "--power and --peak" "devices family" "cpus_utilized package_watts dram_joules percent_of_peak" \
	"1 100 20 25" --topdown --power --peak 2000
gives "events of both kinds" "devices family" "context_switches_per_s read_mib" "1000 400" -e cs,data_reads
gives "-i leaves out the children" "devices task" "$usual" "1 2 1.5 45 400 100" --topdown -i
gives "--task opens no device" family "$usual" "1 2 1.5 45 absent absent" --topdown --task
gives "-a counts the machine" "cpu devices" "context_switches_per_s read_mib" "6000 400" -a -e cs,data_reads
gives "events that are all devices'" devices read_mib 400 -e data_reads

for flags in '' --topdown '--power --peak 2000'; do
	# shellcheck disable=SC2086 # a list of flags
	pstat $flags true
	check_match "text says whose the traffic is: $flags" "$machines" "$err"
done
for flag in -a --task; do
	pstat $flag true
	check_lacks "it need not with $flag" "$machines" "$err"
done

for flags in '' '-x,' -j '-j --metric-only' --metric-only; do
	# shellcheck disable=SC2086 # a list of flags
	pstat record --power --peak 2000 $flags true
	live=$err
	# shellcheck disable=SC2086
	pstat report $flags
	check_eq "report prints what record did: $flags" "0 $live" "$status $out"
done
check_eq "and that has the devices' counts" "1 400 100 25" \
	"$("$PSTAT_READ" report -x, --metric-only |
		pick_columns "cpus_utilized read_mib package_watts percent_of_peak")"

for flags in -A --per-{core,cluster,cache,die,socket,node} '-C 0-5' '--store '{core,die,socket}; do
	# shellcheck disable=SC2086 # a list of flags
	pstat record -q -e cs $flags true
	check_eq "$flags implies the machine" "0 cpu 6000" \
		"$status $(counted) $("$PSTAT_READ" report -a -x, | cut -d , -f 1)"
done
pstat record -q -e cs --store machine true
check_eq "--store machine does not" "0 family" "$status $(counted)"
gives "--per-channel has only the controllers" devices read_mib "100; 100; 100; 100" --per-channel
gives "-G counts the cgroup" cgroup context_switches_per_s 6000 -e cs -G shop
gives "--by cgroup has the machine's rest" "cgroup cpu devices" traffic_mib_per_s 500 --by cgroup
pstat --source module true
check_match "--source module lacks only the module" '^1 .*not loaded' "$status $err"
for kind in process thread; do
	pstat --by $kind -x, true
	check_eq "--by $kind is within the command" "0 cpu" "$status $(counted)"
	check_no_match "so nothing is unattributed" unattributed "$err"
done

# What is opened, less the descriptors and PIDs.
opened()
{
	cut -d ' ' -f 1,2 "$counters/targets" | paste - "$counters/details"
}

for flags in '' -a --topdown '-a --topdown' '-a --td-level 2' --task --per-socket '-a -x,' '-G shop' \
	'--by cgroup' 'record -a' record; do
	# shellcheck disable=SC2086 # a list of flags
	pstat $flags --log-fd 1 true
	piped=$(opened)
	: >"$counters/details"
	: >"$counters/targets"
	# shellcheck disable=SC2086
	on_terminal 80 "${reader[@]}" $flags --log-fd 1 true
	check_eq "a terminal opens what a pipe does: $flags" "${piped:-something}" "$(opened)"
done

touch "$counters/paranoid"
gives "without privilege, the command alone" family "$usual" "1 2 1.5 45 absent absent" --topdown
check_eq "in user mode" u "$(cut -d ' ' -f 7 "$counters/details" | sort -u | xargs)"
pstat true
check_match "which a note says" 'without privilege.*user mode' "$err"
check_match "and the events' names" ' 2000000000 +cycles:u ' "$err"
check_lacks "and no traffic is spoken of" "$machines" "$err"
pstat --task --all-user true
check_lacks "the flags that it names hide the note" privilege "$err"
pstat --power --peak 2000 true
check_match "--power and --peak do not stop such a run" '^0 .*privilege' "$status $err"
for flag in -a -A; do
	pstat $flag true
	check_match "$flag needs the privilege" '^1 .*no permission' "$status $err"
done
finish
