#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each family of memory controllers gives its exact traffic, on two sockets where it has them.
# The encodings and the bytes to a count are those of the kernel's drivers and pmu-events.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

traffic="read_mib write_mib total_mib doubtful"
lines=16384 # to a MiB

# channels IDS
channels()
{
	"${reader[@]}" -a --per-channel -x, --metric-only --log-fd 1 true | pick_columns "$1"
}

# expect NAME FIGURES: live, and from a recording of each kind.
expect()
{
	local store

	check_eq "$1" "$2 0" "$(figures "$traffic")"
	for store in cpu socket; do
		"${reader[@]}" record -q -o run.data --store $store -a true
		check_eq "$1, recorded by $store" "$2 0" \
			"$("$PSTAT_READ" report -x, --metric-only run.data | pick_columns "$traffic")"
	done
	check_match "$1: info" '^ok ' "$(abilities)"
}

# zen FAMILY MODEL SOCKETS
zen()
{
	machine AuthenticAMD "$1" "$2" 1022:14a4 "$3"
	zen_core $(($1 == 0x1a ? 8 : 6))
}

# Station n reads 10(n + 1) MiB/s for its own socket and 1 for the other, and writes 5 and 2.
fabric4()
{
	local n code

	device amd_df "$1" event=config:0-7,32-37 umask=config:8-15,24-27
	for n in {0..11}; do
		code=$((0x1f + 0x40 * n))
		code=$((code & 0xff | code >> 8 << 32))
		rate $((code | 0x700fe00)) $((10 * (n + 1) * lines))
		rate $((code | 0xb00fe00)) $lines
		rate $((code | 0x700ff00)) $((5 * lines))
		rate $((code | 0xb00ff00)) $((2 * lines))
	done
}

# Channel n moves 100(n + 1) MiB/s.
fabric1()
{
	local n code

	device amd_df "$1" event=config:0-7,32-35,59-60
	for n in {0..7}; do
		code=$((0x07 + 0x40 * n))
		rate $((code & 0xff | code >> 8 << 32 | 0x3800)) $((100 * (n + 1) * lines))
	done
}

for cpu in "0x19 0x11" "0x1a 0x02"; do
	# shellcheck disable=SC2086 # two words
	zen $cpu 2
	umc 0 0 100 10
	umc 1 0 110 10
	umc 2 3 400 40
	umc 3 3 0 0
	fabric4 0,3
	expect "the UMCs of $cpu, and not its fabric too" "610 60 670"
done
check_eq "each socket has its own" "S0 210; S1 400" "$(figures "socket read_mib" --per-socket)"
check_eq "and each channel" "S0-umc_0 100 10; S0-umc_1 110 10; S1-umc_2 400 40; S1-umc_3 0 0" \
	"$(channels "channel read_mib_per_s write_mib_per_s")"
check_lacks "AMD's PMUs are asked to exclude nothing" 'type=1[0-9] .*exclude_guest=1' "$(<"$counters/opened")"
run "${reader[@]}" -a --per-channel true
check_match "totals name the idle channel" '^ S1-umc_3 is idle' "$err"
check_lacks "and take a tenth for no imbalance" 'lopsided|evenly' "$err"
run "${reader[@]}" -a -x, --metric-only -e amd_umc_0/event=0xa,rdwrmask=1/ true
check_lacks "terms that are spelt out stay a plain event" read_mib "$err"

zen 0x19 0x11 2
fabric4 0,3
expect "Zen 4's fabric, with what the other socket asks for" "1584 168 1752"
check_match "it has twelve stations a socket" '^S0-df_0 11; .*; S0-df_11 121; S1-df_0 11; .*; S1-df_11 121$' \
	"$(channels "channel read_mib")"
check_match "which are lopsided here" 'lopsided: S0-df_11 moves 7.1 times as much as S0-df_0\.' \
	"$("${reader[@]}" -a --per-channel true 2>&1)"
zen 0x19 0xa0 1
fabric4 0
expect "one socket spends no counter on another" "780 60 840"

for cpu in "0x17 0x01" "0x17 0x31" "0x19 0x01" "0x19 0x50"; do
	# shellcheck disable=SC2086 # two words
	zen $cpu 2
	fabric1 0,3
	expect "the fabric of $cpu has only the total" "absent absent 7200"
done
check_eq "by socket" "S0 3600; S1 3600" "$(figures "socket mib_per_s" --per-socket)"
check_match "and by channel" '^S0-df_0 100; S0-df_1 200; .*S1-df_7 800$' "$(channels "channel mib_per_s")"
run "${reader[@]}" -a -M read_mib true
check_match "reads alone are refused, with the cause" '^1 .*reads and writes as one: use data_traffic' "$status $err"
run "${reader[@]}" -a -x, -e data_traffic true
check_match "that name counts both" '^7200.00,MiB,data_traffic,' "$err"
put $cpus/cpu1/topology/die_id 1
put "$pmu/cpumask" 0-1,3
check_match "a socket of several dies has a fabric on each" 'S0-D0-df_7 800; S0-D1-df_0 100' \
	"$(channels "channel mib_per_s")"

