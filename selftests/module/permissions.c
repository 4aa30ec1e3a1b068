// SPDX-License-Identifier: GPL-2.0
/* Every command needs CAP_PERFMON or CAP_SYS_ADMIN, in the initial user namespace. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/fixtures.h"

#define NOBODY		65534
#define CAPABILITY(n)	(UINT64_C(1) << (n))

enum outcome { ALL_SERVED, ALL_REFUSED, MIXED, NO_SETUP };

static const struct session_spec spec = { .events = &cpu_clock, .nr_events = 1 };

static int become_nobody(u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {
		{ .effective = (u32)capabilities, .permitted = (u32)capabilities },
		{ .effective = capabilities >> 32, .permitted = capabilities >> 32 },
	};

	return prctl(PR_SET_KEEPCAPS, 1) || setresuid(NOBODY, NOBODY, NOBODY) ||
	       syscall(SYS_capset, &header, data);
}

/* There the process has every capability. */
static int enter_user_namespace(u64 flags)
{
	return unshare(CLONE_NEWUSER | (int)flags) || write_text("0 0 1", "/proc/self/uid_map");
}

static enum outcome try_commands(struct session *session)
{
	int served = 0, refused = 0;

	for (int cmd = PSTAT_CMD_DESCRIBE; cmd <= PSTAT_CMD_CLOSE; cmd++) {
		int err = cmd == PSTAT_CMD_OPEN ? session_open(session, &spec) :
						  session_command(session, cmd);

		served += !err;
		refused += err == -EPERM;
	}
	return served == PSTAT_CMD_CLOSE ? ALL_SERVED :
	       refused == PSTAT_CMD_CLOSE ? ALL_REFUSED : MIXED;
}

/* In a child, which uses @session's socket if it has one. */
static int outcome_as(struct session *session, int (*change)(u64), u64 argument)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(change(argument) ? NO_SETUP : try_commands(session));
	return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST_F(module, by_capability)
{
	const u64 either = CAPABILITY(CAP_PERFMON) | CAPABILITY(CAP_SYS_ADMIN);
	const u64 others = (CAPABILITY(CAP_PERFMON) - 1) & ~either & ~CAPABILITY(CAP_SYS_RESOURCE);
	struct session *session = &self->session;

	session_disconnect(session);
	EXPECT_EQ(ALL_REFUSED, outcome_as(session, become_nobody, 0));
	EXPECT_EQ(ALL_REFUSED, outcome_as(session, become_nobody, others));
	EXPECT_EQ(ALL_SERVED, outcome_as(session, become_nobody, CAPABILITY(CAP_PERFMON)));
	EXPECT_EQ(ALL_SERVED, outcome_as(session, become_nobody, CAPABILITY(CAP_SYS_ADMIN)));
}

TEST_F(module, an_inherited_session_grants_nothing)
{
	IS_OK(session_begin(&self->session, &spec));
	EXPECT_EQ(ALL_REFUSED, outcome_as(&self->session, become_nobody, 0));
	IS_OK(session_read(&self->session));
}

TEST_F(module, root_in_a_user_namespace)
{
	session_disconnect(&self->session);
	EXPECT_EQ(ALL_REFUSED, outcome_as(&self->session, enter_user_namespace, 0));
	EXPECT_EQ(ALL_REFUSED, outcome_as(&self->session, enter_user_namespace, CLONE_NEWNET));
}

TEST_HARNESS_MAIN
