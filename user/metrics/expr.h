/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The language of formulas, which is that of MetricExpr in perf's pmu-events.
 * Documentation/metrics.rst describes it for users. From the loosest operator:
 *
 *	A if C else B	|	^	&	< >	+ -	* / %	-A
 *
 * A formula is compiled into steps, each of which computes one value from those of earlier steps.
 * Constants are folded on the way. An unknown value is NAN, and so is all that depends on it.
 */
#ifndef PSTAT_METRICS_EXPR_H
#define PSTAT_METRICS_EXPR_H

#include <math.h>

#include "util/names.h"

#define MAX_EXPR_LENGTH	8192	/* bytes */
#define MAX_EXPR_DEPTH	64	/* of parentheses, calls, signs and else branches */
#define MAX_STEPS	(256 * 1024)

enum op {
	OP_CONSTANT,
	OP_OPERAND,	/* its value comes from outside, as a count does */
	OP_MISSING,	/* it names what the plan lacks, and so can have no value */
	OP_ADD,		/* from here on, they take arguments */
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_RATIO,	/* d_ratio() */
	OP_MIN,
	OP_MAX,
	OP_FIRST_KNOWN,
	OP_LESS,
	OP_GREATER,
	OP_AND,
	OP_XOR,
	OP_OR,
	OP_CHOOSE,	/* a if c else b */
};

/*
 * If all counts were to grow by a factor k, a step's value would grow by k to the power of
 * its degree. So a ratio of counts has degree 0, and a count or a rate has 1.
 */
#define DEGREE_NONE	100	/* there is no such power, as for "cycles + 1" */
#define DEGREE_ANY	101	/* the constant zero */

struct step {
	enum op op;
	int args[3];		/* earlier steps; STEP_UNKNOWN where @op takes none */
	double constant;	/* NAN unless it is OP_CONSTANT */
	int degree;
	unsigned int traits;	/* of all its operands together; the caller gives them a meaning */
	int operand;		/* the number of the leftmost operand that has one, or -1 */
	/* Of OP_MISSING: */
	int name;		/* index into program.missing */
	int column;
	u64 visit;		/* private */
};

struct program {
	struct step *steps;
	int nr;
	struct names missing;
	bool full;		/* MAX_STEPS was reached, and later results mean nothing */
	/* private */
	u64 visit;
};

/* Every program begins with this step, the constant NAN. */
#define STEP_UNKNOWN	0

void program_init(struct program *program);
void program_free(struct program *program);

/* Each of these returns a step, which may be one that was already there. */
int program_constant(struct program *program, double value);
int program_operand(struct program *program, int operand, int degree, unsigned int traits);
int program_missing(struct program *program, const char *name, int column);
int program_apply(struct program *program, enum op op, int a, int b);

static inline bool step_is_missing(const struct program *program, int step)
{
	return program->steps[step].op == OP_MISSING;
}

/* A list of indices. Starts as all zero. */
struct indices {
	int *list;
	int nr;
};

void indices_add(struct indices *indices, int index);

/*
 * Make @set hold the @nr @roots and every step that they are computed from. They are in
 * ascending order, which is one to compute them in.
 */
void program_reach(struct program *program, const int *roots, int nr, struct indices *set);

/* @result is 0 or 1, unless @a or @b is unknown. */
static inline double truth_of(bool result, double a, double b)
{
	return isunordered(a, b) ? NAN : (double)result;
}

static inline bool is_true(double value)
{
	return islessgreater(value, 0);
}

static inline double op_evaluate(enum op op, double a, double b, double c)
{
	switch (op) {
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b == 0 ? NAN : a / b;
	case OP_REMAINDER:
		return fmod(trunc(a), trunc(b));
	case OP_RATIO:
		return b == 0 && !isnan(a) ? 0 : a / b;
	case OP_MIN:
		return isnan(a) || a < b ? a : b;
	case OP_MAX:
		return isnan(a) || a > b ? a : b;
	case OP_FIRST_KNOWN:
		return isnan(a) ? b : a;
	case OP_LESS:
		return truth_of(a < b, a, b);
	case OP_GREATER:
		return truth_of(a > b, a, b);
	case OP_AND:
		return a == 0 || b == 0 ? 0 : truth_of(true, a, b);
	case OP_XOR:
		return truth_of((a == 0) != (b == 0), a, b);
	case OP_OR:
		return is_true(a) || is_true(b) ? 1 : truth_of(false, a, b);
	case OP_CHOOSE:
		return isnan(c) ? c : c == 0 ? b : a;
	default:
		return NAN;
	}
}

/* What a formula wants to know of a name. */
enum query {
	QUERY_VALUE,		/* NAME */
	QUERY_CONSTANT,		/* #NAME */
	QUERY_HAS_EVENT,	/* the rest are functions of the same name */
	QUERY_SOURCE_COUNT,
	QUERY_AGGR_NR,
	QUERY_ENABLED_NS,
	QUERY_STRCMP_CPUID_STR,
};

struct expr_error {
	int column;		/* from 1, in bytes */
	struct reason why;
};

struct resolver {
	/*
	 * Returns the step for @name, which has '/' for '@' and no backslashes, or -1 with
	 * the cause in @why. A name that is merely absent gives program_missing().
	 */
	int (*resolve)(struct resolver *resolver, enum query query, const char *name, int column,
		       struct reason *why);
};

/* Returns the step that has the value of @text, or -1 with @error. */
int expr_compile(struct program *program, const char *text, struct resolver *resolver,
		 struct expr_error *error);

/* Whether @text is well formed, whatever its names mean. If not, sets @error. */
bool expr_check(const char *text, struct expr_error *error);
/* The same, and add each name whose value it takes to @names, spelt as a resolver gets it. */
bool expr_names(const char *text, struct names *names, struct expr_error *error);

/* Whether @word is part of the language, and so can name nothing. */
bool expr_is_reserved(const char *word);

#endif
