// SPDX-License-Identifier: GPL-2.0
/*
 * Gather the CPUs' readings into records.
 *
 * Tick n is due at start + n * interval. Each CPU hands in a pointer to its own
 * sums, so it holds the lock only for a moment, and the last to arrive adds them
 * all into the buckets. Nobody waits for a CPU that does not arrive: a watchdog
 * reads it from elsewhere, and failing that the record goes out without it. The
 * sums are cumulative, so whatever one record lacks is in the next.
 */
#include <linux/slab.h>

#include "timeline.h"
#include "work.h"

#define MAX_GRACE	(50 * NSEC_PER_MSEC)

/* Without an interval only READ and MARK make records, and each of them pulls too. */
#define ON_DEMAND_DEPTH	4

/* How long after its deadline a reading is still on time. */
static u64 grace(const struct pstat_timeline *timeline)
{
	return min_t(u64, timeline->interval / 2, MAX_GRACE);
}

static ktime_t deadline(const struct pstat_timeline *timeline, u64 tick)
{
	return timeline->start + tick * timeline->interval;
}

static u64 tick_at(const struct pstat_timeline *timeline, ktime_t time)
{
	return time > timeline->start ? (time - timeline->start) / timeline->interval : 0;
}

static void set_cpu_tick(struct pstat_timeline *timeline, struct pstat_cpu_state *state, u64 tick)
{
	state->tick = tick;
	WRITE_ONCE(state->deadline,
		   timeline->ticking && state->active ? deadline(timeline, tick + 1) : KTIME_MAX);
}

static void add_values(struct pstat_value *sum, const struct pstat_value *values, unsigned int nr,
		       bool first)
{
	for (; nr; nr--, sum++, values++)
		*sum = first ? *values : pstat_value_add(sum, values);
}

/* States and buckets are in CPU order, so each bucket's first CPU comes before the next's. */
static void enqueue(struct pstat_timeline *timeline, u64 seq, ktime_t time, u32 flags)
{
	struct pstat_queue *queue = &timeline->queue;
	unsigned int i, buckets = 0;

	/* A reading can be timed before, yet arrive after, a record that the watchdog made. */
	time = max(time, timeline->last_time + 1);
	timeline->last_time = time;
	if (seq > timeline->last_seq + 1)
		flags |= PSTAT_SAMPLE_MERGED;

	for (i = 0; i < timeline->nr_cpus; i++) {
		struct pstat_cpu_state *state = &timeline->cpus[i];
		struct pstat_sample *sample = pstat_queue_at(queue, queue->tail + state->bucket);
		u32 lasting = state->lacking;

		add_values(sample->values, state->values, timeline->nr_events,
			   state->bucket == buckets);
		if (state->bucket == buckets) {
			sample->seq = seq;
			sample->time = time - timeline->start;
			sample->bucket = buckets++;
			sample->flags = flags;
		}

		if (timeline->ticking && state->active && state->tick < seq &&
		    !(flags & PSTAT_SAMPLE_MARK))
			lasting |= PSTAT_SAMPLE_LATE;
		sample->flags |= state->flags | lasting;
		state->flags = lasting;
	}
	queue->tail += queue->nr_buckets;
	timeline->last_seq = seq;
}

/* The lowest CPU gives the time, since that is where uncore events are read. */
static ktime_t tick_time(const struct pstat_timeline *timeline, ktime_t otherwise)
{
	const struct pstat_cpu_state *state;

	for (state = timeline->cpus; state < timeline->cpus + timeline->nr_cpus; state++)
		if (state->tick == timeline->tick &&
		    state->time >= deadline(timeline, timeline->tick))
			return state->time;
	return otherwise;
}

/* The queue's last place is kept for the record of a READ or a MARK. */
static void finish_tick(struct pstat_timeline *timeline, ktime_t now)
{
	if (pstat_queue_records(&timeline->queue) < timeline->queue.depth - 1)
		enqueue(timeline, timeline->tick, tick_time(timeline, now), 0);
	timeline->tick++;
	timeline->arrived = 0;
}

static void skip_to_tick(struct pstat_timeline *timeline, u64 tick, ktime_t now)
{
	if (tick <= timeline->tick)
		return;
	if (timeline->arrived)
		finish_tick(timeline, now);
	timeline->tick = tick;
}

/* Would waiting for one more record overstep the latency, or crowd the queue? */
static bool batch_is_due(const struct pstat_timeline *timeline)
{
	const struct pstat_queue *queue = &timeline->queue;
	u64 ticks;

	if (queue->head == queue->tail)
		return false;
	ticks = timeline->tick - pstat_queue_at(queue, queue->head)->seq;
	return ticks * timeline->interval > timeline->latency || ticks >= queue->depth / 2;
}

