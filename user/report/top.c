// SPDX-License-Identifier: GPL-2.0
/* The report of --top: two gauges of the machine above a table of tasks, and the keys that change it. */
#include <ctype.h>
#include <stdlib.h>

#include "aggr/task_view.h"
#include "report/profile.h"
#include "report/topdown.h"

#define NR_GAUGES		2
#define FOOT_LINES		2
#define ESCAPE			0x1b
#define HISTORY			256	/* intervals */
#define LEAST_PRESSURE		1	/* percent */
#define MOST_MESSAGES		32
#define MESSAGE_TIME		(5 * NSEC_PER_SEC)
#define UNATTRIBUTED_LEGEND	"write-backs, prefetches, devices"

enum gauge_column { G_TITLE, G_AMOUNT, G_HISTORY, G_LIMIT, G_METRICS, NR_GAUGE_COLUMNS = G_METRICS + 4 };

struct top {
	struct sink sink;
	struct renderer *renderer;
	const struct view *view;
	struct task_view *tasks;	/* the one that is shown */
	struct hist hists[NR_TASK_KINDS];	/* of the interval that is shown */
	struct metric_value *mvals;	/* the machine's, in that interval */
	double values[NR_GAUGES][HISTORY];	/* the last is the newest */
	int nr_values;
	int nr_told;		/* messages */
	u64 told_at;
	bool paused, helps, had_pressure;

	struct task_id chosen;	/* of TASK_NONE if no row is */
	int nr_rows;		/* of tasks, as last drawn */
	bool shows_code;	/* the samples of @chosen, in the place of the tasks */
	bool starts_with_code, has_new_focus;
	u64 focused_at;
	struct samples samples;	/* of the interval that is shown */
	u64 sampled_for;	/* ns; 0 until one has ended */
};

/* They would spoil the screen, and are printed once that is gone. */
static struct names messages;

static const char help[] =
	"\n"
	"p, g, c      a line for each process, cgroup or CPU; Tab goes round\n"
	"Up, Down     choose a line; Esc chooses none\n"
	"f, Enter     show the functions of that line, or of the machine; or go back\n"
	"s, <, >      sort by another column; so do Left and Right\n"
	"space        pause, or go on\n"
	"h, ?         show this help, or hide it\n"
	"q            quit\n"
	"\n"
	"CPUs         how many were kept busy      IPC    instructions per cycle\n"
	"Ret, Bad     % of pipeline slots that retired, or were lost to speculation\n"
	"FE, BE       % of them lost in the frontend, or in the backend\n"
	"MiB/s        memory traffic; " ESTIMATE_LEGEND "\n"
	"Wait         % of the time stolen by the host, or in which a task lacked that\n"
	"?            after a value: it cannot be relied on\n"
	"(other)      all that are not listed, added up\n"
	"(unattributed)  DRAM traffic beyond the lines: " UNATTRIBUTED_LEGEND "\n"
	"\n";

static struct top *to_top(struct sink *sink)
{
	return container_of(sink, struct top, sink);
}

static void keep_message(const char *text)
{
	if (messages.nr < MOST_MESSAGES)
		names_add(&messages, text);
}

static void print_messages(void)
{
	note_divert(NULL);
	for (int i = 0; i < messages.nr; i++)
		note("%s", messages.list[i]);
	names_free(&messages);
}

static struct metric_value find_mval(const struct top *top, const char *id, const char *pmu)
{
	const struct metrics *metrics = &top->view->metrics;

	for (int i = 0; i < metrics->nr_shown; i++)
		if (!strcmp(metrics->shown[i]->metric->id, id) &&
		    (!*pmu || !strcmp(pmu_label(metrics->shown[i]->pmu), pmu)))
			return top->mvals[binding_index(metrics, metrics->shown[i])];
	return (struct metric_value){ .value = NAN };
}

