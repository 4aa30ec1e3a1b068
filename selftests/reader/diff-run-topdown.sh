#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff --run counts topdown for a command and traffic for the machine, and finds what grew.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

machine GenuineIntel 6 0x8f 8086:09a2 1
slots_core 2
controllers uncore_imc 2 0 cas 0x05 0xcf 0xf0
cp "$counters/rates" old
# Counters are opened before each run, so each sets the rates of the next: 20% of the slots go from
# Retiring to Memory Bound.
cp old new
printf '4 %s %s00000000\n' 0x8000 11 0x8300 65 0x8700 50 >>new
cat >next <<'EOT'
#!/bin/sh
printf x >>runs
case $(($(wc -c <runs) % 4)) in
1 | 2) cp new "$COUNTERS/rates" ;;
*) cp old "$COUNTERS/rates" ;;
esac
EOT
chmod +x next

# changes IDS FLAG...: the old and the new figure of each.
changes()
{
	rm -f runs
	"${reader[@]}" diff --run -r 4 --warmup 0 -x, "${@:2}" ./next ./next 2>notes |
		grep -E "^(name|$1)," | pick_columns "old new significant"
}

check_eq "level 1 by default" "31 11 true; 17 17 false; 45 65 true" \
	"$(changes 'retiring|frontend_bound|backend_bound|memory_bound')"
check_eq "--td-level" "30 50 true; 15 15 false" "$(changes 'memory_bound|core_bound' --td-level 2)"
check_eq "--topdown beside -e" "45 65 true" "$(changes backend_bound -e cs --topdown)"
check_eq "a command has no traffic" "45 65 true" "$(changes 'total_mib|backend_bound')"
check_eq "the machine has" "250 250 false; 45 65 true" "$(changes 'total_mib|backend_bound' -a)"
check_eq "and the same where it is kept" "250 250 false; 45 65 true" \
	"$(changes 'total_mib|backend_bound' -a --keep kept)"
rm runs
run "${reader[@]}" diff --run -r 4 --warmup 0 --significant --fail-if 'backend_bound>60' ./next ./next
check_eq "a gate on a share" 3 "$status"
finish
