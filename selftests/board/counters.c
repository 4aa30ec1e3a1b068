// SPDX-License-Identifier: GPL-2.0
/* Which events fit on a core at once: its fixed and general counters, and its extra MSRs. */
#include <linux/bitops.h>

#include "board.h"

#define FIRST_METRIC	0x8000
#define EVENT_AND_UMASK	0xffff

bool board_is_metric(const struct board_core_model *model, u64 config)
{
	return !(config & 0xff) && config >= FIRST_METRIC &&
	       config < FIRST_METRIC + (model->metrics << 8);
}

static enum board_counter preferred_counter(const struct board_core_model *model, u64 config)
{
	if (!model->vendor->fixed_counters)
		return BOARD_GENERAL;
	if (board_is_metric(model, config))
		return BOARD_METRIC;
	switch (config & ~BOARD_ANY_THREAD) {
	case BOARD_CYCLES:
		return BOARD_FIXED_CYCLES;
	case BOARD_INSTRUCTIONS:
		return BOARD_FIXED_INSTRUCTIONS;
	case BOARD_REF_CYCLES:
		return BOARD_FIXED_REF_CYCLES;
	case BOARD_SLOTS:
		return model->metrics ? BOARD_FIXED_SLOTS : BOARD_GENERAL;
	default:
		return BOARD_GENERAL;
	}
}

static unsigned int allowed_counters(const struct board_core_model *model, u64 config)
{
	for (const struct board_limit *limit = model->limits; limit && limit->counters; limit++) {
		u64 code = config & (limit->last > 0xff ? EVENT_AND_UMASK : 0xff);

		if (code >= limit->first && code <= limit->last)
			return limit->counters;
	}
	return BOARD_ANY_COUNTER;
}

/* Work out, once, what the event that is written as @config and @config1 needs. */
void board_find_needs(struct board_needs *needs, const struct board_core_model *model,
		      u64 config, u64 config1)
{
	*needs = (struct board_needs) {
		.config = config,
		.counter = preferred_counter(model, config),
		.allowed = allowed_counters(model, config),
	};
	for (const struct board_msr_user *user = model->msr_users; user && user->code; user++) {
		if ((config & EVENT_AND_UMASK) != user->code)
			continue;
		needs->msr = user->msr;
		needs->config1 = config1;
		if (user->same_as)
			needs->config = (config & ~EVENT_AND_UMASK) | user->same_as;
	}
}

/* Events share an MSR if they want the same value in it. An offcore event takes either of two. */
static int find_msr(const struct board_usage *usage, const struct board_needs *needs)
{
	int last = needs->msr == BOARD_OFFCORE ? BOARD_OFFCORE_1 : needs->msr;
	int unused = -EAGAIN;

	for (int i = needs->msr; i <= last; i++) {
		if (!usage->msrs[i].users)
			unused = i;
		else if (usage->msrs[i].value == needs->config1)
			return i;
	}
	return unused;
}

/*
 * The sets of allowed counters nest: one counter, the low four, and all. So the
 * events can be placed exactly when no set is wanted by more than it has.
 */
static bool take_general(struct board_usage *usage, unsigned int counters, unsigned int allowed)
{
	unsigned int single = is_power_of_2(allowed) ? allowed : 0;
	bool low = allowed <= BOARD_LOW_COUNTERS;

	if (usage->general >= counters || usage->singles & single || __ffs(allowed) >= counters ||
	    (low && usage->low == hweight8(BOARD_LOW_COUNTERS)))
		return false;
	usage->general++;
	usage->low += low;
	usage->singles |= single;
	return true;
}

/* Take what @needs asks for, on a core with @counters general ones. Returns the counter. */
int board_take_counter(struct board_usage *usage, unsigned int counters,
		       const struct board_needs *needs)
{
	enum board_counter counter = needs->counter;
	int msr = needs->msr ? find_msr(usage, needs) : 0;

	if (counter == BOARD_METRIC)
		return counter;
	if (counter != BOARD_GENERAL && !__test_and_set_bit(counter, &usage->fixed))
		return counter;
	if (counter == BOARD_FIXED_REF_CYCLES || counter == BOARD_FIXED_SLOTS || msr < 0 ||
	    !take_general(usage, counters, needs->allowed))
		return -EAGAIN;
	if (msr) {
		usage->msrs[msr].value = needs->config1;
		usage->msrs[msr].users++;
	}
	return BOARD_GENERAL;
}

void board_put_counter(struct board_usage *usage, enum board_counter counter,
		       const struct board_needs *needs)
{
	if (counter != BOARD_GENERAL) {
		__clear_bit(counter, &usage->fixed);
		return;
	}
	usage->general--;
	usage->low -= needs->allowed <= BOARD_LOW_COUNTERS;
	if (is_power_of_2(needs->allowed))
		usage->singles &= ~needs->allowed;
	if (needs->msr)
		usage->msrs[find_msr(usage, needs)].users--;
}
