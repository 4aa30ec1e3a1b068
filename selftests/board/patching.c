// SPDX-License-Identifier: GPL-2.0
/* Reaching into the booting kernel: its unexported symbols, its functions and its CPU features. */
#include <linux/kprobes.h>
#include <linux/stop_machine.h>

#include "cpu.h"

#define JMP_REL32	0xe9

struct jump {
	u8 opcode;
	s32 distance;
} __packed;

static unsigned long (*lookup)(const char *name);
static u32 *forced_features;

/* A kprobe tells the address of the one function that tells all others. */
int symbols_init(void)
{
	struct kprobe probe = { .symbol_name = "kallsyms_lookup_name", .flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&probe);

	if (err)
		return err;
	lookup = (void *)probe.addr;
	unregister_kprobe(&probe);
	forced_features = find_symbol("cpu_caps_set");
	return forced_features ? 0 : -ENOENT;
}

void *find_symbol(const char *name)
{
	void *address = (void *)lookup(name);

	if (!address)
		pr_err("the kernel has no %s\n", name);
	return address;
}

int call_init(const char *name)
{
	initcall_t init = find_symbol(name);

	return init ? init() : -ENOENT;
}

/* It holds for CPUs that come online later too. The tests that were patched at boot stay false. */
void force_feature(unsigned int feature)
{
	unsigned int cpu;

	forced_features[feature / 32] |= BIT(feature % 32);
	set_cpu_cap(&boot_cpu_data, feature);
	for_each_online_cpu(cpu)
		set_cpu_cap(&cpu_data(cpu), feature);
}

static int put_jump(void *data)
{
	void **ends = data;
	struct jump *jump = ends[0];

	*jump = (struct jump) { JMP_REL32, ends[1] - (void *)(jump + 1) };
	return 0;
}

/* Put a jump to @replacement in the place of the first instruction of @function. */
int divert(void *function, void *replacement)
{
	void *ends[] = { function, replacement };

	return function ? stop_machine(put_jump, ends, NULL) : -ENOENT;
}
