// SPDX-License-Identifier: GPL-2.0
/* Taking the terminal over with ncurses, and giving it back on every way out. */
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "util/buffer.h"
#include "screen/terminal.h"

#define MOST_MESSAGES	32
#define ESCAPE_WAIT_MS	50
#define CUT_MARK	L".."
#define CUT_WIDTH	2

/* They end the process, and the loop does not see them. */
static const int fatal_signals[] = {
	SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU,
	SIGVTALRM, SIGPROF, SIGPWR, SIGSYS,
};

static SCREEN *screen;
static struct names messages;
static bool utf8, coloured;

/* What a signal handler needs, since it may not call ncurses. */
static struct termios first_modes;
static struct buf farewell;

static void keep_message(const char *text)
{
	if (messages.nr < MOST_MESSAGES)
		names_add(&messages, text);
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
	atexit(terminal_close);
}

static bool locale_is_utf8(void)
{
	locale_t users = newlocale(LC_CTYPE_MASK, "", NULL);
	bool is = users && !strcmp(nl_langinfo_l(CODESET, users), "UTF-8");

	if (users)
		freelocale(users);
	return is;
}

int terminal_open(bool colour)
{
	tcgetattr(STDOUT_FILENO, &first_modes);
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		terminal_close();
		return fail("--top cannot move the cursor of the terminal '%.100s': set TERM, or use --by process",
			    getenv("TERM") ?: "");
	}
	prepare_farewell();
	note_divert(keep_message);
	utf8 = locale_is_utf8();
	coloured = colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	if (coloured) {
		init_pair(COLOUR_GREEN, COLOR_GREEN, -1);
		init_pair(COLOUR_RED, COLOR_RED, -1);
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_WAIT_MS);
	curs_set(0);
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	note_divert(NULL);
	for (int i = 0; i < messages.nr; i++)
		note("%s", messages.list[i]);
	names_free(&messages);
	buf_free(&farewell);
}

const struct names *terminal_messages(void)
{
	return &messages;
}

bool terminal_has_utf8(void)
{
	return utf8;
}

attr_t terminal_colour(enum colour colour)
{
	return coloured ? COLOR_PAIR(colour) : A_NORMAL;
}

void terminal_measure(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && is_term_resized(size.ws_row, size.ws_col))
		resizeterm(size.ws_row, size.ws_col);
}

/* To be freed. It holds only what this terminal can show. */
static wchar_t *widen(const char *text)
{
	struct buf printable = {};
	wchar_t *wide;

	buf_label(&printable, text, 0);
	wide = xcalloc(printable.len + 1, sizeof(*wide));
	mbstowcs(wide, buf_string(&printable), printable.len);
	for (wchar_t *c = wide; !utf8 && *c; c++)
		*c = *c < 0x80 ? *c : L'?';
	buf_free(&printable);
	return wide;
}

int terminal_put(int line, int column, int width, const char *text, attr_t look, bool keeps_end)
{
	wchar_t *wide = widen(text), *first = wide, *end = wide + wcslen(wide);
	int room = MIN(width, COLS - column), used = wcswidth(wide, end - wide);
	bool cut = used > room;

	for (used += cut * CUT_WIDTH; used > room && first < end;)
		used -= wcwidth(keeps_end ? *first++ : *--end);
	if (used <= room && move(line, column) == OK) {
		attrset(look);
		if (cut && keeps_end)
			addwstr(CUT_MARK);
		addnwstr(first, (int)(end - first));
		if (cut && !keeps_end)
			addwstr(CUT_MARK);
	}
	free(wide);
	return column + MIN(used, MAX(room, 0));
}
