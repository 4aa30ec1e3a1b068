// SPDX-License-Identifier: GPL-2.0
/* The DIMMs' peak counts channels at their configured speed, and is withheld where it is in doubt. */
#include <math.h>

#include "kselftest_harness.h"
#include "util/buffer.h"
#include "util/span.h"
#include "peak/peak.h"

enum { RAM = 0x07, FLASH = 0x09, DDR3 = 0x18, DDR4 = 0x1a, LPDDR4 = 0x1e, HBM2 = 0x21, DDR5, LPDDR5 };

#define MODULE_MIB	32768
#define NO_CHANNEL	"which channel"
#define NO_WIDTH	"how wide"

/*
 * In @slots, each is "LOCATOR/BANK". A sign in front makes it empty (-), persistent (*), flash (!),
 * video memory (@), HBM (^) or two thirds as fast (<).
 */
static const struct board {
	const char *slots;
	int type, bits;
	u32 mts;
	int total_bits;		/* expected, or 0 and then a part of the reason */
	const char *why;
	u32 rated;		/* by default, 400 above @mts */
	int processors;
	int length;		/* of a record, by default that of SMBIOS 3.3 */
} boards[] = {
	{ "ChannelA-DIMM0/BANK 0,ChannelA-DIMM1/BANK 1,-ChannelB-DIMM0/BANK 2,ChannelB-DIMM1/BANK 3",
	  DDR4, 64, 2400, .total_bits = 2 * 64 },
	{ "ChannelA-DIMM0,ChannelA-DIMM1,-ChannelB-DIMM0,-ChannelB-DIMM1", DDR3, 64, 1600, .total_bits = 64 },
	{ "DIMM 0/P0 CHANNEL A,DIMM 1/P0 CHANNEL A,DIMM 0/P0 CHANNEL B,DIMM 0/P1 CHANNEL A",
	  DDR5, 64, 4800, .total_bits = 3 * 64, .processors = 2 },
	{ "DIMMA1/P0_Node0_Channel0_Dimm0,DIMMA2/P0_Node0_Channel0_Dimm1,DIMMD1/P0_Node1_Channel0_Dimm0",
	  DDR4, 64, 2666, .total_bits = 2 * 64 },
	{ "CPU0 CH1-D0,CPU0 CH1-D1,CPU0 CH10-D0,CPU1 CH1-D0", DDR5, 64, 6400, .total_bits = 3 * 64 },
	{ "Controller0-ChannelA-DIMM0,Controller1-ChannelA-DIMM0", DDR4, 64, 3200, .total_bits = 2 * 64 },
	{ "Controller0-ChannelA,Controller0-ChannelB", DDR4, 64, 2933, .total_bits = 2 * 64 },
	{ "Controller0-DIMM0,Controller0-DIMM1,-Controller1-DIMM0,Controller1-DIMM1", DDR5, 64, 4400, .total_bits = 2 * 64 },
	{ "DIMM_A1,DIMM_A2,DIMM_B1,-DIMM_B2", DDR4, 64, 3200, .total_bits = 2 * 64 },
	{ "P1-DIMMA1,P1-DIMMB1,P2-DIMMA1,-P2-DIMMB1", DDR4, 64, 2933, .total_bits = 3 * 64, .processors = 2 },
	{ "CPU0_DIMM_A,CPU0_DIMM_B,CPU0_DIMM_C", DDR5, 64, 6400, .total_bits = 3 * 64 },
	{ "DIMM_P0_G0,DIMM_P0_G1,DIMM_P0_H0,DIMM_P0_H1,DIMM_P1_O0,DIMM_P1_O1,DIMM_P1_P0,DIMM_P1_P1",
	  DDR4, 64, 2400, .total_bits = 4 * 64, .processors = 2 },
	{ "SLOT1/Channel 0 Slot 0,SLOT2/Channel 0 Slot 1", DDR4, 64, 2400, .total_bits = 64 },
	{ "DIMM A,DIMM B", DDR5, 64, 4800, .total_bits = 2 * 64 },
	{ "Bottom,-Top", DDR4, 64, 3200, .total_bits = 64 },

	/* Names that do not tell */
	{ "DIMM 1/BANK 0,DIMM 2/BANK 1", DDR4, 64, 3200, .why = NO_CHANNEL },
	{ "PROC 1 DIMM 2A,PROC 1 DIMM 4B", DDR3, 64, 1333, .why = NO_CHANNEL },
	{ "A1,A2,-A3,-A4,B1,B2,-B3,-B4", DDR4, 64, 2933, .why = NO_CHANNEL },
	{ "A1,A2,B1,B2", DDR4, 64, 2933, .why = NO_CHANNEL, .processors = 2 },
	{ "A1,A2", DDR4, 64, 2933, .why = NO_CHANNEL },
	{ "DIMM A,DIMM B,DIMM C,DIMM D", DDR4, 64, 2400, .why = NO_CHANNEL },
	{ "S0_DIMM_A1,S0_DIMM_B1,S1_DIMM_A1,S1_DIMM_B1", DDR4, 64, 2400, .why = NO_CHANNEL },
	{ "Channel-0-DIMM-0,Channel-0-DIMM-0", DDR4, 64, 3200, .why = NO_CHANNEL },
	{ "SLOT1/Channel 0 Slot 0,SLOT2/Channel 0 Slot 0", DDR4, 64, 2400, .why = NO_CHANNEL },
	{ "ChannelA-DIMM0,Onboard", DDR4, 64, 3200, .why = NO_CHANNEL },
	{ "DIMMA1/Channel0_Dimm0,DIMMB1/Channel0_Dimm1", DDR5, 64, 4800, .why = NO_CHANNEL },
	{ ",,", DDR4, 64, 3200, .why = NO_CHANNEL },

	/* Widths */
	{ "DIMM_A1,DIMM_B1", DDR4, 72, 2133, .total_bits = 2 * 64 },
	{ "DIMM_A1,DIMM_B1", DDR5, 80, 4800, .total_bits = 2 * 64 },
	{ "DIMM_A1,DIMM_B1", DDR4, 0xffff, 2133, .why = NO_WIDTH },
	{ "Controller0-DIMM1,Controller1-DIMM1", DDR5, 32, 4800, .total_bits = 2 * 64 },
	{ "Controller0-ChannelA,Controller0-ChannelB,Controller1-ChannelA,Controller1-ChannelB",
	  DDR5, 32, 4800, .total_bits = 2 * 64 },
	{ "Controller0-ChannelA,Controller0-ChannelB", DDR5, 64, 4800, .why = NO_WIDTH },
	{ "DIMM 0/P0 CHANNEL A,DIMM 0/P0 CHANNEL B", DDR5, 32, 4800, .why = NO_WIDTH },
	{ "/CHANNEL A,/CHANNEL B,/CHANNEL C,/CHANNEL D", LPDDR5, 32, 7500, .total_bits = 4 * 32 },
	{ "Controller0-ChA,Controller0-ChB,Controller0-ChC,Controller0-ChD,Controller1-ChA,Controller1-ChB,Controller1-ChC,Controller1-ChD",
	  LPDDR4, 16, 4267, .total_bits = 8 * 16 },
	{ "/CHANNEL A,/CHANNEL B", LPDDR4, 32, 4266, .why = NO_WIDTH },
	{ "/CHANNEL A,/CHANNEL B,/CHANNEL C,/CHANNEL D", LPDDR5, 64, 6400, .why = NO_WIDTH },
	{ "Controller0-ChannelA,Controller0-ChannelB,Controller0-ChannelC,Controller0-ChannelD",
	  LPDDR5, 32, 6400, .why = NO_WIDTH },

	/* Speeds */
	{ "DIMM_A1,DIMM_B1", DDR5, 64, 70000, .total_bits = 2 * 64 },
	{ "DIMM_A1,DIMM_B1", DDR5, 64, 6000, .total_bits = 2 * 64, .rated = 4800 },
	{ "DIMM_A1,DIMM_B1", DDR3, 64, 1600, .total_bits = 2 * 64, .length = 0x22 },
	{ "DIMM_A1,DIMM_B1", DDR3, 64, 1600, .why = "what speed", .length = 0x1c },
	{ "DIMM_A1,DIMM_B1", DDR4, 64, 0, .why = "what speed", .rated = 3200 },
	{ "DIMM_A1,DIMM_B1", DDR4, 64, 1600, .why = "MHz", .rated = 2133 },
	{ "DIMM_A1,DIMM_B1", DDR3, 64, 1067, .why = "MHz", .rated = 2133 },

	/* What is not DRAM */
	{ "DIMM_A1,*DIMM_A2,DIMM_B1,*DIMM_C1,!SYSTEM ROM,@VRAM", DDR4, 64, 2666, .total_bits = 2 * 64 },
	{ "DIMM_A1,DIMM_B1,^CPU0_HBM0", DDR5, 64, 4800, .why = "mixed" },
	{ "DIMM 0", RAM, 64, 3200, .why = "virtual" },
	{ "-DIMM_A1,-DIMM_B1", DDR4, 64, 3200, .why = "no DIMMs" },
};

