// SPDX-License-Identifier: GPL-2.0
/* Formulas: the grammar, unknown values, folding, limits, and the column of each error. */
#include "kselftest_harness.h"
#include "util/buffer.h"
#include "metrics/expr.h"

#define NR_NAMES	4

/* The names a to d are operands, #on and #off constants, and all else is missing. */
static struct program program;
static char last_name[64];

static int resolve(struct resolver *resolver, enum query query, const char *name, int column,
		   struct reason *why)
{
	bool known = *name >= 'a' && *name < 'a' + NR_NAMES && !name[1];

	snprintf(last_name, sizeof(last_name), "%s", name);
	if (query == QUERY_CONSTANT || query == QUERY_HAS_EVENT)
		return program_constant(&program, known || !strcmp(name, "on"));
	return known ? program_operand(&program, *name - 'a', 1, BIT(*name - 'a')) :
		       program_missing(&program, name, column);
}

static struct expr_error error;

static int compile(const char *text)
{
	program_free(&program);
	program_init(&program);
	return expr_compile(&program, text, &(struct resolver){ resolve }, &error);
}

static double value_at(int index, const double *operands)
{
	const struct step *step = &program.steps[index];

	if (step->op == OP_OPERAND)
		return operands[step->operand];
	if (step->op == OP_CONSTANT)
		return step->constant;
	return op_evaluate(step->op, value_at(step->args[0], operands),
			   value_at(step->args[1], operands), value_at(step->args[2], operands));
}

static bool same(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

TEST(values)
{
	static const double operands[NR_NAMES] = { 12, 5, 0, NAN };
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "1e9", 1e9 }, { ".5", 0.5 }, { "6e-5", 6e-5 }, { "3.", 3 }, { " 1\t+\n2 ", 3 },
		{ "a + b * 2", 22 }, { "(a + b) * 2", 34 }, { "a - b - 2", 5 }, { "a / 2 / 3", 2 },
		{ "-a * -b", 60 }, { "a--b", 17 }, { "a % b", 2 }, { "12.9 % 5.9", 2 },
		{ "a > b + 7", 0 }, { "b < a", 1 }, { "a > b & b > a", 0 }, { "a & b", 1 },
		{ "1 | 1 ^ 1", 1 }, { "1 ^ 1 & 0", 1 }, { "a ^ b", 0 }, { "c | b", 1 },
		{ "1 + 1 if c else 2 + 2", 4 }, { "1 if c else 2 if b else 3", 2 },
		{ "1 if a else 2 if c else 3", 1 }, { "min(a, b)", 5 }, { "max(a, b)", 12 },
		{ "a / c", NAN }, { "1 / (a / c)", NAN }, { "d_ratio(a, c)", 0 },
		{ "d_ratio(a, 4)", 3 }, { "a % c", NAN }, { "NaN", NAN },
		/* What is unknown decides nothing, and cannot pass for zero. */
		{ "d + 1", NAN }, { "d * 0", NAN }, { "min(a, d)", NAN }, { "min(d, a)", NAN },
		{ "max(a, d)", NAN }, { "max(d, a)", NAN }, { "d > 1", NAN }, { "1 < d", NAN },
		{ "d_ratio(d, c)", NAN }, { "d_ratio(a, d)", NAN }, { "a if d else b", NAN },
		{ "d & a", NAN }, { "d | c", NAN }, { "d ^ a", NAN },
		{ "d & c", 0 }, { "d | a", 1 }, { "a if b else d", 12 },
		{ "first_known(d, b)", 5 }, { "first_known(a, b)", 12 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int step = compile(cases[i].text);

		EXPECT_TRUE(step >= 0 && same(cases[i].value, value_at(step, operands)))
			TH_LOG("%s", cases[i].text);
	}
}

TEST(names)
{
	static const char * const cases[][2] = {
		{ "LLC\\-load\\-misses", "LLC-load-misses" }, { "0x410fd493", "0x410fd493" },
		{ "1_ports_util", "1_ports_util" }, { "cycles:k", "cycles:k" }, { "iffy", "iffy" },
		{ "cpu@UOPS_EXECUTED.CORE\\,cmask\\=2@k", "cpu/UOPS_EXECUTED.CORE,cmask=2/k" },
		{ "cpu@UOPS_EXECUTED.CORE,cmask\\=2@", "cpu/UOPS_EXECUTED.CORE,cmask=2/" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_LE(0, compile(cases[i][0]));
		EXPECT_STREQ(cases[i][1], last_name);
	}
}

/* A step's traits tell which of the operands it is made of. */
TEST(dead_branches_need_no_events)
{
	static const struct {
		const char *text;
		int operands;	/* -1: it is missing one */
	} cases[] = {
		{ "a if #on else absent", 1 }, { "absent if #off else b", 2 },
		{ "a if 2 * #on > 1 & has_event(b) else c", 1 },
		{ "absent if has_event(absent) else c", 4 },
		{ "#off & absent", 0 }, { "a | #on", 0 }, { "first_known(absent, b)", 2 },
		{ "a if b else c", 7 }, { "a if b else absent", -1 }, { "0 * absent", -1 },
	};
	int step, operands;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		step = compile(cases[i].text);
		ASSERT_LE(0, step);
		operands = step_is_missing(&program, step) ? -1 : (int)program.steps[step].traits;
		EXPECT_EQ(cases[i].operands, operands)
			TH_LOG("%s", cases[i].text);
	}
	step = compile("2 * (3 + min(4, 5)) if #on else a");
	EXPECT_TRUE(program.steps[step].op == OP_CONSTANT && program.steps[step].constant == 14);
	step = compile("a + 2 * absent");
	EXPECT_EQ(9, program.steps[step].column);
}

