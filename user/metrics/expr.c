// SPDX-License-Identifier: GPL-2.0
/* Parsing a formula, by precedence, straight into steps, and folding what is constant. */
#include <ctype.h>
#include <stdlib.h>

#include "util/span.h"
#include "metrics/expr.h"

#define MAX_DEGREE	16

#define SPACES	" \t\r\n"
#define ESCAPED	"-,="

void indices_add(struct indices *indices, int index)
{
	indices->list = xgrow(indices->list, indices->nr, sizeof(index));
	indices->list[indices->nr++] = index;
}

static int add_step(struct program *program, struct step step)
{
	if (program->nr == MAX_STEPS) {
		program->full = true;
		return STEP_UNKNOWN;
	}
	program->steps = xgrow(program->steps, program->nr, sizeof(step));
	program->steps[program->nr] = step;
	return program->nr++;
}

void program_init(struct program *program)
{
	*program = (struct program){};
	program_constant(program, NAN);
}

void program_free(struct program *program)
{
	free(program->steps);
	names_free(&program->missing);
	*program = (struct program){};
}

int program_constant(struct program *program, double value)
{
	return add_step(program, (struct step){
		OP_CONSTANT, .constant = value, .degree = value == 0 ? DEGREE_ANY : 0, .operand = -1
	});
}

int program_operand(struct program *program, int operand, int degree, unsigned int traits)
{
	return add_step(program, (struct step){
		OP_OPERAND, .constant = NAN, .degree = degree, .traits = traits, .operand = operand
	});
}

int program_missing(struct program *program, const char *name, int column)
{
	return add_step(program, (struct step){
		OP_MISSING, .constant = NAN, .operand = -1, .column = column,
		.name = program->full ? 0 : names_add(&program->missing, name),
	});
}

/* The degree of a sum, or of a choice between the two. */
static int common_degree(int a, int b)
{
	if (a == DEGREE_ANY || b == DEGREE_ANY)
		return a == DEGREE_ANY ? b : a;
	return a == b ? a : DEGREE_NONE;
}

static int degree_of(enum op op, int a, int b, int c)
{
	int sum = op == OP_MULTIPLY ? a + b : a - b;

	if (a == DEGREE_NONE || b == DEGREE_NONE || c == DEGREE_NONE)
		return DEGREE_NONE;
	switch (op) {
	case OP_MULTIPLY:
	case OP_DIVIDE:
	case OP_RATIO:
		if (a == DEGREE_ANY || b == DEGREE_ANY)
			return DEGREE_ANY;
		return abs(sum) <= MAX_DEGREE ? sum : DEGREE_NONE;
	case OP_REMAINDER:
		return a || b ? DEGREE_NONE : 0;
	case OP_LESS:
	case OP_GREATER:
		return common_degree(a, b) == DEGREE_NONE ? DEGREE_NONE : 0;
	case OP_AND:
	case OP_XOR:
	case OP_OR:
		return 0;
	default:
		return common_degree(a, b);
	}
}

/*
 * The result where one argument settles it, or -1. The other is then dead: its events
 * are not opened, and need not exist.
 */
static int short_cut(struct program *program, enum op op, int a, int b, int c)
{
	double x = program->steps[a].constant, y = program->steps[b].constant;
	double z = program->steps[c].constant;

	if (op == OP_CHOOSE && program->steps[c].op == OP_CONSTANT)
		return isnan(z) ? STEP_UNKNOWN : z == 0 ? b : a;
	if (op == OP_AND && (x == 0 || y == 0))
		return program_constant(program, 0);
	if (op == OP_OR && (is_true(x) || is_true(y)))
		return program_constant(program, 1);
	if (op == OP_FIRST_KNOWN && (step_is_missing(program, b) || !isnan(x)))
		return a;
	if (op == OP_FIRST_KNOWN && step_is_missing(program, a))
		return b;
	return -1;
}

static int apply(struct program *program, enum op op, int a, int b, int c)
{
	struct step step = { op, { a, b, c }, .constant = NAN, .operand = -1 };
	int settled = short_cut(program, op, a, b, c);
	const struct step *steps = program->steps;
	bool constant = true;

	if (settled >= 0)
		return settled;
	for (size_t i = 0; i < ARRAY_SIZE(step.args); i++) {
		const struct step *arg = &steps[step.args[i]];

		if (arg->op == OP_MISSING)
			return step.args[i];
		constant &= arg->op == OP_CONSTANT;
		step.traits |= arg->traits;
		if (step.operand < 0)
			step.operand = arg->operand;
	}
	if (constant)
		return program_constant(program,
					op_evaluate(op, steps[a].constant, steps[b].constant, NAN));
	step.degree = degree_of(op, steps[a].degree, steps[b].degree, steps[c].degree);
	return add_step(program, step);
}

int program_apply(struct program *program, enum op op, int a, int b)
{
	return apply(program, op, a, b, STEP_UNKNOWN);
}

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void visit(struct program *program, const int *steps, int nr, struct indices *set)
{
	for (int i = 0; i < nr; i++) {
		if (program->steps[steps[i]].visit != program->visit)
			indices_add(set, steps[i]);
		program->steps[steps[i]].visit = program->visit;
	}
}

void program_reach(struct program *program, const int *roots, int nr, struct indices *set)
{
	program->visit++;
	set->nr = 0;
	visit(program, roots, nr, set);
	for (int i = 0; i < set->nr; i++)
		visit(program, program->steps[set->list[i]].args, 3, set);
	if (set->nr)
		qsort(set->list, set->nr, sizeof(*set->list), ascending);
}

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
	return b < 0 ? -1 : program_apply(parser->program, function->op, a, b);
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
	struct program *program = parser->program;
	int step;

	if (!accept(parser, '-'))
		return parse_primary(parser);
	step = descend(parser, parse_signed);
	if (step < 0)
		return -1;
	return program_apply(program, OP_MULTIPLY, program_constant(program, -1), step);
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
		left = right < 0 ? -1 : program_apply(parser->program, infix->op, left, right);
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
	return otherwise < 0 ? -1 : apply(parser->program, OP_CHOOSE, then, otherwise, condition);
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

struct collector {
	struct resolver resolver;
	struct names *names;	/* or NULL */
};

static int collect(struct resolver *resolver, enum query query, const char *name, int column,
		   struct reason *why)
{
	struct names *names = container_of(resolver, struct collector, resolver)->names;

	(void)column;
	(void)why;
	if (names && query == QUERY_VALUE)
		names_add(names, name);
	return STEP_UNKNOWN;
}

bool expr_names(const char *text, struct names *names, struct expr_error *error)
{
	struct collector collector = { { collect }, names };
	struct program program;
	int step;

	program_init(&program);
	step = expr_compile(&program, text, &collector.resolver, error);
	program_free(&program);
	return step >= 0;
}

bool expr_check(const char *text, struct expr_error *error)
{
	return expr_names(text, NULL, error);
}
