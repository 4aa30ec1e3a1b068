// SPDX-License-Identifier: GPL-2.0
/*
 * The memory controllers' free-running counters, as 64-bit totals. Behind a total is
 * either one 32-bit register, which wraps, or a 64-bit one in each controller.
 *
 * One count is one 64-byte line. The totals only grow by what the device is
 * known to have counted: they stand still while it is suspended, dead or
 * removed, and go on from a new baseline when it is back. A register that moves
 * further than the device can, as it does when it is reset, is noted as a jump.
 */
#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/suspend.h>

#include "imc.h"
#include "work.h"

/* 2^32 lines take 5 s on dual-channel DDR4-3200, ten times this period. */
#define POLL_PERIOD	(HZ / 2)

#define LINES_PER_MIB		(SZ_1M / 64)
/* Jiffies are coarse, and can lag on a CPU that has just woken. */
#define SLACK			(HZ / 10)

struct imc_register {
	void __iomem *address;
	u64 last;
	bool lost;			/* it has stopped answering since the baseline */
};

struct imc_counter {
	struct imc_register registers[PSTAT_MAX_CONTROLLERS];
	unsigned long read_at;		/* jiffies */
	u64 total;
};

static struct {
	struct pstat_bridge bridge;	/* as found at load */
	void __iomem *pages[PSTAT_MAX_CONTROLLERS];
	bool wide;			/* the registers have 64 bits */
	u64 max_lines_per_jiffy;
	unsigned long wrap_jiffies;	/* the least time in which 32 bits can wrap */

	struct mutex users_lock;	/* guards users, and starting and stopping poll */
	unsigned int users;
	struct delayed_work poll;

	raw_spinlock_t lock;		/* guards the rest; taken inside perf's raw locks */
	struct imc_counter counters[PSTAT_IMC_COUNTERS];
	bool stale;			/* the last values are no baseline */
	bool suspended;
	bool dead;
	bool removed;
	unsigned int outages;
	unsigned int jumps;
} imc;

static void note_outage(void)
{
	WRITE_ONCE(imc.outages, imc.outages + 1);
}

static void note_jump(void)
{
	WRITE_ONCE(imc.jumps, imc.jumps + 1);
}

/* @max_jiffies is the longest that the counter can go unread and still be trusted. */
static inline void add_lines(struct imc_counter *counter, u64 lines, unsigned long max_jiffies)
{
	unsigned long now = jiffies, elapsed = now - counter->read_at;

	counter->read_at = now;
	counter->total += lines;
	if (lines > (elapsed + SLACK) * imc.max_lines_per_jiffy || elapsed > max_jiffies)
		note_jump();
}

static inline void advance_narrow(struct imc_counter *counter, u32 value)
{
	u32 lines = value - counter->registers[0].last;

	counter->registers[0].last = value;
	add_lines(counter, lines, imc.wrap_jiffies);
}

/*
 * 64 bits never wrap, so a lower value is a reset and all ones are no count. Neither
 * tells how far the register has moved. One that has held no count is merely unused.
 */
static u64 wide_lines(struct imc_register *reg, u64 value)
{
	u64 last = reg->last;

	reg->last = value;
	reg->lost = value == U64_MAX && (reg->lost || (last && last != U64_MAX));
	if (reg->lost || value < last)
		note_jump();
	return value == U64_MAX || value < last ? 0 : value - last;
}

static void advance_wide(struct imc_counter *counter, const u64 *values)
{
	unsigned int i;
	u64 lines = 0;

	for (i = 0; i < imc.bridge.generation->controllers; i++)
		lines += wide_lines(&counter->registers[i], values[i]);
	add_lines(counter, lines, ULONG_MAX);
}

static void set_baseline(struct imc_counter *counter, const u64 *values)
{
	unsigned int i;

	for (i = 0; i < imc.bridge.generation->controllers; i++) {
		counter->registers[i].last = values[i];
		counter->registers[i].lost = false;
	}
	counter->read_at = jiffies;
}

/*
 * Read a counter in each controller, and return whether any of them answers. All ones
 * are no answer. Past the first controller nor is zero, which an unused one may hold.
 */
static bool read_registers(const struct imc_counter *counter, u64 *values)
{
	const struct pstat_generation *generation = imc.bridge.generation;
	u64 all_ones = GENMASK_ULL(generation->width - 1, 0);
	bool answered = false;
	unsigned int i;

	for (i = 0; i < generation->controllers; i++) {
		void __iomem *address = counter->registers[i].address;

		values[i] = imc.wide ? readq(address) : readl(address);
		answered |= values[i] != all_ones && (values[i] || !i);
	}
	return answered;
}

