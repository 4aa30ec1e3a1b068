// SPDX-License-Identifier: GPL-2.0
/*
 * A core's counters, whoever made it. Each counts its event's rate times the time, and is brought
 * up to date only when something asks. A timer stands in for the interrupt of an overflow.
 */
#include <linux/sched/smt.h>

#include <asm/irq_regs.h>
#include <asm/nmi.h>

#include "cpu.h"

/* Of every four events, three happen in user mode. */
#define USER_PARTS	3
#define KERNEL_PARTS	1
/* Whole events in: ns x events per ms x percent x parts x halves of a core. */
#define DIVISOR		(NSEC_PER_MSEC * 100 * (USER_PARTS + KERNEL_PARTS) * 2)

/* No timer is set for an overflow that is further off. */
#define HORIZON_NS	(1000 * NSEC_PER_SEC)
/* A counter that only counts starts further than this from its overflow. */
#define LONGEST_PERIOD	BIT_ULL(30)
/* How often the timer looks where the rate may change unannounced, and how often at most. */
#define POLL_NS		(100 * NSEC_PER_USEC)
#define SHORTEST_NS	(10 * NSEC_PER_USEC)

#define for_each_counting(index, core) for_each_set_bit(index, &(core)->counting, NR_COUNTERS)

struct core __percpu *cores;
static nmi_handler_t handle_overflow;

/* The entry for an event, or the empty one that ends the table. */
struct rate *core_find_rate(struct core *core, u64 config, u64 config1)
{
	struct rate *rate = core->rates;

	while (rate->config && (rate->config != config || rate->config1 != config1))
		rate++;
	return rate;
}

static u64 event_of(const struct counter *counter)
{
	return counter->selection.config & ~ANY_THREAD;
}

static void load_rate(struct core *core, struct counter *counter)
{
	const struct selection *selection = &counter->selection;
	const struct rate *rate = core_find_rate(core, event_of(counter), selection->config1);
	bool whole = rate->whole || selection->config & ANY_THREAD || !core->smt;
	unsigned int parts = (selection->user * USER_PARTS + selection->kernel * KERNEL_PARTS) << whole;

	counter->per_ms = rate->per_ms;
	counter->factor = (u64)core->speed * parts;
	counter->steady = counter->per_ms * counter->factor;
	counter->varies = tasks_vary(event_of(counter));
	for (int phase = 0; phase < NR_PHASES; phase++)
		counter->burst[phase] = rate->burst_per_ms[phase] * 100 * parts;
}

/* The counts are brought up to date at each switch, so all since then is the running task's. */
static u64 present_rate(const struct core *core, const struct counter *counter)
{
	if (!counter->varies)
		return counter->steady;
	return tasks_rate(event_of(counter), core->user_ip, counter->per_ms) * counter->factor;
}

static void add(struct core *core, struct counter *counter, u64 count)
{
	if (((counter->value & COUNTER_MASK) + count) >> COUNTER_BITS && counter->selection.interrupts)
		__set_bit(counter - core->counters, &core->overflowed);
	counter->value += count;
}

static void count(struct core *core, struct counter *counter, u64 ns, u64 rate)
{
	u64 whole = mul_u64_u64_div_u64(ns, rate, DIVISOR);
	/* Both products may wrap, but their difference is small. */
	u64 rest = ns * rate - whole * DIVISOR + counter->fraction;

	add(core, counter, whole + rest / DIVISOR);
	counter->fraction = rest % DIVISOR;
}

static noinline void count_bursts(struct core *core, struct counter *counter)
{
	u64 ns[NR_PHASES];

	bursts_between(counter->since, model_now(), ns);
	for (int phase = 0; phase < NR_PHASES; phase++)
		count(core, counter, ns[phase], counter->burst[phase]);
}

static void catch_up(struct core *core, unsigned int index)
{
	struct counter *counter = &core->counters[index];
	s64 ns = model_now() - counter->since;

	if (ns <= 0)
		return;
	if (core->counting & BIT(index)) {
		if (READ_ONCE(nr_bursts))
			count_bursts(core, counter);
		count(core, counter, ns, present_rate(core, counter));
	}
	counter->since += ns;
}

/* Bring every counter up to the present. */
void core_catch_up(struct core *core)
{
	unsigned int index;

	local_clock();
	for_each_counting(index, core)
		catch_up(core, index);
}

/* How long the timer can leave a counter alone. */
static u64 time_to_look(const struct core *core, unsigned int index)
{
	const struct counter *counter = &core->counters[index];
	u64 left = BIT_ULL(COUNTER_BITS) - (counter->value & COUNTER_MASK), rate;
	u64 most = HORIZON_NS;

	if (core->overflowed & BIT(index))
		return 0;
	/* To look just when an overflow is due would favour the code with the higher rate. */
	if (counter->varies & VARIES_BY_CODE)
		return POLL_NS;
	if (!counter->selection.interrupts)
		return most;
	if (left < LONGEST_PERIOD && (counter->varies || READ_ONCE(nr_bursts)))
		most = POLL_NS;
	rate = present_rate(core, counter);
	if (mul_u64_u64_div_u64(most, rate, DIVISOR) < left)
		return most;
	return mul_u64_u64_div_u64(left, DIVISOR, rate) + 1;
}

