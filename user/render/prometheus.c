// SPDX-License-Identifier: GPL-2.0
/* node_exporter's textfile format. A table is a family: its last column has the values, the rest labels. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/path.h"
#include "render/files.h"

struct prometheus {
	struct renderer renderer;
	const char *path;
	bool ours;		/* the file at @path is one that this run wrote */
	struct buf text, printable;
};

static struct prometheus *to_prometheus(struct renderer *renderer)
{
	return container_of(renderer, struct prometheus, renderer);
}

/* The collector reads only *.prom, so it never sees the file half written. */
static int write_file(const char *path, const struct buf *text, bool publish)
{
	char *temporary = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int err = fd < 0 ? -errno : 0;

	if (!err) {
		err = fchmod(fd, 0644) ? -errno : write_all(fd, text->data, text->len);
		if (close(fd) && !err)
			err = -errno;
		if (!err && publish && rename(temporary, path))
			err = -errno;
		if (err || !publish)
			unlink(temporary);
	}
	free(temporary);
	if (err)
		return fail("cannot write %s: %s; --prometheus needs room in a writable folder",
			    path, strerror(-err));
	return 0;
}

static int refuse_if_recorded_to(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), err;

	if (fd < 0)
		return 0;
	err = refuse_held(path, fd);
	close(fd);
	return err;
}

static void put_label(struct prometheus *prom, const char *key, const char *value)
{
	struct buf *out = &prom->text;

	prom->printable.len = 0;
	buf_label(&prom->printable, value, 0);
	buf_printf(out, "%c%s=\"", out->data[out->len - 1] == '"' ? ',' : '{', key);
	for (const char *c = buf_string(&prom->printable); *c; c++) {
		if (*c == '"' || *c == '\\')
			buf_char(out, '\\');
		buf_char(out, *c);
	}
	buf_char(out, '"');
}

static void put_family(struct prometheus *prom, const struct table *table)
{
	const char *suffix = strrchr(table->name, '_');
	int last = table->nr_columns - 1;
	struct buf *out = &prom->text;

	buf_printf(out, "# HELP %s %s\n# TYPE %s %s\n", table->name, table->help, table->name,
		   suffix && !strcmp(suffix, "_total") ? "counter" : "gauge");
	for (const struct cell *row = table->cells; row < table->cells + table->nr_cells; row += last + 1) {
		buf_text(out, table->name);
		for (int i = 0; i < last; i++)
			if (row[i].type == CELL_TEXT)
				put_label(prom, table->columns[i].key, row[i].text);
		buf_printf(out, "%s %.*f\n", out->data[out->len - 1] == '"' ? "}" : "", row[last].decimals,
			   row[last].number);
	}
}

static int prometheus_render(struct renderer *renderer, const struct report *report)
{
	struct prometheus *prom = to_prometheus(renderer);

	prom->text.len = 0;
	for (int i = 0; i < report->nr; i++)
		if (report->parts[i].table && report->parts[i].table->nr_cells)
			put_family(prom, report->parts[i].table);
	if (write_file(prom->path, &prom->text, true))
		return -1;
	prom->ours = true;
	return 0;
}

static int prometheus_close(struct renderer *renderer)
{
	struct prometheus *prom = to_prometheus(renderer);
	int err = 0;

	if (prom->ours && unlink(prom->path) && errno != ENOENT)
		err = fail("cannot remove %s: %s", prom->path, strerror(errno));
	buf_free(&prom->text);
	buf_free(&prom->printable);
	free(prom);
	return err;
}

struct renderer *prometheus_new(const char *path, bool handed_over)
{
	static const struct renderer_ops ops = { .render = prometheus_render, .close = prometheus_close };
	struct prometheus *prom;
	struct stat old;

	if (!lstat(path, &old) && !S_ISREG(old.st_mode)) {
		note("--prometheus would replace %s, which is not a regular file; name a file such as DIRECTORY/pstat.prom",
		     path);
		return NULL;
	}
	/* Write the file once now, so that a bad path is an error before anything is counted. */
	if (refuse_if_recorded_to(path) || write_file(path, &(struct buf){}, false))
		return NULL;
	prom = xcalloc(1, sizeof(*prom));
	*prom = (struct prometheus){ .renderer.ops = &ops, .path = path, .ours = handed_over };
	return &prom->renderer;
}

void prometheus_hand_over(struct renderer *renderer)
{
	to_prometheus(renderer)->ours = false;
}
