#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features, in a VM whose topdown comes from general counters.
# only with --all

# shellcheck source=selftests/lib/combinations.sh
. "$(dirname "$0")/../lib/combinations.sh"

combine cloud 2 1
