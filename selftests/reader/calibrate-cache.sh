#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A calibration is kept for its machine, is ignored on another, and comes before the DIMMs' figure.

# shellcheck source=selftests/lib/calibration.sh
. "$(dirname "$0")/../lib/calibration.sh"

found="calibrated 21000 0:6000 1:15000"
fix="run 'pstat-read --calibrate', or give --peak MIB_PER_S"

# peak NAME REGEX
peak()
{
	run timeout 60 "$model" peak
	check_match "$1" "$2" "$out$err"
}

two_nodes
peak "at first there is none" "^this machine is not calibrated, and its firmware .*: $fix$"
calibrate -- --no-save
check "--no-save keeps nothing" test "$status$err" = 0 -a ! -e "$XDG_STATE_HOME"
calibrate WRITE_PERCENT=200
peak "the peak is the larger direction" '^calibrated 42000 0:12000 1:30000$'
calibrate
peak "the next calibration replaces it" "^$found$"
file=$(echo "$XDG_STATE_HOME"/pstat/*)
cp "$file" "$tmp/good"
calibrate WRITE_PERCENT=200 INTERRUPT_MS=9000
check_eq "Ctrl-C leaves only the old file" "130 $(<"$tmp/good")" "$status $(cat "$XDG_STATE_HOME"/pstat/*)"

calibrate CPU_PERCENT=60 WRITE_PERCENT=200
check_match "a disturbed result is not kept" '^1 .*earlier calibration was less disturbed' "$status ${err##*$'\n'}"
peak "and the clean one stays" "^$found$"
rm "$file"
calibrate CPU_PERCENT=60 WRITE_PERCENT=200
peak "it is kept where there is no other" '^calibrated 42000'
calibrate
peak "until a clean one comes" "^$found$"

put $cpus/online 0-4
peak "it is ignored with fewer CPUs" 'calibrated with another set of online CPUs'
two_nodes
node 0 0-1 50000
peak "or other nodes" 'calibrated with another layout of NUMA nodes'
two_nodes
machine GenuineIntel 6 207 8086:09a2 2
peak "or another CPU" 'not calibrated'
two_nodes
put /sys/class/dmi/id/board_name $'Other "board" \xff'
peak "or another board" 'not calibrated'
calibrate WRITE_PERCENT=200
peak "which gets a file of its own" '^calibrated 42000'
two_nodes
peak "beside the first" "^$found$"

# A machine may have no ID, and then its name stands in.
mkdir "$tmp/etc"
# shellcheck disable=SC2016 # for the inner shell
elsewhere=(unshare --mount --uts sh -c 'mount --bind "$0" /etc && hostname "$1" && shift && exec "$@"' "$tmp/etc")
run "${elsewhere[@]}" first "$model" --calibrate
run "${elsewhere[@]}" first "$model" peak
check_eq "a machine without an ID goes by its name" "$found" "$out"
run "${elsewhere[@]}" second "$model" peak
check_match "so its twin is not calibrated" 'not calibrated' "$out"
echo 0123456789abcdef0123456789abcdef >"$tmp/etc/machine-id"
run "${elsewhere[@]}" first "$model" --calibrate
run "${elsewhere[@]}" second "$model" peak
check_eq "one with an ID may change its name" "$found" "$out"
check_lacks "and the ID is not written down" 0123456789abcdef "$(cat "$XDG_STATE_HOME"/pstat/*)"
echo fedcba9876543210fedcba9876543210 >"$tmp/etc/machine-id"
run "${elsewhere[@]}" first "$model" peak
check_match "but not its ID" 'not calibrated' "$out"

# edited NAME SED_SCRIPT REGEX
edited()
{
	sed -E "$2" "$tmp/lines" >"$file"
	peak "$1" "$3"
}

# A file of release 1 has a line for each member and each node, and no "disturbed" unless it was.
sed -E 's/ : /: /g; s/"disturbed": false, //; s/\{"(node|cpus)/{ "\1/g
	s/("(version|date|host|board|cpu|online|nodes|memory_mib|whole|of_node)"|\{ "node"|\]\}$)/\n  \1/g' \
	"$tmp/good" >"$tmp/lines"
edited "a file of release 1 is read" '' "^$found$"
mib=$(grep -oP '"memory_mib": \K\d+' "$tmp/lines")
edited "a kernel may reserve more memory" "/memory_mib/s/$mib/$((mib + 512))/" "^$found$"
edited "but DIMMs may not go" "/memory_mib/s/$mib/$((2 * mib + 2048))/" 'another amount of memory'
edited "a file that was copied from another machine is ignored" 's/("host": ")./\1x/' 'another machine ID'
edited "a newer format is named" 's/"version": 1/"version": 2/' 'from a newer pstat-read'
# shellcheck disable=SC2016 # for sed
for damage in d '9,$d' '1s/.*/[/' /version/d /cpu\"/d s/21000/0/ s/21000/-5/ s/21000/1e99/ s/21000/\"x\"/ \
	s/21000/99999999999999999999/ 's/"node": 1/"node": 64/' 's/\{ "node": 0.*/7,/'; do
	edited "damage is named: $damage" "$damage" "^$file is damaged, and .*: $fix$"
done
rm "$file"
mkfifo "$file"
peak "a FIFO is not waited for" 'not a small regular file'
calibrate
peak "and calibrating mends that" "^$found$"
truncate -s 1G "$file"
peak "a huge file is not read" 'not a small regular file'

# Two DDR4-3200 modules of 64 bits and 1 GiB, as SMBIOS's type 17.
mkdir -p /sys/firmware/dmi/tables
for channel in A B; do
	printf '\x11\x22\0\0\0\0\0\0\x40\0\x40\0\0\x04\x09\0\x01\0\x1a\0\0\x80\x0c'
	printf '\0\0\0\0\0\0\0\0\0\x80\x0cChannel%s-DIMM0\0\0' $channel
done >/sys/firmware/dmi/tables/DMI
peak "without a calibration, the DIMMs give the peak" "^dimms $((2 * 3200 * 8 * 1000000 >> 20))$"
cp "$tmp/good" "$file"
peak "with one, they do not" "^$found$"

calibrate XDG_STATE_HOME=relative HOME="$tmp/home"
check_eq "the usual place is in the home" "pstat-read: saved in $tmp/home/.local/state/pstat/${file##*/}" "$err"
calibrate XDG_STATE_HOME="$tmp/good"
check_match "a place that cannot be written is named, after the figures" \
	"^1 ,6,21000.* cannot write $tmp/good/.*XDG_STATE_HOME" "$status $rows $err"
finish
