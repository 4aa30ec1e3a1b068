/* SPDX-License-Identifier: GPL-2.0 */
/* The names of C++ and Rust. This includes nothing of ours, as libiberty has another xcalloc(). */
#ifndef PSTAT_SYMBOLS_DEMANGLE_H
#define PSTAT_SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Put as much of the readable form of @name in @to as fits. False if it is not mangled. */
bool demangle(const char *name, bool with_parameters, char *to, size_t size);

#endif
