// SPDX-License-Identifier: GPL-2.0
/* Splitting an event list such as "{cycles,instructions}:u,cpu/event=0x3c,name='a,b'/". */
#include <stdlib.h>
#include <string.h>

#include "lib/buffer.h"
#include "platform/spec.h"

struct cursor {
	const char *list;
	const char *at;
};

static int syntax_error(const struct cursor *cursor, const char *expected)
{
	if (!*cursor->at)
		return refuse_usage("event list '%.200s' ends where %s should follow", cursor->list,
				    expected);
	return refuse_usage("in event list '%.200s', %s should stand at '%.20s'", cursor->list,
			    expected, cursor->at);
}

static bool accept(struct cursor *cursor, char c)
{
	if (*cursor->at != c)
		return false;
	cursor->at++;
	return true;
}

static char *take_until(struct cursor *cursor, const char *stops)
{
	size_t len = strcspn(cursor->at, stops);

	cursor->at += len;
	return xstrndup(cursor->at - len, len);
}

/* For the specs from @first on. */
static int parse_modifiers(struct cursor *cursor, struct specs *specs, int first)
{
	if (accept(cursor, ':') && strchr(",}", *cursor->at))
		return syntax_error(cursor, "a modifier");
	for (; !strchr(",}", *cursor->at); cursor->at++) {
		if (!strchr("ukhGH", *cursor->at))
			return refuse_usage("in event list '%.200s', '%.20s' is not supported: the modifiers are u, k, h, G and H, and there are no tracepoints",
					    cursor->list, cursor->at);
		for (int i = first; i < specs->nr; i++) {
			char *modifiers = specs->list[i].modifiers;

			if (!strchr(modifiers, *cursor->at))
				modifiers[strlen(modifiers)] = *cursor->at;
		}
	}
	return 0;
}

static int parse_name(struct cursor *cursor, struct spec *spec)
{
	bool quoted = accept(cursor, '\'');

	free(spec->name);
	spec->name = take_until(cursor, quoted ? "'" : ",/");
	if (quoted && !accept(cursor, '\''))
		return syntax_error(cursor, "a closing quote");
	return *spec->name ? 0 : syntax_error(cursor, "a name");
}

static int parse_term(struct cursor *cursor, struct spec *spec, struct buf *terms)
{
	const char *name = skip_prefix(cursor->at, "name=");
	size_t len = strcspn(cursor->at, ",/");

	if (name) {
		cursor->at = name;
		return parse_name(cursor, spec);
	}
	if (!len)
		return syntax_error(cursor, "an event or a term");
	if (terms->len)
		buf_char(terms, ',');
	buf_add(terms, cursor->at, len);
	cursor->at += len;
	return 0;
}

static int parse_terms(struct cursor *cursor, struct spec *spec)
{
	struct buf terms = {};
	int err;

	do {
		err = parse_term(cursor, spec, &terms);
	} while (!err && accept(cursor, ','));
	spec->terms = xstrdup(buf_string(&terms));
	buf_free(&terms);
	return err || accept(cursor, '/') ? err : syntax_error(cursor, "a closing '/'");
}

static int parse_event(struct cursor *cursor, struct specs *specs, int group)
{
	const char *start;
	struct spec *spec;
	int err = 0;

	if (specs->nr == MAX_EVENTS)
		return refuse_usage("too many events: the limit is %d", MAX_EVENTS);
	specs->list = xreallocarray(specs->list, specs->nr + 1, sizeof(*spec));
	spec = &specs->list[specs->nr++];
	cursor->at += strspn(cursor->at, " \t\n");
	start = cursor->at;
	*spec = (struct spec){ .head = take_until(cursor, ",/:{}"), .group = group };
	if (!*spec->head)
		return syntax_error(cursor, "an event");
	if (accept(cursor, '/'))
		err = parse_terms(cursor, spec);
	err = err ?: parse_modifiers(cursor, specs, specs->nr - 1);
	spec->text = xstrndup(start, cursor->at - start);
	return err;
}

static int parse_group(struct cursor *cursor, struct specs *specs)
{
	int first = specs->nr, err;

	do {
		err = parse_event(cursor, specs, first + 1);
	} while (!err && accept(cursor, ','));
	if (err)
		return err;
	if (!accept(cursor, '}'))
		return syntax_error(cursor, "a closing '}'");
	return parse_modifiers(cursor, specs, first);
}

int specs_parse(struct specs *specs, const char *list)
{
	struct cursor cursor = { list, list };
	int err;

	*specs = (struct specs){};
	do {
		cursor.at += strspn(cursor.at, " \t\n");
		err = accept(&cursor, '{') ? parse_group(&cursor, specs) :
					     parse_event(&cursor, specs, 0);
	} while (!err && accept(&cursor, ','));
	return err || !*cursor.at ? err : syntax_error(&cursor, "a comma");
}

void specs_free(struct specs *specs)
{
	for (int i = 0; i < specs->nr; i++) {
		free(specs->list[i].text);
		free(specs->list[i].head);
		free(specs->list[i].terms);
		free(specs->list[i].name);
	}
	free(specs->list);
	*specs = (struct specs){};
}
