// SPDX-License-Identifier: GPL-2.0
/* perf's text, CSV, JSON and script dumps, which one reader tells apart by content. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	replay_and_compare(as_file(data, size), size);
	return 0;
}