/* Absent if the value is unknown. */
static struct cell worded(struct table *table, const char *before, struct metric_value mval, int decimals,
			  const char *unit, const char *after)
{
	struct cell cell = table_printf(table, "%s%.*f%s%s%s", before, decimals, mval.value, unit,
					mval.doubtful ? "?" : "", after);

	cell.flags = colour_flags(mval.colour) | CELL_SPANS;
	return isnan(mval.value) ? ABSENT_CELL : cell;
}

static void add_gauges(const struct top *top, struct table *table, struct history histories[NR_GAUGES])
{
	static const char * const nodes[][2] = {
		{ "retiring", "Ret " }, { "bad_speculation", "Bad " }, { "frontend_bound", "FE " },
		{ "backend_bound", "BE " },
	};
	const struct view *view = top->view;
	const struct binding *busiest = busiest_node(&view->metrics, top->mvals, NULL);
	const char *pmu = busiest ? pmu_label(busiest->pmu) : "";
	struct metric_value traffic = find_mval(top, "mib_per_s", ""), of_peak = find_mval(top, "percent_of_peak", "");
	struct cell ram = worded(table, ", RAM ", find_mval(top, "dram_watts", ""), 0, "", "");
	int nr_cpus = (int)view->scopes.list->cpus[view->metrics.clock];
	bool in_gib = traffic.value >= 1024;
	struct cell *memory, *cpus;

	table_add_row(table);
	cpus = table_add_row(table);
	memory = table->cells;
	for (int i = 0; i < NR_GAUGES; i++) {
		struct cell *row = i ? cpus : memory;

		histories[i] = (struct history){ top->values[i] + HISTORY - top->nr_values, top->nr_values,
						 fmax(i ? nr_cpus : isnan(of_peak.value) ? 0 : view->scopes.list->peak, 1) };
		row[G_TITLE] = (struct cell){ .text = i ? "CPUs" : "DRAM", .type = CELL_TEXT, .flags = CELL_BOLD };
		row[G_HISTORY] = (struct cell){ .history = &histories[i], .type = CELL_HISTORY };
	}
	traffic.value /= in_gib ? 1024 : 1;
	memory[G_AMOUNT] = isnan(traffic.value) ? cell_text("not counted") :
			   worded(table, "", traffic, 1, in_gib ? " GiB/s" : " MiB/s", "");
	memory[G_LIMIT] = worded(table, "", of_peak, 0, "%", " of peak");
	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++)
		memory[G_METRICS + i] = worded(table, nodes[i][1], find_mval(top, nodes[i][0], pmu), 0, "", "");
	cpus[G_AMOUNT] = table_printf(table, "%.2f of %d", top->values[1][HISTORY - 1], nr_cpus);
	cpus[G_LIMIT] = worded(table, "", find_mval(top, "package_watts", ""), 0, "",
			       table_printf(table, " W%s", ram.type ? ram.text : "").text);
	cpus[G_METRICS] = worded(table, "IPC ", find_mval(top, "ipc", pmu), 2, "", "");
	cpus[G_METRICS + 2] = (struct cell){ .text = pmu, .type = CELL_TEXT, .flags = CELL_SPANS };
}

/* A line of its own, from when any of these is first worth a look. Returns how many lines that takes. */
static int add_pressure(struct top *top, struct report *report)
{
	static const char * const kinds[][2] = {
		{ "steal_percent", "steal" }, { "cpu_pressure_percent", "CPU pressure" },
		{ "io_pressure_percent", "I/O pressure" }, { "memory_pressure_percent", "memory pressure" },
	};
	struct buf *out = report_text(report);
	int nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct metric_value mval = find_mval(top, kinds[i][0], "");

		if (mval.value >= LEAST_PRESSURE)
			buf_printf(out, "%s%s %.0f%%%s", nr++ ? ", " : "Wait  ", kinds[i][1], mval.value,
				   mval.doubtful ? "?" : "");
	}
	top->had_pressure |= nr;
	buf_text(out, nr ? "\n" : top->had_pressure ? "Wait  none\n" : "");
	return top->had_pressure;
}

