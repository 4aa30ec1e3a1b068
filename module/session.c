// SPDX-License-Identifier: GPL-2.0
/* One client's session: a sampler for each of its CPUs, feeding one timeline. */
#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <net/sock.h>

#include "session.h"
#include "upkeep.h"

static unsigned int nr_samplers(const struct pstat_session *session)
{
	return session->timeline.nr_cpus;
}

static bool share_bucket(enum pstat_scope scope, unsigned int a, unsigned int b)
{
	if (scope == PSTAT_SCOPE_GLOBAL)
		return true;
	if (scope == PSTAT_SCOPE_CPU || !cpu_online(a) || !cpu_online(b))
		return false;

	return topology_physical_package_id(a) == topology_physical_package_id(b) &&
	       (scope < PSTAT_SCOPE_DIE || topology_die_id(a) == topology_die_id(b)) &&
	       (scope < PSTAT_SCOPE_CORE || topology_core_id(a) == topology_core_id(b));
}

/* Number the buckets in the order of their lowest CPUs. Returns how many there are. */
static unsigned int assign_buckets(struct pstat_session *session)
{
	struct pstat_sampler **samplers = session->samplers;
	unsigned int i, j, nr_buckets = 0;

	cpus_read_lock();
	for (i = 0; i < nr_samplers(session); i++) {
		for (j = 0; j < i; j++)
			if (share_bucket(session->request->scope, samplers[j]->cpu,
					 samplers[i]->cpu))
				break;
		samplers[i]->state->bucket = j < i ? samplers[j]->state->bucket : nr_buckets++;
	}
	cpus_read_unlock();
	return nr_buckets;
}

static int create_samplers(struct pstat_session *session)
{
	struct pstat_timeline *timeline = &session->timeline;
	unsigned int cpu, i = 0;

	session->samplers = kvcalloc(nr_samplers(session), sizeof(*session->samplers),
				     GFP_KERNEL_ACCOUNT);
	if (!session->samplers)
		return -ENOMEM;

	for_each_cpu(cpu, session->request->cpus) {
		session->samplers[i] = pstat_sampler_create(timeline, &timeline->cpus[i], cpu,
							    &session->slow);
		if (!session->samplers[i++])
			return -ENOMEM;
	}
	return 0;
}

/* An event that one of its CPUs rejects is counted on none: part of a sum would mislead. */
static int open_event(struct pstat_session *session, unsigned int index,
		      struct netlink_ext_ack *extack)
{
	struct pstat_event *events = session->request->events;
	unsigned int i;
	int err = 0;

	for (i = 0; i < nr_samplers(session) && !err; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		err = pstat_upkeep_open(session->samplers[i], events, index);
		cond_resched();
	}

	if (err == -PSTAT_ETRACING) {
		NL_SET_ERR_MSG(extack, "tracepoint, breakpoint and AUX events are refused");
		return -EOPNOTSUPP;
	}
	if (!err || err == -ENOMEM)
		return err;

	events[index].error = err;
	while (i--)
		pstat_sampler_close(session->samplers[i], index);
	return 0;
}

static int settle_first(struct pstat_session *session, struct pstat_sampler *sampler)
{
	bool vacant = pstat_upkeep_find_vacant(sampler, session->request->events, NULL);

	if (vacant)
		cpumask_set_cpu(sampler->cpu, session->vacant);
	return pstat_sampler_settle(sampler, vacant ? PSTAT_SAMPLE_PARTIAL : 0);
}

/* On failure, the caller closes the session. */
int pstat_session_open(struct pstat_session *session, struct netlink_ext_ack *extack)
{
	unsigned int i;
	int err;

	err = create_samplers(session);
	if (!err)
		err = pstat_timeline_alloc_queue(&session->timeline, assign_buckets(session));
	for (i = 0; i < session->request->nr_events && !err; i++)
		err = open_event(session, i, extack);
	for (i = 0; i < nr_samplers(session) && !err; i++)
		err = settle_first(session, session->samplers[i]);
	return err;
}

void pstat_session_close(struct pstat_session *session)
{
	unsigned int i;

	lockdep_assert_held(&session->lock);

	session->closed = true;
	pstat_timeline_stop(&session->timeline);
	for (i = 0; session->samplers && i < nr_samplers(session); i++) {
		pstat_sampler_destroy(session->samplers[i]);
		cond_resched();
	}
	kvfree(session->samplers);
}

static void refresh_sampler(struct pstat_session *session, struct pstat_sampler *sampler)
{
	cpumask_clear_cpu(sampler->cpu, session->vacant);
	if (session->suspended)
		pstat_upkeep_suspend(sampler);
	else if (pstat_upkeep_refresh(sampler, session->request->events))
		cpumask_set_cpu(sampler->cpu, session->vacant);
}

static struct pstat_sampler *find_sampler(const struct pstat_session *session, unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < nr_samplers(session); i++)
		if (session->samplers[i]->cpu == cpu)
			return session->samplers[i];
	return NULL;
}

/* Take over @fds, unless that is NULL, and set the bits of the events still @vacant on @cpu. */
int pstat_session_attach(struct pstat_session *session, unsigned int cpu, const s32 *fds,
			 unsigned long *vacant, struct netlink_ext_ack *extack)
{
	struct pstat_sampler *sampler = find_sampler(session, cpu);
	int err;

	if (!sampler) {
		NL_SET_ERR_MSG(extack, "the session does not count on this CPU");
		return -EINVAL;
	}
	if (session->suspended) {
		NL_SET_ERR_MSG(extack, "the machine is suspending");
		return -EBUSY;
	}
	if (fds) {
		err = pstat_upkeep_attach(sampler, session->request->events, fds, extack);
		if (err)
			return err;
		refresh_sampler(session, sampler);
	}
	pstat_upkeep_find_vacant(sampler, session->request->events, vacant);
	return 0;
}

