// SPDX-License-Identifier: GPL-2.0
/* Telling saturated memory from stalls that come with little traffic. */
#include "output/saturation.h"

/* Percent of the peak. Queues, and so latency, grow steeply from here on. */
#define SATURATED		80
/* Refresh and turning the bus round keep any load some 10 to 25% below the DIMMs' figure. */
#define SATURATED_DIMMS		70
#define LIGHT			40
/* One channel of DDR3-1066 moves four times this. */
#define LIGHT_ANYWHERE		2000

#define CALIBRATE		"'pstat-read --calibrate'"

static const struct metric_value *find_figure(const struct metrics *metrics, const struct metric_value *figures,
					      const char *id)
{
	static const struct metric_value unknown = { .value = NAN };
	const struct binding *binding = metrics_find(metrics, id);

	return binding ? &figures[binding_index(metrics, binding)] : &unknown;
}

struct saturation saturation_of(const struct metrics *metrics, const struct metric_value *figures)
{
	const struct metric_value *percent = find_figure(metrics, figures, "percent_of_peak");
	const struct metric_value *rate = find_figure(metrics, figures, "mib_per_s");
	struct saturation found = { LOAD_UNKNOWN, percent->value, rate->doubtful ? NAN : rate->value };

	if (isnan(percent->value) || rate->doubtful)
		return found;
	if (metrics->peak_exceeded || percent->value > PEAK_EXCEEDED)
		found.load = LOAD_PAST_PEAK;
	else if (percent->doubtful)
		found.load = LOAD_UNKNOWN;
	else if (percent->value >= (metrics->plan->machine.peak.basis == PEAK_DIMMS ? SATURATED_DIMMS : SATURATED))
		found.load = LOAD_SATURATED;
	else
		found.load = percent->value < LIGHT ? LOAD_LIGHT : LOAD_MODERATE;
	return found;
}

static void print_percent(struct printer *printer, const char *before, double percent)
{
	buf_text(printer->out, before);
	buf_fixed(printer->out, percent, percent < 9.95, 0, &printer->numerals);
	buf_printf(printer->out, "%% of the %s peak", peak_adjective(printer->view->plan->machine.peak.basis));
}

static void blame_latency(struct buf *out, enum stalls stalls)
{
	if (stalls == STALLS_BACK_END)
		buf_text(out, ", so bandwidth is not the cause: any stalls on memory come from latency or the caches.");
	else if (stalls == STALLS_MEMORY)
		buf_text(out, ", so the stalls come from latency or the caches, not from bandwidth. Try --td-level 3, which tells those apart on Intel.");
	else if (stalls == STALLS_CACHES)
		buf_text(out, ", so the stalls come from latency or the caches, not from bandwidth. Try a smaller working set, or a more regular order of access.");
	else
		buf_text(out, ", so the stalls come from latency, not from bandwidth. Try huge pages, prefetching, or memory on the local node.");
}

/* Scripts that asked for no peak get the sentences that they know, so this is for people. */
static void print_without_peak(struct printer *printer, double mib_per_s, enum stalls stalls)
{
	if (!printer->width || stalls < STALLS_MEMORY || isnan(mib_per_s) || printer->view->plan->machine.peak.basis)
		return;
	if (mib_per_s < LIGHT_ANYWHERE && !printer->view->plan->machine.cpu.midr) {
		buf_text(printer->out, " That is little traffic for any machine");
		blame_latency(printer->out, stalls);
	} else {
		buf_text(printer->out, " To learn whether that is near its limit, run " CALIBRATE
			 " first, or give --peak.");
	}
}

void print_saturation(struct printer *printer, struct saturation saturation, enum stalls stalls,
		      bool room_elsewhere)
{
	struct buf *out = printer->out;

	if (saturation.load == LOAD_UNKNOWN) {
		print_without_peak(printer, saturation.mib_per_s, stalls);
	} else if (saturation.load == LOAD_PAST_PEAK) {
		buf_printf(out, " The traffic has clearly exceeded the %s peak, so that is doubtful: run "
			   CALIBRATE " while the machine is idle.",
			   peak_adjective(printer->view->plan->machine.peak.basis));
	} else if (saturation.load == LOAD_SATURATED) {
		print_percent(printer, " Memory is saturated: ", saturation.percent);
		buf_text(out, room_elsewhere ?
			 ". Another socket has room: try 'numactl --interleave=all', or move work there." :
			 ". More threads will not help. Try to move less data, and see who causes the traffic with --by process.");
	} else if (!stalls) {
		print_percent(printer, " Memory traffic is ", saturation.percent);
		buf_char(out, '.');
	} else if (saturation.load == LOAD_LIGHT) {
		print_percent(printer, " The traffic is only ", saturation.percent);
		blame_latency(out, stalls);
	} else {
		print_percent(printer, " The traffic is ", saturation.percent);
		buf_text(out, ", so there is room on average. Try -I 100, which shows whether bursts reach the peak.");
	}
}