TEST(ratios_are_told_from_amounts)
{
	static const char * const ratios[] = {
		"a / b", "1 - 4 * a / (b + c)", "min(a, b) / (c - (d if a / b > 2 else 0))",
		"a * a / b / c",
	};
	static const char * const amounts[] = {
		"a", "a * b / c", "a / (b + 1)", "a / b if c > 9 else 0",
	};

	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		int step = compile(ratios[i]);

		EXPECT_EQ(0, program.steps[step].degree);
		step = compile(amounts[i]);
		EXPECT_NE(0, program.steps[step].degree);
	}
}

TEST(errors_have_their_column)
{
	static const struct {
		const char *text;
		int column;
	} cases[] = {
		{ "", 1 }, { "a +", 4 }, { "a + * b", 5 }, { "(a", 3 }, { "a)", 2 }, { "a b", 3 },
		{ "a <= b", 4 }, { "a == b", 3 }, { "!a", 1 }, { "a if b", 7 }, { "a else b", 3 },
		{ "if", 1 }, { "min(a)", 6 }, { "min a", 5 }, { "min(a, b, c)", 9 },
		{ "2 * sqrt(a)", 5 },
		{ "has_event(a + b)", 13 }, { "a\\+b", 2 }, { "#", 2 }, { "1 + 1e999", 5 },
		{ "a \xc3\xa9", 3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-1, compile(cases[i].text));
		EXPECT_EQ(cases[i].column, error.column) TH_LOG("%s", cases[i].text);
	}
}

static int compile_repeated(const char *before, int times, const char *after)
{
	struct buf text = {};
	int step;

	for (int i = 0; i < times; i++)
		buf_text(&text, before);
	buf_char(&text, 'a');
	for (int i = 0; i < times; i++)
		buf_text(&text, after);
	step = compile(buf_string(&text));
	buf_free(&text);
	return step;
}

TEST(limits)
{
	static const char * const nestings[][2] = {
		{ "(", ")" }, { "-", "" }, { "min(1,", ")" }, { "1 if b else ", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(nestings); i++) {
		EXPECT_LE(0, compile_repeated(nestings[i][0], MAX_EXPR_DEPTH, nestings[i][1]));
		EXPECT_EQ(-1, compile_repeated(nestings[i][0], MAX_EXPR_DEPTH + 1, nestings[i][1]));
		EXPECT_NE(NULL, strstr(error.why.text, "limit is 64 levels"));
	}
	EXPECT_LE(0, compile_repeated("a+", MAX_EXPR_LENGTH / 2 - 1, ""));
	EXPECT_LE(0, compile_repeated(" ", MAX_EXPR_LENGTH - 1, ""));
	EXPECT_EQ(-1, compile_repeated(" ", MAX_EXPR_LENGTH, ""));
	EXPECT_NE(NULL, strstr(error.why.text, "limit is 8192 bytes"));
}

/* One formula twice: with names, and with each name's value in its place. */
static void draw_formula(struct buf texts[2], const double *operands, int depth,
			 unsigned short *seed)
{
	static const char * const shapes[] = {
		"(~ + ~)", "(~ - ~)", "(~ * ~)", "(~ / ~)", "(~ % ~)", "(~ < ~)", "(~ > ~)",
		"(~ & ~)", "(~ | ~)", "(~ ^ ~)", "-~", "(~ if ~ else ~)", "min(~, ~)", "max(~, ~)",
		"d_ratio(~, ~)", "first_known(~, ~)", "0", "3", "NaN",
	};
	int name = (int)(nrand48(seed) % NR_NAMES);

	if (!depth) {
		buf_char(&texts[0], (char)('a' + name));
		buf_printf(&texts[1], isnan(operands[name]) ? "NaN" : "%.0f", operands[name]);
		return;
	}
	for (const char *c = shapes[nrand48(seed) % ARRAY_SIZE(shapes)]; *c; c++) {
		if (*c == '~') {
			draw_formula(texts, operands, (int)(nrand48(seed) % depth), seed);
		} else {
			buf_char(&texts[0], *c);
			buf_char(&texts[1], *c);
		}
	}
}

TEST(folding_changes_no_value)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int known = 0;

	for (int round = 0; round < 5000; round++) {
		double operands[NR_NAMES] = { 0, NAN, (double)(nrand48(seed) % 9), 7 }, value;
		struct buf texts[2] = {};
		int step;

		draw_formula(texts, operands, 6, seed);
		step = compile(buf_string(&texts[0]));
		ASSERT_LE(0, step);
		value = value_at(step, operands);
		step = compile(buf_string(&texts[1]));
		ASSERT_EQ(OP_CONSTANT, program.steps[step].op);
		ASSERT_TRUE(same(value, program.steps[step].constant)) TH_LOG("%s", texts[1].data);
		known += !isnan(value);
		buf_free(&texts[0]);
		buf_free(&texts[1]);
	}
	EXPECT_LT(1000, known);
}

TEST_HARNESS_MAIN
