#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On this machine's own kernel, diff --run names the function that a build has made slower, and keeps to its time.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

enter_tmp
mkdir elsewhere
must cp "$programs/builds.c" elsewhere
must cc -O2 -g -o old "$programs/builds.c"
must cc -O2 -g -o inlined -DINLINED "$programs/builds.c"
must cc -O2 -o bare -DINLINED "$programs/builds.c"
must cc -O2 -g -no-pie -o elsewhere/new -DSLOWER elsewhere/builds.c
must cc -O2 -g -o elsewhere/inlined -DSLOWER -DINLINED elsewhere/builds.c
planted="builds\.c:$(line_of builds.c planted)"

# names WHAT PLACE OLD NEW [FLAG...]: on a busy machine, the change of the time may be within the noise.
names()
{
	# shellcheck disable=SC2086 # a list of words
	run ${as:-} ./pstat-read diff --run --by function --max-time 15 "${@:3}"
	check_match "$1" "^[03] [^;]*(of that|largest rise) is in $2[.;,]" "$status ${out##*$'\n'}"
}

names "in another folder, under another name and at other addresses" "parse\(\), $planted" ./old elsewhere/new --keep kept
check_eq "the kept recordings give the same" "$out" "$(./pstat-read diff kept/{old,new}.data 2>/dev/null)"
as=${nobody[*]} names "inlined in the old build, and without root" "parse\(\), $planted" ./inlined elsewhere/new
check_lacks "which then has no row for their caller" '^main\(\) .*-100%' "$out"
names "inlined in both" "parse\(\), inlined in main\(\), $planted" ./inlined elsewhere/inlined
names "unless a gate names it" "parse\(\), $planted" ./inlined elsewhere/inlined --fail-if 'parse>+100%'
check_eq "which trips" 3 "$status"
names "inlined without debug information" "parse\(\), $planted" ./bare elsewhere/new

# Each run of the one takes 1 ms or 100, as it comes.
# shellcheck disable=SC2016 # for that script
printf '#!/bin/bash\necho >>runs; sleep 0.$((RANDOM %% 2))01\n' >erratic
chmod +x erratic
run ./pstat-read diff --run --max-time 1 --fail-if 'elapsed>+5%' --fail-if 'elapsed<-5%' ./erratic ./erratic
check_match "what cannot be decided ends at --max-time" '^[34] ' "$status "
check "with no more runs than fit" test "$(wc -l <runs)" -lt 100

for _ in $(seq "$(nproc)"); do
	nice -n 19 timeout 60 sh -c 'while :; do :; done' &
done
run ./pstat-read diff --run -r 5 --keep busy 'sleep 0.05' 'sleep 0.05'
# shellcheck disable=SC2046 # a list of pids
kill $(jobs -p)
wait
check_match "a busy machine is warned of" '^0 .*warning: the machine was busy' "$status $(grep busy <<<"$err")"
run ./pstat-read diff busy/{old,new}.data
check_match "and its recordings remember that" 'warning: the machine was busy' "$err"
finish
