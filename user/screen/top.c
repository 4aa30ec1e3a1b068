// SPDX-License-Identifier: GPL-2.0
/* What the screen shows, and the keys that change it. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/brief.h"
#include "screen/gauges.h"
#include "screen/table.h"
#include "screen/terminal.h"
#include "screen/top.h"

#define FOOT_LINES	2
#define MESSAGE_TIME	(5 * NSEC_PER_SEC)
#define CONTROL(letter)	((letter) & 0x1f)

struct top {
	struct sink sink;
	const struct view *view;
	struct roster *roster;	/* the one that is shown */
	struct gauges gauges;
	int nr_told;		/* messages */
	u64 told_at;
	bool colour, helps;
};

static const char * const help[] = {
	"p, g, c      a line for each process, cgroup or CPU; Tab goes round",
	"s, <, >      sort by another column; so do the arrow keys",
	"space        pause, or go on",
	"h, ?         show this help, or hide it",
	"q            quit",
	"",
	"CPUs         how many were kept busy      IPC    instructions per cycle",
	"Ret, Bad     % of pipeline slots that retired, or were lost to speculation",
	"FE, BE       % of them lost in the frontend, or in the backend",
	("MiB/s        memory traffic; " ESTIMATE_LEGEND),
	"?            after a figure: it cannot be relied on",
	"(other)      all that are not listed, added up",
	("(unattributed)  DRAM traffic beyond the lines: " UNATTRIBUTED_LEGEND),
	"",
};

static struct top *to_top(struct sink *sink)
{
	return container_of(sink, struct top, sink);
}

/* Returns the line after it. */
static int draw_wrapped(int line, const char *text)
{
	for (size_t width = MAX(COLS, 1); *text && line < LINES - 1; line++) {
		const char *blank = strlen(text) > width ? memrchr(text, ' ', width + 1) : NULL;
		char *part = xstrndup(text, blank ? (size_t)(blank - text) : width);

		terminal_put(line, 0, COLS, part, A_NORMAL, false);
		text += strlen(part) + !!blank;
		free(part);
	}
	return line;
}

static void draw_help(void)
{
	const struct names *messages = terminal_messages();
	int line = GAUGE_LINES + 1;

	for (size_t i = 0; i < ARRAY_SIZE(help) && line < LINES - 1; i++)
		terminal_put(line++, 0, COLS, help[i], A_NORMAL, false);
	for (int i = 0; i < messages->nr; i++)
		line = draw_wrapped(line, messages->list[i]);
}

/* A new message stands in the place of the legend for a while, and the help has them all. */
static void draw_legend(struct top *top, bool doubtful)
{
	const struct names *messages = terminal_messages();
	const struct ledger *ledger = &top->roster->ledger;
	u64 now = clock_ns(CLOCK_MONOTONIC);
	struct buf text = {};

	if (top->nr_told < messages->nr) {
		top->nr_told = messages->nr;
		top->told_at = now;
	}
	if (top->nr_told && now - top->told_at < MESSAGE_TIME) {
		buf_text(&text, messages->list[messages->nr - 1]);
	} else {
		if (ledger->measured >= 0 && ledger->kind == top->view->plan->measured_by)
			buf_text(&text, "MiB/s is measured; ");
		if (ledger->estimated >= 0)
			buf_text(&text, ESTIMATE_LEGEND "; ");
		if (doubtful)
			buf_text(&text, "? is doubtful; ");
		text.len -= text.len ? 2 : 0;
	}
	terminal_put(LINES - 2, 0, COLS, buf_string(&text), A_DIM, false);
	buf_free(&text);
}

static void draw_keys(const struct top *top)
{
	const char * const keys[][2] = {
		{ "h", "help" }, { "q", "quit" },
		{ "p", top->view->rosters[TASK_THREAD] ? "threads" : "processes" }, { "g", "cgroups" },
		{ "c", "CPUs" }, { "s", "sort" }, { "space", top->roster->held ? "go on" : "pause" },
	};
	int line = LINES - 1, column = 0;

	if (top->roster->held)
		column = terminal_put(line, 0, COLS, "PAUSED", A_REVERSE, false) + 2;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (column + (int)(strlen(keys[i][0]) + 1 + strlen(keys[i][1])) > COLS)
			return;
		column = terminal_put(line, column, COLS, keys[i][0], A_BOLD, false) + 1;
		column = terminal_put(line, column, COLS, keys[i][1], A_NORMAL, false) + 2;
	}
}

void top_redraw(struct sink *sink)
{
	struct top *top = to_top(sink);
	int below;

	terminal_measure();
	below = LINES - GAUGE_LINES;
	erase();
	if (top->gauges.nr)
		gauges_draw(&top->gauges);
	else
		terminal_put(0, 0, COLS, "Counting the first interval", A_NORMAL, false);
	if (top->helps)
		draw_help();
	else if (below > FOOT_LINES)
		draw_legend(top, owners_draw(top->roster, GAUGE_LINES, below - FOOT_LINES));
	if (below > 0)
		draw_keys(top);
	refresh();
}

static void show_kind(struct top *top, enum task_kind kind)
{
	const char *sort = top->roster->order.sort;

	top->roster = roster_from(top->view, kind) ?: roster_from(top->view, 0);
	top->roster->order.sort = sort;
}

static void set_paused(struct top *top, bool paused)
{
	for_each_roster(roster, top->view)
		roster->held = paused;
}

static void take_key(struct top *top, int key)
{
	struct order *order = &top->roster->order;

	if (key == KEY_RESIZE)
		return;
	top->helps = !top->helps && (key == 'h' || key == '?' || key == KEY_F(1));
	if (key == 'p' || key == 'g' || key == 'c')
		show_kind(top, key == 'p' ? TASK_PROCESS : key == 'g' ? TASK_CGROUP : TASK_CPU);
	else if (key == '\t')
		show_kind(top, order->by + 1);
	else if (key == 's' || key == '>' || key == KEY_RIGHT)
		order->sort = owners_next_sort(top->roster, 1);
	else if (key == '<' || key == KEY_LEFT)
		order->sort = owners_next_sort(top->roster, -1);
	else if (key == ' ')
		set_paused(top, !top->roster->held);
	else if (key == CONTROL('L'))
		clearok(curscr, true);
}

int top_keyboard(void)
{
	return isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
}

bool top_take_keys(struct sink *sink)
{
	for (int key; (key = getch()) != ERR;) {
		if (key == 'q' || key == 'Q')
			return true;
		take_key(to_top(sink), key);
	}
	top_redraw(sink);
	/* After a hangup it is a terminal no more. */
	return top_keyboard() < 0;
}

static int top_begin(struct sink *sink, const struct view *view)
{
	struct top *top = to_top(sink);

	top->view = view;
	top->roster = view->rosters[view->by];
	if (terminal_open(top->colour))
		return -1;
	top_redraw(sink);
	return 0;
}

static int top_interval(struct sink *sink, const struct result *result)
{
	struct top *top = to_top(sink);

	if (!top->roster->held)
		gauges_take(&top->gauges, top->view, result);
	top_redraw(sink);
	return 0;
}

static int top_close(struct sink *sink)
{
	terminal_close();
	free(to_top(sink));
	return 0;
}

static const struct sink_ops top_ops = {
	.begin = top_begin,
	.interval = top_interval,
	.close = top_close,
};

struct sink *top_sink(bool colour)
{
	struct top *top = xcalloc(1, sizeof(*top));

	top->sink.ops = &top_ops;
	top->colour = colour;
	return &top->sink;
}
