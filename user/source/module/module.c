// SPDX-License-Identifier: GPL-2.0
/* Live counters from a session of the module, which samples and adds them up. */
#include <stdlib.h>
#include <string.h>

#include "source/module/session.h"

struct module_source {
	struct source source;
	struct module_session session;

	struct nlattr *attr;	/* the part of a reply that is yet to be delivered */
	int left;
	bool drained;		/* that reply emptied the module's queue */
	bool stopped;
	/* The reply to READ or MARK may come while another is in use. */
	union reply replies[2];
	union reply *current;
	union reply *waiting;	/* or NULL */
};

static struct module_source *to_module(struct source *source)
{
	return container_of(source, struct module_source, source);
}

static int command(struct module_source *module, enum pstat_cmd cmd, union reply *reply)
{
	struct reason why;

	return client_command(&module->session.client, cmd, reply, &why) ? fail("%s", why.text) : 0;
}

static unsigned int reading_flags(const struct module_source *module, int event, u32 sample_flags)
{
	const struct module_session *session = &module->session;
	bool is_imc = (int)session->args.plan->events[event].encoding.type == session->pmu_type;
	unsigned int flags = 0;

	if (sample_flags & PSTAT_SAMPLE_LATE)
		flags |= READING_LATE;
	/* The module's own PMU is on a CPU that never leaves. */
	if (sample_flags & (PSTAT_SAMPLE_PARTIAL |
			    (is_imc ? PSTAT_SAMPLE_JUMPED : PSTAT_SAMPLE_REJOINED)))
		flags |= READING_FAULTY;
	if (is_imc && sample_flags & PSTAT_SAMPLE_DEAD)
		flags |= READING_DEAD;
	return flags;
}

static void add_values(struct module_source *module, u32 bucket, const char *values, u32 flags)
{
	const struct module_session *session = &module->session;
	const int *index = &session->readings[(size_t)bucket * session->nr_events];
	struct reading *readings = module->source.record.snapshot.readings;
	bool prescaled = module->source.plan->prescaled;

	for (int i = 0, nr = session->nr_events; i < nr; i++) {
		struct reading *reading = &readings[index[i]];
		struct pstat_value value;

		memcpy(&value, values + i * sizeof(value), sizeof(value));
		reading->count += prescaled ? value.scaled : value.count;
		reading->enabled += value.enabled;
		reading->running += value.running;
		reading->starved += prescaled ? value.starved : 0;
		if (flags)
			reading->flags |= reading_flags(module, session->events[i], flags);
	}
}

/* Returns 1 if the sample completes a snapshot. */
static int take_sample(struct module_source *module, struct nlattr *sample)
{
	struct snapshot *snapshot = &module->source.record.snapshot;
	struct nlattr *attrs[PSTAT_A_SAMPLE_MAX + 1] = {}, *attr = sample + 1;
	u32 bucket, flags;

	/* nla_parse() would be a twentieth of the reader's work. */
	for (int left = sample->nla_len - NLA_HDRLEN;
	     left >= NLA_HDRLEN && attr->nla_len >= NLA_HDRLEN && attr->nla_len <= left;
	     left -= NLA_ALIGN(attr->nla_len), attr += NLA_ALIGN(attr->nla_len) / NLA_HDRLEN)
		if (attr->nla_type <= PSTAT_A_SAMPLE_MAX)
			attrs[attr->nla_type] = attr;
	if (!attrs[PSTAT_A_SAMPLE_SEQ] || !attrs[PSTAT_A_SAMPLE_TIME] ||
	    !attrs[PSTAT_A_SAMPLE_BUCKET] || !attrs[PSTAT_A_SAMPLE_FLAGS] ||
	    !attrs[PSTAT_A_SAMPLE_VALUES])
		return fail("pstat_uncore sent an incomplete sample");

	bucket = nla_get_u32(attrs[PSTAT_A_SAMPLE_BUCKET]);
	flags = nla_get_u32(attrs[PSTAT_A_SAMPLE_FLAGS]);
	if (bucket >= module->session.nr_buckets ||
	    (size_t)nla_len(attrs[PSTAT_A_SAMPLE_VALUES]) !=
	    module->session.nr_events * sizeof(struct pstat_value))
		return fail("pstat_uncore sent a sample that does not fit the session");

	if (!bucket) {
		snapshot->seq = nla_get_u64(attrs[PSTAT_A_SAMPLE_SEQ]);
		snapshot->time = nla_get_u64(attrs[PSTAT_A_SAMPLE_TIME]);
		snapshot->on_demand = flags & PSTAT_SAMPLE_MARK;
		memset(snapshot->readings, 0,
		       sizeof(*snapshot->readings) * module->source.plan->targets.nr_readings);
	}
	add_values(module, bucket, nla_data(attrs[PSTAT_A_SAMPLE_VALUES]), flags);
	return bucket == module->session.nr_buckets - 1;
}

