// SPDX-License-Identifier: GPL-2.0
/* The argument of -e: its syntax, and what each name means. */
#include "fuzz.h"
#include "metrics/meaning.h"
#include "platform/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_argument(data, size);
	struct specs specs = {};
	int err = specs_parse(&specs, text);

	for (int i = 0; !err && i < specs.nr; i++) {
		struct spec *spec = &specs.list[i];
		struct event event = { .name = spec->name ?: spec->text, .meaning = spec->text };

		assert(event_matches(&event, spec->text));
	}
	specs_free(&specs);
	free(text);
	return 0;
}
