// SPDX-License-Identifier: GPL-2.0
/* Parsing a formula, by precedence, straight into a program's steps. */
#include <ctype.h>
#include <stdlib.h>

#include "util/span.h"
#include "metrics/expr.h"

#define SPACES	" \t\r\n"
#define ESCAPED	"-,="

struct parser {
	struct program *program;
	struct resolver *resolver;
	struct expr_error *error;
	const char *text;
	const char *at;		/* at a token or the end, never at a blank */
	int depth;
};

static const struct infix {
	char sign;
	int rank;		/* a higher one binds more tightly */
	enum op op;
} infixes[] = {
	{ '|', 1, OP_OR }, { '^', 2, OP_XOR }, { '&', 3, OP_AND },
	{ '<', 4, OP_LESS }, { '>', 4, OP_GREATER }, { '+', 5, OP_ADD }, { '-', 5, OP_SUBTRACT },
	{ '*', 6, OP_MULTIPLY }, { '/', 6, OP_DIVIDE }, { '%', 6, OP_REMAINDER },
};

/* A function takes either two values, for its @op, or one name, for its @query. */
static const struct function {
	const char *name;
	enum op op;
	enum query query;
} functions[] = {
	{ "min", .op = OP_MIN },
	{ "max", .op = OP_MAX },
	{ "d_ratio", .op = OP_RATIO },
	{ "first_known", .op = OP_FIRST_KNOWN },
	{ "has_event", .query = QUERY_HAS_EVENT },
	{ "source_count", .query = QUERY_SOURCE_COUNT },
	{ "aggr_nr", .query = QUERY_AGGR_NR },
	{ "enabled_ns", .query = QUERY_ENABLED_NS },
	{ "strcmp_cpuid_str", .query = QUERY_STRCMP_CPUID_STR },
};

static const struct function *find_function(struct span word)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (span_is(word, functions[i].name))
			return &functions[i];
	return NULL;
}

static bool is_keyword(struct span word)
{
	return span_is(word, "if") || span_is(word, "else");
}

bool expr_is_reserved(const char *word)
{
	return find_function(span_of(word)) || is_keyword(span_of(word)) || !strcmp(word, "NaN");
}

static int column_of(const struct parser *parser, const char *at)
{
	return (int)(at - parser->text) + 1;
}

#define refuse_at(parser, at, ...) \
	((parser)->error->column = column_of(parser, at), \
	 refuse(&(parser)->error->why, -1, __VA_ARGS__))

static int expected(struct parser *parser, const char *what)
{
	const char *at = parser->at;

	if (!*at)
		return refuse_at(parser, at, "it ends where %s should follow", what);
	if (*at == '=' || *at == '!')
		return refuse_at(parser, at, "the only comparisons are < and >, and '=' in a name is written \\=");
	if (*at == '\\')
		return refuse_at(parser, at, "a backslash may stand only before '-', ',' or '=' in a name");
	return refuse_at(parser, at, "%s should stand here", what);
}

static void advance(struct parser *parser, size_t len)
{
	parser->at += len;
	parser->at += strspn(parser->at, SPACES);
}

static bool accept(struct parser *parser, char c)
{
	if (*parser->at != c)
		return false;
	advance(parser, 1);
	return true;
}

static struct span name_at(const char *text)
{
	const char *at = text;
	bool in_terms = false;

	for (;; at++) {
		in_terms ^= *at == '@';
		if (*at == '\\' && at[1] && strchr(ESCAPED, at[1]))
			at++;
		else if ((*at == '=' || *at == ',') && in_terms)
			continue;
		else if (!*at || !(isalnum((unsigned char)*at) || strchr("_.:@?", *at)))
			return span_between(text, at);
	}
}

/* As in 12, .5 and 6e-5. strtod() alone would also take "inf" and hexadecimal. */
static size_t number_length(const char *text)
{
	size_t digits = strspn(text, DIGITS), len = digits, sign, exponent;

	if (text[len] == '.') {
		digits += strspn(text + len + 1, DIGITS);
		len = digits + 1;
	}
	if (!digits)
		return 0;
	if (text[len] != 'e' && text[len] != 'E')
		return len;
	sign = text[len + 1] == '-' || text[len + 1] == '+';
	exponent = strspn(text + len + 1 + sign, DIGITS);
	return exponent ? len + 1 + sign + exponent : len;
}

struct span expr_next_name(const char **text)
{
	while (**text) {
		bool constant = skip_char(text, '#');
		struct span word = name_at(*text);
		size_t number = number_length(*text);

		*text += number > word.len ? number : word.len ?: !constant;
		if (word.len > number && !constant && !find_function(word) && !is_keyword(word))
			return word;
	}
	return span_of("");
}

static bool accept_word(struct parser *parser, const char *word)
{
	if (!span_is(name_at(parser->at), word))
		return false;
	advance(parser, strlen(word));
	return true;
}

static int parse_number(struct parser *parser, size_t len)
{
	double value = strtod(parser->at, NULL);

	if (isinf(value))
		return refuse_at(parser, parser->at, "this number is too large");
	advance(parser, len);
	return program_constant(parser->program, value);
}

