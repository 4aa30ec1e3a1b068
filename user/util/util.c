// SPDX-License-Identifier: GPL-2.0
/* Messages, allocation and small conversions. */
#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/util.h"

static void (*take_note)(const char *text);

void note_divert(void (*take)(const char *text))
{
	take_note = take;
}

void note(const char *fmt, ...)
{
	char text[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (take_note)
		take_note(text);
	else
		fprintf(stderr, "pstat-read: %s\n", text);
}

void reason_set(struct reason *why, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(why->text, sizeof(why->text), fmt, args);
	va_end(args);
}

void out_of_memory(void)
{
	note_divert(NULL);
	note("out of memory");
	exit(EXIT_FAILURE);
}

static void *or_exit(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xcalloc(size_t nr, size_t size)
{
	return or_exit(calloc(nr ?: 1, size));
}

void *xreallocarray(void *old, size_t nr, size_t size)
{
	return or_exit(reallocarray(old, nr ?: 1, size));
}

void *xgrow(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : xreallocarray(array, 2 * nr ?: 1, size);
}

void *xmemdup(const void *data, size_t size)
{
	return size ? memcpy(or_exit(malloc(size)), data, size) : NULL;
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return or_exit(strndup(text, len));
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	return or_exit(len < 0 ? NULL : text);
}

const char *skip_prefix(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) ? NULL : text + len;
}

char *lower_case(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

bool parse_u64(const char *text, int base, u64 *value)
{
	u64 number;
	char *end;

	/* strtoull() would also take blanks and a sign. */
	if (!isxdigit((unsigned char)*text))
		return false;
	errno = 0;
	number = strtoull(text, &end, base);
	if (errno || *end)
		return false;
	*value = number;
	return true;
}

bool sudo_user(uid_t *uid)
{
	u64 number = 0;
	bool found = !geteuid() && parse_u64(getenv("SUDO_UID") ?: "", 10, &number);

	*uid = (uid_t)number;
	return found;
}

/* Signals are for the main thread, whose system calls they are meant to interrupt. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *arg), void *arg)
{
	sigset_t all, before;
	pthread_attr_t attr;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_attr_init(&attr);
	if (stack_size)
		pthread_attr_setstacksize(&attr, stack_size);
	err = pthread_create(thread, &attr, run, arg);
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -err;
}

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return from_timespec(now);
}

/* Interruptions in a row after which a write is given up. */
#define WRITE_PATIENCE	3

int write_all(int fd, const void *data, size_t len)
{
	int interruptions = 0;

	while (len) {
		ssize_t done = write(fd, data, len);

		if (done < 0 && (errno != EINTR || ++interruptions == WRITE_PATIENCE))
			return -errno;
		if (done < 0)
			continue;
		interruptions = 0;
		data = (const char *)data + done;
		len -= done;
	}
	return 0;
}

#define WORD_MAX	sizeof(((struct suggestion *)0)->best)

size_t edit_distance(const char *typed, const char *word)
{
	size_t row[WORD_MAX], len = strlen(word), i, j;

	if (len >= WORD_MAX)
		return SIZE_MAX;
	for (j = 0; j <= len; j++)
		row[j] = j;
	for (i = 0; typed[i]; i++) {
		size_t diagonal = row[0]++;

		for (j = 0; j < len; j++) {
			size_t swap = diagonal + (tolower((unsigned char)typed[i]) !=
						  tolower((unsigned char)word[j]));
			size_t gap = MIN(row[j], row[j + 1]) + 1;

			diagonal = row[j + 1];
			row[j + 1] = MIN(swap, gap);
		}
	}
	return row[len];
}

void suggestion_offer(struct suggestion *hint, const char *word)
{
	size_t distance = edit_distance(hint->typed, word);

	if (distance > 2 || 2 * distance > strlen(word) ||
	    (*hint->best && distance >= hint->distance))
		return;
	hint->distance = distance;
	snprintf(hint->best, sizeof(hint->best), "%s", word);
}
