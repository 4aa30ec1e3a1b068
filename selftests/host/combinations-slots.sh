#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features, on two sockets whose cores have slots.

# shellcheck source=selftests/lib/combinations.sh
. "$(dirname "$0")/../lib/combinations.sh"

combine sapphirerapids 4 2
