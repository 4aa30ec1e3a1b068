#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# verify measures the CPU time and the memory of a made-up perf that uses known amounts of both,
# and says why if perf is missing or does not work.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"

need_command /usr/bin/python3
mkdir "$tmp/bin"

verify()
{
	run env PATH="$tmp/bin" "$PSTAT_READ" verify --only overhead "$@"
}

# perf KEY: from the last row.
perf()
{
	/usr/bin/python3 -c 'import json, sys
print(json.load(sys.stdin.buffer)["checks"]["overhead"]["rows"][-1][sys.argv[1]])' "$1" <"$tmp/out"
}

verify
check_eq "figures of cost alone are no pass" "4 SKIP: no counter could be checked" "$status ${out##*$'\n'}$err"
check_match "our own cost is there without perf" '^  pstat-read, direct +[0-9.]+ +[0-9.]+ +[-0-9.]+ +[0-9]+$' "$out"
check_match "which is said to be missing" '^  perf stat +not checked: perf is not installed$' "$out"

# It goes by its own CPU clock, so the speed and the load of this machine do not matter.
cat >"$tmp/bin/perf" <<END
#!/usr/bin/python3
import os, sys, time
print(os.getpid(), *sys.argv[1:], file=open("$tmp/called", "w"), flush=True)
held = b"x" * (64 << 20)
for n in range(10000):
    while time.process_time() < 0.4 + 0.003 * n:
        pass
    print(f"{n + 1}.0,1,,one\n{n + 1}.0,2,,two", flush=True)
END
chmod +x "$tmp/bin/perf"
verify -j
check_near "what starting takes" 400 "$(perf start_ms)" 25%
check_near "what an interval takes" 3000 "$(perf interval_us)" 25%
check_near "the peak, with that of python" $(((64 + 10) * 1024)) "$(perf peak_kib)" $((10 * 1024))
read -r pid arguments <"$tmp/called"
check_match "perf is given the job of the caption" '^stat -a -x, -I 10 .*-e .*cpu-clock' "$arguments"
check "and is ended" test ! -e "/proc/$pid"

printf '#!/bin/sh\nprintf "no \\"perf\\"\\n\\nfor \\033\\377" >&2\nexit 2\n' >"$tmp/bin/perf"
verify -j
check_eq "a perf that fails is quoted, as valid JSON" $'not_checked no "perf" for \e?' "$(perf result) $(perf reason)"
finish
