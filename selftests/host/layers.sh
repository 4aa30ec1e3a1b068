#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lint of includes passes this tree, and finds each way of making a circle in a copy.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout

# with FILE LINE: lint a copy of the sources in which FILE has one more line.
with()
{
	rm -rf "$tmp/tree"
	must rsync -am --include='*/' --include='*.[ch]' --exclude='*' "$PSTAT_TOP"/{user,module} "$tmp/tree"
	mkdir -p "$tmp/tree/${1%/*}"
	echo "$2" >>"$tmp/tree/$1"
	run "$PSTAT_TOP/scripts/layers" "$tmp/tree"
}

with user/report/rows.c '#include "core/plan.h"'
check_eq "a folder includes one below it" "0 " "$status $out$err"
with user/core/plan.c '#include "metrics/metrics.h"'
check_match "but not one above" '^1 user/core/plan.c:[0-9]+: core may not include metrics/' "$status $out"
with user/source/perf/group.c '#include "source/module/client.h"'
check_match "nor a later source" '^1 .*source/perf may not include source/module/' "$status $out"
with user/util/util.c '#include "../cmd/commands.h"'
check_match "nor by a relative path" '^1 .*util may not include \.\./cmd/' "$status $out"
with user/render/data.c '#include "core/plan.h"'
check_match "a renderer knows only the report" '^1 .*only the report, and not core/plan.h' "$status $out"
with user/extra/new.c '/* A new folder. */'
check_match "a new folder needs a place" '^1 user/extra/new.c:1: .*no place' "$status $out"
with module/session.c '#include "netlink.h"'
check_match "a circle in the module" '^1 tsort: .*loop' "$status $err"
finish
