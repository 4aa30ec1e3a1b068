// SPDX-License-Identifier: GPL-2.0
/*
 * An emulator's loads and stores never reach the modelled memory controller.
 * Preloaded, this stands in for the bus between them: a large memchr() or
 * memset() takes its time and steps the board by its length, and touches nothing.
 *
 * $BUS_READ_PERCENT and $BUS_WRITE_PERCENT make the controller miscount, and
 * $BUS_MB_PER_S sets the speed.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGE		(32UL << 20)
#define LINE		64

void *memchr(const void *start, int byte, size_t len);
void *memset(void *start, int byte, size_t len);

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

/* The pointers are volatile, or the compiler would turn the loops into calls to themselves. */
void *memchr(const void *start, int byte, size_t len)
{
	const volatile unsigned char *bytes = start;

	if (len >= LARGE) {
		transfer("data_reads", "BUS_READ_PERCENT", len);
		return NULL;
	}
	for (size_t i = 0; i < len; i++)
		if (bytes[i] == (unsigned char)byte)
			return (char *)start + i;
	return NULL;
}

void *memset(void *start, int byte, size_t len)
{
	volatile unsigned char *bytes = start;

	if (len >= LARGE) {
		transfer("data_writes", "BUS_WRITE_PERCENT", len);
		return start;
	}
	for (size_t i = 0; i < len; i++)
		bytes[i] = byte;
	return start;
}
