#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --by: each owner's figures and traffic, and owners that end, move or come again.
# guest: --kernel 6.12
# guest with --all: --kernel 6.1

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"
# shellcheck source=selftests/lib/phases.sh
. "$(dirname "$0")/../lib/phases.sh"
# shellcheck source=selftests/lib/screen.sh
. "$(dirname "$0")/../lib/screen.sh"

need_board
uncore_load
set_characters
must cd "$tmp"
house hog batch
hog=$pid
house shop 'web/a,"b'
shop=$pid

run "$PSTAT_READ" record -o two.data --by process -j --timeout 3000
figures=$out
# They would slow all else down.
kill -STOP "$hog" "$shop"
check_eq "the most traffic comes first" hog "$(pick comm '' <<<"$figures" | head -n 1)"
# 50 and 2 misses per microsecond, of 64 bytes each.
check_near "traffic is 64 bytes a miss" "3051.8 122.07" \
	"$(quotients "$(grep -E '"(hog|shop)"' <<<"$figures" | pick traffic_mib_per_s '')" \
		"$(grep -E '"(hog|shop)"' <<<"$figures" | pick cpus_utilized '')" | sort -rn)" 2%
check_near "the two share one CPU" 1 "$(grep -E '"(hog|shop)"' <<<"$figures" | pick cpus_utilized '' | sum)" 0.2
check_eq "each line says that it is an estimate" estimate "$(pick traffic_basis '' <<<"$figures" | sort -u)"
check_near "with the unattributed, the lines add up to the controller's" \
	"$("$PSTAT_READ" report -a -j --metric-only two.data | pick mib_per_s '')" \
	"$(pick traffic_mib_per_s '' <<<"$figures" | sum)" 0.01
check_eq "no line has the controller's own keys" "" "$(grep -oE '"(read_mib|mib_per_s)"' <<<"$figures")"
rows=(-j --no-metric-only -e instructions two.data)
check_eq "the instructions add up to the machine's" \
	"$("$PSTAT_READ" report -a "${rows[@]}" | count_of instructions '')" \
	"$("$PSTAT_READ" report --limit 2 "${rows[@]}" | count_of instructions '' | sum)"
run "$PSTAT_READ" report --limit 2 two.data
check_match "the table marks an estimate" "~[0-9]+.? +$hog  hog" "$out"
check_match "and explains the mark" '^# MiB/s: ~ is an estimate' "$out"
check_lacks "it fits 80 columns" '^.{81}' "${out//  (doubtful)/}"
run "$PSTAT_READ" report --limit 2 -x, two.data
check_eq "CSV has the basis, and the rest" "hog estimate (other) estimate (unattributed) estimate" \
	"$(columns 'comm traffic_basis' <<<"$out" | sed 2d | xargs)"

kill -CONT "$hog" "$shop"
keys "$PSTAT_READ --top -I 1500" Enter
expect "--top has the neighbour on top" "^ *$hog  hog +0\.[0-9]{2}.? +(1\.00.? +)?0\.40.* 85\.[0-9].? +~[0-9]+"
expect "and the machine above it" '^DRAM  7\.[0-9] GiB/s.* Ret +[0-9]+.* BE +[0-9]+'
check_match "and what is nobody's below" '^ +\(unattributed\) +write-backs.* ~[0-9]+' "$screen"
expect "a share past its threshold is red" $'\e\[31m *8[45]\.[0-9]' -e
keys g
expect "its cgroups" '^/?web/a,"b +0\.[0-9]{2}.* 1\.60'
keys q
wait_for eval '! shows ^DRAM'
kill -KILL "$shop"
run taskset -c 0 "$PSTAT_READ" -G batch -x, -e cpu-clock -I 100 --interval-count 1
check_near "-G times a task that never leaves its CPU" 1 "$(field cpu-clock 4 <<<"$out")" 0.3
kill -KILL "$hog"

cat >lives <<EOT
	"$tenant" first touch 2000 &
	wait
	# It has been collected, but may still have to leave its CPU.
	sleep 0.3
	echo \$((\$! - 1)) >/proc/sys/kernel/ns_last_pid
	"$tenant" second touch 5000
	for pages in 3000 4000; do
		mkdir $cgroups/job
		sh -c 'echo 0 >$cgroups/job/cgroup.procs; exec "\$@"' - "$tenant" third touch \$pages
		rmdir $cgroups/job
	done
EOT
rows=(-j --no-metric-only -e page-faults)
must "$PSTAT_READ" --by cgroup "${rows[@]}" -o cgroups.json -- \
	"$PSTAT_READ" --by process "${rows[@]}" -o processes.json -- sh lives
check_eq "two processes had one id" "$(pick pid '"first"' <processes.json | xargs)" \
	"$(pick pid '"second"' <processes.json | xargs)"
check_near "and each has its own faults" "2000 5000" \
	"$(count_of page-faults '"first"' <processes.json; count_of page-faults '"second"' <processes.json)" 150
check_near "a cgroup that was removed and made again has one row, with all" 7000 \
	"$(count_of page-faults 'job"' <cgroups.json)" 300

make_cgroup team
# shellcheck disable=SC2016 # for that shell
run "$PSTAT_READ" -j -e page-faults -G team -- sh -c 'echo 0 >"$0"; exec "$@"' "$cgroups/team/cgroup.procs" \
	"$tenant" own phases 2 a 100 b 700 end 0
check_match "a cgroup's phases" '^a=200x2\?? b=1400x2\?? ' "$(by_phase page-faults <<<"$err")"
finish
