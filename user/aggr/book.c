// SPDX-License-Identifier: GPL-2.0
/* Entering accounts in a book, and adding them together. */
#include <stdlib.h>

#include "aggr/book.h"

void book_init(struct book *book, const struct plan *plan)
{
	*book = (struct book){
		.nr_events = plan->nr_events,
		.others.task.kind = TASK_OTHERS,
		.others.sums = xcalloc(plan->nr_events, sizeof(struct reading)),
		.nobody.task.kind = TASK_UNATTRIBUTED,
		.nobody.sums = xcalloc(plan->nr_events, sizeof(struct reading)),
		.total_mib.value = NAN,
	};
}

static void account_free(struct account *account)
{
	free(account->task.name);
	free(account->sums);
}

void book_clear(struct book *book)
{
	while (book->nr)
		account_free(&book->accounts[--book->nr]);
	memset(book->others.sums, 0, book->nr_events * sizeof(struct reading));
	memset(book->nobody.sums, 0, book->nr_events * sizeof(struct reading));
}

void book_free(struct book *book)
{
	book_clear(book);
	account_free(&book->others);
	account_free(&book->nobody);
	free(book->accounts);
}

void book_enter(struct book *book, const struct task_id *owner, const struct reading *sums)
{
	struct account *account = &book->nobody;

	if (owner->kind != TASK_UNATTRIBUTED) {
		if (book->nr == book->room) {
			book->room = 2 * book->room + 16;
			book->accounts = xreallocarray(book->accounts, book->room, sizeof(*account));
		}
		account = &book->accounts[book->nr++];
		*account = (struct account){ .sums = xcalloc(book->nr_events, sizeof(*sums)) };
		task_id_copy(&account->task, owner);
	}
	readings_add(account->sums, sums, book->nr_events);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(task_id_name(&((const struct account *)a)->task),
		      task_id_name(&((const struct account *)b)->task));
}

void book_merge_namesakes(struct book *book)
{
	struct account *last = book->accounts;

	if (!book->nr)
		return;
	qsort(book->accounts, book->nr, sizeof(*last), by_name);
	for (struct account *next = last + 1; next < book->accounts + book->nr; next++) {
		if (by_name(last, next)) {
			*++last = *next;
			continue;
		}
		readings_add(last->sums, next->sums, book->nr_events);
		account_free(next);
	}
	book->nr = (int)(last - book->accounts) + 1;
}

void book_keep_first(struct book *book, int nr)
{
	while (book->nr > nr) {
		struct account *account = &book->accounts[--book->nr];

		readings_add(book->others.sums, account->sums, book->nr_events);
		account_free(account);
	}
}
