// SPDX-License-Identifier: GPL-2.0
/*
 * The picture: panels above each other, each under its legend. Plain SVG 1.1
 * with presentation attributes, which survives the sanitisers of code hosts.
 */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "util/stream.h"
#include "report/plot.h"
#include "render/files.h"

/* Pixels */
#define WIDTH		960
#define LEFT		84
#define RIGHT		930
#define HEADER		56
#define PANEL		190
#define BAND		44	/* the phases, with a line for the names that do not fit in theirs */
#define LETTER		6.6	/* a generous mean width at the font size of 12 */
#define LEGEND		34
#define LEGEND_LINE	17
#define GUTTER		8
#define FOOTER		46
#define MIN_MARK	3.0

/* Okabe and Ito's palette, which holds up under each kind of colour blindness. */
static const struct look {
	const char *id;
	const char *colour;
	const char *legend;	/* of a line, whose panel gives the unit */
} looks[] = {
	{ "read_mib",		"#0072b2", "Read" },
	{ "write_mib",		"#d55e00", "Write" },
	{ "total_mib",		"#222222", "Total" },
	{ "retiring",		"#009e73", NULL },
	{ "bad_speculation",	"#cc79a7", NULL },
	{ "frontend_bound",	"#56b4e9", NULL },
	{ "backend_bound",	"#e69f00", NULL },
	{ "smt_contention",	"#f0e442", NULL },
	/* Each pair of level 2 is a dark and a light shade of its parent. */
	{ "heavy_operations",	"#00654a", NULL },
	{ "light_operations",	"#66c5ab", NULL },
	{ "branch_mispredict",	"#99447a", NULL },
	{ "machine_clears",	"#e6bcd3", NULL },
	{ "fetch_latency",	"#2a7fb0", NULL },
	{ "fetch_bandwidth",	"#aad9f4", NULL },
	{ "memory_bound",	"#b37400", NULL },
	{ "core_bound",		"#f5d48c", NULL },
	{ NULL,			"#999999", NULL },
};

static const struct look *look_of(const struct series *series)
{
	const struct look *look = looks;

	while (look->id && strcmp(look->id, series->id) != 0)
		look++;
	return look;
}

static const struct marking {
	unsigned int mark;
	const char *class;
	const char *title;
	const char *paint;
} markings[] = {
	{ MARK_GAP, "gap", "Gap", "fill='#777' fill-opacity='.55'" },
	{ MARK_DOUBTFUL, "doubtful", "Doubtful", "fill='url(#hatch)'" },
	{ MARK_PAUSED, "paused", "Not counted", "fill='#ccc' fill-opacity='.5'" },
};

/* One panel, in its place. */
struct canvas {
	struct buf *out;
	const struct plot *plot;
	const struct strip *strip;
	const struct panel *panel;
	double top, bottom;
	double ceiling;		/* the value at the top */
	double legend;		/* x of the next entry */
	double legend_top;
};

static const char *colour_of(const struct canvas *canvas, const struct series *series)
{
	return (canvas->panel->plain ? looks : look_of(series))->colour;
}

enum edge {
	EDGE_MEAN,
	EDGE_LOW,
	EDGE_HIGH,
	EDGE_BELOW,		/* of a layer in the stack */
	EDGE_ABOVE,
};

static double x_of_time(const struct strip *strip, double seconds)
{
	return LEFT + (RIGHT - LEFT) * fmin(seconds / strip->length, 1);
}

/* A user's text, cut short after @limit characters. */
static void plot_put_text(struct buf *out, const char *text, int limit)
{
	struct buf printable = {};

	buf_label(&printable, text, 0);
	for (const char *c = buf_string(&printable); *c; c++) {
		if ((*c & 0xc0) != 0x80 && !limit--) {
			buf_text(out, "...");
			break;
		}
		if (*c == '&')
			buf_text(out, "&amp;");
		else if (*c == '<')
			buf_text(out, "&lt;");
		else if (*c == '>')
			buf_text(out, "&gt;");
		else
			buf_char(out, *c);
	}
	buf_free(&printable);
}

/* The least of 1, 2 and 5 times a power of ten that is at least @rough. */
static double round_step(double rough)
{
	double power = pow(10, floor(log10(rough)));

	if (rough <= power)
		return power;
	if (rough <= 2 * power)
		return 2 * power;
	return rough <= 5 * power ? 5 * power : 10 * power;
}

