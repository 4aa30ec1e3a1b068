// SPDX-License-Identifier: GPL-2.0
/* Splitting an event list such as "{cycles,instructions}:u,cpu/event=0x3c,name='a,b'/". */
#include <stdlib.h>

#include "core/event.h"
#include "core/event_list.h"

struct cursor {
	const char *text;
	const char *at;
};

static int syntax_error(const struct cursor *cursor, const char *expected)
{
	if (!*cursor->at)
		return refuse_usage("event list '%.200s' ends where %s should follow", cursor->text,
				    expected);
	return refuse_usage("in event list '%.200s', %s should stand at '%.20s'", cursor->text,
			    expected, cursor->at);
}

static int check_modifiers(const struct cursor *cursor, const struct event_name *name)
{
	if (!name->unsupported)
		return 0;
	return refuse_usage("in event list '%.200s', '%.20s' is not supported: " MODIFIERS_ARE,
			    cursor->text, name->unsupported);
}

static int parse_event(struct cursor *cursor, struct event_list *events, int group)
{
	struct listed_event *event;
	const char *expected;

	if (events->nr == MAX_EVENTS)
		return refuse_usage("too many events: the limit is %d", MAX_EVENTS);
	events->list = xreallocarray(events->list, events->nr + 1, sizeof(*event));
	event = &events->list[events->nr++];
	*event = (struct listed_event){ .group = group };
	cursor->at += strspn(cursor->at, " \t\n");
	expected = event_name_parse(&event->name, &cursor->at);
	if (expected)
		return syntax_error(cursor, expected);
	event->text = xstrndup(event->name.text.at, event->name.text.len);
	if (event->name.label.len)
		event->label = xstrndup(event->name.label.at, event->name.label.len);
	return check_modifiers(cursor, &event->name);
}

static int parse_group(struct cursor *cursor, struct event_list *events)
{
	int first = events->nr, err;
	struct span letters;

	do {
		err = parse_event(cursor, events, first + 1);
	} while (!err && skip_char(&cursor->at, ','));
	if (err)
		return err;
	if (!skip_char(&cursor->at, '}'))
		return syntax_error(cursor, "a closing '}'");
	if (skip_char(&cursor->at, ':') && strchr(",}", *cursor->at))
		return syntax_error(cursor, "a modifier");
	letters = (struct span){ cursor->at, strcspn(cursor->at, ",}") };
	cursor->at += letters.len;
	for (int i = first; i < events->nr; i++)
		event_name_modify(&events->list[i].name, letters);
	return check_modifiers(cursor, &events->list[first].name);
}

int event_list_parse(struct event_list *events, const char *text)
{
	struct cursor cursor = { text, text };
	int err;

	*events = (struct event_list){};
	do {
		cursor.at += strspn(cursor.at, " \t\n");
		err = skip_char(&cursor.at, '{') ? parse_group(&cursor, events) :
						   parse_event(&cursor, events, 0);
	} while (!err && skip_char(&cursor.at, ','));
	return err || !*cursor.at ? err : syntax_error(&cursor, "a comma");
}

void event_list_free(struct event_list *events)
{
	for (int i = 0; i < events->nr; i++) {
		free(events->list[i].text);
		free(events->list[i].label);
	}
	free(events->list);
	*events = (struct event_list){};
}
