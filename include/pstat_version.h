/* SPDX-License-Identifier: GPL-2.0 */
/* The release, of the module and the reader alike. */
#ifndef PSTAT_VERSION_H
#define PSTAT_VERSION_H

#define PSTAT_VERSION "2.0.0"

#endif
