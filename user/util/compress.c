// SPDX-License-Identifier: GPL-2.0
/* Compressing and decompressing with libzstd. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "util/compress.h"

/* On digits, which hold few long repeats, levels 3 and 6 make larger files than this. */
#define LEVEL		1
#define CHUNK		((size_t)64 * 1024)
#define MAGIC_LEN	(sizeof(COMPRESSED_MAGIC) - 1)
#define STAND_IN	"\n?\n"

struct compressor {
	ZSTD_CCtx *context;
};

struct compressor *compressor_new(void)
{
	struct compressor *compressor = xcalloc(1, sizeof(*compressor));

	compressor->context = ZSTD_createCCtx();
	if (!compressor->context)
		out_of_memory();
	ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_checksumFlag, 1);
	return compressor;
}

void compressor_free(struct compressor *compressor)
{
	if (compressor)
		ZSTD_freeCCtx(compressor->context);
	free(compressor);
}

void compressor_add(struct compressor *compressor, struct buf *text, bool ends_frame,
		    struct buf *out)
{
	ZSTD_inBuffer from = { text->data, text->len, 0 };
	size_t left;

	do {
		ZSTD_outBuffer to = { buf_room(out, CHUNK), CHUNK, 0 };

		left = ZSTD_compressStream2(compressor->context, &to, &from,
					    ends_frame ? ZSTD_e_end : ZSTD_e_flush);
		/* Any text can be compressed, so nothing but an allocation can fail. */
		if (ZSTD_isError(left))
			out_of_memory();
		out->len += to.pos;
	} while (left);
	text->len = 0;
}

struct decompressor {
	ZSTD_DCtx *context;
	int fd;
	struct buf packed;
	size_t used;		/* of @packed */
	bool lost;		/* it is looking for the next frame */
};

struct decompressor *decompressor_new(int fd, const char *start, size_t len)
{
	struct decompressor *decompressor = xcalloc(1, sizeof(*decompressor));

	decompressor->context = ZSTD_createDCtx();
	if (!decompressor->context)
		out_of_memory();
	decompressor->fd = fd;
	buf_add(&decompressor->packed, start, len);
	return decompressor;
}

void decompressor_free(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	ZSTD_freeDCtx(decompressor->context);
	buf_free(&decompressor->packed);
	free(decompressor);
}

static ssize_t read_more(struct decompressor *decompressor)
{
	struct buf *packed = &decompressor->packed;
	ssize_t got;

	packed->len -= decompressor->used;
	memmove(packed->data, packed->data + decompressor->used, packed->len);
	decompressor->used = 0;
	got = read(decompressor->fd, buf_room(packed, CHUNK), CHUNK);
	packed->len += MAX(got, 0);
	return got;
}

static void seek_frame(struct decompressor *decompressor)
{
	const struct buf *packed = &decompressor->packed;
	size_t left = packed->len - decompressor->used;
	const char *frame = memmem(packed->data + decompressor->used, left, COMPRESSED_MAGIC,
				   MAGIC_LEN);

	decompressor->lost = !frame;
	/* The last bytes may be the first of a frame. */
	decompressor->used = frame ? (size_t)(frame - packed->data) :
				     packed->len - MIN(left, MAGIC_LEN - 1);
}

/* Returns how much it has put at @to, which is 0 only if it needs more to work on. */
static size_t unpack(struct decompressor *decompressor, char *to, size_t size)
{
	ZSTD_inBuffer from = { decompressor->packed.data, decompressor->packed.len,
			       decompressor->used };
	ZSTD_outBuffer out = { to, size, 0 };

	do {
		size_t before = from.pos;

		if (ZSTD_isError(ZSTD_decompressStream(decompressor->context, &out, &from))) {
			ZSTD_DCtx_reset(decompressor->context, ZSTD_reset_session_only);
			decompressor->used = MIN(before + 1, from.size);
			decompressor->lost = true;
			return stpcpy(to, STAND_IN) - to;
		}
	} while (!out.pos && from.pos < from.size);
	decompressor->used = from.pos;
	return out.pos;
}

ssize_t decompressor_read(struct decompressor *decompressor, char *to, size_t size)
{
	for (;;) {
		ssize_t got;

		if (decompressor->lost)
			seek_frame(decompressor);
		got = decompressor->lost ? 0 : (ssize_t)unpack(decompressor, to, size);
		if (got)
			return got;
		got = read_more(decompressor);
		if (got <= 0)
			return got;
	}
}