/* @start is where errors point to. */
static int parse_name(struct parser *parser, enum query query, const char *start)
{
	struct span word = name_at(parser->at);
	int step, column = column_of(parser, start);
	char *name, *to;

	if (!word.len || is_keyword(word))
		return expected(parser,
				query == QUERY_VALUE ? "a number, a name or '('" : "a name");
	name = xcalloc(word.len + 1, 1);
	to = name;
	for (const char *c = word.at; c < span_end(word); c++)
		if (*c != '\\')
			*to++ = *c == '@' ? '/' : *c;
	advance(parser, word.len);
	step = parser->resolver->resolve(parser->resolver, query, name, column,
					 &parser->error->why);
	if (step < 0)
		parser->error->column = column;
	free(name);
	return step;
}

static int parse_choice(struct parser *parser);

static int parse_closed(struct parser *parser, char end, const char *what)
{
	int step = parse_choice(parser);

	return step < 0 || accept(parser, end) ? step : expected(parser, what);
}

static int parse_call(struct parser *parser, const struct function *function)
{
	int a, b;

	advance(parser, strlen(function->name));
	if (!accept(parser, '('))
		return expected(parser, "'('");
	if (function->query != QUERY_VALUE) {
		a = parse_name(parser, function->query, parser->at);
		return a < 0 || accept(parser, ')') ? a : expected(parser, "')'");
	}
	a = parse_closed(parser, ',', "',' and a second argument");
	b = a < 0 ? -1 : parse_closed(parser, ')', "')'");
	return b < 0 ? -1 : program_apply(parser->program, function->op, a, b, -1);
}

static int parse_primary(struct parser *parser)
{
	const char *start = parser->at;
	struct span word = name_at(start);
	const struct function *function = find_function(word);
	size_t len = number_length(start);

	if (accept(parser, '('))
		return parse_closed(parser, ')', "an operator or ')'");
	if (*start == '#') {
		parser->at++;
		return parse_name(parser, QUERY_CONSTANT, start);
	}
	/* The longer token wins, so 0x412e is a name. */
	if (len && len >= word.len)
		return parse_number(parser, len);
	if (accept_word(parser, "NaN"))
		return STEP_UNKNOWN;
	if (function)
		return parse_call(parser, function);
	if (word.len && !is_keyword(word) && span_end(word)[strspn(span_end(word), SPACES)] == '(')
		return refuse_at(parser, start, "there is no function '%.*s'", (int)word.len,
				 word.at);
	return parse_name(parser, QUERY_VALUE, start);
}

/* Every kind of nesting passes through here, which bounds the use of the stack. */
static int descend(struct parser *parser, int (*parse)(struct parser *))
{
	int step;

	if (parser->depth > MAX_EXPR_DEPTH)
		return refuse_at(parser, parser->at,
				 "it is nested too deeply: the limit is %d levels", MAX_EXPR_DEPTH);
	parser->depth++;
	step = parse(parser);
	parser->depth--;
	return step;
}

static int parse_signed(struct parser *parser)
{
	int step;

	if (!accept(parser, '-'))
		return parse_primary(parser);
	step = descend(parser, parse_signed);
	return step < 0 ? -1 : program_apply(parser->program, OP_NEGATE, step, -1, -1);
}

static const struct infix *next_infix(const struct parser *parser, int least_rank)
{
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++)
		if (infixes[i].sign == *parser->at && infixes[i].rank >= least_rank)
			return &infixes[i];
	return NULL;
}

static int parse_infixes(struct parser *parser, int least_rank)
{
	int left = parse_signed(parser);
	const struct infix *infix;

	while (left >= 0 && (infix = next_infix(parser, least_rank))) {
		int right;

		advance(parser, 1);
		right = parse_infixes(parser, infix->rank + 1);
		left = right < 0 ? -1 : program_apply(parser->program, infix->op, left, right, -1);
	}
	return left;
}

static int parse_branches(struct parser *parser)
{
	int then = parse_infixes(parser, 0), condition, otherwise;

	if (then < 0 || !accept_word(parser, "if"))
		return then;
	condition = parse_infixes(parser, 0);
	if (condition < 0)
		return -1;
	if (!accept_word(parser, "else"))
		return expected(parser, "'else'");
	otherwise = parse_choice(parser);
	if (otherwise < 0)
		return -1;
	return program_apply(parser->program, OP_CHOOSE, then, otherwise, condition);
}

static int parse_choice(struct parser *parser)
{
	return descend(parser, parse_branches);
}

int expr_compile(struct program *program, const char *text, struct resolver *resolver,
		 struct expr_error *error)
{
	struct parser parser = { program, resolver, error, text, text, 0 };
	int step;

	if (strnlen(text, MAX_EXPR_LENGTH + 1) > MAX_EXPR_LENGTH)
		return refuse_at(&parser, text + MAX_EXPR_LENGTH,
				 "it is too long: the limit is %d bytes", MAX_EXPR_LENGTH);
	advance(&parser, 0);
	step = parse_choice(&parser);
	if (step >= 0 && *parser.at)
		return expected(&parser, *parser.at == ')' ? "an operator, not an unmatched ')'," :
							     "an operator");
	if (step >= 0 && program->full)
		return refuse_at(&parser, text, "the formulas are too large together: the limit is %d steps",
				 MAX_STEPS);
	return step;
}

static int resolve_as_unknown(struct resolver *resolver, enum query query, const char *name,
			      int column, struct reason *why)
{
	(void)resolver, (void)query, (void)name, (void)column, (void)why;
	return STEP_UNKNOWN;
}

bool expr_check(const char *text, struct expr_error *error)
{
	struct resolver resolver = { resolve_as_unknown };
	struct program program;
	int step;

	program_init(&program);
	step = expr_compile(&program, text, &resolver, error);
	program_free(&program);
	return step >= 0;
}