static void init_gauges(const struct top *top, struct table *table)
{
	static const int widths[NR_GAUGE_COLUMNS] = { 4, 12, 1, 14, 6, 6, 5, 6 };
	bool has_limit = !isnan(find_mval(top, "percent_of_peak", "").value) ||
			 !isnan(find_mval(top, "package_watts", "").value);

	table->drops = true;
	for (int i = 0; i < NR_GAUGE_COLUMNS; i++)
		table_add_columns(table, &(struct column){
			.forms = { FORM(i != G_LIMIT || has_limit ? "" : NULL, widths[i], 0) },
			.priority = i <= G_AMOUNT ? PRIORITY_PINNED : i >= G_METRICS ? 2 : i == G_HISTORY,
			.flags = COLUMN_LEFT | (i == G_HISTORY ? COLUMN_ELASTIC : 0),
		}, 1);
}

/* The first binding of each id, up to a NULL. To be freed. */
static const struct binding **list_columns(const struct metrics *metrics, int *nr)
{
	const struct binding **list = xcalloc(metrics->nr_shown + 1, sizeof(const struct binding *));

	*nr = 0;
	for (int i = 0; i < metrics->nr_shown; i++) {
		int at = 0;

		while (list[at] && strcmp(list[at]->id, metrics->shown[i]->id) != 0)
			at++;
		if (!list[at])
			list[(*nr)++] = metrics->shown[i];
	}
	return list;
}

