#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The YNL spec fits the kernel's schema, and has every name and number of the uapi header.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
header=$PSTAT_TOP/include/pstat.h

# The generator wants the layout of a kernel tree, and the licence of a spec in it.
mkdir "$tmp/specs"
touch "$tmp/MAINTAINERS"
cp "$KSRC/Documentation/netlink/genetlink-legacy.yaml" "$tmp"
sed '1s/: .*/: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)/' \
	"$PSTAT_TOP/Documentation/netlink/pstat.yaml" >"$tmp/specs/pstat.yaml"
run /usr/bin/python3 -B "$KSRC/tools/net/ynl/ynl-gen-c.py" --mode uapi --header \
	--spec "$tmp/specs/pstat.yaml" -o "$tmp/generated.h"
check_eq "the spec is valid" "0 " "$status $err"

# Print each enumerator of a header, with its value.
enumerators()
{
	{
		echo 'int printf(const char *, ...); int main(void) {'
		sed -n 's/^\t\(PSTAT_[A-Z_]*\).*/printf("\1 %d\\n", \1);/p' "$1" | grep -v '_MAX %d'
		echo '}'
	} | cc -include "$1" -x c -o "$tmp/print" - && "$tmp/print" | sort
}

check_match "the header has enumerators" '^PSTAT_CMD_OPEN 2$' "$(enumerators "$header")"
check_eq "the two agree" "$(enumerators "$header")" "$(enumerators "$tmp/generated.h")"
finish
