# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# test.sh, as root. Where sudo asks for no password, the test starts again under it.

[ "$EUID" = 0 ] || ! sudo -n true 2>/dev/null || exec sudo --preserve-env "$0"
# shellcheck source=selftests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

need_root