/* Returns 1 with a reply to deliver, or 0 if the caller has to wait for one. */
static int next_reply(struct module_source *module)
{
	if (module->waiting) {
		module->current = module->waiting;
		module->waiting = NULL;
	} else if (module->drained) {
		/* The next call comes after a poll, and finds something to pull. */
		module->drained = module->stopped;
		return 0;
	} else if (command(module, PSTAT_CMD_PULL, module->current)) {
		return -1;
	}

	module->attr = nlmsg_attrdata(&module->current->header, GENL_HDRLEN);
	module->left = nlmsg_attrlen(&module->current->header, GENL_HDRLEN);
	module->drained = true;
	return 1;
}

/* The module flags each record that lacks counters, and names their CPUs again in each reply. */
static noinline void attach_again(struct module_source *module, const struct nlattr *cpus)
{
	module->session.passed_ready = false;
	module_session_attach(&module->session, cpus, &(struct reason){});
	/* A READY that was passed on the way comes again only after a pull. */
	if (module->session.passed_ready)
		module->drained = false;
}

static enum record_type module_next(struct source *source)
{
	struct module_source *module = to_module(source);

	for (;;) {
		struct nlattr *attr = module->attr;
		int ret;

		if (!nla_ok(attr, module->left)) {
			ret = next_reply(module);
			if (ret <= 0)
				return ret;
			continue;
		}

		module->attr = nla_next(attr, &module->left);
		if (nla_type(attr) == PSTAT_A_MORE)
			module->drained = false;
		if (nla_type(attr) == PSTAT_A_VACANT_CPUS && !module->stopped)
			attach_again(module, attr);
		if (nla_type(attr) != PSTAT_A_SAMPLE)
			continue;
		ret = take_sample(module, attr);
		if (ret)
			return ret;
	}
}

static int module_start(struct source *source)
{
	struct module_source *module = to_module(source);

	module->left = 0;
	module->stopped = false;
	module->waiting = NULL;
	/* A CPU may have come during the delay of -D. What cannot be opened there is flagged. */
	module_session_attach_all(&module->session, &(struct reason){});
	if (command(module, PSTAT_CMD_START, module->current))
		return -1;
	/* If the first READY overtook the ack, only a pull brings another. */
	module->drained = !module->session.client.passed_ready;
	return 0;
}

static int request_samples(struct module_source *module, enum pstat_cmd cmd)
{
	union reply *spare = &module->replies[module->current == module->replies];

	if (command(module, cmd, spare))
		return -1;
	module->waiting = spare;
	return 0;
}

static int module_read_now(struct source *source)
{
	return request_samples(to_module(source), PSTAT_CMD_MARK);
}

static int module_stop(struct source *source)
{
	to_module(source)->stopped = true;
	return request_samples(to_module(source), PSTAT_CMD_READ);
}

static void module_close(struct source *source)
{
	struct module_source *module = to_module(source);

	module_session_close(&module->session);
	free(source->record.snapshot.readings);
	free(module);
}

static const struct source_ops module_ops = {
	.start = module_start,
	.next = module_next,
	.read_now = module_read_now,
	.stop = module_stop,
	.close = module_close,
};

int source_open_module(struct source **source, const struct open_args *args, struct reason *why)
{
	struct module_source *module = xcalloc(1, sizeof(*module));
	int err = module_session_open(&module->session, args, why);

	if (err) {
		module_close(&module->source);
		return err;
	}
	module->current = module->replies;
	module->source.ops = &module_ops;
	module->source.plan = args->sums ? &args->sums->plan : args->plan;
	module->source.fd = module->session.client.fd;
	module->source.counts_spares = module->session.counts_spares;
	module->source.record.snapshot.readings =
		xcalloc(module->source.plan->targets.nr_readings + 1, sizeof(struct reading));
	*source = &module->source;
	return 0;
}
