// SPDX-License-Identifier: GPL-2.0
/* The full screen. Its parts are laid out as text is, and then drawn with ncurses. */
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "util/fold.h"
#include "render/files.h"
#include "render/printer.h"

#define ESCAPE_WAIT_MS	50
#define LEAST_LINES	2	/* that footers leave to the rest */
#define CONTROL(letter)	((letter) & 0x1f)

enum { PAIR_GOOD = 1, PAIR_BAD };

/* They end the process, and the loop does not see them. */
static const int fatal_signals[] = {
	SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU,
	SIGVTALRM, SIGPROF, SIGPWR, SIGSYS,
};

static SCREEN *screen;
static struct printer printer;

/* What a signal handler needs, since it may not call ncurses. */
static struct termios first_modes;
static struct buf farewell;

static void give_back(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

static void on_fatal_signal(int number)
{
	if (screen) {
		write_all(STDOUT_FILENO, farewell.data, farewell.len);
		tcsetattr(STDOUT_FILENO, TCSANOW, &first_modes);
	}
	raise(number);
}

static void prepare_farewell(void)
{
	static const char * const capabilities[] = { "sgr0", "rmkx", "cnorm", "rmcup" };
	struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND }, old;

	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++) {
		const char *code = tigetstr(capabilities[i]) ?: "";

		/* What follows '$' is a delay. */
		buf_add(&farewell, code, strcspn(code, "$"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &action, NULL);
	atexit(give_back);
}

static bool locale_is_utf8(void)
{
	locale_t users = newlocale(LC_CTYPE_MASK, "", NULL);
	bool is = users && !strcmp(nl_langinfo_l(CODESET, users), "UTF-8");

	if (users)
		freelocale(users);
	return is;
}

static void screen_measure(struct renderer *renderer)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && is_term_resized(size.ws_row, size.ws_col))
		resizeterm(size.ws_row, size.ws_col);
	renderer->width = MAX(COLS, 1);
	renderer->height = LINES;
}

int screen_key(void)
{
	int key = getch();

	if (key == CONTROL('L'))
		clearok(curscr, true);
	return key == ERR ? 0 : key == KEY_LEFT ? '<' : key == KEY_RIGHT ? '>' : key == KEY_F(1) ? 'h' :
	       key == KEY_UP ? 'k' : key == KEY_DOWN ? 'j' : key == KEY_ENTER || key == '\r' ? '\n' :
	       key == KEY_RESIZE ? screen_key() : key ?: '.';
}

static attr_t look_of(long code)
{
	if (code == 31 || code == 32)
		return printer.style.colour == TOGGLE_ON ? COLOR_PAIR(code == 32 ? PAIR_GOOD : PAIR_BAD) : A_NORMAL;
	return code == 1 ? A_BOLD : code == 7 ? A_REVERSE : A_NORMAL;
}

/* One line, as far as it fits, with the looks that its escapes ask for. Returns the next. */
static const char *draw_line(int line, const char *text, attr_t look)
{
	int column = 0;

	mvhline(line, 0, ' ' | look, COLS);
	attrset(look);
	while (*text && *text != '\n') {
		wchar_t c = L'?';

		if (*text == '\033') {
			attrset(look | look_of(strtol(text + 2, NULL, 10)));
			text = strchr(text, 'm') + 1;
			continue;
		}
		text += MAX(mbtowc(&c, text, MB_CUR_MAX), 1);
		c = printer.renderer.utf8 || c < 0x80 ? c : L'?';
		if (column + wcwidth(c) <= COLS)
			mvaddnwstr(line, column, &c, 1);
		column += wcwidth(c);
	}
	return text + !!*text;
}

/* The lines of @text from @line on, but before @end. Returns the line after them. */
static int draw_lines(int line, int end, struct buf *text, attr_t look)
{
	for (const char *rest = buf_string(text); *rest && line < end; line++)
		rest = draw_line(line, rest, look);
	text->len = 0;
	return line;
}

static int draw_part(const struct report *report, const struct part *part, int line, int end)
{
	struct table *table = part->table;

	if (!table) {
		text_syntax.text(&printer, PART_TEXT, report->text.data + part->start,
				 report_part_length(report, part));
		fold_lines(printer.out, 0, COLS);
		return draw_lines(line, end, printer.out, A_NORMAL);
	}
	printer_lay_out(&printer, table);
	line = draw_lines(line, end, &table->header, A_REVERSE);
	text_syntax.rows(&printer, table);
	return draw_lines(line, end, printer.out, A_NORMAL);
}

/* Each footer is one line. */
static int screen_render(struct renderer *renderer, const struct report *report)
{
	int line = 0, end = LINES;

	(void)renderer;
	erase();
	for (const struct part *part = report->parts + report->nr; part-- > report->parts;) {
		if (part->type != PART_FOOTER || end <= LEAST_LINES)
			continue;
		text_syntax.text(&printer, PART_TEXT, report->text.data + part->start,
				 report_part_length(report, part));
		end--;
		draw_lines(end, end + 1, printer.out, A_NORMAL);
	}
	for (int i = 0; i < report->nr; i++)
		if (report->parts[i].type != PART_FOOTER)
			line = draw_part(report, &report->parts[i], line, end);
	refresh();
	return 0;
}

static int screen_close(struct renderer *renderer)
{
	(void)renderer;
	give_back();
	buf_free(&farewell);
	buf_free(printer.out);
	buf_free(&printer.scratch[0]);
	buf_free(&printer.scratch[1]);
	return 0;
}

struct renderer *screen_new(bool colour)
{
	static const struct renderer_ops ops = {
		.render = screen_render, .measure = screen_measure, .close = screen_close,
	};

	tcgetattr(STDOUT_FILENO, &first_modes);
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		give_back();
		note("--top cannot move the cursor of the terminal '%.100s': set TERM, or use --by process",
		     getenv("TERM") ?: "");
		return NULL;
	}
	prepare_farewell();
	printer = (struct printer){
		.renderer = { .ops = &ops, .utf8 = locale_is_utf8() },
		.syntax = &text_syntax,
		.out = &printer.stream.buf,
		.colour = true,
	};
	if (colour && has_colors() && start_color() == OK && use_default_colors() == OK) {
		printer.style.colour = TOGGLE_ON;
		init_pair(PAIR_GOOD, COLOR_GREEN, -1);
		init_pair(PAIR_BAD, COLOR_RED, -1);
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_WAIT_MS);
	curs_set(0);
	return &printer.renderer;
}