static void init_tasks(const struct top *top, struct table *table, const struct binding **bindings)
{
	enum task_kind by = top->tasks->order.by;
	char *title = (char *)table_keep(table, task_kind_names[by]);
	const struct column names[] = {
		{ .forms = { FORM(by == TASK_THREAD ? "TID" : by == TASK_PROCESS ? "PID" : NULL, 7, 0) },
		  .priority = PRIORITY_PINNED },
		{ .forms = { FORM(title, 15, 0) }, .priority = PRIORITY_PINNED,
		  .flags = COLUMN_LEFT | COLUMN_ELASTIC | COLUMN_CUT },
	};

	for (char *c = title; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	table->headings = HEADINGS_ALWAYS;
	table->drops = true;
	table_add_columns(table, names, ARRAY_SIZE(names));
	for (; *bindings; bindings++) {
		struct column column = metric_column(&top->tasks->view, *bindings, true);

		column.priority = MIN(column.priority, PRIORITY_PINNED - 2);
		column.forms[1].title = NULL;
		column.forms[2].title = NULL;
		if (!strcmp((*bindings)->id, top->tasks->order.sort)) {
			column.priority = PRIORITY_PINNED - 1;
			column.mark = top->renderer->utf8 ? "▼" : "v";
		}
		table_add_columns(table, &column, 1);
	}
}

/* Leave lines for the others and for the unattributed only where there are such. */
static int sort_to_fit(struct top *top, int nr_lines)
{
	const struct scopes *scopes = &top->tasks->view.scopes;
	int limit = MIN(nr_lines, top->tasks->order.limit ?: nr_lines), nr;

	do {
		task_view_sort(top->tasks, &top->hists[top->tasks->order.by], NULL, limit);
		nr = scopes->nr - !scopes->list[scopes->nr - 1].basis;
		limit = MIN(limit, nr) - (nr - nr_lines);
	} while (nr > nr_lines && limit >= 0);
	return MIN(nr, nr_lines);
}

static bool is_chosen(const struct top *top, const struct task_id *task)
{
	const struct task_id *chosen = &top->chosen;

	return task->kind == chosen->kind && task->pid == chosen->pid && task->tid == chosen->tid &&
	       (task->pid || !strcmp(task_id_name(task), task_id_name(chosen)));
}

/* Returns whether any value is doubtful. */
static bool add_tasks(struct top *top, struct table *table, int nr_lines)
{
	int nr_columns, nr = sort_to_fit(top, nr_lines);
	const struct binding **bindings = list_columns(&top->tasks->view.metrics, &nr_columns);
	bool doubtful = false;

	init_tasks(top, table, bindings);
	top->nr_rows = nr;
	for (int i = 0; i < nr; i++) {
		const struct scope *scope = &top->tasks->view.scopes.list[i];
		bool unattributed = scope->task.kind == TASK_UNATTRIBUTED;

		table_put(table, scope->task.pid ? cell_integer(scope->task.tid ?: scope->task.pid) : ABSENT_CELL);
		table_put(table, unattributed && top->renderer->width >= 80 ?
			  (struct cell){ .text = "(unattributed)  " UNATTRIBUTED_LEGEND, .type = CELL_TEXT,
					 .flags = CELL_SPANS } :
			  cell_text(task_id_name(&scope->task)));
		for (int column = 0; column < nr_columns; column++) {
			const struct metric_value *mval = task_view_mval(top->tasks, i, bindings[column]->id);

			doubtful |= mval->doubtful;
			table_put(table, unattributed && isnan(mval->value) ? ABSENT_CELL :
					 metric_cell(bindings[column], mval, scope));
		}
		for (int back = 1; is_chosen(top, &scope->task) && back <= table->nr_columns; back++)
			table->cells[table->nr_cells - back].flags |= CELL_CHOSEN;
	}
	free(bindings);
	return doubtful;
}

static void add_code(struct top *top, struct report *report, struct table *table, int nr_lines)
{
	struct sample_view *view = top->view->samples;
	int limit = MAX(MIN(nr_lines - 1, view->limit ?: nr_lines), 0);

	if (!top->sampled_for) {
		buf_text(report_text(report), "Sampling\n");
		return;
	}
	sample_view_sort(view, &top->samples, limit, false);
	profile_fill_table(table, view, top->sampled_for, ABSENT_CELL, false);
	for (int i = 0; i < table->nr_columns; i++)
		if (table->columns[i].forms->title == view->columns[view->sort_column].name)
			table->columns[i].mark = top->renderer->utf8 ? "▼" : "v";
	report_table(report, table);
}

static void put_focus(struct buf *out, const struct top *top)
{
	struct buf losses = {};

	buf_printf(out, "By %s, of %s", sort_key_words[top->view->samples->key], top->chosen.kind ? "" : "the machine");
	if (top->chosen.kind)
		buf_label(out, task_id_name(&top->chosen), 0);
	if (top->chosen.pid)
		buf_printf(out, " (%d)", top->chosen.tid ?: top->chosen.pid);
	if (top->sampled_for)
		profile_put_losses(&losses, top->view->samples);
	buf_printf(out, "; ? is doubtful%s%s", losses.len ? ": " : "", buf_string(&losses));
	buf_free(&losses);
}

/* A new message stands in the place of the legend for a while, and the help has them all. */
static void add_legend(struct top *top, struct report *report, bool doubtful)
{
	struct buf *out = report_add(report, (struct part){ .type = PART_FOOTER });
	const struct hist *hist = &top->hists[top->tasks->order.by];
	u64 now = clock_ns(CLOCK_MONOTONIC);
	size_t start = out->len;

	if (top->nr_told < messages.nr) {
		top->nr_told = messages.nr;
		top->told_at = now;
	}
	if (top->nr_told && now - top->told_at < MESSAGE_TIME) {
		buf_label(out, messages.list[messages.nr - 1], 0);
		return;
	}
	if (top->shows_code) {
		put_focus(out, top);
		return;
	}
	if (hist->measured >= 0 && hist->kind == top->view->plan->measured_by)
		buf_text(out, "MiB/s is measured; ");
	if (hist->estimated >= 0)
		buf_text(out, ESTIMATE_LEGEND "; ");
	if (doubtful)
		buf_text(out, "? is doubtful; ");
	out->len -= out->len > start ? 2 : 0;
}

static void add_keys(const struct top *top, struct report *report)
{
	const char * const keys[] = {
		top->paused ? "PAUSED" : NULL, "h help", "q quit",
		top->view->tasks[TASK_THREAD] ? "p threads" : "p processes", "g cgroups", "c CPUs",
		top->shows_code ? "f back" : "f functions", "s sort",
		top->paused ? "space go on" : "space pause",
	};
	struct buf *out = report_add(report, (struct part){ .type = PART_FOOTER });
	size_t start = out->len;

	for (size_t i = !keys[0]; i < ARRAY_SIZE(keys); i++) {
		if ((int)(out->len - start + strlen(keys[i])) > top->renderer->width)
			return;
		buf_printf(out, "%s  ", keys[i]);
	}
}

static void draw(struct top *top)
{
	struct table gauges = {}, tasks = {};
	struct history histories[NR_GAUGES];
	struct report report = {};
	int below;

	top->renderer->ops->measure(top->renderer);
	below = top->renderer->height - NR_GAUGES - FOOT_LINES;
	if (top->nr_values) {
		init_gauges(top, &gauges);
		add_gauges(top, &gauges, histories);
		report_table(&report, &gauges);
		below -= add_pressure(top, &report);
	} else {
		buf_text(report_text(&report), "Counting the first interval\n\n");
	}
	if (top->helps)
		buf_text(report_text(&report), help);
	for (int i = 0; top->helps && i < messages.nr; i++) {
		buf_label(&report.text, messages.list[i], 0);
		buf_char(&report.text, '\n');
	}
	if (!top->helps && below > 0 && top->shows_code) {
		add_code(top, &report, &tasks, below - 1);
		add_legend(top, &report, false);
	} else if (!top->helps && below > 0) {
		report_table(&report, &tasks);
		add_legend(top, &report, add_tasks(top, &tasks, below - 1));
	}
	add_keys(top, &report);
	report_render(&report, top->renderer);
	report_free(&report);
	table_free(&gauges);
	table_free(&tasks);
}

static void show_code(struct top *top, bool shows)
{
	top->has_new_focus |= shows || top->shows_code;
	top->shows_code = shows;
	top->paused &= !shows;
	top->sampled_for = 0;
}

bool top_changes_focus(struct sink *sink, const struct task_id **task)
{
	struct top *top = to_top(sink);
	bool changes = top->has_new_focus;

	*task = top->shows_code ? &top->chosen : NULL;
	top->has_new_focus = false;
	if (changes)
		top->focused_at = clock_ns(CLOCK_MONOTONIC);
	return changes;
}

/* What is outside our PID namespace has no id to be sampled by. */
static bool can_be_chosen(const struct task_id *task)
{
	return task->pid > 0 || task->kind == TASK_CGROUP || task->kind == TASK_CPU;
}

/* Choose the row that is @step from the chosen one, or else the first. */
static void move_choice(struct top *top, int step)
{
	const struct scope *rows = top->tasks->view.scopes.list;
	int at = 0;

	while (at < top->nr_rows && !is_chosen(top, &rows[at].task))
		at++;
	if (at == top->nr_rows) {
		at = -1;
		step = 1;
	}
	for (at += step; at >= 0 && at < top->nr_rows; at += step) {
		if (can_be_chosen(&rows[at].task)) {
			task_id_copy(&top->chosen, &rows[at].task);
			return;
		}
	}
}

/* The first kind from @kind on that the plan is split by, going round. */
static void show_kind(struct top *top, int kind)
{
	const char *sort = top->tasks->order.sort;

	while (!top->view->tasks[kind % NR_TASK_KINDS])
		kind++;
	top->tasks = top->view->tasks[kind % NR_TASK_KINDS];
	top->tasks->order.sort = sort;
	task_id_copy(&top->chosen, &(struct task_id){});
	show_code(top, false);
}

static void move_sort(struct top *top, int step)
{
	struct sample_view *samples = top->view->samples;
	const struct binding **bindings;
	int nr, at = 0;

	if (top->shows_code) {
		samples->sort_column = (samples->sort_column + samples->nr_columns + step) %
				       MAX(samples->nr_columns, 1);
		return;
	}
	bindings = list_columns(&top->tasks->view.metrics, &nr);
	while (at < nr - 1 && strcmp(bindings[at]->id, top->tasks->order.sort) != 0)
		at++;
	if (nr)
		top->tasks->order.sort = bindings[(at + nr + step) % nr]->id;
	free(bindings);
}

void top_take_key(struct sink *sink, int key)
{
	struct top *top = to_top(sink);

	top->helps = key ? !top->helps && (key == 'h' || key == '?') : top->helps;
	if (key == 'p' || key == 'g' || key == 'c')
		show_kind(top, key == 'p' ? TASK_PROCESS : key == 'g' ? TASK_CGROUP : TASK_CPU);
	else if (key == '\t')
		show_kind(top, top->tasks->order.by + 1);
	else if (key == 's' || key == '>' || key == '<')
		move_sort(top, key == '<' ? -1 : 1);
	else if (key == ' ')
		top->paused = !top->paused;
	else if (key == 'f' || key == '\n' || (key == ESCAPE && top->shows_code))
		show_code(top, !top->shows_code && top->view->samples->nr_columns);
	else if (key == ESCAPE)
		task_id_copy(&top->chosen, &(struct task_id){});
	else if ((key == 'j' || key == 'k') && !top->shows_code)
		move_choice(top, key == 'j' ? 1 : -1);
	draw(top);
}

static int top_begin(struct sink *sink, const struct view *view)
{
	struct top *top = to_top(sink);

	top->view = view;
	top->tasks = view->tasks[view->by];
	top->mvals = xcalloc(view->metrics.nr, sizeof(*top->mvals));
	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		if (view->tasks[kind])
			hist_init(&top->hists[kind], view->plan, kind);
	show_code(top, top->starts_with_code && view->samples->nr_columns);
	note_divert(keep_message);
	draw(top);
	return 0;
}

static void remember(double *values, double value)
{
	memmove(values, values + 1, (HISTORY - 1) * sizeof(*values));
	values[HISTORY - 1] = value;
}

/* The aggregate gets the old hists in exchange, and starts them afresh. */
static void take_interval(struct top *top, const struct result *result)
{
	struct task_view *cpus = top->view->tasks[TASK_CPU];
	struct metric_value traffic;

	for (int kind = 0; kind < NR_TASK_KINDS; kind++) {
		struct hist old = top->hists[kind];

		top->hists[kind] = result->tasks[kind];
		result->tasks[kind] = old;
	}
	memcpy(top->mvals, result->mvals, top->view->metrics.nr * sizeof(*top->mvals));
	traffic = find_mval(top, "mib_per_s", "");
	remember(top->values[0], traffic.doubtful ? NAN : traffic.value);
	/* With a limit of 0, the others are all of them. */
	task_view_sort(cpus, &top->hists[TASK_CPU], NULL, 0);
	remember(top->values[1], fmax(task_view_mval(cpus, 0, CPU_METRIC)->value, 0));
	top->nr_values = MIN(top->nr_values + 1, HISTORY);
	samples_clear(&top->samples);
	samples_add(&top->samples, result->samples);
	top->sampled_for = MIN(result->interval->duration, clock_ns(CLOCK_MONOTONIC) - top->focused_at);
}

static int top_interval(struct sink *sink, const struct result *result)
{
	struct top *top = to_top(sink);

	if (!top->paused)
		take_interval(top, result);
	draw(top);
	return 0;
}

static int top_close(struct sink *sink)
{
	struct top *top = to_top(sink);

	renderer_close(top->renderer);
	print_messages();
	for (int kind = 0; kind < NR_TASK_KINDS; kind++)
		hist_free(&top->hists[kind]);
	samples_free(&top->samples);
	free(top->chosen.name);
	free(top->mvals);
	free(top);
	return 0;
}

struct sink *top_sink(struct renderer *renderer, bool starts_with_code)
{
	static const struct sink_ops ops = { .begin = top_begin, .interval = top_interval, .close = top_close };
	struct top *top = xcalloc(1, sizeof(*top));

	top->sink.ops = &ops;
	top->renderer = renderer;
	top->samples = NO_SAMPLES;
	top->starts_with_code = starts_with_code;
	return &top->sink;
}
