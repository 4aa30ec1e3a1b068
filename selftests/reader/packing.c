// SPDX-License-Identifier: GPL-2.0
/* Every set that pack() makes can be counted, and there are as few as arithmetic allows. */
#include <sys/param.h>

#include "kselftest_harness.h"
#include "pmu/packing.h"

#define ROUNDS		300
#define MOST_ITEMS	60
#define NR_RATIOS	20
#define LOW		0x0f
#define ALL		0xff

struct sample {
	struct item items[MOST_ITEMS];
	int members[NR_RATIOS][3];
	struct ratio ratios[NR_RATIOS];
	struct packing packing;
};

/* Eight counters, of which some events can use only the first four, as from Ice Lake on. */
static void make_sample(struct sample *sample, unsigned short *seed)
{
	int nr = 3 + (int)nrand48(seed) % (MOST_ITEMS - 2);

	sample->packing = (struct packing){
		sample->items, nr, 8, (int)nrand48(seed) % 2, sample->ratios, NR_RATIOS
	};
	for (int i = 0; i < nr; i++)
		sample->items[i] = (struct item){ .counters = nrand48(seed) % 2 ? LOW : ALL };
	for (int i = 0; i < NR_RATIOS; i++) {
		for (int j = 0; j < 3; j++)
			sample->members[i][j] = (int)nrand48(seed) % nr;
		sample->ratios[i] =
			(struct ratio){ sample->members[i], 1 + (int)nrand48(seed) % 3 };
	}
}

static int count(const struct packing *packing, int set, u32 counters)
{
	int nr = 0;

	for (int i = 0; i < packing->nr; i++)
		nr += (set < 0 || packing->items[i].set == set) &&
		      !(packing->items[i].counters & ~counters);
	return nr;
}

TEST(sets_fit_and_are_fewest)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct sample sample;

	for (int round = 0; round < ROUNDS; round++) {
		struct packing *packing = &sample.packing;
		int room, nr_sets, placed = 0;

		make_sample(&sample, seed);
		room = 8 - packing->reserved;
		nr_sets = pack(packing);
		ASSERT_EQ(MAX((packing->nr + room - 1) / room, (count(packing, -1, LOW) + 3) / 4),
			  nr_sets);
		for (int set = 0; set < nr_sets; set++) {
			ASSERT_GE(room, count(packing, set, ALL));
			ASSERT_GE(4, count(packing, set, LOW));
			placed += count(packing, set, ALL);
		}
		ASSERT_EQ(packing->nr, placed);
	}
}

TEST(pairs_stay_together)
{
	int pairs[4][2] = { { 0, 7 }, { 1, 6 }, { 2, 5 }, { 3, 4 } };
	struct ratio ratios[4];
	struct item items[8];

	for (int i = 0; i < 8; i++) {
		items[i] = (struct item){ .counters = LOW };
		ratios[i / 2] = (struct ratio){ pairs[i / 2], 2 };
	}
	ASSERT_EQ(2, pack(&(struct packing){ items, 8, 4, 0, ratios, 4 }));
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(items[i].set, items[7 - i].set);
}

TEST(two_registers_take_two_values)
{
	struct item items[4];

	for (int i = 0; i < 4; i++)
		items[i] = (struct item){ .counters = ALL, .value = 1 + i / 2, .nr_registers = 2 };
	EXPECT_EQ(1, pack(&(struct packing){ items, 4, 8, 0, NULL, 0 }));
	items[0].value = 3;
	EXPECT_EQ(2, pack(&(struct packing){ items, 4, 8, 0, NULL, 0 }));
}

TEST(a_leaking_event_halves_its_set)
{
	struct item items[6];
	int beside = 0;

	for (int i = 0; i < 6; i++)
		items[i] = (struct item){ .counters = LOW, .halves = i == 3 };
	ASSERT_EQ(2, pack(&(struct packing){ items, 6, 4, 0, NULL, 0 }));
	for (int i = 0; i < 6; i++)
		beside += items[i].set == items[3].set;
	EXPECT_EQ(2, beside);
}

TEST_HARNESS_MAIN