static void put(unsigned char *at, u32 value, int size)
{
	for (int i = 0; i < size; i++)
		at[i] = value >> 8 * i;
}

static void put_speed(unsigned char *record, int offset, int long_offset, u32 mts)
{
	put(record + offset, mts < 0xffff ? mts : 0xffff, 2);
	put(record + long_offset, mts < 0xffff ? 0 : mts, 4);
}

static void add_record(struct buf *table, const unsigned char *record, struct span first,
		       struct span second)
{
	buf_add(table, (const char *)record, record[1]);
	buf_add(table, first.at, first.len);
	if (first.len && second.len)
		buf_char(table, '\0');
	buf_add(table, second.at, second.len);
	buf_add(table, "\0", 2);
}

static void add_slot(struct buf *table, const struct board *board, struct span slot)
{
	unsigned char record[0x5c] = { 17, board->length ?: 0x5c };
	char sign = slot.len && strchr("-*!@^<", *slot.at) ? *slot.at : 0;
	char *text = xstrndup(slot.at + !!sign, slot.len - !!sign);
	const char *bank = text;
	struct span locator = next_item(&bank, '/');

	record[0x04] = sign == '@';
	put(record + 0x08, board->bits + 8, 2);
	put(record + 0x0a, board->bits, 2);
	put(record + 0x0c, sign == '-' ? 0 : 0x7fff, 2);
	record[0x0e] = 0x09;
	record[0x10] = !!locator.len;
	record[0x11] = *bank ? record[0x10] + 1 : 0;
	record[0x12] = sign == '!' ? FLASH : sign == '^' ? HBM2 : board->type;
	put(record + 0x13, sign == '*' ? BIT(12) : 0, 2);
	put_speed(record, 0x15, 0x54, board->rated ?: board->mts + 400);
	put(record + 0x1c, MODULE_MIB, 4);
	put_speed(record, 0x20, 0x58, sign == '<' ? board->mts * 2 / 3 : board->mts);
	add_record(table, record, locator, span_of(bank));
	free(text);
}