static void update_all(void)
{
	u64 values[PSTAT_IMC_COUNTERS][PSTAT_MAX_CONTROLLERS];
	bool answered = false;
	int i;

	lockdep_assert_held(&imc.lock);

	if (imc.dead || imc.suspended || imc.removed)
		note_outage();
	if (imc.suspended || imc.removed) {
		imc.stale = true;
		return;
	}

	for (i = 0; i < PSTAT_IMC_COUNTERS; i++)
		if (pstat_imc_has(i))
			answered |= read_registers(&imc.counters[i], values[i]);

	imc.dead = !answered;
	if (imc.dead) {
		note_outage();
		imc.stale = true;
		return;
	}

	for (i = 0; i < PSTAT_IMC_COUNTERS; i++) {
		if (!pstat_imc_has(i))
			continue;
		if (imc.stale)
			set_baseline(&imc.counters[i], values[i]);
		else if (imc.wide)
			advance_wide(&imc.counters[i], values[i]);
		else
			advance_narrow(&imc.counters[i], values[i][0]);
	}
	imc.stale = false;
}

/* These two return false, and change nothing, if the counter gives no answer. */
static bool update_narrow(struct imc_counter *counter)
{
	u32 value = readl(counter->registers[0].address);

	if (value == U32_MAX)
		return false;
	advance_narrow(counter, value);
	return true;
}

/* Inlined, its array would cost every read of a 32-bit register a stack canary. */
static noinline bool update_wide(struct imc_counter *counter)
{
	u64 values[PSTAT_MAX_CONTROLLERS];

	if (!read_registers(counter, values))
		return false;
	advance_wide(counter, values);
	return true;
}

/* May be called in any context but NMI, between get and put, for a counter that exists. */
u64 pstat_imc_read(enum pstat_imc_counter which)
{
	struct imc_counter *counter = &imc.counters[which];
	unsigned long flags;
	u64 total;

	raw_spin_lock_irqsave(&imc.lock, flags);
	/* An uncached load is slow, so the other counters are read only when in doubt. */
	if (imc.stale || !(imc.wide ? update_wide(counter) : update_narrow(counter)))
		update_all();
	total = counter->total;
	raw_spin_unlock_irqrestore(&imc.lock, flags);
	return total;
}

/* A number that changes with each read that finds the device gone, or back. */
unsigned int pstat_imc_outages(void)
{
	return READ_ONCE(imc.outages);
}

/* A number that changes with each read that cannot tell how far a register has moved. */
unsigned int pstat_imc_jumps(void)
{
	return READ_ONCE(imc.jumps);
}

static void poll_counters(struct work_struct *work)
{
	raw_spin_lock_irq(&imc.lock);
	update_all();
	raw_spin_unlock_irq(&imc.lock);

	queue_delayed_work(pstat_wq, &imc.poll, POLL_PERIOD);
}

/* Count from now on. Only 32-bit registers have wraps to be followed. */
void pstat_imc_get(void)
{
	mutex_lock(&imc.users_lock);
	if (!imc.users++) {
		raw_spin_lock_irq(&imc.lock);
		imc.stale = true;
		update_all();
		raw_spin_unlock_irq(&imc.lock);
		if (!imc.wide)
			queue_delayed_work(pstat_wq, &imc.poll, POLL_PERIOD);
	}
	mutex_unlock(&imc.users_lock);
}

void pstat_imc_put(void)
{
	mutex_lock(&imc.users_lock);
	if (!--imc.users)
		cancel_delayed_work_sync(&imc.poll);
	mutex_unlock(&imc.users_lock);
}

/* Set one of the reasons not to touch the device, with a reading on either side. */
static void set_unreachable(bool *reason, bool unreachable)
{
	raw_spin_lock_irq(&imc.lock);
	update_all();
	*reason = unreachable;
	update_all();
	raw_spin_unlock_irq(&imc.lock);
}

/* Sleep resets the counters. Syscore hooks would miss suspend-to-idle. */
static int pm_notify(struct notifier_block *nb, unsigned long action, void *unused)
{
	set_unreachable(&imc.suspended, pstat_pm_is_entering(action));
	return NOTIFY_OK;
}

