/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiled formulas: steps that each compute one value from those of earlier steps.
 * Constants are folded as steps are added. An unknown value is NAN, and so is all
 * that depends on it.
 */
#ifndef PSTAT_METRICS_PROGRAM_H
#define PSTAT_METRICS_PROGRAM_H

#include <math.h>

#include "util/names.h"

#define MAX_STEPS	(256 * 1024)

enum op {
	OP_CONSTANT,
	OP_OPERAND,	/* its value comes from outside, as a count does */
	OP_MISSING,	/* it names what the run lacks, and so can have no value */
	OP_NEGATE,
	OP_ADD,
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
	int args[3];		/* earlier steps, or -1 */
	double constant;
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
	int *stack;
	int size;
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
/* Arguments that @op does not take are -1. */
int program_apply(struct program *program, enum op op, int a, int b, int c);

static inline bool step_is_missing(const struct program *program, int step)
{
	return program->steps[step].op == OP_MISSING;
}

/* A list of indices. Starts as all zero. */
struct indices {
	int *list;
	int nr;
};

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
	case OP_NEGATE:
		return -a;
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

#endif
