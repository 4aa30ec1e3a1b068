// SPDX-License-Identifier: GPL-2.0
/*
 * libdw runs a function's whole CFI program for each address that it is asked about. What it
 * answers is kept here as a rule, with which a step takes a few loads.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/unwind.h"

#define MAX_OPS		32	/* in one expression */
#define MAX_OPERANDS	8
#define RECORD_ALIGNMENT	16
#define LARGEST_FRAME	(UINT64_C(1) << 20)
#define CFA		NR_REGISTERS

#ifdef __aarch64__
/* Pointer authentication signs a return address in its upper bits. */
#define ADDRESS_MASK	((UINT64_C(1) << 48) - 1)
#define DWARF_NUMBER(n)	(n)
#else
#define ADDRESS_MASK	UINT64_MAX
#define DWARF_NUMBER(n)	((n) < 9 ? "\0\3\2\1\4\5\6\7\20"[n] : (n) - 1)
#endif

struct op {
	unsigned char atom;
	unsigned char reg;	/* of DW_OP_bregx */
	unsigned char ends;	/* with the last of an expression: 1 + the register that it is for */
	int32_t number;
};

/* The expression of the CFA, and then that of each register which the function has saved. */
struct unwind_rule {
	int return_register;
	bool is_outermost, is_signal, has_frame_pointer;
	int nr;
	struct op ops[];
};

void unwind_begin(struct unwinding *unwinding, const u64 *sampled, const void *stack, size_t size)
{
	*unwinding = (struct unwinding){ .interrupted = true, .stack = stack, .size = size };
	for (int i = 0; i < NR_REGISTERS; i++)
		unwinding->registers[(int)DWARF_NUMBER(i)] = sampled[i];
	unwinding->base = unwinding->registers[REGISTER_SP];
}

void unwind_begin_at(struct unwinding *unwinding, u64 pc, u64 sp, const void *stack, size_t size)
{
	*unwinding = (struct unwinding){ .interrupted = true, .base = sp, .stack = stack, .size = size };
	unwinding->registers[REGISTER_SP] = sp;
	unwinding->registers[REGISTER_PC] = pc;
}

static void cfi_read(struct cfi *cfi, const struct binary *binary)
{
	GElf_Shdr header;

	cfi->is_read = true;
	cfi->elf = elf_file_begin(&binary->file);
	if (!cfi->elf)
		return;
	if (elf_find_section(cfi->elf, ".eh_frame", &header) || !elf_nextscn(cfi->elf, NULL))
		cfi->tables[0] = dwarf_getcfi_elf(cfi->elf);
	if (elf_find_section(cfi->elf, ".debug_frame", &header))
		cfi->dwarf = elf_begin_dwarf(cfi->elf);
	cfi->tables[1] = cfi->dwarf ? dwarf_getcfi(cfi->dwarf) : NULL;
	if (!elf_file_is_unchanged(&binary->file)) {
		cfi_free(cfi);
		cfi->is_read = true;
	}
}

void cfi_free(struct cfi *cfi)
{
	if (cfi->tables[0])
		dwarf_cfi_end(cfi->tables[0]);
	dwarf_end(cfi->dwarf);
	elf_end(cfi->elf);
	*cfi = (struct cfi){};
}

/* Each way of naming a register becomes DW_OP_bregx, and each constant DW_OP_consts. */
static struct op compile(const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return (struct op){ DW_OP_bregx, op->atom - DW_OP_breg0, 0, (int32_t)op->number };
	if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
		return (struct op){ DW_OP_bregx, op->number, 0,
				    op->atom == DW_OP_regx ? 0 : (int32_t)op->number2 };
	if (op->atom == DW_OP_call_frame_cfa)
		return (struct op){ .atom = DW_OP_bregx, .reg = CFA };
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return (struct op){ .atom = DW_OP_consts, .number = op->atom - DW_OP_lit0 };
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return (struct op){ .atom = DW_OP_consts, .number = (int32_t)op->number };
	return (struct op){ .atom = op->atom, .number = (int32_t)op->number };
}

/* A register's expression gives the address at which it is saved, unless it says otherwise. */
static void add_expression(struct unwind_rule *rule, int reg, const Dwarf_Op *ops, size_t nr)
{
	bool is_value = reg == CFA || ops[nr - 1].atom == DW_OP_stack_value || ops[nr - 1].atom == DW_OP_regx;

	for (size_t i = 0; i < nr; i++)
		rule->ops[rule->nr++] = compile(&ops[i]);
	if (!is_value)
		rule->ops[rule->nr++] = (struct op){ .atom = DW_OP_deref };
	rule->ops[rule->nr - 1].ends = reg + 1;
}

static bool read_rule(struct unwind_rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	rule->return_register = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
	if (rule->return_register < 0 || rule->return_register >= NR_REGISTERS ||
	    dwarf_frame_cfa(frame, &ops, &nr) || !nr || nr >= MAX_OPS)
		return false;
	add_expression(rule, CFA, ops, nr);
	rule->has_frame_pointer = rule->ops->atom == DW_OP_bregx && rule->ops->reg == REGISTER_FP;
	for (int reg = 0; reg < NR_REGISTERS; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &nr) || nr >= MAX_OPS)
			return false;
		if (nr)
			add_expression(rule, reg, ops, nr);
		/* This is how libdw says "undefined". */
		rule->is_outermost |= reg == rule->return_register && !nr && ops;
#ifdef __aarch64__
		/* Its compilers go by SP even where they keep a frame record. */
		rule->has_frame_pointer |= reg == REGISTER_FP && nr;
#endif
	}
	return true;
}