static bool is_mapped_bridge(struct pci_dev *pdev)
{
	struct pstat_bridge found;

	pstat_bridge_identify(&found, pdev);
	return found.state == PSTAT_BRIDGE_OK && found.device == imc.bridge.device &&
	       found.mchbar == imc.bridge.mchbar;
}

/* Open events need the PMU and the mapping, so both outlive the device. */
static int pci_notify(struct notifier_block *nb, unsigned long action, void *dev)
{
	struct pci_dev *pdev = to_pci_dev((struct device *)dev);

	if (!pstat_bridge_is_host(pdev))
		return NOTIFY_DONE;

	if (action == BUS_NOTIFY_DEL_DEVICE) {
		set_unreachable(&imc.removed, true);
		pr_notice("host bridge removed: memory counts stand still\n");
	} else if (action == BUS_NOTIFY_ADD_DEVICE && is_mapped_bridge(pdev)) {
		set_unreachable(&imc.removed, false);
		pr_notice("host bridge is back: memory counts go on\n");
	}
	return NOTIFY_OK;
}

static struct notifier_block pm_notifier = { .notifier_call = pm_notify };
static struct notifier_block pci_notifier = { .notifier_call = pci_notify };

bool pstat_imc_is_mapped(void)
{
	return imc.pages[0];
}

/* Only for a device that is mapped. */
bool pstat_imc_has(enum pstat_imc_counter counter)
{
	return imc.bridge.generation->offsets[counter];
}

void pstat_imc_describe(struct pstat_bridge *bridge)
{
	*bridge = imc.bridge;
	if (!pstat_imc_is_mapped())
		return;

	raw_spin_lock_irq(&imc.lock);
	update_all();
	if (imc.removed)
		bridge->state = PSTAT_BRIDGE_REMOVED;
	else if (imc.dead)
		bridge->state = PSTAT_BRIDGE_DEAD;
	raw_spin_unlock_irq(&imc.lock);
}

static void unmap_registers(void)
{
	unsigned int i;

	for (i = 0; i < PSTAT_MAX_CONTROLLERS && imc.pages[i]; i++) {
		iounmap(imc.pages[i]);
		imc.pages[i] = NULL;
	}
}

static bool map_registers(const struct pstat_generation *generation)
{
	unsigned int i, j;

	for (i = 0; i < generation->controllers; i++) {
		imc.pages[i] = ioremap(imc.bridge.mchbar + generation->pages[i], SZ_4K);
		if (!imc.pages[i]) {
			unmap_registers();
			return false;
		}
		for (j = 0; j < PSTAT_IMC_COUNTERS; j++)
			imc.counters[j].registers[i].address = imc.pages[i] + generation->offsets[j];
	}

	imc.wide = generation->width == 64;
	imc.max_lines_per_jiffy = (u64)generation->max_mib_per_s * LINES_PER_MIB / HZ;
	imc.wrap_jiffies = U32_MAX / imc.max_lines_per_jiffy;
	return true;
}

static int map(void)
{
	int err;

	if (!map_registers(imc.bridge.generation)) {
		imc.bridge.state = PSTAT_BRIDGE_MCHBAR_INVALID;
		return 0;
	}

	err = register_pm_notifier(&pm_notifier);
	if (err)
		goto err_unmap;
	err = bus_register_notifier(&pci_bus_type, &pci_notifier);
	if (err)
		goto err_pm;
	return 0;

err_pm:
	unregister_pm_notifier(&pm_notifier);
err_unmap:
	unmap_registers();
	return err;
}

/* A machine without a usable bridge is no error. */
int pstat_imc_init(void)
{
	int err = 0;

	mutex_init(&imc.users_lock);
	raw_spin_lock_init(&imc.lock);
	INIT_DELAYED_WORK(&imc.poll, poll_counters);
	imc.stale = true;

	/* The bridge must not leave between being found and being watched. */
	pci_lock_rescan_remove();
	pstat_bridge_find(&imc.bridge);
	if (imc.bridge.state == PSTAT_BRIDGE_OK)
		err = map();
	pci_unlock_rescan_remove();

	if (!err)
		pstat_bridge_log(&imc.bridge);
	return err;
}

void pstat_imc_uninit(void)
{
	if (!pstat_imc_is_mapped())
		return;

	bus_unregister_notifier(&pci_bus_type, &pci_notifier);
	unregister_pm_notifier(&pm_notifier);
	unmap_registers();
}
