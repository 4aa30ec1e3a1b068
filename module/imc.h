/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PSTAT_IMC_H
#define PSTAT_IMC_H

#include "bridge.h"

int pstat_imc_init(void);
void pstat_imc_uninit(void);
bool pstat_imc_is_mapped(void);
bool pstat_imc_has(enum pstat_imc_counter counter);
void pstat_imc_describe(struct pstat_bridge *bridge);

void pstat_imc_get(void);
void pstat_imc_put(void);
u64 pstat_imc_read(enum pstat_imc_counter counter);
unsigned int pstat_imc_outages(void);
unsigned int pstat_imc_jumps(void);

#endif
