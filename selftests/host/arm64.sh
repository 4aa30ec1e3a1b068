#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The reader of the arm64 package counts through the kernel's PMUv3 driver, on an emulated
# Neoverse N1. Under -icount, QEMU takes exactly one cycle for each instruction.
#
# To add a command, "queue" it before a boot, and check its "result" after that.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command aarch64-linux-gnu-gcc qemu-system-aarch64 /usr/bin/python3
unset MAKEFLAGS

# The guest starts in this folder. Its clock runs on while it waits for these files, so a
# command that counts keeps to the guest's own /tmp.
share=$tmp/share
short_rounds=10000000
long_rounds=35000000
# helpers/arm64_loop.S runs two instructions in each round.
extra=$((2 * (long_rounds - short_rounds)))

# queue NAME COMMAND_LINE: for busybox's sh, in the next boot. Until the guest ends, the
# output stays in its memory, so that no count includes writing to this machine.
queue()
{
	echo "($2) >/tmp/results/$1.out 2>/tmp/results/$1.err; echo \$? >/tmp/results/$1.status" \
		>>"$tmp/queue"
}

# boot NAME [OPTION...]: run what is queued, with those options of scripts/vm-arm64.
boot()
{
	run "$PSTAT_TOP/scripts/vm-arm64" --share "$share" --timeout 300 "${@:2}" \
		"mkdir /tmp/results; $(<"$tmp/queue"); cp -R /tmp/results .; echo out; echo err >&2; exit 7"
	check_eq "$1 boots, and gives back a command's status and output" "7 out err" "$status $out $err"
	[ "$status" = 7 ] || finish
	rm "$tmp/queue"
}

# result NAME: set $status, $out and $err, as "run" does.
result()
{
	[ -e "$share/results/$1.status" ] || bail_out "no command named $1 has run"
	status=$(<"$share/results/$1.status")
	out=$(<"$share/results/$1.out")
	err=$(<"$share/results/$1.err")
	[ "$status" -le 128 ] || verdict 1 "$1 does not crash" "status $status: $err"
}

# count_of NAME EVENT: the least in the CSV that the command printed.
count_of()
{
	awk -F , -v event="$2" '$3 == event { print $1 }' "$share/results/$1".{out,err} | sort -n | sed 1q
}

# growth EVENT: from the short loop to the long one.
growth()
{
	echo $(($(count_of long "$1") - $(count_of short "$1")))
}

field()
{
	/usr/bin/python3 -c "import json, sys; info = json.load(sys.stdin); print($1)" <<<"$out"
}

run env WERROR=1 "$PSTAT_TOP/scripts/package" --arch arm64 "$tmp/debs"
verdict "$status" "the package builds without a warning, and lintian accepts it" "$err"
[ "$status" = 0 ] || finish
package=$out
check_match "there is no package of the module" '^pstat-read_[0-9.]+_arm64\.deb$' "$(cd "$tmp/debs" && echo *)"
check_eq "it depends on each library that it links" \
	"libc6 libdw1 libelf1 libjson-c5 libncursesw6 libnl-3-200 libnl-genl-3-200 libtinfo6 libzstd1 zlib1g" \
	"$(dpkg-deb --field "$package" Depends | grep -oP '\S+(?= \(>= )' | sort | xargs)"

# The names are equally long, since the reader copies them while it counts.
mkdir "$share"
must aarch64-linux-gnu-gcc -static -nostdlib -DROUNDS=$short_rounds -o "$share/loop1" helpers/arm64_loop.S
must aarch64-linux-gnu-gcc -static -nostdlib -DROUNDS=$long_rounds -o "$share/loop2" helpers/arm64_loop.S
must aarch64-linux-gnu-gcc -static -O2 -D_GNU_SOURCE -I"$PSTAT_TOP/user" -I"$KSRC/tools/testing/selftests" \
	-o "$share/memory_loops" "$PSTAT_TOP"/{selftests/reader/memory_loops.c,user/peak/loops.c}
must aarch64-linux-gnu-gcc -static -O2 -D_GNU_SOURCE -I"$PSTAT_TOP/user" -I"$KSRC/tools/testing/selftests" \
	-o "$share/known_loops" "$PSTAT_TOP"/{selftests/reader/known_loops.c,user/verify/{load,loops}.c,user/util/util.c}
