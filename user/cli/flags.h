/* SPDX-License-Identifier: GPL-2.0 */
/* The one table of subcommands, flags and their rules. The parser, --help and completion all read it. */
#ifndef PSTAT_CLI_FLAGS_H
#define PSTAT_CLI_FLAGS_H

#include "util/span.h"
#include "cli/options.h"

#define MAX_FLAGS	160

struct flag;

/*
 * Store optarg, or that the flag was given, at @to. Returns 0, or -1 after printing an error, or
 * AS_IF_ABSENT for a value that is the default, and that no rule is therefore about.
 */
#define AS_IF_ABSENT	1
typedef int take_fn(struct options *options, const struct flag *flag, void *to);

struct flag {
	const char *name;
	char letter;		/* or 0 */
	unsigned int subcommands;	/* CMD_* */
	const char *value;	/* its name, or the words that it takes as "a|b"; "[...]" if optional */
	const char *help;
	take_fn *take;		/* NULL in the heading of a topic, which has the flags after it */
	size_t offset;		/* in struct options */
	u64 min, max;		/* of a number. A switch stores @min. */
};

enum rule_kind {
	ONE_OF,
	NEEDS,		/* each of the flags needs one of the others */
	EXCLUDES,
};

/* Flags are named by their long names, with blanks between. COMMAND is an operand of stat or record. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads */
struct rule {
	unsigned int subcommands;
	const char *flags;
	enum rule_kind kind;
	const char *others;
	const char *reason;	/* it follows the name of the flag */
};

struct subcommand {
	const char *name;
	const char *operands;
	const char *help;
	const char *examples;	/* whole lines, for its own --help */
};

/* Each is up to an empty entry. The subcommands are in the order of the CMD_* bits. */
extern const struct flag flags[];
extern const struct rule rules[];
extern const struct subcommand subcommands[];

/* values.c */
take_fn take_switch, take_off, take_toggle, take_count, take_int, take_u64, take_ms, take_word;
take_fn take_text, take_list, take_each, take_cgroups, take_event, take_filter;
take_fn take_scope, take_store, take_by, take_limit, take_level, take_repeat, take_peak;
take_fn take_time, take_delay, take_control, take_syntax, take_separator, take_catalog;
take_fn take_metrics, take_metric, take_call_graph, take_seconds, take_label;

/* help.c */
/* As people would type it: "-I" or "--timeout", with the name of its @value or without. */
void put_flag(struct buf *out, const struct flag *flag, bool value);
/* The flag that is called @name, @among these subcommands, or NULL. */
const struct flag *find_flag(struct span name, unsigned int among);
/* @topic may be NULL. Returns the exit status. */
int print_help(unsigned int subcommand, const char *topic);

#endif
