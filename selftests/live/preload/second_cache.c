// SPDX-License-Identifier: GPL-2.0
/* Preloaded, each resctrl group has one more L3 cache, whose file is $SECOND_CACHE. */
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

int glob(const char *pattern, int flags, int (*errfunc)(const char *path, int err), glob_t *pglob)
{
	typeof(glob) *real = dlsym(RTLD_NEXT, "glob");
	int ret = real(pattern, flags, errfunc, pglob);

	if (ret || !strstr(pattern, "/proc/self/fd/"))
		return ret;
	return real(getenv("SECOND_CACHE") ?: "", flags | GLOB_APPEND, errfunc, pglob);
}