must aarch64-linux-gnu-gcc -static -O2 -fomit-frame-pointer -Wl,--no-warnings -o "$share/planted" \
	"$PSTAT_TOP/selftests/lib/programs/planted.c"
must cp -R "$PSTAT_TOP"/selftests/reader/data/{recordings,perf} "$share"
# shellcheck disable=SC2016 # for either machine's shell
replays='for file in recordings/*.data perf/whole.json perf/intervals.csv; do
	pstat-read report --td-level 2 $file; echo $?; pstat-read report -j $file; done'

events=instructions:u,cycles:u,armv8_pmuv3/inst_retired/u,r8:u
queue loops 'cp loop1 loop2 /tmp'
# In about one run of a hundred, a tick makes the reader read the clock again, which adds
# some instructions. Nothing takes any away, so the least of a few runs is exact.
queue short "for i in 1 2 3 4 5; do pstat-read -a -x, -e $events /tmp/loop1; done"
queue long "for i in 1 2 3 4 5; do pstat-read -a -x, -e $events /tmp/loop2; done"
queue kernel 'pstat-read -a -x, -e instructions,instructions:u,instructions:k /tmp/loop2'
queue default 'pstat-read -a /tmp/loop2'
queue record 'pstat-read record -a -z -o /tmp/arm.data -I 10 -x, -e instructions:u,cycles:u /tmp/loop2'
queue report 'cp /tmp/arm.data . && pstat-read report -x, arm.data'
queue profile 'cp planted /tmp && cd /tmp && pstat-read record --all-user --call-graph dwarf ./planted spin 50'
queue stacks 'pstat-read report --folded - /tmp/pstat.data'
queue list 'pstat-read list'
queue info 'pstat-read info'
queue json 'pstat-read info -j'
queue nobody 'su nobody -c "pstat-read info"'
queue module 'pstat-read -a --source module true'
queue catalog 'cd /usr/share/pstat/catalog && find . -type f | sort | xargs cat | md5sum'
queue replays "$replays"
queue vendor 'pstat-read list -j l2d_tlb_refill'
queue turns 'pstat-read -a -v -j --metric-only -M General,MPKI /tmp/loop2'
queue passes 'pstat-read -a -x, --no-multiplex -e instructions:u,r8:u,r8:uH,r8:uG,r8:uGH,r8:k,r8,r8:uk /tmp/loop2'
queue verify 'pstat-read verify -j --only memory,counts,topdown,sources'
boot "a Neoverse N1" --package "$package" --cpu neoverse-n1 --icount

