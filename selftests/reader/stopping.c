// SPDX-License-Identifier: GPL-2.0
/*
 * On seeded runs, diff --run without -r fails at most one in forty of the jobs whose builds are the same,
 * however often it looks. It never passes one that is 10% slower, and is soon done where it is quiet.
 */
#include "diff/diff.h"
#include "diff/stopping.h"
#include "kselftest_harness.h"
#include "lib/noise.h"

#define FIRST_LOOK	10
/* Runs of 50 ms, for the 120 s of the job in Documentation/comparing.rst. */
#define MOST_RUNS	1200
#define SECONDS		0.05

struct trial {
	const char *what;
	const char *gate;	/* or NULL */
	enum shape shape;
	bool has_load;		/* that comes and goes every few runs, and takes up to half of the CPU */
	double noise;
	double change;
};

/* In percent of the jobs, but for the mean of the runs of each command. */
struct tally {
	double of[GATE_ERROR + 1];
	double called_changed, covered, runs;
};

static void draw_runs(double runs[NR_SETS][MOST_RUNS], const struct trial *trial, unsigned short *seed)
{
	double load = 0;

	for (int step = 0; step < NR_SETS * MOST_RUNS; step++) {
		int round = step / NR_SETS, set = (step + round) % NR_SETS;

		if (trial->has_load && erand48(seed) < 0.2)
			load = erand48(seed) < 0.5 ? 0 : 1;
		runs[set][round] = SECONDS * (set == NEW ? 1 + trial->change : 1) *
				   draw(seed, trial->shape, trial->noise, round) * (1 + load * erand48(seed));
	}
}

static void take_runs(struct dataset *sets, double runs[NR_SETS][MOST_RUNS], int nr)
{
	for (int set = OLD; set < NR_SETS; set++) {
		mean_free(&sets[set].items->mean);
		sets[set].items->mean = mean_of_runs(runs[set], nr);
		sets[set].items->value = sets[set].items->mean.plain;
		sets[set].runs = nr;
	}
}

static void run_job(struct tally *tally, const struct diff *diff, const struct trial *trial, unsigned short *seed)
{
	double runs[NR_SETS][MOST_RUNS], truth;
	struct comparison comparison;
	int nr = FIRST_LOOK;

	draw_runs(runs, trial, seed);
	for (take_runs(diff->sets, runs, nr); nr < MOST_RUNS && !stopping_is_due(diff); take_runs(diff->sets, runs, nr))
		nr = MIN(stopping_next_look(nr), MOST_RUNS);
	comparison_init(&comparison, diff->options, &diff->sets[OLD], &diff->sets[NEW], 1);
	pair_up(&comparison);
	truth = SECONDS * trial->change;
	tally->of[gates_judge(&comparison, diff->gates, diff->options->gates.nr)] += 100;
	tally->called_changed += 100 * pair_is_significant(comparison.pairs);
	tally->covered += 100 * (comparison.pairs->bounds.low <= truth && truth <= comparison.pairs->bounds.high);
	tally->runs += nr;
	comparison_free(&comparison);
}

static struct tally simulate(const struct trial *trial)
{
	struct options options = { .run = true, .gates.nr = !!trial->gate };
	struct replay replay = {
		.in = &(struct input){ .name = "simulation" },
		.plan = { .experiment = (char []){ "1" }, .sequential = true, .nr_runs = FIRST_LOOK },
	};
	char name[] = "elapsed";
	struct item old = { .kind = ITEM_TIME, .name = name, .title = name, .meaning = name, .pmu = "", .cgroup = "", .unit = "s" };
	struct item new = old;
	struct gate gate = {};
	struct dataset sets[] = { { &replay, &old, .nr_items = 1 }, { &replay, &new, .nr_items = 1 } };
	struct diff diff = { &options, &gate, sets, .nr = NR_SETS };
	int nr_jobs = getenv("PSTAT_LONG") ? 4000 : 500;
	unsigned short seed[3] = { 1, 2, 3 };
	struct tally tally = {};

	if (trial->gate && gate_parse(&gate, trial->gate))
		abort();
	for (int job = 0; job < nr_jobs; job++)
		run_job(&tally, &diff, trial, seed);
	for (size_t i = 0; i < ARRAY_SIZE(tally.of); i++)
		tally.of[i] /= nr_jobs;
	tally.called_changed /= nr_jobs;
	tally.covered /= nr_jobs;
	tally.runs /= nr_jobs;
	printf("# %6.2f%% trip, %6.2f%% undecided, %6.2f%% called changed, in %5.1f runs: %s\n", tally.of[GATE_TRIPPED],
	       tally.of[GATE_UNDECIDED], tally.called_changed, tally.runs, trial->what);
	mean_free(&old.mean);
	mean_free(&new.mean);
	gate_free(&gate);
	return tally;
}

