// SPDX-License-Identifier: GPL-2.0
/*
 * Each back reference in a mangled name can double its length, so a short one may stand for
 * terabytes. The demanglers' callbacks let us leave as soon as there is enough.
 */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "symbols/demangle.h"

struct output {
	char *at;
	size_t room;
	jmp_buf full;
};

static void take(const char *text, size_t len, void *arg)
{
	struct output *out = arg;
	size_t part = len < out->room ? len : out->room;

	out->at = mempcpy(out->at, text, part);
	*out->at = '\0';
	out->room -= part;
	if (part < len)
		longjmp(out->full, 1);
}

static bool try_one(int (*demangler)(const char *, int, demangle_callbackref, void *), const char *name,
		    int options, char *to, size_t size)
{
	struct output out = { .at = to, .room = size - 1 };

	*to = '\0';
	if (setjmp(out.full))
		return true;
	return demangler(name, options, take, &out);
}

/* Rust's older names are valid in C++ too, where they would keep their hash. */
bool demangle(const char *name, bool with_parameters, char *to, size_t size)
{
	int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;

	return *name == '_' && (try_one(rust_demangle_callback, name, options, to, size) ||
				try_one(cplus_demangle_v3_callback, name, options, to, size));
}
