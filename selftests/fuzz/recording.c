// SPDX-License-Identifier: GPL-2.0
/* Recordings, through every subcommand that reads one. */
#include "fuzz.h"
#include "util/compress.h"
#include "source/file/format.h"

/*
 * No mutation would get past the checksums, so those that the input leaves as
 * "????????" are filled in. Any other stays, to be found wrong.
 */
static void seal(char *text, size_t size)
{
	char *end = text + size, *line = memchr(text, '\n', size), *next;
	u32 header_sum = line ? checksum(CHECKSUM_SEED, text, line - text) : 0;

	for (; line && (next = memchr(line + 1, '\n', end - line - 1)); line = next) {
		char digits[CHECKSUM_DIGITS + 1];
		size_t len = next - line - 1;

		if (len <= CHECKSUM_DIGITS || next[-1] != '?')
			continue;
		snprintf(digits, sizeof(digits), "%08x",
			 checksum(header_sum, line + 1, len - CHECKSUM_DIGITS - 1));
		memcpy(next - CHECKSUM_DIGITS, digits, CHECKSUM_DIGITS);
	}
}

/* In two frames, with a wrong byte unless the size says otherwise. */
static char *as_compressed_file(const char *text, size_t size)
{
	struct compressor *compressor = compressor_new();
	struct buf plain = {}, packed = {};
	char *path;

	buf_add(&plain, text, size * 3 / 4);
	compressor_add(compressor, &plain, true, &packed);
	buf_add(&plain, text + size * 3 / 4, size - size * 3 / 4);
	compressor_add(compressor, &plain, size % 2, &packed);
	packed.data[checksum(CHECKSUM_SEED, text, size) % packed.len] ^= (char)(size % 3);
	path = as_file((uint8_t *)packed.data, packed.len);
	buf_free(&plain);
	buf_free(&packed);
	compressor_free(compressor);
	return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const flags[] = { "-A", "--per-core", "--per-socket", "-I200", "--time=0.1,",
				       "--limit=1", "--phase=phase", "--summary", "--by=line", "--folded=-",
				       "--explain" };
	char *text, *path;

	/* Anything else goes to the reader of perf's output, which has its own target. */
	if (size < strlen(RECORDING_MAGIC) || memcmp(data, RECORDING_MAGIC, strlen(RECORDING_MAGIC)))
		return 0;
	text = memcpy(xcalloc(size, 1), data, size);
	seal(text, size);
	path = size % 7 ? as_file((uint8_t *)text, size) : as_compressed_file(text, size);
	free(text);

	replay_and_compare(path, size);
	call((char *[]){ "pstat-read", "report", flags[size % ARRAY_SIZE(flags)], path, NULL });
	call((char *[]){ "pstat-read", "script", path, NULL });
	return 0;
}
