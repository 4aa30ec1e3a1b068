// SPDX-License-Identifier: GPL-2.0
/* The phases in the plot: a band with their names, and a line at each mark. */
#include <stdlib.h>

#include "util/names.h"
#include "output/picture.h"

#define TOP		(HEADER + 4)
#define HEIGHT		20
#define PADDING		4
#define LEAST_LETTERS	6
/* Lines that are closer together would hide the figures. */
#define LEAST_APART	12

#define MIXED_NAME	"many brief phases"
#define MIXED_COLOUR	"#bbb"

/* Light enough for black text. */
static const char * const tints[] = {
	"#b3d4e8", "#f7dfa6", "#b2e2d5", "#f0d0e1", "#f2c6a6", "#d5d0f0", "#e2eeb0",
};

struct ribbon {
	const struct plot *plot;
	struct buf *out;
	struct names names;	/* in the order of their colours */
	struct names written;	/* those that stand whole in the band */
};

static double left_of(const struct plot *plot, int index)
{
	return index < plot->band.nr ? x_of_time(&plot->strip, plot->band.list[index].start) : RIGHT;
}

static const char *colour_of(struct ribbon *ribbon, const char *name)
{
	int index = names_find_exact(&ribbon->names, name);

	if (index < 0)
		index = names_add(&ribbon->names, name);
	return strcmp(name, MIXED_NAME) ? tints[index % ARRAY_SIZE(tints)] : MIXED_COLOUR;
}

static void draw_stretch(struct ribbon *ribbon, int index)
{
	const struct stretch *stretch = &ribbon->plot->band.list[index];
	const char *name = stretch->kind == STRETCH_MIXED ? MIXED_NAME : stretch->mark.name;
	double left = left_of(ribbon->plot, index), width = left_of(ribbon->plot, index + 1) - left;
	int room = (int)((width - 2 * PADDING) / LETTER), needed = text_width(name);
	struct buf *out = ribbon->out;

	buf_printf(out, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'><title>", left, TOP,
		   fmax(width, 1), HEIGHT, colour_of(ribbon, name));
	plot_put_text(out, name, MAX_PHASE_NAME);
	buf_text(out, "</title></rect>\n");
	if (needed > room && room < LEAST_LETTERS)
		return;
	buf_printf(out, "<text x='%.1f' y='%d'>", left + PADDING, TOP + 14);
	/* A letter of a wide script takes the room of two. */
	plot_put_text(out, name, needed <= room ? needed :
				 (room - 2) / (needed > (int)mbstowcs(NULL, name, 0) ? 2 : 1));
	buf_text(out, "</text>\n");
	if (needed <= room && names_find_exact(&ribbon->written, name) < 0)
		names_add(&ribbon->written, name);
}

static void draw_keys(struct ribbon *ribbon)
{
	struct buf *out = ribbon->out;
	double x = LEFT;

	for (int i = 0; i < ribbon->names.nr; i++) {
		const char *name = ribbon->names.list[i];
		double width = 17 + LETTER * text_width(name) + 16;

		if (names_find_exact(&ribbon->written, name) >= 0)
			continue;
		if (x + width > RIGHT - 40) {
			buf_printf(out, "<text x='%.0f' y='%d'>and more</text>\n", x, TOP + HEIGHT + 16);
			return;
		}
		buf_printf(out, "<rect x='%.0f' y='%d' width='12' height='12' fill='%s'/><text x='%.0f' y='%d'>",
			   x, TOP + HEIGHT + 6, colour_of(ribbon, name), x + 17, TOP + HEIGHT + 16);
		plot_put_text(out, name, MAX_PHASE_NAME);
		buf_text(out, "</text>\n");
		x += width;
	}
}

void plot_draw_phases(const struct plot *plot, struct buf *out)
{
	struct ribbon ribbon = { .plot = plot, .out = out };

	buf_printf(out, "<g class='phases'>\n<text x='%d' y='%d' text-anchor='end'>Phase</text>\n",
		   LEFT - 8, TOP + 14);
	for (int i = 0; i < plot->band.nr; i++)
		if (plot->band.list[i].kind != STRETCH_NONE)
			draw_stretch(&ribbon, i);
	draw_keys(&ribbon);
	plot_draw_marks(plot, TOP, HEIGHT, out);
	buf_text(out, "</g>\n");
	names_free(&ribbon.written);
	names_free(&ribbon.names);
}

void plot_draw_marks(const struct plot *plot, double top, int height, struct buf *out)
{
	for (int i = 0; i < plot->band.nr; i++) {
		double x = left_of(plot, i);

		if (plot->band.list[i].kind == STRETCH_NONE ||
		    (i && x - left_of(plot, i - 1) < LEAST_APART && left_of(plot, i + 1) - x < LEAST_APART))
			continue;
		buf_printf(out, "<path class='mark' stroke='#444' stroke-dasharray='1 2' d='M%.1f %.0fv%d'/>\n",
			   x, top, height);
	}
}
