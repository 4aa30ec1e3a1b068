#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/vm hands back output, status and shared files, fails on a kernel warning,
# and tries only a boot again.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command qemu-system-x86_64

mkdir "$tmp/share"
append="perl -e 'open F, \"+>>\", shift; syswrite(F, \$_), F->sync for 1..3' '$tmp/share/log'"
run "$PSTAT_TOP/scripts/vm" --kernel 6.12 --share "$tmp/share" \
	"$append; seq 100000; echo oops >/dev/stderr; touch '$tmp/share/kept' '$tmp/lost'; sleep 600 & exit 7"
check_eq "the command's status" 7 "$status"
check "all of its stdout" cmp "$tmp/out" <(seq 100000)
check_eq "its stderr" oops "$err"
check "a shared file outlives the guest" [ -e "$tmp/share/kept" ]
check_eq "with what was appended to it, once" 123 "$(<"$tmp/share/log")"
check "another does not" [ ! -e "$tmp/lost" ]

run "$PSTAT_TOP/scripts/vm" 'echo "<4>WARNING: CPU: 0 PID: 1 at sample.c:1" >/dev/kmsg'
check_eq "a warning fails a command that succeeded" 125 "$status"
check_match "and is shown" 'at sample.c:1' "$err"

# A QEMU whose first guest panics before it reaches init.
mkdir "$tmp/bin"
cat >"$tmp/bin/qemu-system-x86_64" <<EOF
#!/bin/bash
[ -e '$tmp/started' ] || set -- "\${@/#console=ttyS0/console=ttyS0 rdinit=/missing}"
touch '$tmp/started'
exec '$(command -v qemu-system-x86_64)' "\$@"
EOF
chmod +x "$tmp/bin/qemu-system-x86_64"
run env PATH="$tmp/bin:$PATH" "$PSTAT_TOP/scripts/vm" 'echo ran; sleep 1; echo c >/proc/sysrq-trigger'
check_match "a boot that crashes is reported" 'attempt 1 of' "$err"
check_match "with its cause" 'Unable to mount root' "$err"
check_eq "the command then runs, once" ran "$out"
check_eq "and its own crash fails the run" 125 "$status"
finish