for hbm in uncore_hbm uncore_type_14; do
	machine GenuineIntel 6 0x8f 8086:09a2 2
	slots_core 2
	controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
	for n in 0 1 2; do
		device "${hbm}_$n" 0,3
		rate 0xcf05 $((1000 * 2 * lines))
		rate 0xf005 $((300 * 2 * lines))
	done
	expect "Xeon Max adds $hbm, at 32 bytes a count, to its DDR" "6400 1900 8300"
done
check_match "the two are told apart by channel" '^S0-imc_0 100; S0-imc_1 100; S0-type_14_0 1000; ' \
	"$(channels "channel read_mib")"
run "${reader[@]}" -a --per-channel true
check_match "and are not held against each other" '^ Each socket.s channels share its traffic evenly' "$err"
run "${reader[@]}" -a -x, -e data_reads true
check_eq "each has a row" "400.00,data_reads;6000.00,data_reads [uncore_type_14]" \
	"$(cut -d, -f1,3 <<<"$err" | paste -sd ';')"
check_eq "which read back as their sum" 6400 \
	"$("$PSTAT_READ" report -x, --metric-only - <<<"$err" | pick_columns read_mib)"

# arm SOCKETS
arm()
{
	machine ARM 0 0 1def:e100 "$1"
	echo 'processor : 0' >"$tmp/cpuinfo"
	put $cpus/cpu0/regs/identification/midr_el1 0x00000000410fd490
	big_core armv8_pmuv3_0 0-5
}

arm 2
for device in 21000:0 2a080:0 40021000:3; do
	pmu "ali_drw_${device%:*}"
	put "$pmu/cpumask" "${device#*:}"
	event hif_wr 1 0 $((20 * lines))
	event hif_rd 2 0 $((100 * lines))
	event hif_rmw 3 0 $((3 * lines))
done
expect "Yitian 710, whose writes include read-modify-writes" "300 69 369"
check_eq "by socket" "S0 246; S1 123" "$(figures "socket total_mib" --per-socket)"

# imx NAME IDENTIFIER
imx()
{
	arm 1
	pmu "$1"
	put "$pmu/cpumask" 0
	put "$pmu/identifier" "$2"
	put "$pmu/format/axi_mask" config1:16-31
	event read-cycles 0x2a 0 $((10 << 20))
	event write-cycles 0x2b 0 $((2 << 20))
	event axid-read 0x41 0 $((700 << 20))
	event axid-write 0x42 0 $((70 << 20))
	event eddrtq_pm_rd_beat_filt0 73 5 $((3 << 20))
	event eddrtq_pm_wr_beat_filt 73 2 $((1 << 20))
}

imx imx8_ddr0 i.MX8MM
expect "i.MX 8M Mini" "160 32 192"
imx imx8_ddr0 i.MX8MQ
expect "i.MX 8M Quad" "160 32 192"
imx imx8_ddr0 i.MX8MN
expect "i.MX 8M Nano" "80 16 96"
imx imx8_ddr0 i.MX8MP
expect "i.MX 8M Plus" "700 70 770"
check_match "with every master's id masked in" ' 0x41 0xffff0000 ' "$(<"$counters/details")"
imx imx9_ddr0 imx95
expect "i.MX 95" "96 32 128"

# unconverted PMU
unconverted()
{
	check_eq "$1 gives no bandwidth" absent "$(figures mib_per_s)"
	run "${reader[@]}" info
	check_match "info names it" "^Not read .* $1\$" "$out"
	check_match "also for scripts" "\"status\" : \"unsupported\".*\"unconverted\" : \[\"$1\"\]" \
		"$("${reader[@]}" info -j)"
}

imx imx8_ddr0 i.MX8DXL
unconverted imx8_ddr0
imx imx9_ddr0 imx93
unconverted imx9_ddr0
for name in arm_cmn_0 arm_dmc620_10008c hisi_sccl3_ddrc0_1 nvidia_scf_pmu_0 ampere_mcu_pmu_2; do
	arm 1
	device "$name" 0
	unconverted "$name"
done
# On Ryzen 7000 and 8000, some of Genoa's twelve stations are ports of the cores.
for cpu in "0x1a 0x02" "0x19 0x61" "0x19 0x75"; do
	# shellcheck disable=SC2086 # a family and a model
	zen $cpu 1
	fabric4 0
	unconverted amd_df
done
# An older kernel has no room for Zen 4's umask.
zen 0x19 0x11 1
fabric1 0
unconverted amd_df

zen 0x19 0x11 1
run "${reader[@]}" -a --per-channel true
check_match "without a driver, the fix is named" '^1 .*modprobe amd-uncore' "$status $err"
finish
