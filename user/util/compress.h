/* SPDX-License-Identifier: GPL-2.0 */
/* Zstandard streams, for files that must be readable while they grow and after a cut. */
#ifndef PSTAT_UTIL_COMPRESS_H
#define PSTAT_UTIL_COMPRESS_H

#include <sys/types.h>

#include "util/buffer.h"

#define COMPRESSED_MAGIC	"\x28\xb5\x2f\xfd"

struct compressor;

struct compressor *compressor_new(void);
void compressor_free(struct compressor *compressor);
/*
 * Move @text to @out, in a form that can be read back without what comes later. After a
 * piece that @ends_frame, the next can be read back without what came before.
 */
void compressor_add(struct compressor *compressor, struct buf *text, bool ends_frame,
		    struct buf *out);

struct decompressor;

/* It goes on from @start, the @len bytes that were already read from @fd. */
struct decompressor *decompressor_new(int fd, const char *start, size_t len);
void decompressor_free(struct decompressor *decompressor);
/*
 * As read(), with a @size of at least 4. Damaged data is passed over up to the next
 * frame, and a line that holds only a '?' stands in its place.
 */
ssize_t decompressor_read(struct decompressor *decompressor, char *to, size_t size);

#endif
