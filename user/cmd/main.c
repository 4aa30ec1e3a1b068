// SPDX-License-Identifier: GPL-2.0
/* pstat-read. All the rest is in a library, which the tests link too. */
#include "cmd/commands.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv);
}
