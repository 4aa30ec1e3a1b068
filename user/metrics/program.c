// SPDX-License-Identifier: GPL-2.0
/* Adding steps to a program, and folding what is known before any count is. */
#include <stdlib.h>

#include "metrics/program.h"

#define MAX_DEGREE	16

static int add_step(struct program *program, struct step step)
{
	if (program->nr == MAX_STEPS) {
		program->full = true;
		return STEP_UNKNOWN;
	}
	if (program->nr == program->size) {
		program->size = 2 * program->size + 64;
		program->steps = xreallocarray(program->steps, program->size, sizeof(step));
		program->stack = xreallocarray(program->stack, program->size, sizeof(int));
	}
	program->steps[program->nr] = step;
	return program->nr++;
}

static struct step leaf(enum op op)
{
	return (struct step){ .op = op, .args = { -1, -1, -1 }, .constant = NAN, .operand = -1 };
}

void program_init(struct program *program)
{
	*program = (struct program){};
	program_constant(program, NAN);
}

void program_free(struct program *program)
{
	free(program->steps);
	free(program->stack);
	names_free(&program->missing);
	*program = (struct program){};
}

int program_constant(struct program *program, double value)
{
	struct step step = leaf(OP_CONSTANT);

	step.constant = value;
	step.degree = value == 0 ? DEGREE_ANY : 0;
	return add_step(program, step);
}

int program_operand(struct program *program, int operand, int degree, unsigned int traits)
{
	struct step step = leaf(OP_OPERAND);

	step.operand = operand;
	step.degree = degree;
	step.traits = traits;
	return add_step(program, step);
}

int program_missing(struct program *program, const char *name, int column)
{
	struct step step = leaf(OP_MISSING);

	step.name = program->full ? 0 : names_add(&program->missing, name);
	step.column = column;
	return add_step(program, step);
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

/* NAN unless @step is a constant. */
static double constant_of(const struct program *program, int step)
{
	return step < 0 ? NAN : program->steps[step].constant;
}

/*
 * The result where one argument settles it, or -1. The other is then dead: its events
 * are not opened, and need not exist.
 */
static int short_cut(struct program *program, enum op op, int a, int b, int c)
{
	double x = constant_of(program, a), y = constant_of(program, b);
	double z = constant_of(program, c);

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

int program_apply(struct program *program, enum op op, int a, int b, int c)
{
	struct step step = { .op = op, .args = { a, b, c }, .constant = NAN, .operand = -1 };
	int degrees[] = { DEGREE_ANY, DEGREE_ANY, DEGREE_ANY };
	int settled = short_cut(program, op, a, b, c);
	bool constant = true;

	if (settled >= 0)
		return settled;
	for (size_t i = 0; i < ARRAY_SIZE(step.args) && step.args[i] >= 0; i++) {
		const struct step *arg = &program->steps[step.args[i]];

		if (arg->op == OP_MISSING)
			return step.args[i];
		constant &= arg->op == OP_CONSTANT;
		degrees[i] = arg->degree;
		step.traits |= arg->traits;
		if (step.operand < 0)
			step.operand = arg->operand;
	}
	if (constant)
		return program_constant(program, op_evaluate(op, constant_of(program, a),
							     constant_of(program, b), NAN));
	step.degree = degree_of(op, degrees[0], degrees[1], degrees[2]);
	return add_step(program, step);
}

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void visit(struct program *program, int step, int *nr)
{
	if (step < 0 || program->steps[step].visit == program->visit)
		return;
	program->steps[step].visit = program->visit;
	program->stack[(*nr)++] = step;
}

void program_reach(struct program *program, const int *roots, int nr, struct indices *set)
{
	int found = 0;

	program->visit++;
	for (int i = 0; i < nr; i++)
		visit(program, roots[i], &found);
	for (int next = 0; next < found; next++)
		for (size_t i = 0; i < ARRAY_SIZE(program->steps->args); i++)
			visit(program, program->steps[program->stack[next]].args[i], &found);
	set->list = xreallocarray(set->list, found, sizeof(*set->list));
	set->nr = found;
	for (int i = 0; i < found; i++)
		set->list[i] = program->stack[i];
	qsort(set->list, found, sizeof(*set->list), ascending);
}
