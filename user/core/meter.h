/* SPDX-License-Identifier: GPL-2.0 */
/* Turning a run's cumulative snapshots into intervals. */
#ifndef PSTAT_CORE_METER_H
#define PSTAT_CORE_METER_H

#include "core/interval.h"

struct route;

struct meter {
	const struct plan *plan;
	const struct scopes *scopes;
	struct snapshot last;
	u64 generation;		/* of the run, when the routes were laid */
	bool for_total;		/* its intervals are all added up, and none is used alone */
	/* private */
	int nr_readings;
	struct route *routes;	/* from each counter's reading to its scope's value */
	int nr_routes;
	struct value *blank;	/* the values of an interval before any reading is added */
	u64 *waited;		/* per reading: its enabled time since it last ran */
	bool has_twins;
	bool has_gauges;
};

void meter_init(struct meter *meter, const struct plan *plan, const struct scopes *scopes);
void meter_free(struct meter *meter);

/* After targets have come or gone, and the scopes have been updated. */
void meter_update(struct meter *meter);
/* The readings start from zero again, as they do with each repeat. */
void meter_restart(struct meter *meter);

/* Set @interval to what was counted between the last snapshot and @now. */
void meter_read(struct meter *meter, const struct snapshot *now, struct interval *interval);

#endif