static double x_of(const struct canvas *canvas, int column)
{
	return x_of_time(canvas->strip, column * canvas->strip->step);
}

static double y_of(const struct canvas *canvas, double value)
{
	return canvas->bottom - PANEL * value / canvas->ceiling;
}

static double mean(const struct bin *bin)
{
	return bin->weight ? bin->sum / bin->weight : 0;
}

/* Doubtful nodes need not add up to 100, and still have to fit. */
static double stack_height(const struct canvas *canvas, int column, int end)
{
	double part = 0, whole = 0;

	for (int i = 0; i < canvas->panel->nr; i++) {
		int track = canvas->panel->first + i;

		whole += mean(strip_bin(canvas->strip, column, track));
		if (track < end)
			part = whole;
	}
	return 100 * part / fmax(whole, 100);
}

static double edge_value(const struct canvas *canvas, int column, int track, enum edge edge)
{
	const struct bin *bin = strip_bin(canvas->strip, column, track);

	switch (edge) {
	case EDGE_LOW:
		return bin->low;
	case EDGE_HIGH:
		return bin->high;
	case EDGE_BELOW:
		return stack_height(canvas, column, track);
	case EDGE_ABOVE:
		return stack_height(canvas, column, track + 1);
	default:
		return mean(bin);
	}
}

/* Steps from the left side of column @from to that of @to, in either direction. */
static void trace(const struct canvas *canvas, int track, enum edge edge, int from, int to)
{
	int direction = from < to ? 1 : -1;
	double last = NAN;

	for (int side = from; side != to; side += direction) {
		double value = edge_value(canvas, direction > 0 ? side : side - 1, track, edge);
		double y = round(10 * y_of(canvas, value)) / 10;

		if (side == from)
			buf_printf(canvas->out, "%c%.1f %.1f", direction > 0 ? 'M' : 'L',
				   x_of(canvas, side), y);
		else if (y != last)
			buf_printf(canvas->out, "H%.1fV%.1f", x_of(canvas, side), y);
		last = y;
	}
	buf_printf(canvas->out, "H%.1f", x_of(canvas, to));
}

/* The area between two edges, or the line if they are one, wherever the track has values. */
static void draw_track(const struct canvas *canvas, int track, enum edge upper, enum edge lower,
		       const char *paint)
{
	const struct series *series = &canvas->plot->series[track];
	const struct strip *strip = canvas->strip;

	buf_printf(canvas->out, "<path class='%s%s' color='%s' %s d='",
		   canvas->panel->plain ? "figure" : series->id,
		   upper == EDGE_HIGH ? "_range" : "", colour_of(canvas, series), paint);
	for (int from = 0, to; from < strip->nr_columns; from = to + 1) {
		to = from;
		while (to < strip->nr_columns && strip_bin(strip, to, track)->weight)
			to++;
		if (to == from)
			continue;
		trace(canvas, track, upper, from, to);
		if (lower != upper) {
			trace(canvas, track, lower, to, from);
			buf_char(canvas->out, 'Z');
		}
	}
	buf_text(canvas->out, "'/>\n");
}

static void draw_key(struct canvas *canvas, const char *colour, const char *paint,
		     const char *title)
{
	double width = 17 + LETTER * (double)strlen(title);

	if (canvas->legend + width > WIDTH && canvas->legend_top < canvas->top) {
		canvas->legend = LEFT;
		canvas->legend_top = canvas->top;
	}
	buf_printf(canvas->out,
		   "<rect x='%.0f' y='%.0f' width='12' height='12' color='%s' %s/><text x='%.0f' y='%.0f'>",
		   canvas->legend, canvas->legend_top - 21, colour, paint,
		   canvas->legend + 17, canvas->legend_top - 11);
	plot_put_text(canvas->out, title, INT_MAX);
	buf_text(canvas->out, "</text>\n");
	canvas->legend += width + 22;
}

static bool marked(const struct canvas *canvas, int column, unsigned int mark)
{
	if (column < 0 || column >= canvas->strip->nr_columns)
		return false;
	for (int i = 0; i < canvas->panel->nr; i++)
		if (strip_bin(canvas->strip, column, canvas->panel->first + i)->marks & mark)
			return true;
	return false;
}

