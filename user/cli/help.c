// SPDX-License-Identifier: GPL-2.0
/* --help: one screen for a subcommand, and one for each topic of its flags. */
#include <stdio.h>
#include <stdlib.h>

#include "util/fold.h"
#include "cli/flags.h"

#define WIDTH		80
#define HELP_COLUMN	30
#define FEW_FLAGS	8	/* that a subcommand lists at once, without topics */

void put_flag(struct buf *out, const struct flag *flag, bool value)
{
	if (flag->letter)
		buf_printf(out, "-%c", flag->letter);
	else
		buf_printf(out, "--%s", flag->name);
	if (value && flag->value)
		buf_printf(out, " %.*s", (int)strcspn(flag->value, "|"), flag->value);
}

const struct flag *find_flag(struct span name, unsigned int among)
{
	for (const struct flag *flag = flags; flag->name; flag++)
		if (flag->subcommands & among && span_is(name, flag->name))
			return flag;
	return NULL;
}

static void add_flag(struct buf *out, const struct flag *flag)
{
	const char *value = flag->value ?: "";
	size_t start = out->len;

	buf_printf(out, flag->letter ? "  -%c, " : "      ", flag->letter);
	buf_printf(out, *value == '[' ? "--%s[=%s" : "--%s %s", flag->name, value + (*value == '['));
	buf_spaces(out, MAX(HELP_COLUMN - (int)(out->len - start), 2));
	buf_printf(out, "%s\n", flag->help);
}

/* Those of the @topic that the @subcommand has. With an @out of NULL, it only counts them. */
static int add_flags(struct buf *out, const struct flag *topic, unsigned int subcommand)
{
	int nr = 0;

	for (const struct flag *flag = topic + 1; flag->take; flag++) {
		if (flag->subcommands & subcommand && out)
			add_flag(out, flag);
		nr += !!(flag->subcommands & subcommand);
	}
	return nr;
}

/* Those of the flags in @list that the @subcommand has. Returns how many that is. */
static int add_names(struct buf *out, const char *list, unsigned int subcommand)
{
	int nr = 0;

	while (*list) {
		struct span name = next_item(&list, ' ');
		const struct flag *flag = find_flag(name, subcommand);

		if (!flag && !span_is(name, "COMMAND"))
			continue;
		buf_text(out, nr++ ? ", " : "");
		if (flag)
			put_flag(out, flag, false);
		else
			buf_text(out, "COMMAND");
	}
	return nr;
}

static void add_rules(struct buf *out, unsigned int subcommand)
{
	for (const struct rule *rule = rules; rule->flags; rule++) {
		size_t start = out->len;
		bool applies = rule->subcommands & subcommand;

		buf_text(out, rule->kind == ONE_OF ? "  Only one of " : "  ");
		if (rule->kind != ONE_OF && strchr(rule->flags, ' '))
			buf_text(out, "Each of ");
		applies &= add_names(out, rule->flags, subcommand) > (rule->kind == ONE_OF);
		if (rule->kind != ONE_OF) {
			buf_printf(out, " %s: %s ", rule->reason, rule->kind == NEEDS ? "only with" : "not with");
			applies &= add_names(out, rule->others, subcommand) > 0;
		}
		buf_text(out, ".\n");
		out->len = applies ? out->len : start;
	}
}

static void add_overview(struct buf *out, unsigned int subcommand)
{
	const struct subcommand *own = &subcommands[__builtin_ctz(subcommand)];
	bool is_main = subcommand == CMD_STAT;
	int nr = 0;

	buf_printf(out, "Usage: pstat-read %s [FLAGS] %s", is_main ? "[SUBCOMMAND]" : own->name, own->operands);
	buf_end_line(out);
	if (!is_main)
		buf_printf(out, "To %s.\n", own->help);
	buf_printf(out, "%s%s\n%s", *own->examples ? "\n" : "", own->examples,
		   is_main ? "Subcommands, each with its own --help:\n" : "");
	for (const struct subcommand *other = subcommands; is_main && other->name; other++)
		buf_printf(out, "  %-8s%s\n", other->name, other->help);
	for (const struct flag *flag = flags; flag->name; flag++)
		nr += !!(flag->subcommands & subcommand);
	if (nr > FEW_FLAGS)
		buf_printf(out, "%sThe flags are perf stat's. --help=TOPIC lists them, and --help=all lists all:\n ",
			   is_main ? "\n" : "");
	for (const struct flag *topic = flags; topic->name; topic++)
		if (!topic->take && add_flags(nr > FEW_FLAGS ? NULL : out, topic, subcommand) && nr > FEW_FLAGS)
			buf_printf(out, " %s,", topic->name);
	buf_text(out, nr > FEW_FLAGS ? " rules\n" : "");
}

int print_help(unsigned int subcommand, const char *topic)
{
	bool all = topic && !strcmp(topic, "all");
	struct buf out = {};
	int status;

	if (!topic)
		add_overview(&out, subcommand);
	for (const struct flag *own = flags; topic && own->name; own++) {
		if (own->take || (!all && strcmp(topic, own->name) != 0) || !add_flags(NULL, own, subcommand))
			continue;
		buf_printf(&out, "%s%s: %s\n", out.len ? "\n" : "", own->name, own->help);
		add_flags(&out, own, subcommand);
	}
	if (topic && !strcmp(topic, "rules")) {
		buf_text(&out, "rules: what a flag needs, and what it does not go with\n");
		add_rules(&out, subcommand);
		buf_text(&out, strchr(buf_string(&out), '.') ? "" : "  All of its flags go together.\n");
		fold_lines(&out, 0, WIDTH);
	}
	if (!out.len)
		note("there is no topic '%s'; --help lists them", topic);
	fputs(buf_string(&out), stdout);
	status = out.len ? finish_stdout() : EXIT_USAGE;
	buf_free(&out);
	return status;
}
