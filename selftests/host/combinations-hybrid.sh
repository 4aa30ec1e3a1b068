#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features, on two kinds of core.

# shellcheck source=selftests/lib/combinations.sh
. "$(dirname "$0")/../lib/combinations.sh"

combine alderlake 4 1
