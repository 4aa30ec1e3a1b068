// SPDX-License-Identifier: GPL-2.0
/* The argument of --fail-if. */
#include <math.h>

#include "diff/gate.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_argument(data, size);
	struct gate gate;

	if (!gate_parse(&gate, text)) {
		assert(*gate.name && isfinite(gate.number));
		/* A value at its limit has not passed it. */
		assert(!gate_trips(&gate, 100, gate_limit(&gate, 100)));
		gate_free(&gate);
	}
	free(text);
	return 0;
}
