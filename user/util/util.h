/* SPDX-License-Identifier: GPL-2.0 */
/* Types, messages and allocation for the whole reader. */
#ifndef PSTAT_UTIL_UTIL_H
#define PSTAT_UTIL_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#ifndef __SIZEOF_INT128__
#error "pstat-read adds counts up in 128 bits, which takes a 64-bit machine"
#endif

typedef uint32_t u32;
typedef uint64_t u64;
#define u128 __uint128_t

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#endif
#define BIT(n)		(1U << (n))
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr) - offsetof(type, member)))

#ifndef __printf
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#endif

/* For the rare branch of a hot function, whose usual path would pay for its registers. */
#define noinline	__attribute__((__noinline__))

#define NSEC_PER_MSEC	UINT64_C(1000000)
#define NSEC_PER_SEC	UINT64_C(1000000000)

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
#define EXIT_USAGE	2
#define EXIT_GATE	3
#define EXIT_UNDECIDED	4	/* kselftest skips on it */

/* Print "pstat-read: MESSAGE" on stderr. fail() returns -1 to hand upwards. */
__printf(1, 2) void note(const char *fmt, ...);
/* Hand each message to @take instead or, with NULL, print them again. */
void note_divert(void (*take)(const char *text));
#define fail(...)	(note(__VA_ARGS__), -1)
/* Where the caller must tell a mistake on the command line from a failure. */
#define refuse_usage(...)	(note(__VA_ARGS__), -EXIT_USAGE)

/* A failure that the caller may recover from, and so decides whether to print. */
struct reason {
	char text[512];
};

__printf(2, 3) void reason_set(struct reason *why, const char *fmt, ...);
#define refuse(why, err, ...)	(reason_set(why, __VA_ARGS__), (err))

_Noreturn void out_of_memory(void);

/* These exit when memory runs out. */
void *xcalloc(size_t nr, size_t size);
void *xreallocarray(void *old, size_t nr, size_t size);
/* Room for one more in an array that has @nr, and that only this has ever allocated. */
void *xgrow(void *array, size_t nr, size_t size);
void *xmemdup(const void *data, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t len);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/* What follows @prefix in @text, or NULL. */
const char *skip_prefix(const char *text, const char *prefix);

/* Put @text in lower case, and return it. */
char *lower_case(char *text);

/* If *@at begins with @c, move it past that and return true. */
static inline bool skip_char(const char **at, char c)
{
	if (**at != c)
		return false;
	(*at)++;
	return true;
}

/* The whole of @text as an unsigned number, or false with @value untouched. */
bool parse_u64(const char *text, int base, u64 *value);

/* Rounded to the nearest. */
static inline u128 mean_of(u128 sum, int nr)
{
	return (sum + nr / 2) / nr;
}

/* As qsort() wants it, for rising order. */
static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* Whether we are root by sudo, and then whose. */
bool sudo_user(uid_t *uid);

/* With a @stack_size of 0, it has the usual one. It takes no signals. Returns 0 or a negative errno. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *arg), void *arg);

u64 clock_ns(clockid_t clock);

static inline u64 from_timespec(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline u64 from_timeval(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * UINT64_C(1000);
}

static inline struct timespec to_timespec(u64 ns)
{
	return (struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
}

/*
 * write() until done. Returns 0 or a negative errno, which is -EINTR if signals
 * kept interrupting it and nothing was written between them.
 */
int write_all(int fd, const void *data, size_t len);

/* The edits that turn @typed into @word, in any case. It is SIZE_MAX for a very long @word. */
size_t edit_distance(const char *typed, const char *word);

/* The closest of the words offered, for "did you mean". */
struct suggestion {
	const char *typed;
	char best[128];		/* empty while nothing is close */
	size_t distance;
};

void suggestion_offer(struct suggestion *hint, const char *word);

#endif
