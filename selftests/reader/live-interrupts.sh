#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The direct source reads a CPU at once while its events fit, and gives that up when they do not.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

need_command taskset
machine GenuineIntel 6 0x8f 8086:09a2 1
slots_core 1
rate 0 1000000000 1
rm "$counters/still"
events='cpu-clock,{cycles,instructions},r1c2'
# The reader is confined to one CPU, and so can read the made-up CPU $far only from afar.
home=$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)
far=$((home == 5 ? 4 : 5))
confined=(taskset -c "$home" "${reader[@]}" -a "-x," --log-fd 1)

# reads INTERVALS FLAG...: how often that run reads CPU $far.
reads()
{
	: >"$counters/reads"
	: >"$counters/details"
	"${confined[@]}" -I 20 --interval-count "$@" >"$tmp/rows"
	grep -c "^$far " "$counters/reads"
}

# reads_per_interval FLAG...
reads_per_interval()
{
	awk -v short="$(reads 1 "$@")" -v long="$(reads 5 "$@")" 'BEGIN { print (long - short) / 4 }'
}

check_eq "events that fit are read at once" 1 "$(reads_per_interval -e "$events")"
check_eq "and so is topdown" 1 "$(reads_per_interval -e cpu-clock,cycles --topdown)"
check_eq "with slots in the lead" 0x400 \
	"$(awk -v cpu="$far" '$1 == cpu && $2 == 1 { leader = $5 } END { print leader }' "$counters/details")"

echo 3 >"$counters/width"
check_eq "events that the kernel refuses as one group are read apart" 3 \
	"$(reads_per_interval -e "$events")"
rm "$counters/width"

echo 3 >"$counters/free"
check_eq "and so are those that would never run as one" 3 "$(reads_per_interval -e "$events")"
check_eq "they are counted from the start" 100.00 "$(cut -d, -f6 "$tmp/rows" | grep . | sort -u)"
check_eq "a thread reads the CPU that the reader may run on, and no other" \
	"$(grep -x '[0-5]' <<<"$home")" "$(awk '$2 == "thread" { print $1 }' "$counters/reads" | sort -u)"
rm "$counters/free"

# has_rows N
has_rows()
{
	[ "$(grep -c "CPU$far,.*,cycles," "$tmp/rows")" -ge "$1" ]
}

"${confined[@]}" -A -I 50 -e "$events" >"$tmp/rows" &
wait_for has_rows 2
echo 3 >"$tmp/free"
mv "$tmp/free" "$counters/free"
wait_for has_rows $(($(grep -c "CPU$far,.*,cycles," "$tmp/rows") + 5))
kill -INT $!
wait $!
check_eq "a run goes on when others take the counters" 0 $?
rows=$(grep "CPU$far,.*,cycles," "$tmp/rows")
check_eq "one interval has no count, and it is marked" "1 1" \
	"$(grep -c 'not counted' <<<"$rows") $(grep -c 'not counted.*,doubtful' <<<"$rows")"
check_near "the others have 2 cycles in each ns that they ran" 2 \
	"$(awk -F, '$7 == "100.00" { count += $3; ns += $6 } END { print count / ns }' <<<"$rows")" 0.001%
check_eq "the last ones are counted all the time" 100.00 \
	"$(tail -n 2 <<<"$rows" | cut -d, -f7 | sort -u)"
finish
