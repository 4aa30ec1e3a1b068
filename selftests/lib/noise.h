/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded timings, with the shapes of noise that real ones have. */
#ifndef PSTAT_SELFTESTS_NOISE_H
#define PSTAT_SELFTESTS_NOISE_H

#include <math.h>
#include <stdlib.h>

enum shape {
	NORMAL,
	SKEWED,		/* exponential, as a busy machine adds */
	LONG_TAILED,	/* log-normal */
	OUTLIERS,	/* one run in twenty takes up to twenty times as long */
	TWO_MODES,	/* half of the runs take 30% longer */
	RARE_MODE,	/* a quarter of them do */
	DRIFTING,	/* the machine slows by 5% with each pair of runs */
};

/* A run's time, as a part of the usual one. The normal deviate is Box and Muller's. */
static inline double draw(unsigned short *seed, enum shape shape, double noise, int run)
{
	double exponential = -log(1 - erand48(seed)), chance = erand48(seed);
	double normal = sqrt(2 * exponential) * cos(2 * M_PI * erand48(seed));

	switch (shape) {
	case SKEWED:
		return 1 + noise * (exponential - 1);
	case LONG_TAILED:
		return 1 + noise * exp(normal);
	case OUTLIERS:
		return 1 + noise * normal + (chance < 0.05 ? 19 * erand48(seed) : 0);
	case TWO_MODES:
	case RARE_MODE:
		return 1 + noise * normal + (chance < (shape == TWO_MODES ? 0.5 : 0.25) ? 0.3 : 0);
	case DRIFTING:
		return 1 + noise * normal + 0.05 * run;
	default:
		return 1 + noise * normal;
	}
}

#endif
