// SPDX-License-Identifier: GPL-2.0
/* The formula of --metric: its syntax, and all that is then done with it for a file. */
#include <string.h>

#include "fuzz.h"
#include "metrics/expr.h"

static const char counts[] =
	"1.0,2000,msec,cpu-clock,1000,100.00,,\n"
	"1.0,400,,cpu_core/cycles/,1000,100.00,,\n"
	"1.0,600,,cpu_core/instructions/,100,10.00,,\n"
	"1.0,<not counted>,,cpu_atom/cycles/,0,0.00,,\n"
	"1.0,18446744073709551615,,instructions:u,1000,100.00,,\n"
	"1.0,0,,page-faults,1000,100.00,,\n"
	"1.0,5.00,MiB,uncore_imc_0/cas_count_read/,1000,100.00,,\n"
	"1.0,7.00,MiB,uncore_imc_1/cas_count_read/,1000,100.00,,\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const flags[] = { "--summary", "-x,", "-j", "--metric-only" };
	char *text = as_argument(data, size), *definition = xasprintf("x=%s", text);
	struct expr_error error;
	bool sound = expr_check(text, &error);
	int status;

	assert(sound || (error.column >= 1 && (size_t)error.column <= strlen(text) + 1));
	status = call((char *[]){ "pstat-read", "report", flags[size % ARRAY_SIZE(flags)], "--metric", definition,
			    "--metric", "y=2*ipc",
			    as_file((const uint8_t *)counts, strlen(counts)), NULL });
	assert(sound ? status <= EXIT_USAGE : status == EXIT_USAGE);
	free(definition);
	free(text);
	return 0;
}