for event in ${events//,/ }; do
	check_eq "$event grows by exactly the loop's $extra" "$extra" "$(growth "$event")"
done
check_near "the reader and the start of a process add little to the loop" \
	$((2 * short_rounds + 50000)) "$(count_of short instructions:u)" 50000
# The three are read one after the other, and a tick may come between.
user=$(count_of kernel instructions:u)
check_near "the kernel's instructions are the rest" $(($(count_of kernel instructions) - user)) \
	"$(count_of kernel instructions:k)" 50000

result default
check_match "the default run gives 1 GHz" ' cycles +# +1\.000 GHz' "$err"
check_match "and one instruction per cycle" ' instructions +# +1\.00 +insn per cycle' "$err"
check_lacks "and does not say that they are left out" 'left out.*(GHz|IPC)' "$err"

# At 1 ns each, 10 ms hold ten million instructions, and the kernel takes a few of them.
# The first interval also holds the start of the process.
result record
live=$out$err
intervals=$(awk -F , '$4 == "instructions:u" { print $2 }' <<<"$live")
check_near "-I 10 gives full intervals while the loop runs" "$(printf '10000000 %.0s' {2..7})" \
	"$(sed -n 2,7p <<<"$intervals")" 5%
result report
check_eq "report prints what record did" "$live" "$out"
check_eq "and so does this machine's reader" "$live" "$("$PSTAT_READ" report -x, "$share/arm.data")"

result profile
check_match "a profile does not call Arm's interrupts precise" '^ cycles: [0-9]+ samples at 997 Hz, not precise' "$err"
result stacks
check_match "and unwinds its stacks" '^planted;_start;.*;main;heavy [0-9]{2}$' "$out"

result replays
check_match "files of x86 machines are read" '^#.* Retiring ' "$out"
check_eq "and give what they give here, to the digit" "" \
	"$(cd "$share" && PATH=${PSTAT_READ%/*}:$PATH sh -c "$replays" 2>/dev/null | diff - results/replays.out)"

result list
check_match "list has the driver's events" '^armv8_pmuv3/inst_retired/ +pmu +event=0x0008' "$out"

# The MIDR is implementer 0x41, variant 4, part 0xd0c and revision 1.
result info
check_match "info names the core" '^CPU +Arm Neoverse N1 r4p1$' "$out"
check_match "and describes it" '^ +MIDR 0x414fd0c1, 1 online, SMT off, virtual$' "$out"
check_match "it finds GHz and IPC" '^GHz and IPC +yes, from the direct source' "$out"
check_lacks "and speaks of no module or bridge" '[Mm]odule|[Bb]ridge|protocol' "$out$err"
result json
check_eq "info -j agrees" "Arm Neoverse N1 r4p1 0x414fd0c1 None True None ok unsupported" "$(field '
	info["cpu"]["name"], *info["cpu"]["midr"], info["cpu"]["family"], info["cpu"]["virtual"],
	info["bridge"]["vendor"], *(info["measurements"][key]["status"] for key in ("ghz_ipc", "bandwidth"))')"
result nobody
check_match "a user lacks permission" '^GHz and IPC +no permission' "$out"
check_lacks "and is not sent to the module" '[Mm]odule' "$out"
result module
check_match "--source module says why there is none" '^1 .*only for x86-64' "$status $err"

result catalog
check_eq "the kernel's catalogue is where the reader looks for it" \
	"$(cd "$KSRC/tools/perf/pmu-events/arch" && find ./arm64 ./x86 -type f | sort | xargs cat | md5sum)" "$out"

result vendor
check_match "the MIDR finds the N1's events" '"pmu" : "armv8_pmuv3", "encoding" : "event=0x2d"' "$out"
result turns
check_match "the driver takes the groups of its metrics" 'are multiplexed in 2 sets' "$err"
check_near "whose instructions are scaled to the pinned cycles" 1 "$(grep -oP '"ipc" : \K[0-9.]+' <<<"$err")" 0.02
result passes
check_near "--no-multiplex gives eight events on six counters the whole loop" $((2 * long_rounds + 50000)) \
	"$(awk -F , '$3 ~ /:u(H|GH)?$/ { print $1 }' <<<"$err")" 50000
check_lacks "and none is scaled" ',[0-9]{1,2}\.[0-9]{2},[^,]*,[^,]*$' "$err"

# QEMU has no event for branches, so the steps of known_loops below count those.
result verify
check_eq "verify passes without a memory controller or a module" "0 not_checked pass not_checked" \
	"$status $(field '*(info["checks"][key]["result"] for key in ("memory", "counts", "sources"))')"
check_near "and PMUv3 counts what it expects of both loops, on the CPU and on the thread" \
	"16000000 16000000 16000000 16000000" \
	"$(field '*(row["counted"] for row in info["checks"]["counts"]["rows"] if row["name"] == "instructions")')" 100

# Without -icount, QEMU has a cycle counter and does not count instructions. Without a
# package, the reader is the one that scripts/cross builds.
queue info 'pstat-read info'
queue default 'pstat-read -I 100 --interval-count 1'
queue memory_loops ./memory_loops
queue loops ./known_loops
queue verify 'pstat-read verify --only counts'
boot "a pair of Cortex-A72" --cpu cortex-a72 --cpus 2

result info
check_match "info names that core too" '^CPU +Arm Cortex-A72 r' "$out"
check_match "and finds what still counts" '^GHz and IPC +GHz only' "$out"
result default
check_match "the default run has GHz, and how busy the machine is" '^#.* Busy +Avg GHz ' "$out"
check_match "and says why it has no IPC" 'left out: .*; IPC \(the kernel cannot count instructions\)' "$err"
result memory_loops
check_eq "the loops of --calibrate touch each byte with NEON, and do not try SVE" "0 NEON" \
	"$status $(grep -oP 'trying \K.*' <<<"$out$err")"
result loops
verdict "$status" "the loops of verify take the steps that it expects" "$out$err"
result verify
check_match "verify skips what is not counted" '^4 .*Counts +not checked: the kernel does not count instructions' \
	"$status ${out//$'\n'/ }"
finish
