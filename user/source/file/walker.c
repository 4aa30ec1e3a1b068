// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a recording's sound lines from its damaged ones. Readings are cumulative, so a
 * damaged line costs no counts: it is reported and left out, and the next interval is longer.
 */
#include <ctype.h>
#include <stdlib.h>

#include "source/file/format.h"
#include "source/file/walker.h"

#define MAX_COMPLAINTS	20
#define DAMAGED_LINE	"this line is damaged, and is left out"

/* As input_line(). Blanks that a paste or an editor has left at its end are no damage. */
static int trimmed_line(struct input *in)
{
	int ret = input_line(in);

	while (ret > 0 && in->len && isblank((unsigned char)in->line[in->len - 1]))
		in->line[--in->len] = '\0';
	return ret;
}

int walker_init(struct walker *walker, struct replay *replay)
{
	struct input *in = replay->in;

	*walker = (struct walker){ .replay = replay, .next_number = 1 };
	in->max_line = MAX_HEADER;
	if (trimmed_line(in) <= 0)
		return -1;
	if (strstr(in->line, "}\rB 1 "))
		return input_fail(in, "its lines end with a carriage return alone: mend them with tr '\\r' '\\n'");
	walker->header_sum = checksum(CHECKSUM_SEED, in->line, in->len);
	return 0;
}

/* A mark may have raised the digit, after the checksums had begun with the old one. */
void walker_take_as_version1(struct walker *walker)
{
	struct input *in = walker->replay->in;

	if (!skip_prefix(in->line, BEFORE_VERSION "2"))
		return;
	in->line[strlen(BEFORE_VERSION)] = '1';
	walker->header_sum = checksum(CHECKSUM_SEED, in->line, in->len);
}

void walker_free(struct walker *walker)
{
	free(walker->fields);
}

/* " DIGITS". Returns what follows, or NULL. */
static inline const char *parse_field(const char *text, u64 *field)
{
	const char *first = text + 1;
	u64 value = 0;

	if (*text != ' ')
		return NULL;
	for (text = first; *text >= '0' && *text <= '9'; text++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *text - '0', &value))
			return NULL;
	*field = value;
	return text > first ? text : NULL;
}

static bool parse_line(struct walker *walker, u64 *number)
{
	const struct input *in = walker->replay->in;
	size_t body = in->len - 1 - CHECKSUM_DIGITS, nr = 0;
	const char *at, *next;
	u64 sum;

	if (in->len <= 1 + CHECKSUM_DIGITS || in->line[body] != ' ' ||
	    !parse_u64(in->line + body + 1, 16, &sum) ||
	    sum != checksum(walker->header_sum, in->line, body) ||
	    !isalpha((unsigned char)*in->line))
		return false;
	in->line[body] = '\0';
	at = parse_field(in->line + 1, number);
	at = at ? parse_field(at, &walker->run) : NULL;
	if (!at)
		return false;
	if (walker->room < body / 2) {
		walker->room = body / 2;
		walker->fields = xreallocarray(walker->fields, walker->room,
					       sizeof(*walker->fields));
	}
	for (; (next = parse_field(at, &walker->fields[nr])); at = next)
		nr++;
	walker->nr_fields = nr;
	walker->rest = at;
	return walker->run || *in->line == LINE_FINISH;
}

static int complain(struct walker *walker, const char *what)
{
	walker->replay->damaged = true;
	if (++walker->nr_complaints > MAX_COMPLAINTS)
		return input_fail(walker->replay->in,
				  "too much of the recording is damaged: giving up");
	input_note(walker->replay->in, "%s", what);
	return 0;
}

int walker_reject(struct walker *walker)
{
	walker->kind = 0;
	walker->lost = true;
	return complain(walker, DAMAGED_LINE);
}

static int judge_damage(struct walker *walker)
{
	const struct input *in = walker->replay->in;
	bool was_lost = walker->lost;

	walker->after_damage = true;
	walker->lost = true;
	if (in->unfinished)
		return 0;
	if (walker->next_number == 1 && !in->decompressor)
		return input_fail(in, "wrong checksum: this line or the header above it is damaged");
	if (!in->decompressor)
		return complain(walker, DAMAGED_LINE);
	/* One wrong byte spoils many of the lines after it. */
	return was_lost && walker->nr_complaints ? 0 :
	       complain(walker, "the compressed data is damaged here, so up to a minute is one interval");
}

/* Returns 1 if the input's line is the next sound one, 0 to pass over it, or -1. */
static int judge_line(struct walker *walker)
{
	bool after_damage = walker->after_damage;
	u64 number;

	if (walker->finished)
		return complain(walker, "text after the end of the recording is left out");
	if (!parse_line(walker, &number))
		return judge_damage(walker);
	walker->after_damage = false;
	if (number < walker->next_number)
		return complain(walker, "this line is damaged: it is a repeat or out of order, and is left out");
	walker->lost |= number > walker->next_number;
	if (number > walker->next_number && !after_damage &&
	    complain(walker, "the recording is damaged: lines are missing before this one"))
		return -1;
	walker->next_number = number + 1;
	return 1;
}

static void reach_end(struct walker *walker)
{
	const struct input *in = walker->replay->in;

	walker->ended = true;
	walker->replay->cut = !walker->finished;
	if (walker->replay->cut)
		input_note(in, "warning: the recording is cut short here; every whole interval is used");
	else if (in->unfinished)
		input_note(in, "warning: the last line end is cut off; nothing else is missing");
}

int walker_advance(struct walker *walker)
{
	struct input *in = walker->replay->in;

	while (!walker->kind && !walker->ended) {
		int ret = trimmed_line(in);

		if (!ret)
			reach_end(walker);
		else if (ret > 0)
			ret = in->len ? judge_line(walker) : 0;
		if (ret < 0)
			return -1;
		if (ret)
			walker->kind = *in->line;
	}
	return 0;
}
