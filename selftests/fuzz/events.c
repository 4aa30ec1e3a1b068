// SPDX-License-Identifier: GPL-2.0
/* The argument of -e: its syntax, and what each name means. */
#include "fuzz.h"
#include "core/event.h"
#include "core/event_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_argument(data, size);
	struct event_list events = {};
	int err = event_list_parse(&events, text);

	for (int i = 0; !err && i < events.nr; i++) {
		const struct listed_event *listed = &events.list[i];
		struct event event = { .name = listed->label ?: listed->text };

		event_identify(&event.id, listed->text, NULL);
		assert(event_matches(&event, listed->text));
	}
	event_list_free(&events);
	free(text);
	return 0;
}
