// SPDX-License-Identifier: GPL-2.0
/*
 * A session's memory is bounded, and is charged to the cgroup that opened it.
 * guest: --cpus 4 --threads 2
 */
#include <sys/stat.h>

#include "lib/fixtures.h"

#define ROOT	"/sys/fs/cgroup"
#define GROUP	ROOT "/pstat-test"
#define MIB	(1024L * 1024)

/* Four CPUs with 256 events each: 1,024 records of 40 KiB. */
static const struct session_spec large = {
	.events = &context_switches, .nr_events = 1, .copies = 256,
	.scope = PSTAT_SCOPE_CPU, .interval = MSEC(200),
};

static long charged(void)
{
	return read_number(GROUP "/memory.current");
}

TEST_F_TIMEOUT(board, is_charged_and_returned, SLOW)
{
	struct session *session = &self->session;
	long before, opened;

	IS_OK(write_text("+memory", ROOT "/cgroup.subtree_control"));
	ASSERT_TRUE(!mkdir(GROUP, 0755) || errno == EEXIST);
	IS_OK(write_text("0", GROUP "/cgroup.procs"));

	before = charged();
	IS_OK(session_open(session, &large));
	opened = charged();
	EXPECT_EQ(1024, session->depth);
	EXPECT_GE(opened - before, 39 * MIB);
	EXPECT_LE(opened - before, 44 * MIB);

	/* Records that nobody pulls take no more. */
	IS_OK(session_start(session));
	sleep(1);
	EXPECT_LE(charged() - opened, MIB);

	session_disconnect(session);
	EXPECT_LE(charged() - before, 4 * MIB);

	IS_OK(write_text("0", ROOT "/cgroup.procs"));
	EXPECT_EQ(0, rmdir(GROUP));
}

TEST_HARNESS_MAIN
