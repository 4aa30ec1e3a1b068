// SPDX-License-Identifier: GPL-2.0
/* The one parser of event names. */
#include "core/event_name.h"

#define OUR_MODIFIERS	"ukhGH"
/* These do not change what is counted. Precision and :S are matters of samples, and a count has none. */
#define OTHER_MODIFIERS	"pPSDW"

/* Up to any of @stops, or the " [PMU]" that perf prints after a name. */
static struct span take_until(const char **at, const char *stops)
{
	struct span span = { *at, strcspn(*at, stops) };
	const char *bracket = memmem(span.at, span.len, " [", 2);

	if (bracket)
		span.len = bracket - span.at;
	*at += span.len;
	return span;
}

void event_name_modify(struct event_name *name, struct span letters)
{
	for (const char *c = letters.at; c < span_end(letters); c++) {
		name->pinned |= *c == 'D';
		name->weak |= *c == 'W';
		if (strchr(OTHER_MODIFIERS, *c))
			continue;
		if (!strchr(OUR_MODIFIERS, *c))
			name->unsupported = name->unsupported ?: c;
		else if (!strchr(name->modifiers, *c))
			name->modifiers[strlen(name->modifiers)] = *c;
	}
}

/* Add "WORD[:MODIFIERS]". Other text after the colon, as in a tracepoint, stays in the word. */
static void add_word(struct event_name *name, struct span word)
{
	const char *colon = memchr(word.at, ':', word.len);

	while (colon && colon + strspn(colon, ":" PERF_MODIFIERS) < span_end(word))
		colon = memchr(colon + 1, ':', span_end(word) - colon - 1);
	if (colon) {
		event_name_modify(name, span_between(colon + 1, span_end(word)));
		word = span_between(word.at, colon);
	}
	if (*name->base)
		span_append(name->base, sizeof(name->base), span_of(","));
	span_append(name->base, sizeof(name->base), word);
}

static const char *parse_label(struct event_name *name, const char **at)
{
	bool quoted = skip_char(at, '\'');

	name->label = (struct span){ *at, strcspn(*at, quoted ? "'" : ",/") };
	*at += name->label.len;
	if (quoted && !skip_char(at, '\''))
		return "a closing quote";
	return name->label.len ? NULL : "a name";
}

static const char *parse_term(struct event_name *name, const char **at)
{
	const char *label = skip_prefix(*at, "name=");
	struct span term;

	if (label) {
		*at = label;
		return parse_label(name, at);
	}
	term = take_until(at, ",/");
	if (!term.len)
		return "an event or a term";
	add_word(name, term);
	return NULL;
}

void event_name_drop_pmu(struct event_name *name, struct span event)
{
	char base[sizeof(name->base)] = "";

	span_append(base, sizeof(base), event);
	span_append(base, sizeof(base), span_of(","));
	span_append(base, sizeof(base), span_of(name->base));
	memcpy(name->base, base, sizeof(base));
	*name->pmu = '\0';
}

/* All that follows the first slash. */
static const char *parse_terms(struct event_name *name, struct span pmu, const char **at)
{
	const char *expected;

	span_append(name->pmu, sizeof(name->pmu), pmu);
	do {
		expected = parse_term(name, at);
	} while (!expected && skip_char(at, ','));
	if (expected || !skip_char(at, '/'))
		return expected ?: "a closing '/'";
	/* In "cycles/name=x/" what looked like a PMU is the event. */
	if (!*name->base) {
		*name->pmu = '\0';
		add_word(name, pmu);
	} else if (span_is(pmu, "tool")) {
		/* From Linux 6.13 on, perf puts duration_time and its kin on this PMU of its own. */
		*name->pmu = '\0';
	} else if (memchr(pmu.at, '.', pmu.len)) {
		/* No PMU has a dot in its name, and most of the vendors' events do. */
		event_name_drop_pmu(name, pmu);
	}
	skip_char(at, ':');
	event_name_modify(name, take_until(at, ",}"));
	return NULL;
}

static const char *parse_bracket(struct event_name *name, const char **at)
{
	struct span pmu;

	if (!skip_prefix(*at, " ["))
		return NULL;
	*at += 2;
	pmu = take_until(at, "]");
	if (!*name->pmu)
		span_append(name->pmu, sizeof(name->pmu), pmu);
	return skip_char(at, ']') ? NULL : "a closing ']'";
}

const char *event_name_parse(struct event_name *name, const char **at)
{
	const char *start = *at, *expected = NULL;
	struct span head = take_until(at, ",/:{}");

	*name = (struct event_name){ .text = head, .label = { start, 0 } };
	if (!head.len)
		return "an event";
	if (skip_char(at, '/')) {
		expected = parse_terms(name, head, at);
	} else {
		if (**at == ':')
			take_until(at, ",}");
		add_word(name, span_between(start, *at));
	}
	if (!expected && (*at)[-1] == ':')
		expected = "a modifier";
	expected = expected ?: parse_bracket(name, at);
	name->text = span_between(start, *at);
	return expected;
}

unsigned int modifiers_exclude(const char *letters)
{
	unsigned int wanted = (strchr(letters, 'u') ? EXCLUDE_USER : 0) |
			      (strchr(letters, 'k') ? EXCLUDE_KERNEL : 0) |
			      (strchr(letters, 'h') ? EXCLUDE_HV : 0);
	unsigned int modes = wanted ? (EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HV) & ~wanted : 0;

	if (!strchr(letters, 'G'))
		return modes;
	return modes | (strchr(letters, 'H') ? INCLUDE_GUEST : EXCLUDE_HOST);
}

#define MODES(guests) \
	":kh" guests, ":uh" guests, ":h" guests, ":uk" guests, ":k" guests, ":u" guests

const char *exclude_modifiers(unsigned int exclude)
{
	static const char * const texts[] = {
		"", MODES(""), "",
		[EXCLUDE_HOST] = ":G", MODES("G"), ":G",
		[INCLUDE_GUEST] = ":GH", MODES("GH"), ":GH",
	};

	return texts[exclude % ARRAY_SIZE(texts)];
}
