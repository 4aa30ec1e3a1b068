// SPDX-License-Identifier: GPL-2.0
/*
 * All open sessions: the limits that they share, and what happens to them when
 * a socket closes, a CPU comes or goes, or the machine sleeps.
 *
 * The registry's lock is never held while waiting for a session, so a slow
 * session holds up no other's commands.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/stringify.h>
#include <net/sock.h>

#include "registry.h"
#include "work.h"

static struct {
	spinlock_t lock;	/* guards the next four */
	struct pstat_session *slots[PSTAT_MAX_SESSIONS];	/* each holds a reference */
	unsigned int count;
	unsigned int read_rate;
	bool suspended;

	enum cpuhp_state hotplug_state;
	struct work_struct hotplug_work;
} registry;

/* Samplers run ahead of the workload, so their total demand on a CPU is bounded. */
static unsigned int read_rate(const struct pstat_session *session)
{
	const struct pstat_request *request = session->request;

	if (!request->interval)
		return 0;
	return DIV_ROUND_UP((u64)request->nr_events * NSEC_PER_SEC, request->interval);
}

/* The slot of @sk's session, or with NULL a free one. */
static struct pstat_session **find_slot(const struct sock *sk)
{
	struct pstat_session **slot;

	lockdep_assert_held(&registry.lock);

	for (slot = registry.slots; slot < registry.slots + PSTAT_MAX_SESSIONS; slot++)
		if ((*slot ? (*slot)->sk : NULL) == sk)
			return slot;
	return NULL;
}

static int check_admission(const struct pstat_session *session, struct netlink_ext_ack *extack)
{
	if (find_slot(session->sk)) {
		NL_SET_ERR_MSG(extack, "this socket already has a session");
		return -EEXIST;
	}
	if (registry.count == PSTAT_MAX_SESSIONS) {
		NL_SET_ERR_MSG(extack, "the machine is limited to " __stringify(PSTAT_MAX_SESSIONS)
			       " sessions: close one");
		return -EBUSY;
	}
	if (registry.read_rate + read_rate(session) > PSTAT_MAX_READ_RATE) {
		NL_SET_ERR_MSG(extack, "all sessions together are limited to a rate of "
			       __stringify(PSTAT_MAX_READ_RATE)
			       " event reads a second: use a longer interval or fewer events");
		return -EBUSY;
	}
	if (registry.suspended) {
		NL_SET_ERR_MSG(extack, "the machine is suspending");
		return -EBUSY;
	}
	return 0;
}

/* Called before the session makes any counter, so that it misses no hotplug. */
int pstat_registry_add(struct pstat_session *session, struct netlink_ext_ack *extack)
{
	int err;

	lockdep_assert_held(&session->lock);

	spin_lock(&registry.lock);
	err = check_admission(session, extack);
	if (!err) {
		kref_get(&session->ref);
		*find_slot(NULL) = session;
		registry.count++;
		registry.read_rate += read_rate(session);
	}
	spin_unlock(&registry.lock);
	return err;
}

/* The caller has acquired the session, and still has to release it. */
void pstat_registry_close(struct pstat_session *session)
{
	pstat_session_close(session);

	spin_lock(&registry.lock);
	*find_slot(session->sk) = NULL;
	registry.count--;
	registry.read_rate -= read_rate(session);
	spin_unlock(&registry.lock);

	pstat_session_put(session);
}

void pstat_registry_release(struct pstat_session *session)
{
	mutex_unlock(&session->lock);
	pstat_session_put(session);
}

/* Trade the registry's lock for that of @session, unless it is NULL or closes meanwhile. */
static struct pstat_session *unlock_and_acquire(struct pstat_session *session)
	__releases(&registry.lock)
{
	if (session)
		kref_get(&session->ref);
	spin_unlock(&registry.lock);
	if (!session)
		return NULL;

	mutex_lock(&session->lock);
	if (!session->closed)
		return session;
	pstat_registry_release(session);
	return NULL;
}

