#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rows that Documentation/design.rst shows are all that a new metric and a new CPU take.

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
# shellcheck disable=SC2046 # a list of flags
must cc -Wall -Werror -D_GNU_SOURCE -I"$user" -I"$PSTAT_TOP/include" -o extended metrics.c families.c \
	"$user"/{cmd/main.o,libpstat.a} $(pkg-config --libs libnl-genl-3.0 json-c libzstd ncursesw) -lm

# Five slots in each of 2 G cycles a second.
machine AuthenticAMD 0x2b 0x0f 1022:ffff 1
big_core
rate 0xc1 4000000000
rate 0x2c1 500000000
rate 0x19c 2500000000
ids="cpi retiring bad_speculation frontend_bound backend_bound"
check_eq "without the rows, there are no such figures" "absent absent absent absent absent" "$(figures "$ids")"
reader[-1]=$PWD/extended
check_eq "with them, there are" "0.666667 40 5 25 30" "$(figures "$ids")"
check_match "list has the metric" '^cpi +metric +CPI' "$("${reader[@]}" list cpi)"

must "${reader[@]}" record -aq --topdown -o made true
check_match "a reader without the rows replays the formulas" 'cycles per insn.*the back end \(Backend Bound, 30.0%' \
	"$("$PSTAT_READ" report --no-metric-only made | xargs)"
run "$PSTAT_READ" diff --fail-if 'cpi>0.6' made made
check_eq "and a gate trips on them" 3 "$status"
finish