/* The harness allows only a test with a fixture more than 30 s. */
#define PATIENCE	600

FIXTURE(looks) {};

FIXTURE_SETUP(looks)
{
}

FIXTURE_TEARDOWN(looks)
{
}

#define JOB	"elapsed>+5%"
#define ANY	"elapsed>+0%"

TEST_F_TIMEOUT(looks, identical_builds_fail_once_in_forty_at_most, PATIENCE)
{
	static const struct trial trials[] = {
		{ "the same, beside a load", JOB, NORMAL, .noise = 0.02, .has_load = true },
		{ "the same, with a noise of 20%", JOB, NORMAL, .noise = 0.2 },
		{ "the same, with two modes", JOB, TWO_MODES, .noise = 0.005 },
		{ "the same, limit +0%", ANY, NORMAL, .noise = 0.1 },
		{ "the same, limit +0%, beside a load", ANY, NORMAL, .noise = 0.02, .has_load = true },
		{ "the same, limit +0%, with skew", ANY, SKEWED, .noise = 0.05 },
		{ "the same, limit +0%, with outliers", ANY, OUTLIERS, .noise = 0.03 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		EXPECT_TRUE(simulate(&trials[i]).of[GATE_PASSED] >= 97.5);
}

TEST_F_TIMEOUT(looks, ten_percent_trips_and_never_passes, PATIENCE)
{
	static const struct trial trials[] = {
		{ "10% more, beside a load", JOB, NORMAL, .noise = 0.02, .change = 0.1, .has_load = true },
		{ "10% more, with a noise of 20%", JOB, NORMAL, .noise = 0.2, .change = 0.1 },
		{ "10% more, with two modes", JOB, TWO_MODES, .noise = 0.005, .change = 0.1 },
		{ "10% more, with outliers", JOB, OUTLIERS, .noise = 0.03, .change = 0.1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++) {
		struct tally tally = simulate(&trials[i]);

		EXPECT_TRUE(tally.of[GATE_TRIPPED] >= 95);
		EXPECT_TRUE(tally.of[GATE_PASSED] < 0.1);
	}
}

/* After all the runs, the standard error is still near 5%. */
TEST_F_TIMEOUT(looks, too_much_noise_is_undecided, PATIENCE)
{
	struct tally tally = simulate(&(struct trial){ "10% more, in far too much noise", JOB, LONG_TAILED, .noise = 20, .change = 0.1 });

	EXPECT_TRUE(tally.of[GATE_UNDECIDED] >= 50);
	EXPECT_TRUE(tally.of[GATE_PASSED] <= 2.5);
}

TEST_F_TIMEOUT(looks, a_quiet_machine_is_soon_done, PATIENCE)
{
	static const struct trial trials[] = {
		{ "the same, quiet", JOB, NORMAL, .noise = 0.01 },
		{ "10% more, quiet", JOB, NORMAL, .noise = 0.01, .change = 0.1 },
		{ "twice as long, no gate", NULL, NORMAL, .noise = 0.05, .change = 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		EXPECT_TRUE(simulate(&trials[i]).runs < 1.1 * FIRST_LOOK);
}

TEST_F_TIMEOUT(looks, the_interval_keeps_its_confidence, PATIENCE)
{
	static const struct trial trials[] = {
		{ "the same, no gate", NULL, NORMAL, .noise = 0.02 },
		{ "5% more, no gate", NULL, NORMAL, .noise = 0.02, .change = 0.05 },
		{ "20% more, no gate", NULL, NORMAL, .noise = 0.1, .change = 0.2 },
		{ "5% more, at the limit", JOB, NORMAL, .noise = 0.05, .change = 0.05 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		EXPECT_TRUE(simulate(&trials[i]).covered >= 95);
}

TEST_F_TIMEOUT(looks, the_looks_have_their_half_of_the_risk, PATIENCE)
{
	int nr = 0;

	for (int runs = FIRST_LOOK; runs < MAX_RUNS; runs = stopping_next_look(runs))
		nr++;
	EXPECT_TRUE(RESULTS_PART * (1 + nr * LOOKS_PART) <= 1);
}

TEST_HARNESS_MAIN
