// SPDX-License-Identifier: GPL-2.0
/* Recordings, through every subcommand that reads one. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const scopes[] = { "-A", "--per-core", "--per-socket" };
	char *path;

	/* Anything else goes to the reader of perf's output, which has its own target. */
	if (!size || *data != '{')
		return 0;
	path = as_file(data, size);
	replay_and_compare(path, size);
	call(cmd_report, (char *[]){ "report", scopes[size % ARRAY_SIZE(scopes)], path, NULL });
	call(cmd_script, (char *[]){ "script", path, NULL });
	return 0;
}
