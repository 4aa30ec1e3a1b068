/* SPDX-License-Identifier: GPL-2.0 */
/* For C tests: load pstat_uncore and drive the modelled board. Errors are negative errnos. */
#ifndef SELFTESTS_BOARD_H
#define SELFTESTS_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* False on a real machine, where a test that needs the model skips. */
bool board_present(void);
/* Put the board back in its first state, with no driver on it. */
int board_reset(void);
int board_set(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
int board_get(const char *file, uint64_t *value);
/* Stop the registers, so that only steps move them. */
int board_imc_stop(void);

/* Succeeds if it is loaded already. */
int uncore_load(void);
/* Succeeds if it is not loaded; waits a while for its last user to go. */
int uncore_unload(void);

#endif /* SELFTESTS_BOARD_H */
