// SPDX-License-Identifier: GPL-2.0
/*
 * On seeded runs, --significant fails at most one in forty of the jobs whose builds are the same, and
 * at least 90% of those with a change. The runs go through diff's own pairing and judging.
 */
#include "diff/gate.h"
#include "kselftest_harness.h"
#include "lib/noise.h"

#define NR_JOBS		20000
#define MOST_RUNS	30
#define MAX_GATES	8
#define BASELINE	100.0

struct trial {
	const char *what;
	const char *gate;	/* what follows the name of a row */
	int nr_gates;		/* on as many rows, whose noise is independent */
	enum shape shape;
	int runs[NR_SETS];
	double noise[NR_SETS];	/* standard deviation, as a part of the mean */
	double change;
	bool paired;		/* the runs are those of diff --run */
};

static void measure(struct item *item, const struct trial *trial, int set, unsigned short *seed)
{
	double usual = BASELINE * (set == NEW ? 1 + trial->change : 1), runs[MOST_RUNS];

	for (int run = 0; run < trial->runs[set]; run++)
		runs[run] = usual * draw(seed, trial->shape, trial->noise[set], run);
	item->mean = mean_of_runs(runs, trial->runs[set]);
	item->value = item->mean.plain;
}

/* The percent of jobs in which a gate trips, or NAN if one could not be judged. */
static double simulate(const struct trial *trial, bool significant)
{
	struct gate gates[MAX_GATES];
	struct options options = { .significant = significant, .gates.nr = trial->nr_gates };
	struct replay replay = {
		.in = &(struct input){ .name = "simulation" },
		.plan.experiment = trial->paired ? (char []){ "1" } : NULL,
	};
	char names[MAX_GATES][16], texts[MAX_GATES][32];
	struct item items[NR_SETS][MAX_GATES];
	unsigned short seed[3] = { 1, 2, 3 };
	double tripped = 0;

	for (int i = 0; i < trial->nr_gates; i++) {
		snprintf(names[i], sizeof(names[i]), "row%d", i);
		snprintf(texts[i], sizeof(texts[i]), "row%d%s", i, trial->gate);
		if (gate_parse(&gates[i], texts[i]))
			abort();
		for (int set = OLD; set < NR_SETS; set++)
			items[set][i] = (struct item){
				.kind = ITEM_METRIC, .name = names[i], .title = names[i],
				.meaning = names[i], .pmu = "", .cgroup = "", .unit = "",
			};
	}
	for (int job = 0; job < NR_JOBS; job++) {
		struct comparison comparison;
		struct dataset sets[NR_SETS];
		enum gate_status worst;

		for (int set = OLD; set < NR_SETS; set++) {
			sets[set] = (struct dataset){ &replay, items[set], trial->nr_gates, .runs = trial->runs[set] };
			for (int i = 0; i < trial->nr_gates; i++)
				measure(&items[set][i], trial, set, seed);
		}
		comparison_init(&comparison, &options, &sets[OLD], &sets[NEW], 1);
		pair_up(&comparison);
		worst = gates_judge(&comparison, gates, trial->nr_gates);
		tripped += worst == GATE_ERROR ? NAN : worst == GATE_TRIPPED;
		comparison_free(&comparison);
		for (int i = 0; i < NR_SETS * trial->nr_gates; i++)
			mean_free(&items[i % NR_SETS][i / NR_SETS].mean);
	}
	for (int i = 0; i < trial->nr_gates; i++)
		gate_free(&gates[i]);
	printf("# %6.2f%% trip%s: %s\n", 100 * tripped / NR_JOBS,
	       significant ? "" : " without --significant", trial->what);
	return 100 * tripped / NR_JOBS;
}

#define TRIAL(what_, gate_, shape_, old_runs, new_runs, old_noise, new_noise, ...)		\
	{ .what = what_, .gate = gate_, .shape = shape_, .runs = { old_runs, new_runs },	\
	  .noise = { old_noise, new_noise }, __VA_ARGS__ }
#define ALIKE(what, gate, shape, runs, noise, ...) \
	TRIAL(what, gate, shape, runs, runs, noise, noise, __VA_ARGS__)
#define ONE		.nr_gates = 1
#define PAIRED		ONE, .paired = true

