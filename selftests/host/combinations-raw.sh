#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features, on cores with four counters and no slots.

# shellcheck source=selftests/lib/combinations.sh
. "$(dirname "$0")/../lib/combinations.sh"

combine haswell 2 1
