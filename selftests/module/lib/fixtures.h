/* SPDX-License-Identifier: GPL-2.0 */
/* The two settings that a test runs in, and checks for them. Both give it self->session. */
#ifndef SELFTESTS_MODULE_FIXTURES_H
#define SELFTESTS_MODULE_FIXTURES_H

#include <errno.h>

#include "lib/board.h"
#include "machine.h"
#include "session.h"

#include "kselftest_harness.h"

/* For TEST_F_TIMEOUT(), in seconds: a debug kernel under emulation is slow. */
#define SLOW	500

#define IS_OK(call) do {						\
	int result = (call);						\
									\
	ASSERT_EQ(0, result)						\
		TH_LOG("last refusal: %s", self->session.why.text);	\
} while (0)

#define STEP(event, lines)	IS_OK(board_set(event "/step", "%llu", (unsigned long long)(lines)))

/* The model's counts are exact but for rounding, which each reading does anew. */
#define EXPECT_NEAR(expected, seen) do {				\
	long long want = (expected), got = (seen);			\
									\
	EXPECT_LE(llabs(want - got), want / 1000 + 100)			\
		TH_LOG("expected %lld, saw %lld", want, got);		\
} while (0)

static inline bool says(const struct session *session, const char *text)
{
	return strstr(session->why.text, text);
}

/* Any machine, with the module loaded. */
FIXTURE(module) {
	struct session session;
	bool was_loaded;
};

FIXTURE_SETUP(module)
{
	if (geteuid())
		SKIP(return, "needs root");
	self->was_loaded = !access("/sys/module/pstat_uncore", F_OK);
	if (uncore_load() == -ENOENT && !board_present())
		SKIP(return, "needs pstat_uncore.ko: run make");
	IS_OK(session_connect(&self->session));
}

FIXTURE_TEARDOWN(module)
{
	session_disconnect(&self->session);
	if (!self->was_loaded)
		EXPECT_EQ(0, uncore_unload());
}

/* A fresh board whose registers move only by steps, with the module loaded. */
FIXTURE(board) {
	struct session session;
};

FIXTURE_SETUP(board)
{
	if (!board_present())
		SKIP(return, "needs the modelled board of scripts/vm");
	IS_OK(board_imc_stop() ?: uncore_load());
}

FIXTURE_TEARDOWN(board)
{
	session_disconnect(&self->session);
	EXPECT_EQ(0, set_other_cpus_online(true) ?: board_reset());
}

#endif