/* Whether it falls to the caller to wake the client. */
static bool take_waking(struct pstat_timeline *timeline)
{
	if (!timeline->ticking || timeline->woken || !batch_is_due(timeline))
		return false;
	timeline->woken = true;
	return true;
}

static void wake_client(struct pstat_timeline *timeline, gfp_t gfp)
{
	if (!timeline->ops->wake(timeline, gfp))
		return;
	/* The next reading tries again. */
	raw_spin_lock_irq(&timeline->lock);
	timeline->woken = false;
	raw_spin_unlock_irq(&timeline->lock);
}

/* An interrupt may not send to a socket, and a work item would cost two context switches. */
static void waker_tasklet(struct tasklet_struct *tasklet)
{
	wake_client(container_of(tasklet, struct pstat_timeline, waker), GFP_ATOMIC);
}

static void unlock_and_wake(struct pstat_timeline *timeline)
	__releases(&timeline->lock)
{
	bool wake = take_waking(timeline);

	raw_spin_unlock_irq(&timeline->lock);
	if (wake)
		wake_client(timeline, GFP_KERNEL);
}

static ktime_t overdue_at(const struct pstat_timeline *timeline)
{
	return deadline(timeline, timeline->tick) + grace(timeline);
}

static void watch_until(struct pstat_timeline *timeline, ktime_t until, ktime_t now)
{
	timeline->watched_until = until;
	mod_delayed_work(pstat_wq, &timeline->watchdog,
			 nsecs_to_jiffies(max_t(s64, until - now, 0)) + 1);
}

/* While every CPU keeps time, one move of the timer serves several short intervals. */
static void postpone_watchdog(struct pstat_timeline *timeline, ktime_t now)
{
	ktime_t overdue = overdue_at(timeline);

	if (timeline->watched_until < overdue)
		watch_until(timeline, max_t(ktime_t, overdue, now + MAX_GRACE), now);
}

static void watchdog_work(struct work_struct *work)
{
	struct pstat_timeline *timeline = container_of(to_delayed_work(work),
						       struct pstat_timeline, watchdog);
	ktime_t now, due = ktime_get() - grace(timeline);

	timeline->ops->rescue(timeline, due);

	raw_spin_lock_irq(&timeline->lock);
	if (timeline->ticking) {
		u64 overdue = tick_at(timeline, due);

		now = ktime_get();
		skip_to_tick(timeline, overdue, now);
		if (timeline->tick == overdue)
			finish_tick(timeline, now);
		watch_until(timeline, overdue_at(timeline), now);
	}
	unlock_and_wake(timeline);
}

static void take_reading(struct pstat_cpu_state *state, const struct pstat_reading *reading)
{
	state->values = reading->values;
	state->flags |= reading->flags;
}

/* Hand in a reading that belongs to no tick. */
void pstat_timeline_post(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			 const struct pstat_reading *reading)
{
	raw_spin_lock_irq(&timeline->lock);
	take_reading(state, reading);
	raw_spin_unlock_irq(&timeline->lock);
}

static void arrive_for_tick(struct pstat_timeline *timeline, struct pstat_cpu_state *state, u64 tick,
			    ktime_t time)
{
	set_cpu_tick(timeline, state, tick);
	state->time = time;
	if (tick < timeline->tick || time > overdue_at(timeline))
		state->flags |= PSTAT_SAMPLE_LATE;

	if (tick == timeline->tick && ++timeline->arrived >= timeline->active) {
		finish_tick(timeline, time);
		postpone_watchdog(timeline, time);
	}
}

static void arrive(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
		   const struct pstat_reading *reading)
{
	u64 tick = timeline->ticking ? tick_at(timeline, reading->time) : 0;

	skip_to_tick(timeline, tick, reading->time);
	take_reading(state, reading);
	if (tick > state->tick)
		arrive_for_tick(timeline, state, tick, reading->time);
}

/* Hand in the reading for the latest tick, however many the CPU has missed. May sleep. */
void pstat_timeline_arrive(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			   const struct pstat_reading *reading)
{
	raw_spin_lock_irq(&timeline->lock);
	arrive(timeline, state, reading);
	unlock_and_wake(timeline);
}

void pstat_timeline_arrive_in_irq(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
				  const struct pstat_reading *reading)
{
	raw_spin_lock(&timeline->lock);
	arrive(timeline, state, reading);
	/* Under the lock, so that none is scheduled behind pstat_timeline_stop(). */
	if (take_waking(timeline))
		tasklet_hi_schedule(&timeline->waker);
	raw_spin_unlock(&timeline->lock);
}

/*
 * A CPU that comes or goes in the middle of a tick can leave the count of
 * arrivals short. The watchdog or the next tick then finishes the record.
 */
