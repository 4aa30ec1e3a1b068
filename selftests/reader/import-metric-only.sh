#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --metric-only gives its figures, as text, CSV and JSON.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

check_eq "text" "40 5 20 35 3" "$(figures "$level1 duration" "$forms/topdown-columns.txt")"

cat >"$tmp/sockets.txt" <<EOT
#           time socket cpus      %  tma_retiring %  tma_backend_bound  %  tma_frontend_bound
     1.000000000 S0        4                 40.0                 35.0                   20.0
     1.000000000 S1        4                 10.0                 65.0                   20.0
     2.000000000 S0        4                 20.0                 55.0                   20.0
     2.000000000 S1        4                 10.0                  nan                   20.0
EOT
cat >"$tmp/sockets.csv" <<EOT
time,socket,cpus,%  tma_retiring,%  tma_backend_bound,%  tma_frontend_bound,
1.000000000,S0,4,40.0,35.0,20.0,
1.000000000,S1,4,10.0,65.0,20.0,
2.000000000,S0,4,20.0,55.0,20.0,
2.000000000,S1,4,10.0,,20.0,
EOT
cat >"$tmp/sockets.json" <<EOT
{"interval" : 1.000000000, "socket" : "S0", "aggregate-number" : 4, "%  tma_retiring" : "40.0", "%  tma_backend_bound" : "35.0"}
{"interval" : 1.000000000, "socket" : "S1", "aggregate-number" : 4, "%  tma_retiring" : "10.0", "%  tma_backend_bound" : "65.0"}
{"interval" : 2.000000000, "socket" : "S0", "aggregate-number" : 4, "%  tma_retiring" : "20.0", "%  tma_backend_bound" : "55.0"}
{"interval" : 2.000000000, "socket" : "S1", "aggregate-number" : 4, "%  tma_retiring" : "10.0"}
EOT
for file in "$tmp"/sockets.*; do
	check_eq "${file##*/}" $'S0 40 35\nS1 10 65\nS0 20 55\nS1 10 -\nS0 30 45\nS1 10 65' \
		"$(figures "socket retiring backend_bound" --summary "$file" 2>"$tmp/notes")"
	check_match "${file##*/}: the total is explained" "means by time" "$(<"$tmp/notes")"
done

block "$tmp/ratios" <<EOT
                 GHz       insn per cycle branch-misses of all branches MB/s  memory_bandwidth_read                  CPI
               3.100                1.50                          2.25%                       524.3                 0.67
EOT
printf 'GHz;insn per cycle;branch-misses of all branches;MB/s  memory_bandwidth_read;CPI;\n%s\n' \
	';;3.100;1.50;;2.25;524.3;0.67;' >"$tmp/ratios.csv"
for file in "$tmp"/ratios*; do
	check_eq "${file##*/}" "3.1 1.5 2.25 524.3 0.67" \
		"$(figures "ghz ipc branch_miss_rate memory_bandwidth_read cpi" "$file" 2>&1)"
done

block "$tmp/old" <<EOT
                                    retiring      bad speculation       frontend bound        backend bound
S0-D0-C0           2                   40.0%                 5.0%                20.0%                35.0%
EOT
check_eq "older perf's --topdown" "S0-D0-C0 40 5 20 35" "$(figures "core $level1" "$tmp/old")"

block "$tmp/hybrid" <<EOT
      %  tma_retiring      %  tma_retiring
                40.0                 15.0
EOT
check_eq "a title that comes twice" "40 15" \
	"$(figures "retiring retiring_2" "$tmp/hybrid" 2>"$tmp/notes")"
check_match "is named" "kept as retiring_2" "$(<"$tmp/notes")"

{ printf 'IPC,GHz,\n1,2,\n{"%%  done" : "5"}\n'; cat "$samples/whole.csv"; } >"$tmp/chatty"
check_eq "a workload's own table is not perf's" "$(totals "$samples/whole.csv")" \
	"$(totals "$tmp/chatty")"

sed -i '3s/ *65.0//' "$tmp/sockets.txt"
run "$PSTAT_READ" report "$tmp/sockets.txt"
check_match "a missing value shifts no other" "^1 .*sockets.txt:3: cannot read this row" "$status $err"

sed -i '2s/^1.000000000/n\/a/' "$tmp/sockets.csv"
run "$PSTAT_READ" report "$tmp/sockets.csv"
check_match "nor is a lost time passed over" "^1 .*sockets.csv:2: cannot read this row" "$status $err"

for format in "" "-x," "-j"; do
	must "$PSTAT_READ" report --metric-only ${format:+"$format"} -o "$tmp/own" "$samples/whole.txt"
	run "$PSTAT_READ" report "$tmp/own"
	check_match "our own '$format' table is not perf's" "^1 .*holds no counts" \
		"$status$out $(tail -n 1 <<<"$err")"
done
finish
