# SPDX-License-Identifier: GPL-2.0
"""The measures of scripts/bench, and what they share."""
