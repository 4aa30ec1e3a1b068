// SPDX-License-Identifier: GPL-2.0
/*
 * The memory controller's five free-running 32-bit counters, widened to 64 bits.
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

#define IMC_PAGE	0x5000

/* 2^32 lines take 5 s on dual-channel DDR4-3200, ten times this period. */
#define POLL_PERIOD	(HZ / 2)

#define LINES_PER_MIB		(SZ_1M / 64)
#define MAX_LINES_PER_JIFFY	(PSTAT_MAX_IMC_MIB_PER_S * LINES_PER_MIB / HZ)
/* Jiffies are coarse, and can lag on a CPU that has just woken. */
#define SLACK			(HZ / 10)

static const unsigned int offsets[PSTAT_IMC_COUNTERS] = {
	[PSTAT_IMC_DATA_READS] = 0x50,
	[PSTAT_IMC_DATA_WRITES] = 0x54,
	[PSTAT_IMC_GT_REQUESTS] = 0x40,
	[PSTAT_IMC_IA_REQUESTS] = 0x44,
	[PSTAT_IMC_IO_REQUESTS] = 0x48,
};

static struct {
	struct pstat_bridge bridge;	/* as found at load */
	void __iomem *page;

	struct mutex users_lock;	/* guards users, and starting and stopping poll */
	unsigned int users;
	struct delayed_work poll;

	raw_spinlock_t lock;		/* guards the rest; taken inside perf's raw locks */
	u32 last[PSTAT_IMC_COUNTERS];
	unsigned long read_at[PSTAT_IMC_COUNTERS];	/* jiffies */
	u64 total[PSTAT_IMC_COUNTERS];
	bool stale;			/* last[] is no baseline */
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

static void advance(enum pstat_imc_counter counter, u32 value)
{
	unsigned long now = jiffies, elapsed = now - imc.read_at[counter];
	u32 lines = value - imc.last[counter];

	imc.last[counter] = value;
	imc.read_at[counter] = now;
	if (imc.stale)
		return;

	imc.total[counter] += lines;
	/* After so long a wait, the register may as well have wrapped unseen. */
	if (lines > (elapsed + SLACK) * MAX_LINES_PER_JIFFY || elapsed > U32_MAX / MAX_LINES_PER_JIFFY)
		WRITE_ONCE(imc.jumps, imc.jumps + 1);
}

static void update_all(void)
{
	u32 values[PSTAT_IMC_COUNTERS], common_bits = U32_MAX;
	int i;

	lockdep_assert_held(&imc.lock);

	if (imc.dead || imc.suspended || imc.removed)
		note_outage();
	if (imc.suspended || imc.removed) {
		imc.stale = true;
		return;
	}

	for (i = 0; i < PSTAT_IMC_COUNTERS; i++) {
		values[i] = readl(imc.page + offsets[i]);
		common_bits &= values[i];
	}

	imc.dead = common_bits == U32_MAX;
	if (imc.dead) {
		note_outage();
		imc.stale = true;
		return;
	}

	for (i = 0; i < PSTAT_IMC_COUNTERS; i++)
		advance(i, values[i]);
	imc.stale = false;
}

/* An uncached load is slow, so the other four are read only when in doubt. */
static void update_one(enum pstat_imc_counter counter)
{
	u32 value = imc.stale ? U32_MAX : readl(imc.page + offsets[counter]);

	if (value == U32_MAX)
		update_all();
	else
		advance(counter, value);
}

/* May be called in any context but NMI, between get and put. */
u64 pstat_imc_read(enum pstat_imc_counter counter)
{
	unsigned long flags;
	u64 total;

	raw_spin_lock_irqsave(&imc.lock, flags);
	update_one(counter);
	total = imc.total[counter];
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

/* Follow the wraps from now on. */
void pstat_imc_get(void)
{
	mutex_lock(&imc.users_lock);
	if (!imc.users++) {
		raw_spin_lock_irq(&imc.lock);
		imc.stale = true;
		update_all();
		raw_spin_unlock_irq(&imc.lock);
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
	return imc.page;
}

void pstat_imc_describe(struct pstat_bridge *bridge)
{
	*bridge = imc.bridge;
	if (!imc.page)
		return;

	raw_spin_lock_irq(&imc.lock);
	update_all();
	if (imc.removed)
		bridge->state = PSTAT_BRIDGE_REMOVED;
	else if (imc.dead)
		bridge->state = PSTAT_BRIDGE_DEAD;
	raw_spin_unlock_irq(&imc.lock);
}

static int map(void)
{
	int err;

	imc.page = ioremap(imc.bridge.mchbar + IMC_PAGE, SZ_4K);
	if (!imc.page) {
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
	iounmap(imc.page);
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
	if (!imc.page)
		return;

	bus_unregister_notifier(&pci_bus_type, &pci_notifier);
	unregister_pm_notifier(&pm_notifier);
	iounmap(imc.page);
}
