/* SPDX-License-Identifier: GPL-2.0 */
/* From a sample's registers and its copy of the stack to the callers, by call frame information. */
#ifndef PSTAT_SYMBOLS_UNWIND_H
#define PSTAT_SYMBOLS_UNWIND_H

#include "symbols/binary.h"

/* Registers go by their numbers in DWARF, and the masks are for perf's sample_regs_user. */
#ifdef __aarch64__
#define REGISTER_FP	29
#define REGISTER_SP	31
#define REGISTER_PC	32
#define SAMPLED_REGISTERS	UINT64_C(0x1ffffffff)
#define SAMPLED_SP		(UINT64_C(1) << 31)
#else
#define REGISTER_FP	6
#define REGISTER_SP	7
#define REGISTER_PC	16
#ifdef __x86_64__
#define SAMPLED_REGISTERS	UINT64_C(0xff01ff)
#define SAMPLED_SP		(UINT64_C(1) << 7)
#else
/* There is only the kernel's chain of callers. */
#define SAMPLED_REGISTERS	UINT64_C(0)
#define SAMPLED_SP		UINT64_C(0)
#endif
#endif
#define NR_REGISTERS	(REGISTER_PC + 1)

struct unwinding {
	u64 registers[NR_REGISTERS];
	bool interrupted;	/* its PC is of an instruction that has not run, and no return address */
	/* private */
	u64 base;
	const char *stack;
	size_t size;
};

/* @sampled are the SAMPLED_REGISTERS, and @stack is a copy of what their SP points to. */
void unwind_begin(struct unwinding *unwinding, const u64 *sampled, const void *stack, size_t size);

/* The same for a thread of which only these two are known. Its other registers are zero. */
void unwind_begin_at(struct unwinding *unwinding, u64 pc, u64 sp, const void *stack, size_t size);
/* Set the frame pointer to the first words above SP that look like a frame record, if any do. */
void unwind_find_frame_record(struct unwinding *unwinding, bool (*is_code)(u64 address, const void *arg),
			      const void *arg);

/* A binary's call frame information. Starts as all zero. */
struct cfi {
	bool is_read;
	Elf *elf;
	Dwarf *dwarf;
	struct Dwarf_CFI_s *tables[2];	/* .eh_frame and .debug_frame */
};

void cfi_free(struct cfi *cfi);

/* How to get to the caller from one address. */
struct unwind_rule;

/* To be freed; NULL if there is none. */
struct unwind_rule *unwind_find_rule(struct cfi *cfi, const struct binary *binary, u64 address);
/* Whether the frame pointer is this frame's own there. Without a @rule, it is taken to be. */
bool unwind_has_frame_pointer(const struct unwind_rule *rule);

enum unwound {
	UNWOUND_CALLER,
	UNWOUND_OUTERMOST,
	UNWOUND_FAILED,		/* mostly because the copy of the stack has ended */
};

/* Without a @rule, it follows the frame pointer. */
enum unwound unwind_step(struct unwinding *unwinding, const struct unwind_rule *rule);

#endif