/* Array 0 is system memory, and array 1, which comes after its devices, is video memory. */
static void build(struct buf *table, const struct board *board)
{
	static const unsigned char processor[0x1a] = { 4, 0x1a, [0x18] = 0x41 };
	static const unsigned char arrays[][0x0f] = { { 16, 0x0f, 0, 0, 3, 3 }, { 16, 0x0f, 1, 0, 3, 4 } };
	static const unsigned char end[4] = { 127, 4 };
	struct span none = span_of("");
	const char *list = board->slots;

	for (int i = 0; i < (board->processors ?: 1); i++)
		add_record(table, processor, none, none);
	add_record(table, arrays[0], none, none);
	while (*list)
		add_slot(table, board, next_item(&list, ','));
	add_record(table, arrays[1], none, none);
	add_record(table, end, none, none);
}

/* In MB/s, where the arithmetic is whole. */
static long peak_of(const struct board *board, u64 memory_mib, struct reason *why)
{
	struct buf table = {};
	double mib_per_s;

	build(&table, board);
	*why->text = '\0';
	mib_per_s = dimms_peak_of(table.data, table.len, memory_mib, why);
	buf_free(&table);
	return lround(mib_per_s * 1.048576);
}

TEST(each_board)
{
	for (const struct board *board = boards; board < boards + ARRAY_SIZE(boards); board++) {
		struct reason why;
		long got = peak_of(board, MODULE_MIB - 500, &why);

		EXPECT_EQ((long)board->mts * board->total_bits / 8, got)
			TH_LOG("%s: %s", board->slots, why.text);
		EXPECT_NE(NULL, strstr(why.text, board->why ?: ""))
			TH_LOG("%s: %s", board->slots, why.text);
	}
}

TEST(a_channel_runs_at_its_slower_module)
{
	const struct board board = { "<DIMM_A1,DIMM_A2,DIMM_B1,<DIMM_B2", DDR4, 64, .mts = 3600 };
	struct reason why;

	EXPECT_EQ(2 * 2400 * 8, peak_of(&board, 0, &why));
}

TEST(a_lone_module_must_be_all_of_a_real_machine_s_memory)
{
	const struct board board = { "DIMM 0", DDR4, 64, .mts = 3200 };
	struct reason why;

	EXPECT_EQ(3200 * 8, peak_of(&board, MODULE_MIB, &why));
	EXPECT_EQ(0, peak_of(&board, 2 * MODULE_MIB, &why));
	EXPECT_EQ(0, peak_of(&board, 0, &why));
}

TEST(a_table_that_ends_within_a_record_is_malformed)
{
	const struct board board = { "DIMM_A1,DIMM_B1,DIMM_C1", DDR4, 64, .mts = 3200 };
	struct buf table = {};
	const char *name;

	build(&table, &board);
	name = memmem(table.data, table.len, "DIMM_C1", 7);
	for (const char *end = name - 0x58; end <= name + 8; end++) {
		size_t len = end - table.data;
		char *cut = memcpy(xcalloc(len, 1), table.data, len);
		struct reason why = {};

		EXPECT_TRUE(dimms_peak_of(cut, len, 0, &why) == 0);
		EXPECT_STREQ("its SMBIOS table is malformed", why.text);
		free(cut);
	}
	buf_free(&table);
}

TEST_HARNESS_MAIN
