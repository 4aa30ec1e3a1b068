// SPDX-License-Identifier: GPL-2.0
/* Every supported bridge counts. Any other gets one line in the log, and no PMU. */
#include "lib/fixtures.h"

#define PMU_PATH	"/sys/bus/event_source/devices/" PSTAT_PMU_NAME

/* Those that uncore_snb.c of the kernel gives this memory controller. */
static const unsigned int known[] = {
	0x0100, 0x0150, 0x0154, 0x0c00, 0x0a04, 0x1604, 0x1900, 0x1904, 0x190c, 0x190f, 0x1910,
	0x1918, 0x191f, 0x5904, 0x590c, 0x590d, 0x590f, 0x5910, 0x5914, 0x5918, 0x591f, 0x3e0f,
	0x3e10, 0x3e18, 0x3e1f, 0x3e30, 0x3e31, 0x3e32, 0x3e33, 0x3e34, 0x3e35, 0x3ec2, 0x3ec4,
	0x3ec6, 0x3eca, 0x3ecc, 0x3ed0, 0x9b33, 0x9b43, 0x9b44, 0x9b51, 0x9b53, 0x9b54, 0x9b61,
	0x9b63, 0x9b64, 0x9b71, 0x9b73, 0x8a02, 0x8a12, 0x4c43, 0x4c53,
};

/* Those in its tgl_uncore_pci_ids, which have two controllers with 64-bit registers. */
static const unsigned int wide[] = {
	0x9a02, 0x9a04, 0x9a12, 0x9a14, 0x9a36, 0x4601, 0x4602, 0x4609, 0x460a, 0x4614, 0x4617,
	0x4618, 0x461b, 0x461c, 0x4621, 0x4623, 0x4629, 0x4637, 0x463b, 0x4641, 0x4648, 0x4649,
	0x4650, 0x4660, 0x4668, 0x4670, 0xa700, 0xa701, 0xa702, 0xa703, 0xa704, 0xa705, 0xa706,
	0xa707, 0xa708, 0xa709, 0xa70a, 0xa70b, 0xa715, 0xa716, 0xa717, 0xa718, 0xa719, 0xa71a,
	0xa71b, 0xa71c, 0xa728, 0xa729, 0xa72a, 0x7d00, 0x7d01, 0x7d02, 0x7d05, 0x7d10, 0x7d14,
	0x7d15, 0x7d16, 0x7d21, 0x7d22, 0x7d23, 0x7d24, 0x7d28,
};

/* The other host bridges of the older dies in pci.ids. */
static const unsigned int inferred[] = {
	0x0104, 0x0108, 0x010c, 0x0158, 0x015c, 0x0c04, 0x0c08, 0x0d00, 0x0d04, 0x1600, 0x1608,
	0x1610, 0x1614, 0x1618, 0x1908, 0x5900, 0x8a14,
};

static int reload(struct session *session, unsigned int device)
{
	int err;

	session_disconnect(session);
	err = uncore_unload() ?: board_set("device", "%u", device);
	module_log();
	return err ?: uncore_load();
}

static bool is_one_line(const char *log)
{
	return *log && strchr(log, '\n') == log + strlen(log) - 1;
}

static void expect_counts(struct __test_metadata *_metadata, struct session *session,
			  unsigned int device, bool is_inferred)
{
	struct module_description description;
	struct event_spec event;
	const char *log;
	char id[16];

	ASSERT_EQ(0, reload(session, device));
	log = module_log();
	snprintf(id, sizeof(id), "8086:%04x", device);
	EXPECT_TRUE(is_one_line(log) && strstr(log, id)) TH_LOG("%s: %s", id, log);
	EXPECT_EQ(is_inferred, !!strstr(log, "inferred"));

	event = data_reads();
	ASSERT_EQ(0, describe(&description));
	EXPECT_EQ(PSTAT_BRIDGE_OK, description.bridge_state);
	EXPECT_EQ(device, description.bridge_device);
	EXPECT_EQ(is_inferred, description.bridge_inferred);
	EXPECT_EQ(event.type, description.pmu_type);

	ASSERT_EQ(0, session_begin(session, &(struct session_spec){
		.events = &event, .nr_events = 1 }));
	ASSERT_EQ(0, board_set("data_reads/step", "%u", device) ?: session_read(session));
	EXPECT_EQ(device, session_value(session, 0, 0)->count);
}