static void draw_marking(struct canvas *canvas, const struct marking *marking)
{
	bool any = false;

	for (int from = 0, to; from < canvas->strip->nr_columns; from = to + 1) {
		to = from;
		while (marked(canvas, to, marking->mark))
			to++;
		if (to == from)
			continue;
		if (!any)
			buf_printf(canvas->out, "<path class='%s' %s d='", marking->class,
				   marking->paint);
		any = true;
		buf_printf(canvas->out, "M%.1f %.0fH%.1fv%dH%.1fZ", x_of(canvas, from), canvas->top,
			   fmax(x_of(canvas, to), x_of(canvas, from) + MIN_MARK), PANEL,
			   x_of(canvas, from));
	}
	if (!any)
		return;
	buf_text(canvas->out, "'/>\n");
	draw_key(canvas, "#000", marking->paint, marking->title);
}

static void draw_run_starts(const struct canvas *canvas)
{
	for (int column = 0; column < canvas->strip->nr_columns; column++)
		if (marked(canvas, column, MARK_NEW_RUN) &&
		    !marked(canvas, column - 1, MARK_NEW_RUN))
			buf_printf(canvas->out,
				   "<path class='run' stroke='#222' stroke-dasharray='4' d='M%.1f %.0fv%d'/>\n",
				   x_of(canvas, column), canvas->top, PANEL);
}

static void draw_y_axis(struct canvas *canvas, double highest, double step)
{
	int nr = (int)ceil(highest / step);

	canvas->ceiling = nr * step;
	for (int i = 0; i <= nr; i++) {
		double y = y_of(canvas, i * step);

		buf_printf(canvas->out,
			   "<path stroke='#ddd' d='M%d %.1fH%d'/><text class='y' x='%d' y='%.1f' text-anchor='end'>%.8g</text>\n",
			   LEFT - 4, y, RIGHT, LEFT - 8, y + 4, i * step);
	}
	buf_printf(canvas->out, "<text transform='translate(20 %.0f) rotate(-90)' text-anchor='middle'>",
		   canvas->top + PANEL / 2.0);
	plot_put_text(canvas->out, canvas->panel->title, canvas->panel->plain ? 28 : INT_MAX);
	buf_text(canvas->out, "</text>\n");
}

/* NAN if the track has no value at all. */
static double highest_of(const struct strip *strip, int track)
{
	double highest = NAN;

	for (int column = 0; column < strip->nr_columns; column++)
		if (strip_bin(strip, column, track)->weight)
			highest = fmax(highest, strip_bin(strip, column, track)->high);
	return highest;
}

static void draw_peak(const struct canvas *canvas)
{
	const struct panel *panel = canvas->panel;
	double y = y_of(canvas, panel->peak);

	buf_printf(canvas->out,
		   "<path class='peak' stroke='#b00020' stroke-width='1.4' stroke-dasharray='7 4' d='M%d %.1fH%d'/>",
		   LEFT, y, RIGHT);
	buf_printf(canvas->out,
		   "<text x='%d' y='%.1f' text-anchor='end' fill='#b00020'>The %s peak, %.0f MiB/s%s</text>\n",
		   RIGHT - 4, y - 5, panel->peak_words, panel->peak,
		   panel->peak_doubtful ? ", is doubtful: the traffic exceeds it" : "");
}

static void name_rate(const struct canvas *canvas, int track, struct buf *title)
{
	const struct series *series = &canvas->plot->series[track];
	double highest = highest_of(canvas->strip, track), peak = canvas->panel->peak;

	if (canvas->panel->plain) {
		buf_text(title, canvas->panel->title);
		if (!isnan(highest))
			buf_printf(title, ", up to %.*f", highest < 100 ? 2 : 0, highest);
		return;
	}
	buf_text(title, look_of(series)->legend ?: series->title);
	if (!isnan(highest))
		buf_printf(title, ", %s %.*f MiB/s", isnan(peak) ? "peak" : "up to", !!isnan(peak), highest);
	if (!isnan(highest / peak) && !strcmp(series->id, "total_mib"))
		buf_printf(title, " (%.0f%% of peak)", 100 * highest / peak);
}

