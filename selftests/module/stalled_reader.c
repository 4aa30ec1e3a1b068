// SPDX-License-Identifier: GPL-2.0
/* A client that stays away for longer than the queue holds sees a gap, and loses no count. */
#include "lib/fixtures.h"

static int fill_socket(struct session *session)
{
	int fd = nl_socket_get_fd(session->client.sock);
	struct nl_msg *request = client_request(&session->client, PSTAT_CMD_DESCRIBE, 0);
	int err = 0, size = 0;

	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
	for (int i = 0; i < 16 && err >= 0; i++)
		err = nl_send_auto(session->client.sock, request);
	nlmsg_free(request);
	return err < 0 ? err : 0;
}

/* A slow guest skips ticks, so time alone does not show that the queue has filled. */
static int stall(struct session *session, int seconds, int *records)
{
	u64 last_time = 0;
	int err = session_start(session);

	for (int i = 0; i < seconds && !err; i++) {
		err = board_set("data_reads/step", "1000003");
		sleep(1);
	}
	err = err ?: session_stop(session);
	for (*records = 0; !err && *records < (int)session->depth; ++*records) {
		last_time = session->time;
		err = session_next(session);
	}
	if (err == -ENODATA || (!err && session->time - last_time < MSEC(500)))
		return -EAGAIN;
	return err;
}

TEST_F_TIMEOUT(board, past_the_queue, SLOW)
{
	struct event_spec event = data_reads();
	struct session *session = &self->session;
	int records, err, seconds = 1;

	IS_OK(session_open(session, &(struct session_spec){
		.events = &event, .nr_events = 1, .interval = MSEC(1) }));
	do {
		seconds *= 2;
		err = stall(session, seconds, &records);
	} while (err == -EAGAIN && seconds < 128);
	IS_OK(err);

	EXPECT_EQ(1024, records);
	EXPECT_EQ(-ENODATA, session_next(session));
	EXPECT_TRUE(session->flags[0] & PSTAT_SAMPLE_MERGED);
	EXPECT_GE(session->time, MSEC(1000) * seconds);
	EXPECT_EQ(1000003ULL * seconds, session_value(session, 0, 0)->count);
}

TEST_F(board, a_full_socket_loses_no_record)
{
	struct event_spec event = data_reads();
	struct session *session = &self->session;
	struct nl_msg *request;
	int fd;

	IS_OK(session_begin(session, &(struct session_spec){ .events = &event, .nr_events = 1 }));
	fd = nl_socket_get_fd(session->client.sock);
	STEP("data_reads", 5);

	/* The reply to this READ is dropped. */
	IS_OK(fill_socket(session));
	request = client_request(&session->client, PSTAT_CMD_READ, 0);
	ASSERT_GT(nl_send_auto(session->client.sock, request), 0);
	nlmsg_free(request);
	while (recv(fd, &session->reply, sizeof(session->reply), MSG_DONTWAIT) > 0 ||
	       errno == ENOBUFS)
		ASSERT_NE(PSTAT_CMD_READ, genlmsg_hdr(&session->reply.header)->cmd);

	STEP("data_reads", 6);
	IS_OK(session_stop(session) ?: session_next(session));
	EXPECT_EQ(5, session_value(session, 0, 0)->count);
	IS_OK(session_next(session));
	EXPECT_EQ(11, session_value(session, 0, 0)->count);
}

TEST_HARNESS_MAIN
