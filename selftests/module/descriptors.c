// SPDX-License-Identifier: GPL-2.0
/* ATTACH takes nothing but perf events that count on the whole CPU, and all of a request or none. */
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/fixtures.h"
#include "source/perf/attr.h"

#define CGROUPS	"/tmp/pstat-cgroups"

enum { GOOD, TRIED, OWN, EVENTS };

static int open_session(struct session *session)
{
	const struct event_spec attached = { .attached = true, .cpus = BIT(0) };
	const struct event_spec events[EVENTS] = { attached, attached, cpu_clock };

	return session_open(session, &(struct session_spec){ .events = events, .nr_events = EVENTS });
}

/* The good descriptor beside @fd holds the module, so a reference that is kept shows. */
static void check_refused(struct __test_metadata *_metadata, struct session *session, int fd,
			  int err, const char *cause)
{
	struct event_spec good = data_reads();
	int fds[EVENTS] = { open_counter(&good, 0, -1), fd, PSTAT_NO_FD };

	ASSERT_GE(fds[GOOD], 0);
	EXPECT_EQ(err, session_attach(session, 0, fds)) TH_LOG("wanted: %s", cause);
	EXPECT_TRUE(says(session, cause)) TH_LOG("got: %s", session->why.text);
	close(fds[GOOD]);
	EXPECT_EQ(1, read_number("/sys/module/pstat_uncore/refcnt"));
	EXPECT_EQ(0, session_attach(session, 0, NULL));
	EXPECT_EQ(BIT(GOOD) | BIT(TRIED), session->vacant_events);
}

TEST_F_TIMEOUT(board, other_files, SLOW)
{
	struct session *session = &self->session;
	int files[] = {
		open("/dev/null", O_RDONLY), open("/proc/self/exe", O_RDONLY), eventfd(0, 0),
		epoll_create1(0), memfd_create("[perf_event]", 0),
		open("/tmp/[perf_event]", O_CREAT | O_RDWR, 0600),
	};

	unlink("/tmp/[perf_event]");
	IS_OK(open_session(session));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		ASSERT_GE(files[i], 0);
		check_refused(_metadata, session, files[i], -EBADF, "not a perf event");
		close(files[i]);
	}
	/* A session that held its own socket would never end. */
	check_refused(_metadata, session, nl_socket_get_fd(session->client.sock), -EBADF,
		      "not a perf event");
}

TEST_F_TIMEOUT(board, no_file_at_all, SLOW)
{
	int event = open_counter(&cpu_clock, 0, -1), path;
	struct session *session = &self->session;
	char link[64];

	IS_OK(open_session(session));
	check_refused(_metadata, session, -2, -EBADF, "not open");
	check_refused(_metadata, session, 1000, -EBADF, "not open");

	/* This has the name and the inode of a perf event, and no event behind it. */
	snprintf(link, sizeof(link), "/proc/self/fd/%d", event);
	path = open(link, O_PATH);
	ASSERT_GE(path, 0);
	check_refused(_metadata, session, path, -EBADF, "not open");
	close(path);
	close(event);
}

static int open_for_cgroup(struct perf_event_attr *attr)
{
	int root, fd;

	mkdir(CGROUPS, 0700);
	if (mount("none", CGROUPS, "cgroup2", 0, NULL))
		return -errno;
	root = open(CGROUPS, O_RDONLY);
	fd = attr_open(attr, root, 0, -1, PERF_FLAG_PID_CGROUP);
	close(root);
	umount2(CGROUPS, MNT_DETACH);
	rmdir(CGROUPS);
	return fd;
}

TEST_F_TIMEOUT(board, perf_events_of_the_wrong_kind, SLOW)
{
	struct perf_event_attr attr = attr_of_software(PERF_COUNT_SW_PAGE_FAULTS), sampling = attr;
	struct session *session = &self->session;
	int of_cgroup = open_for_cgroup(&attr);
	struct {
		int fd;
		const char *cause;
	} cases[] = {
		{ attr_open(&attr, 0, -1, -1, 0), "a task" },
		{ attr_open(&attr, 0, 0, -1, 0), "a task" },
		{ attr_open(&attr, -1, 1, -1, 0), "another CPU" },
		{ -1, "samples" },
	};

	sampling.sample_period = 1000;
	cases[ARRAY_SIZE(cases) - 1].fd = attr_open(&sampling, -1, 0, -1, 0);
	IS_OK(open_session(session));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_GE(cases[i].fd, 0) TH_LOG("%s", cases[i].cause);
		check_refused(_metadata, session, cases[i].fd, -EINVAL, cases[i].cause);
		close(cases[i].fd);
	}
	/* The debug kernel has no such events to refuse. */
	if (of_cgroup == -EINVAL)
		return;
	ASSERT_GE(of_cgroup, 0);
	check_refused(_metadata, session, of_cgroup, -EINVAL, "a cgroup");
	close(of_cgroup);
}

TEST_F_TIMEOUT(board, wrong_places, SLOW)
{
	int fd = open_counter(&cpu_clock, 0, -1), fds[EVENTS] = { fd, fd, PSTAT_NO_FD };
	struct session *session = &self->session;

	IS_OK(session_connect(session));
	EXPECT_EQ(-ENOTCONN, session_attach(session, 0, NULL));
	IS_OK(open_session(session));

	EXPECT_EQ(-EINVAL, session_command(session, PSTAT_CMD_ATTACH));
	EXPECT_TRUE(says(session, "needs a CPU"));
	EXPECT_EQ(-EINVAL, session_attach(session, -1, fds));
	EXPECT_TRUE(says(session, "does not count on this CPU"));
	EXPECT_EQ(-EINVAL, session_attach(session, 1, fds));
	EXPECT_TRUE(says(session, "to be attached on this CPU"));
	EXPECT_EQ(-EINVAL, session_attach(session, 0, (int []){ fd, fd, fd }));
	EXPECT_TRUE(says(session, "to be attached on this CPU"));

	session->nr_events--;
	EXPECT_EQ(-EINVAL, session_attach(session, 0, fds));
	EXPECT_TRUE(says(session, "for each event"));
	session->nr_events++;

	/* One counter may serve two events, but a place takes only one. */
	IS_OK(session_attach(session, 0, fds));
	EXPECT_EQ(-EEXIST, session_attach(session, 0, fds));
	close(fd);
	IS_OK(session_start(session) ?: session_read(session));
	EXPECT_GT(session_value(session, 0, GOOD)->count, 0);
	EXPECT_GT(session_value(session, 0, TRIED)->count, 0);
}

TEST_F(board, an_attached_event_has_no_encoding)
{
	struct event_spec event = { .attached = true, .exclude = PSTAT_EXCLUDE_USER };

	EXPECT_EQ(-EINVAL, session_open(&self->session, &(struct session_spec){
		.events = &event, .nr_events = 1 }));
	EXPECT_TRUE(says(&self->session, "only its CPUs"));
}

TEST_HARNESS_MAIN