static void draw_rates(struct canvas *canvas)
{
	int first = canvas->panel->first, end = first + canvas->panel->nr;
	/* The peak's words stand above its line. */
	double highest = fmax(1, canvas->panel->peak * 1.08);

	for (int track = first; track < end; track++)
		highest = fmax(highest, highest_of(canvas->strip, track));
	draw_y_axis(canvas, highest * 1.02, round_step(highest / 6));

	for (int track = first; track < end; track++)
		draw_track(canvas, track, EDGE_HIGH, EDGE_LOW,
			   "fill='currentColor' fill-opacity='.2' stroke='currentColor' stroke-opacity='.5' stroke-width='.7'");
	for (int track = first; track < end; track++) {
		const struct series *series = &canvas->plot->series[track];
		struct buf title = {};

		draw_track(canvas, track, EDGE_MEAN, EDGE_MEAN,
			   "fill='none' stroke='currentColor' stroke-width='1.6'");
		name_rate(canvas, track, &title);
		draw_key(canvas, colour_of(canvas, series), "fill='currentColor'", buf_string(&title));
		buf_free(&title);
	}
	if (!isnan(canvas->panel->peak))
		draw_peak(canvas);
}

static void draw_shares(struct canvas *canvas)
{
	draw_y_axis(canvas, 100, 25);
	for (int i = 0; i < canvas->panel->nr; i++) {
		int track = canvas->panel->first + i;
		const struct series *series = &canvas->plot->series[track];

		draw_track(canvas, track, EDGE_ABOVE, EDGE_BELOW, "fill='currentColor'");
		draw_key(canvas, look_of(series)->colour, "fill='currentColor'",
			 series->title);
	}
}

/* Every panel has the ticks; the last one has their numbers. */
static void draw_time_axis(const struct canvas *canvas, bool labelled)
{
	double length = canvas->strip->length, origin = canvas->plot->origin;
	double unit = length > 3 * 3600 ? 3600 : length > 600 ? 60 : 1;
	double step = round_step(length / unit / 12), first = ceil(origin / unit / step - 1e-6);

	for (int i = 0; i <= 12; i++) {
		double tick = (first + i) * step;
		double x = x_of_time(canvas->strip, tick * unit - origin);

		if (tick * unit - origin > length * 1.001)
			break;
		buf_printf(canvas->out, "<path stroke='#222' d='M%.1f %.0fv4'/>", x, canvas->bottom);
		if (labelled)
			buf_printf(canvas->out,
				   "<text class='x' x='%.1f' y='%.0f' text-anchor='middle'>%.10g</text>\n",
				   x, canvas->bottom + 18, fabs(tick));
	}
	if (labelled)
		buf_printf(canvas->out, "<text x='%d' y='%.0f' text-anchor='middle'>Time (%s)</text>\n",
			   (LEFT + RIGHT) / 2, canvas->bottom + 38,
			   unit == 1 ? "s" : unit == 60 ? "min" : "h");
}

/* The band of phases, under the header. */
#define TOP		(HEADER + 4)
#define HEIGHT		20
#define PADDING		4
#define LEAST_LETTERS	6
/* Lines that are closer together would hide the values. */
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

static const char *tint_of(struct ribbon *ribbon, const char *name)
{
	int index = names_find_exact(&ribbon->names, name);

	if (index < 0)
		index = names_add(&ribbon->names, name);
	return strcmp(name, MIXED_NAME) ? tints[index % ARRAY_SIZE(tints)] : MIXED_COLOUR;
}

static void draw_stretch(struct ribbon *ribbon, int index)
{
	const struct stretch *stretch = &ribbon->plot->band.list[index];
	const char *name = stretch->kind == STRETCH_MIXED ? MIXED_NAME : stretch->name;
	double left = left_of(ribbon->plot, index), width = left_of(ribbon->plot, index + 1) - left;
	int room = (int)((width - 2 * PADDING) / LETTER), needed = text_width(name);
	struct buf *out = ribbon->out;

	buf_printf(out, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'><title>", left, TOP,
		   fmax(width, 1), HEIGHT, tint_of(ribbon, name));
	plot_put_text(out, name, MAX_STRETCH_NAME);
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
			   x, TOP + HEIGHT + 6, tint_of(ribbon, name), x + 17, TOP + HEIGHT + 16);
		plot_put_text(out, name, MAX_STRETCH_NAME);
		buf_text(out, "</text>\n");
		x += width;
	}
}

