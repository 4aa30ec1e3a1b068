#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rows that Documentation/design.rst shows are all that a new flag, key, renderer, metric and CPU take.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

need_checkout
need_command cc
user=$PSTAT_TOP/user

# example RANGE: those lines of the page, as sed addresses them.
example()
{
	sed -n "$1p" "$PSTAT_TOP/Documentation/design.rst"
}

example '/^    RATIO(/' >ratio
example '/^    static const/,/^    };/' >tables
example '/^    { "Otter"/' >family
sed '/^const struct metric general_metrics/r ratio' "$user/catalog/metrics.c" >metrics.c
sed -e '/^#define EDGE/r tables' -e '/^static const struct family families/r family' \
	"$user/catalog/families.c" >families.c
example '/^    { "[a-z-]*", 0, /' >flags
example '/^    { LIVE, /' >rule
example '/^    { "domain"/' >key
example '/^    static void logfmt/,/^    }/' >renderer
example '/^    { "logfmt", FORMAT/' >syntax
sed -e '/TOPIC("output"/r flags' -e '/^const struct rule rules/r rule' \
	-e 's/^#define CPU_SCOPES\t"/&per-domain /' "$user/cli/flags.c" >flags.c
sed '/^\t{ "channel"/r key' "$user/core/target.c" >target.c
sed -e '/^static const struct syntax data_syntaxes/i #include "renderer"' \
	-e '/^static const struct syntax data_syntaxes/r syntax' "$user/render/data.c" >data.c
# shellcheck disable=SC2046 # a list of flags
must cc -Wall -Werror -D_GNU_SOURCE -I"$user" -I"$PSTAT_TOP/include" $(pkg-config --cflags json-c) \
	-o extended {metrics,families,flags,target,data}.c \
	"$user"/{cmd/main.o,libpstat.a} $(pkg-config --libs libnl-genl-3.0 json-c libzstd ncursesw libdw libelf zlib) -liberty -lm

# Five slots in each of 2 G cycles a second.
machine AuthenticAMD 0x2b 0x0f 1022:ffff 1
big_core
rate 0xc1 4000000000
rate 0x2c1 500000000
rate 0x19c 2500000000
ids="cpi retiring bad_speculation frontend_bound backend_bound"
check_eq "without the rows, there are no such metrics" "absent absent absent absent absent" "$(figures "$ids")"
reader[-1]=$PWD/extended
check_eq "with them, there are" "0.666667 40 5 25 30" "$(figures "$ids")"
check_match "list has the metric" '^cpi +metric +CPI' "$("${reader[@]}" list cpi)"

must "${reader[@]}" record -aq --topdown -o made true
check_match "a reader without the rows replays the formulas" 'cycles per insn.*the back end \(Backend Bound, 30.0%' \
	"$("$PSTAT_READ" report --no-metric-only made | xargs)"
run "$PSTAT_READ" diff --fail-if 'cpi>0.6' made made
check_eq "and a gate trips on them" 3 "$status"

run "${reader[@]}" -I 100 --laps 3 -x, -e cycles
check_eq "the flag takes its value" "0 3" "$status $(wc -l <<<"$out")"
run "${reader[@]}" --laps 3 true
check_match "its rule holds" '^2 .*--laps counts the intervals of -I' "$status $err"
check_match "and the help has it" '--laps N +stop after N' "$("${reader[@]}" --help=output)"

machine AuthenticAMD 0x2b 0x0f 1022:ffff 2
big_core
run "${reader[@]}" -a --per-domain -x, -e cycles true
check_eq "the key adds up the three CPUs of each socket" "S0-N0,3,6000000000 S1-N0,3,6000000000" \
	"$(cut -d , -f 1-3 <<<"$err" | xargs)"
run "${reader[@]}" -a --logfmt --metric-only -e cycles,instructions true
check_match "the renderer has the fields of JSON" '^time=1\.0+ .* ipc=1\.50+ ' "$err"
finish