/* Take a reading on every CPU. As for a tick, the lowest CPU gives the time. */
static ktime_t read_all(struct pstat_session *session, ktime_t (*read)(struct pstat_sampler *))
{
	ktime_t time = read(session->samplers[0]);
	unsigned int i;

	for (i = 1; i < nr_samplers(session); i++) {
		cond_resched();
		read(session->samplers[i]);
	}
	return time;
}

/* The counters are running already, and most are checked, so starting takes about one reading. */
void pstat_session_start(struct pstat_session *session)
{
	unsigned int i;

	pstat_timeline_stop(&session->timeline);
	for (i = 0; i < nr_samplers(session); i++) {
		pstat_sampler_check(session->samplers[i]);
		cond_resched();
	}
	pstat_timeline_start(&session->timeline, read_all(session, pstat_sampler_zero));
	for (i = 0; i < nr_samplers(session); i++)
		pstat_sampler_arm(session->samplers[i]);
	session->started = true;
}

static int check_readable(struct pstat_session *session, struct netlink_ext_ack *extack)
{
	if (!session->started) {
		NL_SET_ERR_MSG(extack, "the session has not been started");
		return -EINVAL;
	}
	if (pstat_timeline_is_full(&session->timeline)) {
		NL_SET_ERR_MSG(extack, "the queue is full: pull before reading again");
		return -EBUSY;
	}
	return 0;
}

int pstat_session_read(struct pstat_session *session, struct netlink_ext_ack *extack)
{
	int err = check_readable(session, extack);

	if (err)
		return err;

	pstat_timeline_stop(&session->timeline);
	pstat_timeline_record(&session->timeline, read_all(session, pstat_sampler_read));
	return 0;
}

/* Ticks go on meanwhile, but they never take the place in the queue that was found free. */
int pstat_session_mark(struct pstat_session *session, struct netlink_ext_ack *extack)
{
	int err = check_readable(session, extack);

	if (!err)
		pstat_timeline_mark(&session->timeline, read_all(session, pstat_sampler_mark));
	return err;
}

/* Give the session the counters that the machine's present state allows. */
void pstat_session_refresh(struct pstat_session *session, bool suspended)
{
	unsigned int i;

	session->suspended = suspended;
	for (i = 0; i < nr_samplers(session); i++) {
		refresh_sampler(session, session->samplers[i]);
		cond_resched();
	}
	/* If this is lost, the client learns of them from its next pull. */
	if (!cpumask_empty(session->vacant))
		session->send_ready(sock_net(session->sk), session->portid, GFP_KERNEL);
}

/* Replace the counters that would soon stop. */
void pstat_session_renew(struct pstat_session *session)
{
	unsigned int i;

	for (i = 0; i < nr_samplers(session); i++)
		if (pstat_upkeep_has_worn(session->samplers[i]))
			refresh_sampler(session, session->samplers[i]);
}

static void rescue(struct pstat_timeline *timeline, ktime_t due)
{
	struct pstat_session *session = container_of(timeline, struct pstat_session, timeline);
	unsigned int i;

	for (i = 0; i < nr_samplers(session); i++)
		pstat_sampler_rescue(session->samplers[i], due);
}

static int wake(struct pstat_timeline *timeline, gfp_t gfp)
{
	struct pstat_session *session = container_of(timeline, struct pstat_session, timeline);

	return session->send_ready(sock_net(session->sk), session->portid, gfp);
}

static const struct pstat_timeline_ops timeline_ops = {
	.rescue = rescue,
	.wake = wake,
};

/* Takes @request over if it succeeds. */
struct pstat_session *pstat_session_create(struct pstat_request *request, struct sock *sk,
					   u32 portid, pstat_send_ready_t *send_ready)
{
	struct pstat_session *session;
	int err = -ENOMEM;

	/* Netlink handlers hold no reference, so the module may be on its way out. */
	if (!try_module_get(THIS_MODULE))
		return ERR_PTR(-ENODEV);

	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		goto err_module;
	if (!zalloc_cpumask_var(&session->vacant, GFP_KERNEL_ACCOUNT))
		goto err_session;

	session->timeline.ops = &timeline_ops;
	session->timeline.nr_events = request->nr_events;
	session->timeline.nr_cpus = cpumask_weight(request->cpus);
	session->timeline.interval = request->interval;
	session->timeline.latency = request->latency;
	err = pstat_timeline_init(&session->timeline);
	if (err)
		goto err_vacant;

	kref_init(&session->ref);
	mutex_init(&session->lock);
	sock_hold(sk);
	session->sk = sk;
	session->portid = portid;
	session->send_ready = send_ready;
	session->request = request;
	session->slow = !pstat_perf_has_time_offset();
	return session;

err_vacant:
	free_cpumask_var(session->vacant);
err_session:
	kfree(session);
err_module:
	module_put(THIS_MODULE);
	return ERR_PTR(err);
}

/*
 * The last reference goes in a netlink handler, a notifier or a work item.
 * Unloading waits for each of those, so none returns into freed code.
 */
static void release(struct kref *ref)
{
	struct pstat_session *session = container_of(ref, struct pstat_session, ref);

	pstat_timeline_uninit(&session->timeline);
	pstat_request_free(session->request);
	free_cpumask_var(session->vacant);
	sock_put(session->sk);
	mutex_destroy(&session->lock);
	kfree(session);
	module_put(THIS_MODULE);
}

void pstat_session_put(struct pstat_session *session)
{
	kref_put(&session->ref, release);
}
