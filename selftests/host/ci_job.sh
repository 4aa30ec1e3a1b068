#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The CI job of Documentation/comparing.rst builds the reader, and fails only a slower change.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

need_checkout
need_command git make cc
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.invalid}

# The job's commands go to step1, step2 and so on.
sed -n '/^    name: performance$/,/^[^ ]/{/^[^ ]/!p}' "$PSTAT_TOP/Documentation/comparing.rst" >job.yml
must /usr/bin/python3 -c '
import yaml
job = yaml.safe_load(open("job.yml"))["jobs"]["compare"]
assert job["defaults"]["run"]["shell"] == "bash" and set(job["env"]) == {"BASE", "PSTAT_SOURCE"}
for number, step in enumerate((step for step in job["steps"] if "run" in step), 1):
    open(f"step{number}", "w").write(step["run"])'
check_eq "it installs, builds, compares and keeps its history" "step1 step2 step3 step4" "$(echo step*)"

# step NUMBER: as GitHub runs it.
step()
{
	run env -C project bash --noprofile --norc -eo pipefail "../step$1"
}

# commit FOLDER
commit()
{
	git -C "$1" add . && git -C "$1" commit -qm "A change"
}

# revision SECONDS: the project's benchmark takes that long.
revision()
{
	printf '#!/bin/sh\nsleep %s\n' "$1" >project/bench.sh
	must commit project
}

# pull_request: the last commit, against the one before.
pull_request()
{
	rm -rf "$RUNNER_TEMP/base" "$GITHUB_STEP_SUMMARY" project/{bench,recordings}
	git -C project worktree prune
	BASE=$(git -C project rev-parse HEAD^) step 2
	check_eq "both are built" 0 "$status"
	step 3
}

touch "$counters/rings"
mkdir bin temp pstat project
export RUNNER_TEMP=$PWD/temp GITHUB_PATH=$PWD/path GITHUB_STEP_SUMMARY=$PWD/summary PSTAT_SOURCE=$PWD/pstat
PATH=$PWD/bin:$PATH
# This machine is not to be changed.
printf '#!/bin/sh\necho "$*" >>%q\n' "$PWD/as_root" >bin/sudo
chmod +x bin/sudo
must rsync -a --exclude='*.[oda]' --exclude=pstat-read "$PSTAT_TOP"/{Makefile,include,user} pstat
must git init -q pstat
must commit pstat
must git init -q project
printf 'bench: bench.sh\n\tinstall $< $@\n' >project/Makefile

CFLAGS=-O0 step 1
check_eq "the reader is built" 0 "$status"
packages=$(sed -n 's/^apt-get install -y //p' as_root)
check_eq "from packages that scripts/setup has too" "$packages" \
	"$(for name in ${packages:-none}; do grep -owm 1 -e "$name" "$PSTAT_TOP/scripts/setup"; done | xargs)"
printf '#!/bin/bash\nexec %s %q "$@"\n' "${reader[*]:0:${#reader[@]}-1}" "$(<path)/pstat-read" >bin/pstat-read
chmod +x bin/pstat-read

revision 0
revision 0.3
pull_request
check_eq "a slower change fails" 3 "$status"
check_match "the summary says so" '^\*\*New is [0-9.]+% slower' "$(<summary)"
check "the recordings are kept" test -s project/recordings/new.data
revision 0
pull_request
check_match "a faster one passes" '^0 \*\*New is [0-9.]+% faster' "$status $(tail -n 1 summary)"

for seconds in 0.01 0.01 0.01 0.1; do
	revision "$seconds"
	must make -sC project -B
	: >summary
	step 4
done
# shellcheck disable=SC2016 # Markdown's backticks
check_eq "each commit is in the history" 4 "$(grep -c '^| `[0-9a-f]*` |' summary)"
check_match "whose gate holds the last against the level before" \
	"^1 .*tripped for $(git -C project rev-parse --short HEAD) against" "$status $(grep Gate summary)"
finish
