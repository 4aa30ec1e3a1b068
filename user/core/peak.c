// SPDX-License-Identifier: GPL-2.0
/* Sharing a machine's peak out among its sockets, and a socket's among its controllers. */
#include <stdlib.h>

#include "core/plan.h"

const char * const peak_basis_words[] = {
	[PEAK_NONE] = "none", [PEAK_GIVEN] = "given", [PEAK_CALIBRATED] = "calibrated",
	[PEAK_DIMMS] = "dimms", NULL
};

const char *peak_adjective(enum peak_basis basis)
{
	return basis == PEAK_DIMMS ? "DIMMs'" : peak_basis_words[basis];
}

static bool has_socket(const struct target *target)
{
	return target_in_scopes(target) && target->id.socket >= 0 &&
	       target->id.socket < MAX_PEAK_SOCKETS;
}

/* Set each socket's part of what the nodes moved one at a time. False if some node is unknown. */
static bool weigh_by_nodes(const struct plan *plan, const struct peak *machine, double *weights)
{
	bool seen[MAX_NODES] = {};
	double all = 0;

	for (int node = 0; node < MAX_NODES; node++)
		all += machine->of_node[node];
	for (const struct target *target = plan->targets.list; target < plan->targets.list + plan->targets.nr;
	     target++) {
		int node = target->id.node;

		if (!has_socket(target) || node < 0 || node >= MAX_NODES || machine->of_node[node] <= 0)
			return false;
		if (!seen[node])
			weights[target->id.socket] += machine->of_node[node] / all;
		seen[node] = true;
	}
	return true;
}

void plan_peak_set(struct plan *plan, const struct peak *machine)
{
	const double *packages = constants_find(&plan->machine.constants, "num_packages");
	double weights[MAX_PEAK_SOCKETS] = {}, counted = 0;
	bool present[MAX_PEAK_SOCKETS] = {};
	bool by_nodes;
	int nr = 0;

	plan->machine.peak = (struct plan_peak){ .basis = machine->basis, .mib_per_s = machine->mib_per_s };
	for (int i = 0; i < plan->targets.nr; i++)
		if (has_socket(&plan->targets.list[i]))
			present[plan->targets.list[i].id.socket] = true;
	by_nodes = weigh_by_nodes(plan, machine, weights);
	for (int socket = 0; socket < MAX_PEAK_SOCKETS; socket++) {
		nr += present[socket];
		/* One node may hold several sockets. */
		by_nodes &= !present[socket] || weights[socket] > 0;
	}
	for (int socket = 0; by_nodes && socket < MAX_PEAK_SOCKETS; socket++) {
		plan->machine.peak.of_socket[socket] = weights[socket] * machine->mib_per_s;
		counted += plan->machine.peak.of_socket[socket];
	}
	/* -C may leave sockets out, and their traffic with them. */
	if (plan->cpu_list && nr && packages && nr < *packages)
		plan->machine.peak.mib_per_s = by_nodes ? counted : machine->mib_per_s * nr / *packages;
}

static double count_controllers(const struct plan *plan, const struct target *target)
{
	double nr = 0;

	for_each_counter(counter, target)
		if (target_in_scopes(target) && counter->cpus &&
		    plan_takes_traffic_from(plan, counter->event))
			nr++;
	return nr;
}

void plan_peak_divide(const struct plan *plan, double *parts)
{
	/* The last is for targets of no known socket. */
	double on_socket[MAX_PEAK_SOCKETS + 1] = {};
	int *sockets = xcalloc(plan->targets.nr, sizeof(*sockets)), nr_sockets = 0;
	bool alike = false;

	for (int i = 0; i < plan->targets.nr; i++) {
		sockets[i] = has_socket(&plan->targets.list[i]) ? plan->targets.list[i].id.socket : MAX_PEAK_SOCKETS;
		parts[i] = count_controllers(plan, &plan->targets.list[i]);
		if (parts[i] <= 0)
			continue;
		nr_sockets += on_socket[sockets[i]] <= 0;
		on_socket[sockets[i]] += parts[i];
		alike |= sockets[i] == MAX_PEAK_SOCKETS || plan->machine.peak.of_socket[sockets[i]] <= 0;
	}
	/* Arm's controllers are all read on one CPU, whichever socket they are in. */
	alike |= nr_sockets == 1;
	for (int i = 0; i < plan->targets.nr; i++)
		if (parts[i] > 0)
			parts[i] *= (alike ? plan->machine.peak.mib_per_s / nr_sockets :
					     plan->machine.peak.of_socket[sockets[i]]) / on_socket[sockets[i]];
	free(sockets);
}
