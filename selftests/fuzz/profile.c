// SPDX-License-Identifier: GPL-2.0
/* perf report --stdio: the input against itself, or against its second half. */
#include "diff/diff.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct options options = { .compute = size & 3 };
	char *path = as_file(data, size);
	struct dataset no_recordings[NR_SETS] = {};
	struct diff diff = { .options = &options, .sets = no_recordings, .nr = NR_SETS };
	struct input inputs[NR_SETS];

	options.style.syntax = size & 4 ? syntax_find("json-output") : NULL;
	if (input_open(&inputs[OLD], path) || input_open(&inputs[NEW], path))
		abort();
	/* A pass begins at the origin, as for a standard input that was partly read. */
	inputs[NEW].origin = size & 8 ? (off_t)size / 2 : 0;
	diff_profiles(&diff, (struct input *[]){ &inputs[OLD], &inputs[NEW] }, SORT_FUNCTION);
	input_close(&inputs[NEW]);
	input_close(&inputs[OLD]);
	return 0;
}
