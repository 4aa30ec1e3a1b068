# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# test.sh, and loading pstat_uncore and driving the modelled board.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

board=/sys/kernel/debug/pstat_board
imc_events=(data_reads data_writes gt_requests ia_requests io_requests)

is_loaded()
{
	[ -e "/sys/module/$1/initstate" ]
}

# unload MODULE: a killed reader's session may take a moment to let go of it.
unload()
{
	! is_loaded "$1" || rmmod "$1" 2>/dev/null || wait_for rmmod "$1"
}

uncore_load()
{
	must insmod "$PSTAT_KO"
}

uncore_unload()
{
	unload pstat_uncore
}

# On any machine: have pstat_uncore loaded, and leave things as they were found.
need_module()
{
	need_root
	is_loaded pstat_uncore && return
	[ -e "$PSTAT_KO" ] || skip_all "needs pstat_uncore.ko: run make"
	uncore_load
	at_exit uncore_unload
}

# set_online CPU 1|0
set_online()
{
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online" || bail_out "CPU $1 does not go to $2"
}

# Make a write of "mem" to /sys/power/state do all of a suspend but the sleep.
prepare_suspend()
{
	at_exit "echo none >/sys/power/pm_test"
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo 0 >/sys/power/sync_on_suspend
	echo deep >/sys/power/mem_sleep
	echo processors >/sys/power/pm_test
}

# board_load [PARAMETER...]: a board in its first state, with no driver on its memory controller.
# shellcheck disable=SC2120
board_load()
{
	uncore_unload
	unload intel_uncore
	unload pstat_board
	must insmod "$PSTAT_BOARD_KO" "$@"
}

# Skip on a real machine. In the guest, start from a fresh board and leave one.
need_board()
{
	[ -n "${PSTAT_BOARD:-}" ] || skip_all "needs the modelled board of scripts/vm"
	board_load
	at_exit board_load
}

# board_set FILE VALUE...
board_set()
{
	echo "${*:2}" >"$board/$1" || bail_out "the board refused: $*"
}

# Stop the registers, so that only steps move them.
imc_stop()
{
	local event

	for event in "${imc_events[@]}"; do
		board_set "$event/rate" 0
	done
}

# imc_rate EVENT MIB_PER_SECOND
imc_rate()
{
	board_set "$1/rate" $(($2 * 16384))
}

# imc_step EVENT LINES
imc_step()
{
	board_set "$1/step" "$2"
}