/* A line down from @top at each mark. */
static void plot_draw_marks(const struct plot *plot, double top, int height, struct buf *out)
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

static void plot_draw_phases(const struct plot *plot, struct buf *out)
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

/* The keys of level 2 take a second line. */
static int legend_height(const struct panel *panel)
{
	return LEGEND + (panel->level > 1 ? LEGEND_LINE : 0);
}

/* Where the panel's legend begins. */
static int start_of(const struct plot *plot, int index)
{
	int y = HEADER + (plot->band.nr ? BAND : 0);

	for (int i = 0; i < index; i++)
		y += legend_height(&plot->panels[i]) + PANEL + GUTTER;
	return y;
}

static void draw_panel(const struct plot *plot, int index, struct buf *out)
{
	int top = start_of(plot, index) + legend_height(&plot->panels[index]);
	struct canvas canvas = {
		.out = out,
		.plot = plot,
		.strip = &plot->strip,
		.panel = &plot->panels[index],
		.top = top,
		.bottom = top + PANEL,
		.legend = LEFT,
		.legend_top = start_of(plot, index) + LEGEND,
	};

	buf_printf(out, "<g class='%s'>\n", canvas.panel->level ? "topdown" : "bandwidth");
	if (canvas.panel->level)
		draw_shares(&canvas);
	else
		draw_rates(&canvas);
	for (size_t i = 0; i < ARRAY_SIZE(markings); i++)
		draw_marking(&canvas, &markings[i]);
	draw_run_starts(&canvas);
	plot_draw_marks(plot, top, PANEL, out);
	buf_printf(out, "<path fill='none' stroke='#222' d='M%d %.0fv%dH%d'/>\n",
		   LEFT, canvas.top, PANEL, RIGHT);
	draw_time_axis(&canvas, index == plot->nr_panels - 1);
	buf_text(out, "</g>\n");
}

static void plot_draw(const struct plot *plot, struct buf *out)
{
	int height = start_of(plot, plot->nr_panels) + FOOTER;

	buf_printf(out,
		   "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' role='img'",
		   WIDTH, height, WIDTH, height);
	buf_text(out, " font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n<title>");
	plot_put_text(out, plot->title, 1000);
	buf_text(out, "</title>\n<defs><pattern id='hatch' width='6' height='6' patternUnits='userSpaceOnUse'>");
	buf_text(out, "<path stroke='#000' stroke-opacity='.7' d='M-1 1l2-2M0 6l6-6M5 7l2-2'/></pattern></defs>\n");
	buf_text(out, "<rect width='100%' height='100%' fill='#fff'/>\n");
	buf_printf(out, "<text x='%d' y='28' font-size='16' font-weight='bold'>", LEFT);
	plot_put_text(out, plot->title, 85);
	buf_printf(out, "</text>\n<text x='%d' y='47' fill='#555'>", LEFT);
	plot_put_text(out, plot->subtitle, 130);
	buf_text(out, "</text>\n");
	if (plot->band.nr)
		plot_draw_phases(plot, out);
	for (int i = 0; i < plot->nr_panels; i++)
		draw_panel(plot, i, out);
	buf_text(out, "</svg>\n");
}

struct svg {
	struct renderer renderer;
	const char *path;
};

static int svg_render(struct renderer *renderer, const struct report *report)
{
	struct stream stream;

	if (stream_open(&stream, container_of(renderer, struct svg, renderer)->path, false))
		return -1;
	for (int i = 0; i < report->nr; i++)
		if (report->parts[i].plot)
			plot_draw(report->parts[i].plot, &stream.buf);
	return stream_close(&stream);
}

static int svg_close(struct renderer *renderer)
{
	free(container_of(renderer, struct svg, renderer));
	return 0;
}

struct renderer *svg_new(const char *path)
{
	static const struct renderer_ops ops = { .render = svg_render, .close = svg_close };
	struct svg *svg = xcalloc(1, sizeof(*svg));

	*svg = (struct svg){ .renderer.ops = &ops, .path = path };
	return &svg->renderer;
}