static const struct trial identical[] = {
	ALIKE("a limit of +0%", ">+0%", NORMAL, 10, 0.03, ONE),
	ALIKE("a limit of -0%", "<-0%", NORMAL, 10, 0.03, ONE),
	ALIKE("a limit of +2%", ">+2%", NORMAL, 10, 0.03, ONE),
	ALIKE("an absolute limit at the true mean", ">100", NORMAL, 10, 0.03, ONE),
	ALIKE("three runs", ">+0%", NORMAL, 3, 0.03, ONE),
	ALIKE("thirty runs", ">+0%", NORMAL, 30, 0.03, ONE),
	TRIAL("5 noisy runs against 30 steady ones", ">+0%", NORMAL, 30, 5, 0.01, 0.10, ONE),
	TRIAL("30 noisy runs against 5 steady ones", ">+0%", NORMAL, 5, 30, 0.01, 0.10, ONE),
	TRIAL("3 runs against 30, equally noisy", ">+0%", NORMAL, 30, 3, 0.03, 0.03, ONE),
	TRIAL("3 noisy runs against 30 steady ones", ">+0%", NORMAL, 30, 3, 0.02, 0.06, ONE),
	ALIKE("skewed noise", ">+0%", SKEWED, 10, 0.03, ONE),
	ALIKE("a long tail", ">+0%", LONG_TAILED, 10, 0.03, ONE),
	ALIKE("outliers", ">+0%", OUTLIERS, 10, 0.03, ONE),
	ALIKE("outliers, in three runs", ">+0%", OUTLIERS, 3, 0.03, ONE),
	ALIKE("two modes", ">+0%", TWO_MODES, 10, 0.005, ONE),
	ALIKE("two modes, in five runs", ">+0%", TWO_MODES, 5, 0.005, ONE),
	ALIKE("two modes, in three runs", ">+0%", TWO_MODES, 3, 0.005, ONE),
	ALIKE("a rare mode", ">+0%", RARE_MODE, 10, 0.005, ONE),
	ALIKE("eight gates", ">+0%", NORMAL, 10, 0.03, .nr_gates = 8),
	ALIKE("eight gates, on two modes", ">+0%", TWO_MODES, 10, 0.005, .nr_gates = 8),
	ALIKE("paired", ">+0%", NORMAL, 10, 0.03, PAIRED),
	ALIKE("paired, with skew", ">+0%", SKEWED, 10, 0.03, PAIRED),
	ALIKE("paired, with outliers", ">+0%", OUTLIERS, 10, 0.03, PAIRED),
	ALIKE("paired, with two modes", ">+0%", TWO_MODES, 10, 0.005, PAIRED),
	ALIKE("paired, with drift", ">+0%", DRIFTING, 10, 0.02, PAIRED),
};

static const struct trial changed[] = {
	ALIKE("10% more, limit +0%", ">+0%", NORMAL, 10, 0.03, ONE, .change = 0.1),
	ALIKE("10% more, limit +5%", ">+5%", NORMAL, 10, 0.03, ONE, .change = 0.1),
	ALIKE("10% less, limit -5%", "<-5%", NORMAL, 10, 0.03, ONE, .change = -0.1),
	ALIKE("10% more, absolute limit 5% above", ">105", NORMAL, 10, 0.03, ONE, .change = 0.1),
	ALIKE("10% more, skewed noise", ">+5%", SKEWED, 10, 0.03, ONE, .change = 0.1),
	ALIKE("10% more, a long tail", ">+5%", LONG_TAILED, 10, 0.02, ONE, .change = 0.1),
	ALIKE("10% more, outliers", ">+5%", OUTLIERS, 10, 0.03, ONE, .change = 0.1),
	ALIKE("twice as long, outliers", ">+5%", OUTLIERS, 10, 0.03, ONE, .change = 1),
	ALIKE("twice as long, two modes", ">+5%", TWO_MODES, 10, 0.005, ONE, .change = 1),
	ALIKE("10% more, paired", ">+5%", NORMAL, 10, 0.03, PAIRED, .change = 0.1),
	ALIKE("10% more, paired, with outliers", ">+5%", OUTLIERS, 10, 0.03, PAIRED, .change = 0.1),
	ALIKE("10% more, paired, with drift", ">+5%", DRIFTING, 10, 0.02, PAIRED, .change = 0.1),
	ALIKE("no change, where 10% less is demanded", ">-10%", NORMAL, 10, 0.03, ONE),
};

TEST(identical_builds_pass)
{
	for (size_t i = 0; i < ARRAY_SIZE(identical); i++)
		EXPECT_TRUE(simulate(&identical[i], true) <= 2.5);
}

TEST(changes_are_caught)
{
	for (size_t i = 0; i < ARRAY_SIZE(changed); i++)
		EXPECT_TRUE(simulate(&changed[i], true) >= 90);
}

/* One mean is above the other half of the time, which shows that the runs do vary. */
TEST(plain_gates_trip_on_noise)
{
	EXPECT_TRUE(fabs(simulate(identical, false) - 50) < 3);
}

/* So it is the pairing that finds the change above. */
TEST(drift_hides_a_change_from_unpaired_runs)
{
	struct trial trial = ALIKE("10% more, with drift", ">+5%", DRIFTING, 10, 0.02, ONE, .change = 0.1);

	EXPECT_TRUE(simulate(&trial, true) < 10);
}

TEST_HARNESS_MAIN