/* The counter is up to date. A timer that comes too early does no harm. */
static void set_timer(struct core *core, unsigned int index)
{
	u64 ns = core->counting & BIT(index) ? time_to_look(core, index) : HORIZON_NS;

	if (ns >= HORIZON_NS || model_now() + ns >= core->timer_due)
		return;
	core->timer_due = model_now() + ns;
	hrtimer_start(&core->timer, max_t(u64, ns, SHORTEST_NS), HRTIMER_MODE_REL_PINNED_HARD);
}

static enum hrtimer_restart look(struct hrtimer *timer)
{
	struct core *core = container_of(timer, struct core, timer);
	struct pt_regs *regs = get_irq_regs();
	unsigned int index;

	core->timer_due = U64_MAX;
	/* The timer of a CPU that goes offline moves to another. */
	if (core != this_cpu_ptr(cores) || !regs)
		return HRTIMER_NORESTART;

	core->user_ip = user_mode(regs) ? instruction_pointer(regs) : 0;
	core_catch_up(core);
	/* The handler has stopped the counters, and AMD's would clear an overflow that came meanwhile. */
	hold_clock();
	if (core->overflowed & core->counting)
		handle_overflow(NMI_LOCAL, regs);
	release_clock();
	for_each_counting(index, core) {
		catch_up(core, index);
		set_timer(core, index);
	}
	return HRTIMER_NORESTART;
}

void core_select(struct core *core, unsigned int index, const struct selection *selection)
{
	struct counter *counter = &core->counters[index];
	bool on = selection->user || selection->kernel;

	catch_up(core, index);
	__assign_bit(index, &core->counting, on);
	if (!on)
		return;
	counter->selection = *selection;
	load_rate(core, counter);
	set_timer(core, index);
}

u64 core_read(struct core *core, unsigned int index)
{
	catch_up(core, index);
	return core->counters[index].value;
}

void core_write(struct core *core, unsigned int index, u64 value)
{
	catch_up(core, index);
	core->counters[index].value = value & COUNTER_MASK;
	/* Silicon would have interrupted by now, and the counter may be passing to another event. */
	__clear_bit(index, &core->overflowed);
	set_timer(core, index);
}

/* The next two follow core_catch_up(), so what has run so far keeps the old rate. */
void core_load_rates(struct core *core)
{
	unsigned int index;

	for_each_counting(index, core) {
		load_rate(core, &core->counters[index]);
		set_timer(core, index);
	}
}

void core_step(struct core *core, u64 config, u64 count)
{
	unsigned int index;

	for_each_counting(index, core) {
		if (core->counters[index].selection.config == config)
			add(core, &core->counters[index], count);
	}
}

/* Give this CPU its model's rates. The registers are the driver's, and stay as they are. */
void core_reset(void *unused)
{
	struct core *core = this_cpu_ptr(cores);
	const struct core_model *model = core->model;
	struct selection always = { .user = true, .kernel = true };

	core_catch_up(core);
	memset(core->rates, 0, sizeof(core->rates));
	for (int i = 0; i < ARRAY_SIZE(model->rates); i++) {
		for (const struct model_rate *rate = model->rates[i]; rate && rate->config; rate++) {
			*core_find_rate(core, rate->config, rate->config1) = (struct rate) {
				.config = rate->config,
				.config1 = rate->config1,
				.per_ms = (u64)rate->per_us * USEC_PER_MSEC,
				.whole = rate->whole,
			};
		}
	}
	for (int i = 0; i < NR_COUNTERS; i++)
		core->counters[i].fraction = 0;
	core->speed = 100;
	core->smt = sched_smt_active();
	core_load_rates(core);

	always.config = model->vendor->cycles;
	core_select(core, APERF, &always);
	always.config = model->vendor->ref_cycles;
	core_select(core, MPERF, &always);
}

/* On a hybrid, the upper half of the CPUs are the small ones. */
int core_init(void)
{
	unsigned int cpu;

	handle_overflow = find_symbol("perf_event_nmi_handler");
	if (!handle_overflow)
		return -ENOENT;
	cores = alloc_percpu(struct core);
	if (!cores)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct core *core = per_cpu_ptr(cores, cpu);
		bool small = board_model->atom && cpu >= DIV_ROUND_UP(nr_cpu_ids, 2);

		core->model = small ? board_model->atom : board_model->core;
		core->timer_due = U64_MAX;
		hrtimer_setup(&core->timer, look, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
	return 0;
}