void pstat_timeline_set_cpu(struct pstat_timeline *timeline, struct pstat_cpu_state *state,
			     bool active, u32 lacking)
{
	raw_spin_lock_irq(&timeline->lock);
	state->lacking = lacking;
	state->flags |= lacking;
	if (active != state->active) {
		timeline->active += active ? 1 : -1;
		state->active = active;
		set_cpu_tick(timeline, state,
			      timeline->ticking ? tick_at(timeline, ktime_get()) : 0);
	}
	raw_spin_unlock_irq(&timeline->lock);
}

/* The timeline must be stopped, and every CPU must have posted zeroes. */
void pstat_timeline_start(struct pstat_timeline *timeline, ktime_t start)
{
	unsigned int i;

	raw_spin_lock_irq(&timeline->lock);
	timeline->ticking = timeline->interval;
	timeline->start = start;
	timeline->tick = 1;
	timeline->last_seq = 0;
	timeline->last_time = start;
	timeline->arrived = 0;
	timeline->woken = false;
	timeline->queue.head = 0;
	timeline->queue.tail = 0;
	for (i = 0; i < timeline->nr_cpus; i++) {
		timeline->cpus[i].flags = 0;
		set_cpu_tick(timeline, &timeline->cpus[i], 0);
	}
	if (timeline->ticking)
		watch_until(timeline, overdue_at(timeline), ktime_get());
	raw_spin_unlock_irq(&timeline->lock);
}

void pstat_timeline_stop(struct pstat_timeline *timeline)
{
	unsigned int i;

	raw_spin_lock_irq(&timeline->lock);
	if (timeline->ticking) {
		timeline->ticking = false;
		for (i = 0; i < timeline->nr_cpus; i++)
			set_cpu_tick(timeline, &timeline->cpus[i], 0);
	}
	raw_spin_unlock_irq(&timeline->lock);

	cancel_delayed_work_sync(&timeline->watchdog);
	tasklet_kill(&timeline->waker);
}

bool pstat_timeline_is_full(struct pstat_timeline *timeline)
{
	bool full;

	raw_spin_lock_irq(&timeline->lock);
	full = pstat_queue_records(&timeline->queue) == timeline->queue.depth;
	raw_spin_unlock_irq(&timeline->lock);
	return full;
}

/* Queue a record of what the CPUs have posted. The timeline must be stopped, and not full. */
void pstat_timeline_record(struct pstat_timeline *timeline, ktime_t time)
{
	raw_spin_lock_irq(&timeline->lock);
	enqueue(timeline, timeline->tick++, time, 0);
	raw_spin_unlock_irq(&timeline->lock);
}

/* The same between two ticks, which go on. */
void pstat_timeline_mark(struct pstat_timeline *timeline, ktime_t time)
{
	raw_spin_lock_irq(&timeline->lock);
	enqueue(timeline, timeline->last_seq, time, PSTAT_SAMPLE_MARK);
	raw_spin_unlock_irq(&timeline->lock);
}

/* How many samples, from the queue's head on, the caller may read. */
u64 pstat_timeline_queued(struct pstat_timeline *timeline)
{
	u64 samples;

	raw_spin_lock_irq(&timeline->lock);
	samples = timeline->queue.tail - timeline->queue.head;
	raw_spin_unlock_irq(&timeline->lock);
	return samples;
}

/* The client has been sent @samples, and told whether there are @more. */
void pstat_timeline_dequeue(struct pstat_timeline *timeline, u64 samples, bool more)
{
	raw_spin_lock_irq(&timeline->lock);
	timeline->queue.head += samples;
	timeline->woken = more;
	unlock_and_wake(timeline);
}

int pstat_timeline_init(struct pstat_timeline *timeline)
{
	raw_spin_lock_init(&timeline->lock);
	tasklet_setup(&timeline->waker, waker_tasklet);
	INIT_DELAYED_WORK(&timeline->watchdog, watchdog_work);
	timeline->cpus = kvcalloc(timeline->nr_cpus, sizeof(*timeline->cpus),
				   GFP_KERNEL_ACCOUNT);
	return timeline->cpus ? 0 : -ENOMEM;
}

/* Once the CPUs have their buckets. */
int pstat_timeline_alloc_queue(struct pstat_timeline *timeline, unsigned int nr_buckets)
{
	return pstat_queue_init(&timeline->queue, nr_buckets, timeline->nr_events,
				timeline->interval ? PSTAT_MAX_QUEUE_DEPTH : ON_DEMAND_DEPTH);
}

void pstat_timeline_uninit(struct pstat_timeline *timeline)
{
	pstat_queue_uninit(&timeline->queue);
	kvfree(timeline->cpus);
}
