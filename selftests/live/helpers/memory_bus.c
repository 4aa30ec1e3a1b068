// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: memory_bus verify [FLAG...]
 *
 * An emulator's loads and stores never reach the modelled memory controller. This is the reader's
 * verify, linked with a stand-in for the bus between them: a loop takes its time and steps the
 * board by its length, and touches nothing.
 *
 * $BUS_READ_PERCENT and $BUS_WRITE_PERCENT make the controller miscount, and
 * $BUS_MB_PER_S sets the speed.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "peak/loops.h"

#define LINE		64

static void transfer(const char *event, const char *knob, size_t len)
{
	unsigned long percent = strtoul(getenv(knob) ?: "100", NULL, 10);
	unsigned long bytes_per_us = strtoul(getenv("BUS_MB_PER_S") ?: "8000", NULL, 10);
	char path[128];
	FILE *step;

	usleep(len / bytes_per_us);
	snprintf(path, sizeof(path), "/sys/kernel/debug/pstat_board/%s/step", event);
	step = fopen(path, "w");
	if (!step || fprintf(step, "%zu\n", len / LINE * percent / 100) < 0 || fclose(step))
		abort();
}

static u64 bus_read(const void *start, size_t len)
{
	transfer("data_reads", "BUS_READ_PERCENT", len);
	return 0;
}

static void bus_write(void *start, size_t len, u64 word)
{
	transfer("data_writes", "BUS_WRITE_PERCENT", len);
}

/* With this here, the linker leaves the reader's own out. */
const struct mem_loop *mem_loop_best(void)
{
	static const struct mem_loop bus = { "the board's bus", NULL, bus_read, bus_write };

	return &bus;
}

int main(int argc, char **argv)
{
	return cmd_main(argc, argv);
}
