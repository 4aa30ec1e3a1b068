#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An installed copy of the tests runs by itself, and skips what needs the model.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout

must make -s -C "$PSTAT_TOP/selftests" install O="$tmp/build" INSTALL_PATH="$tmp/installed" \
	TARGETS=live >&2
rm -r "$tmp/build"
check "it has its own reader" "$tmp/installed/user/pstat-read" --version

# Through a pipe: the runner reopens its stdout, which would overwrite lines in a file.
out=$(env -i PATH="$PATH" "$tmp/installed/run_kselftest.sh" -t live:main_job.sh)
check_match "a test of the model skips" '^ok 1 .*main_job.sh # SKIP' "$out"
check_match "and says why" 'needs the modelled board' "$out"
finish