TEST_F_TIMEOUT(board, every_id, SLOW)
{
	IS_OK(set_other_cpus_online(false));
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		expect_counts(_metadata, &self->session, known[i], false);
	for (size_t i = 0; i < ARRAY_SIZE(inferred); i++)
		expect_counts(_metadata, &self->session, inferred[i], true);
	for (size_t i = 0; i < ARRAY_SIZE(wide); i++)
		expect_counts(_metadata, &self->session, wide[i], false);
}

TEST_F_TIMEOUT(board, no_usable_bridge, SLOW)
{
	static const struct {
		unsigned int vendor, device;
		const char *mchbar, *cause;
		enum pstat_bridge_state state;
	} cases[] = {
		{ 0x8086, 0x1237, "0x10000001", "8086:1237 is not supported", PSTAT_BRIDGE_UNKNOWN },
		{ 0x1022, 0x0c00, "0x10000001", "1022:0c00 is not supported", PSTAT_BRIDGE_UNKNOWN },
		{ 0x8086, 0, "0x10000001", "no host bridge", PSTAT_BRIDGE_ABSENT },
		{ 0x8086, 0x0c00, "0x10000000", "MCHBAR disabled", PSTAT_BRIDGE_MCHBAR_DISABLED },
		{ 0x8086, 0x0c00, "0", "no usable MCHBAR", PSTAT_BRIDGE_MCHBAR_INVALID },
		{ 0x8086, 0x0c00, "1", "no usable MCHBAR", PSTAT_BRIDGE_MCHBAR_INVALID },
		{ 0x8086, 0x0c00, "0xffffffff", "no usable MCHBAR", PSTAT_BRIDGE_MCHBAR_INVALID },
		{ 0x8086, 0x0c00, "0xffffffffffffffff", "no usable MCHBAR",
		  PSTAT_BRIDGE_MCHBAR_INVALID },
		/* The guest's physical addresses have 40 bits. */
		{ 0x8086, 0x4660, "0x10010000001", "no usable MCHBAR", PSTAT_BRIDGE_MCHBAR_INVALID },
	};
	struct session *session = &self->session;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct module_description description;
		const char *log;

		IS_OK(board_set("vendor", "%u", cases[i].vendor) ?:
		      board_set("mchbar", "%s", cases[i].mchbar) ?: reload(session, cases[i].device));
		log = module_log();
		EXPECT_TRUE(is_one_line(log) && strstr(log, cases[i].cause)) TH_LOG("%s", log);
		EXPECT_NE(0, access(PMU_PATH, F_OK));

		IS_OK(describe(&description));
		EXPECT_EQ(cases[i].state, description.bridge_state);
		EXPECT_EQ(-1, description.pmu_type);

		IS_OK(session_begin(session, &(struct session_spec){
			.events = &instructions, .nr_events = 1, .interval = MSEC(20) }));
		IS_OK(session_catch_up(session) ?: session_read(session));
		EXPECT_GT(session_value(session, 0, 0)->count, 0);
	}
}

/* Bits below and above the address are not part of it. */
TEST_F(board, mchbar_is_masked)
{
	IS_OK(board_set("mchbar", "0x8010007fff"));
	expect_counts(_metadata, &self->session, 0x0c00, false);
}

TEST_F(board, a_newer_mchbar_has_other_bits)
{
	IS_OK(board_set("mchbar", "0x1000001000ffff"));
	expect_counts(_metadata, &self->session, 0x4660, false);

	IS_OK(board_set("mchbar", "0x8010000001") ?: reload(&self->session, 0x4660));
	EXPECT_TRUE(strstr(module_log(), "MCHBAR 0x8010000000\n"));
}

TEST_HARNESS_MAIN