struct unwind_rule *unwind_find_rule(struct cfi *cfi, const struct binary *binary, u64 address)
{
	struct unwind_rule *rule = NULL;
	Dwarf_Frame *frame;

	if (!cfi->is_read)
		cfi_read(cfi, binary);
	for (size_t i = 0; !rule && i < ARRAY_SIZE(cfi->tables); i++) {
		if (!cfi->tables[i] || dwarf_cfi_addrframe(cfi->tables[i], address, &frame))
			continue;
		rule = xcalloc(1, sizeof(*rule) + sizeof(*rule->ops) * MAX_OPS * (NR_REGISTERS + 1));
		if (read_rule(rule, frame)) {
			rule = xreallocarray(rule, 1, sizeof(*rule) + sizeof(*rule->ops) * rule->nr);
		} else {
			free(rule);
			rule = NULL;
		}
		free(frame);
	}
	return rule;
}

bool unwind_has_frame_pointer(const struct unwind_rule *rule)
{
	return !rule || rule->has_frame_pointer;
}

static bool load(const struct unwinding *unwinding, u64 address, u64 *value)
{
	u64 at = address - unwinding->base;

	if (unwinding->size < sizeof(*value) || at > unwinding->size - sizeof(*value))
		return false;
	memcpy(value, unwinding->stack + at, sizeof(*value));
	return true;
}

/* What a call has left behind lies below its caller's frame, so a record leads upwards. */
void unwind_find_frame_record(struct unwinding *unwinding, bool (*is_code)(u64 address, const void *arg),
			      const void *arg)
{
	u64 next, address;

	for (u64 at = unwinding->registers[REGISTER_SP];
	     load(unwinding, at, &next) && load(unwinding, at + sizeof(u64), &address); at += sizeof(u64)) {
		if (!(at % RECORD_ALIGNMENT) && next > at && next - at < LARGEST_FRAME &&
		    is_code(address & ADDRESS_MASK, arg)) {
			unwinding->registers[REGISTER_FP] = at;
			return;
		}
	}
}

/* Those that compilers, linkers and signal frames use. */
static bool combine(unsigned char atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	}
	return false;
}

/* Run the expression at *@at on the @registers and their CFA, and move past it. False if it has no @value. */
static bool evaluate(const struct unwinding *unwinding, const u64 *registers, const struct op **at, u64 *value)
{
	u64 stack[MAX_OPERANDS + 1] = {}, *top = stack;
	const struct op *op;
	bool sound = true;

	do {
		op = (*at)++;
		if (op->atom == DW_OP_bregx || op->atom == DW_OP_consts) {
			sound &= top < stack + MAX_OPERANDS && op->reg <= CFA;
			if (sound)
				*++top = op->number + (op->atom == DW_OP_bregx ? registers[op->reg] : 0);
		} else if (op->atom == DW_OP_plus_uconst) {
			*top += op->number;
		} else if (op->atom == DW_OP_deref) {
			sound = sound && load(unwinding, *top, top);
		} else if (op->atom != DW_OP_stack_value) {
			sound = sound && top > stack + 1 && combine(op->atom, top - 1, *top);
			top -= sound;
		}
	} while (!op->ends);
	*value = *top;
	return sound;
}

/*
 * In an epilogue, a register that has been restored is still said to be saved, below what was
 * copied. So one that cannot be loaded keeps its value.
 */
static enum unwound follow_rule(struct unwinding *unwinding, const struct unwind_rule *rule)
{
	u64 old[NR_REGISTERS + 1] = {}, *registers = unwinding->registers, value;
	const struct op *op = rule->ops;

	memcpy(old, registers, sizeof(unwinding->registers));
	if (!evaluate(unwinding, old, &op, &old[CFA]))
		return UNWOUND_FAILED;
	registers[REGISTER_SP] = old[CFA];
	while (op < rule->ops + rule->nr) {
		if (evaluate(unwinding, old, &op, &value))
			registers[op[-1].ends - 1] = value;
		else if (op[-1].ends - 1 == rule->return_register)
			return UNWOUND_FAILED;
	}
	registers[REGISTER_PC] = registers[rule->return_register];
	return UNWOUND_CALLER;
}

/* A frame record is the caller's frame pointer, and then the return address. */
static enum unwound follow_frame_pointer(struct unwinding *unwinding)
{
	u64 *registers = unwinding->registers, record = registers[REGISTER_FP];

	registers[REGISTER_SP] = record + 2 * sizeof(u64);
	return load(unwinding, record, &registers[REGISTER_FP]) &&
	       load(unwinding, record + sizeof(u64), &registers[REGISTER_PC]) ? UNWOUND_CALLER : UNWOUND_FAILED;
}

enum unwound unwind_step(struct unwinding *unwinding, const struct unwind_rule *rule)
{
	u64 *registers = unwinding->registers, sp = registers[REGISTER_SP], pc = registers[REGISTER_PC];

	if (rule && rule->is_outermost)
		return UNWOUND_OUTERMOST;
	if ((rule ? follow_rule(unwinding, rule) : follow_frame_pointer(unwinding)) == UNWOUND_FAILED)
		return UNWOUND_FAILED;
	registers[REGISTER_PC] &= ADDRESS_MASK;
	unwinding->interrupted = rule && rule->is_signal;
	if (!registers[REGISTER_PC])
		return UNWOUND_OUTERMOST;
	return unwinding->interrupted || registers[REGISTER_SP] > sp ||
	       (registers[REGISTER_SP] == sp && registers[REGISTER_PC] != pc) ? UNWOUND_CALLER : UNWOUND_FAILED;
}
