# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Run jobs on every core, judge what they print, and log how long each test took.

logs=${top:?}/build/logs
times=$logs/times.txt
passed=0 failed=0 skipped=0
# By process ID: the names of the jobs that hold a core, and of those that take what is left.
declare -A running=() idling=()

log_file()
{
	echo "$logs/${1//[^0-9A-Za-z.]/-}.log"
}

# log_time SINCE TEST JOB: with SINCE in microseconds.
log_time()
{
	local tenths=$(((${EPOCHREALTIME//[!0-9]/} - $1) / 100000))

	printf '%5d.%d  %-32s %s\n' $((tenths / 10)) $((tenths % 10)) "$2" "$3" >>"$times"
}

# time_tests JOB: pass the TAP of run_kselftest.sh on. What comes before it is the boot.
time_tests()
{
	local line since=${EPOCHREALTIME//[!0-9]/}

	while IFS= read -r line; do
		echo "$line"
		if [[ $line =~ ^(not )?ok\ [0-9]+\ selftests:\ ([^:]*):\ ([^ ]*) ]]; then
			log_time "$since" "${BASH_REMATCH[2]}/${BASH_REMATCH[3]}" "$1"
		elif [[ $line == "TAP version"* && $1 == guest* ]]; then
			log_time "$since" boot "$1"
		else
			continue
		fi
		since=${EPOCHREALTIME//[!0-9]/}
	done
}

# The next two run in the background, and leave their verdict beside their log.
# Without env, a command there would ignore Ctrl-C.

# suite NAME COMMAND...: a run of run_kselftest.sh.
suite()
{
	local log status=0

	log=$(log_file "$1")
	env --default-signal=INT "${@:2}" </dev/null 2>"$log.stderr" | time_tests "$1" >"$log" || status=$?
	{
		cat "$log.stderr"
		awk -v status="$status" -f "$top/selftests/lib/judge.awk" "$log" || true
	} >"$log.verdict"
}

# step NAME COMMAND...: something that counts as one test.
step()
{
	local log since=${EPOCHREALTIME//[!0-9]/}

	log=$(log_file "$1")
	if env --default-signal=INT "${@:2}" </dev/null >"$log" 2>&1; then
		echo "1 passed, 0 failed, 0 skipped"
	else
		tail -n 100 "$log"
		echo "FAIL $1"
		echo "0 passed, 1 failed, 0 skipped"
	fi >"$log.verdict"
	log_time "$since" "$1" "from start to end"
}

report()
{
	local verdict p f s

	verdict=$(log_file "$1").verdict
	[ -s "$verdict" ] || printf 'FAIL %s: no verdict\n0 passed, 1 failed, 0 skipped\n' "$1" >"$verdict"
	read -r p _ f _ s _ < <(tail -n 1 "$verdict")
	printf '%4d s  %s: %d ok, %d not ok\n' "$SECONDS" "$1" "$p" "$f"
	sed '$d' "$verdict"
	passed=$((passed + p)) failed=$((failed + f)) skipped=$((skipped + s))
}

# await_jobs N: until at most N hold a core.
await_jobs()
{
	local pid

	while [ ${#running[@]} -gt "$1" ]; do
		for pid in "${!running[@]}"; do
			! kill -0 "$pid" 2>/dev/null || continue
			report "${running[$pid]}"
			unset "running[$pid]"
		done
		[ ${#running[@]} -le "$1" ] || sleep 0.2
	done
}

# start suite|step NAME COMMAND...: as soon as a core is free.
start()
{
	await_jobs $(($(nproc) - 1))
	rm -f "$(log_file "$2").verdict"
	"$@" &
	running[$!]=$2
}

# start_idle NAME COMMAND...: a step that runs only while guests sleep, or once all else is done.
start_idle()
{
	rm -f "$(log_file "$1").verdict"
	step "$1" chrt --idle 0 "${@:2}" &
	idling[$!]=$1
}

finish_jobs()
{
	local pid

	await_jobs 0
	# Not by ID: the shell forgets a job that ended long ago once another child has had its ID.
	wait
	for pid in "${!idling[@]}"; do
		report "${idling[$pid]}"
	done
	idling=()
}
