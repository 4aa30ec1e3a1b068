#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The arithmetic of --by, on a recording that is written from Documentation/recording.rst alone.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
ms=1000000 mib=1048576
s=$((100 * ms))
in_mib=MiB=9.5367431640625e-07
cpu='{"kind":"cpus","cpu":0,"socket":0,"die":0,"core":0,"counters":[[0,1,1],[1,1,1],[2,1,1]]}'
head=$(store=cpu version2 "$cpu" cpu-clock=msec=1e-6 pstat_uncore/data_{reads,writes}/=MiB=1.0 \
	{estimated,measured}-traffic=$in_mib | sed 's/"store"/"by":"process",&/')

# comes INDEX PID NAME [KIND]
comes()
{
	printf 'T %s {"kind":"task","owner":"%s","pid":%s,"name":"%s","detail":true,%s}\n' \
		"$1" "${4:-process}" "$2" "$3" '"counters":[[0,1,0],[3,1,0],[4,1,0]]'
}

# machine READ_MIB WRITE_MIB: an interval's first fields.
machine()
{
	echo "1 $s 0 0 0 $s $s 0 0 0 $1 $s 0 0 0 $2 $s 0 0 0"
}

# ran INDEX MS ESTIMATED_MIB MEASURED_MIB OUTSIDE_MS INTRUDED_MS [FLAGS]
ran()
{
	local ns=$(($2 * ms))

	echo "$1 $ns $ns 0 0 0 $(($3 * mib)) $ns 0 0 0 $(($4 * mib)) $ns $(($5 * ms)) $(($6 * ms)) ${7:-0}"
}

seal "$head" >owners <<EOT
$(comes 1 10 a; comes 2 11 b; comes 3 12 c; comes 4 0 "" nobody)
I $(machine 600 200) $(ran 1 50 100 300 2 0) $(ran 2 30 50 70 3 0) $(ran 3 10 1 20 0 1)
D 0 0 0 0 $(ran 3 5 2 0 5 0)
G 3
$(comes 3 12 d)
n 1 {"name":"e"}
D $(machine 10 0) $(ran 1 50 100 300 0 0) $(ran 3 20 4 0 20 0)
D $(machine 600 200) $(ran 1 50 100 0 0 0 2)
D $(machine 600 200) $(ran 2 50 100 0 50 0) 4 0 0 0 0 4 0 0 0 0 4 0 0 0 0 4
EOT

# lines FLAG...: each one's name, CPUs, traffic and basis, with a '?' if it is doubtful.
lines()
{
	"$PSTAT_READ" report -x, "$@" owners 2>"$tmp/err" | awk -F, 'NR > 1 {
		printf "%s%s %g %s %s%s", (NR > 2 ? "; " : ""), $4, $5, ($6 == "" ? "-" : $6 + 0), $9, ($7 ? "?" : "") }'
}

check_eq "the columns" time,duration,pid,comm,cpus_utilized,traffic_mib_per_s,doubtful,gap,traffic_basis \
	"$("$PSTAT_READ" report -x, owners 2>/dev/null | head -n 1)"
check_eq "traffic is measured if its monitor was 95% right, and the rest is nobody's" \
	"a 0.5 3000 measured; b 0.3 500 estimate; c 0.1 10 estimate; (unattributed) 0 4490 estimate" \
	"$(lines --time 0,0.1)"
check_eq "a sum with an estimate is one" "a 0.5 3000 measured; (other) 0.4 510 estimate" \
	"$(lines --time 0,0.1 --limit 1 | cut -d ';' -f 1,2)"
check_eq "a new name, one id for two, and more than the controller saw" \
	"e 0.5 3000 measured; d 0.2 40 estimate; c 0.05 20 estimate; (unattributed) 0 0 estimate?" \
	"$(lines --time 0.1,0.2)"
check_eq "Unavailable is unknown, and so the rest is doubtful" \
	"e 0.5 - measured; (unattributed) 0 8000 measured?" "$(lines --time 0.2,0.3)"
check_eq "lost records mark every line" "b 0.5 1000 estimate?; (unattributed) 0 7000 estimate?" \
	"$(lines --time 0.3,)"
check_match "and are reported" 'records of context switches were lost' "$(<"$tmp/err")"
check_eq "intervals merge" \
	"e 0.5 3000 measured; b 0.15 250 estimate; d 0.1 20 estimate; c 0.075 15 estimate; (unattributed) 0 765 estimate" \
	"$(lines --time 0,0.2 -I 200)"
report --time 0,0.1 --no-metric-only -x, owners
check_eq "in rows, the event names the basis" "a-10 300.00 measured-traffic b-11 50.00 estimated-traffic" \
	"$(awk -F, '/^[^,]*,[ab]-.*traffic/ { print $2, $3, $5 }' <<<"$out" | xargs)"
report --time 0,0.1 owners
check_eq "text marks only the estimates" "3000 ~500 ~10 ~4490" "$(awk '/^0/ { print $(NF > 3 ? 3 : 2) }' <<<"$out" | xargs)"

seal "$head" >halfway <<EOT
$(comes 1 10 a | sed 's/\[4,1,0\]/[99,1,0]/')
I $(machine 600 200)
EOT
report -a -x, halfway
check_match "a target that is refused after some of its counters is only damage" '^1 .*,600,MiB,' "$status $(xargs <<<"$out")"
finish