/* @sk's session, locked and held, or NULL. */
struct pstat_session *pstat_registry_acquire(const struct sock *sk)
{
	struct pstat_session **slot;

	spin_lock(&registry.lock);
	slot = find_slot(sk);
	return unlock_and_acquire(slot ? *slot : NULL);
}

unsigned int pstat_registry_count(void)
{
	unsigned int count;

	spin_lock(&registry.lock);
	count = registry.count;
	spin_unlock(&registry.lock);
	return count;
}

static void refresh_all(void)
{
	struct pstat_session *session;
	unsigned int i;

	for (i = 0; i < PSTAT_MAX_SESSIONS; i++) {
		spin_lock(&registry.lock);
		session = unlock_and_acquire(registry.slots[i]);
		if (!session)
			continue;
		/* Whoever changes this takes the session's lock afterwards. */
		pstat_session_refresh(session, READ_ONCE(registry.suspended));
		pstat_registry_release(session);
	}
}

static void hotplug_work(struct work_struct *work)
{
	refresh_all();
}

/*
 * Counters cannot be made or released under the hotplug lock. The work item
 * takes that lock to look at them, and so waits until the CPU has come or gone.
 */
static int hotplug_notify(unsigned int cpu)
{
	queue_work(pstat_wq, &registry.hotplug_work);
	return 0;
}

static int pm_notify(struct notifier_block *nb, unsigned long action, void *unused)
{
	spin_lock(&registry.lock);
	WRITE_ONCE(registry.suspended, pstat_pm_is_entering(action));
	spin_unlock(&registry.lock);

	refresh_all();
	return NOTIFY_OK;
}

/*
 * By now the port ID may be another socket's, so it only narrows the search. The
 * socket that is closing is the one that has been orphaned.
 */
static bool is_closing(const struct pstat_session *session, const struct netlink_notify *notify)
{
	return session && session->portid == notify->portid &&
	       net_eq(sock_net(session->sk), notify->net) && sock_flag(session->sk, SOCK_DEAD);
}

static int netlink_notify(struct notifier_block *nb, unsigned long action, void *data)
{
	const struct netlink_notify *notify = data;
	struct pstat_session *session;
	unsigned int i;

	if (action != NETLINK_URELEASE || notify->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;

	for (i = 0; i < PSTAT_MAX_SESSIONS; i++) {
		spin_lock(&registry.lock);
		session = registry.slots[i];
		session = unlock_and_acquire(is_closing(session, notify) ? session : NULL);
		if (!session)
			continue;
		pstat_registry_close(session);
		pstat_registry_release(session);
	}
	return NOTIFY_OK;
}

static struct notifier_block pm_notifier = { .notifier_call = pm_notify };
static struct notifier_block netlink_notifier = { .notifier_call = netlink_notify };

int pstat_registry_init(void)
{
	int err;

	spin_lock_init(&registry.lock);
	INIT_WORK(&registry.hotplug_work, hotplug_work);

	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pstat:online", hotplug_notify,
					hotplug_notify);
	if (err < 0)
		return err;
	registry.hotplug_state = err;

	err = register_pm_notifier(&pm_notifier);
	if (err)
		goto err_hotplug;
	err = netlink_register_notifier(&netlink_notifier);
	if (err)
		goto err_pm;
	return 0;

err_pm:
	unregister_pm_notifier(&pm_notifier);
err_hotplug:
	cpuhp_remove_state_nocalls(registry.hotplug_state);
	cancel_work_sync(&registry.hotplug_work);
	return err;
}

void pstat_registry_uninit(void)
{
	netlink_unregister_notifier(&netlink_notifier);
	unregister_pm_notifier(&pm_notifier);
	cpuhp_remove_state_nocalls(registry.hotplug_state);
	cancel_work_sync(&registry.hotplug_work);
}
