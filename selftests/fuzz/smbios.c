// SPDX-License-Identifier: GPL-2.0
/* The firmware's SMBIOS table. */
#include "fuzz.h"
#include "core/peak.h"
#include "peak/peak.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reason why = {};
	double peak = dimms_peak_of(data, size, size % 2 * 1024, &why);

	assert(peak ? peak > 0 && peak <= MAX_PEAK_MIB_PER_S : *why.text);
	return 0;
}
