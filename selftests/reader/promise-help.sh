#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each --help fits a screen, and each rule of --help=rules is enforced, with a message that names its flags.

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

declare -A values=([-e]=cs [-M]=ipc [--metric]=x=cs [--td-level]=2 [-C]=0 [-p]=1 [-t]=1 [-G]=shop
	[--for-each-cgroup]=shop [--by]=cgroup [--limit]=2 [--sort]=ipc [--peak]=100 [-I]=100
	[--interval-count]=2 [-r]=2 [--pre]=true [--post]=true [--warmup]=2 [--keep]=folder [-x]=','
	[-o]=file [--log-fd]=1 [--store]=socket [--prometheus]=file.prom [--svg]=file.svg
	[--max-time]=5 [-F]=99 [--call-graph]=fp [--folded]=file.folded)
# What a flag needs, so that only the rule in question is broken.
declare -A needs=([--task]=COMMAND [-r]=COMMAND [--no-multiplex]=COMMAND [--table]='-r COMMAND'
	[--per-thread]=-a [--interval-clear]=-I)
declare -A known

# refused SUBCOMMAND NAMED FLAG...: add to $faults unless that is refused, with all of NAMED named.
refused()
{
	local flag words=() operands=()

	for flag in "${@:3}"; do
		if [ "$flag" = COMMAND ]; then
			operands=(true)
		else
			words+=("$flag" ${values[$flag]:+"${values[$flag]}"})
		fi
	done
	[ "$1" != diff ] || operands=(true true) words=("${words[@]/#cgroup/function}")
	run "${reader[@]}" "$1" "${words[@]}" "${operands[@]}"
	for flag in $2; do
		[[ $status$out == 2 && "$err " =~ \ "$flag"[\ ,:] ]] && continue
		faults+="$1 ${words[*]} ${operands[*]}: $status $out$err"$'\n'
		return
	done
}

# clash SUBCOMMAND FLAG FLAG
clash()
{
	local needed=''

	case $1 in
	stat | record) needed="${needs[$2]:-} ${needs[$3]:-}" ;;
	diff) needed=--run ;;
	esac
	# --task needs a COMMAND, for which --top is refused first.
	[ "$2 $3" != "--top --task" ] || set -- "$1" --top COMMAND --task
	[[ $1$2$3 != diff*--power* ]] || needed+=" -a"
	# shellcheck disable=SC2086 # a list of flags
	refused "$1" "$2 $3" "${@:2}" $needed
}

# check_rule SUBCOMMAND SENTENCE
check_rule()
{
	local flags others flag other faults='' list='((-[-a-zA-Z]+|COMMAND)(, | or | and )?)+'

	[[ ${2#Only one of } =~ ^$list ]]
	read -ra flags <<<"${BASH_REMATCH[0]//@(,| or | and )/ }"
	other=${2##* with }
	read -ra others <<<"${other//@(,| or | and )/ }"
	case $2 in
	"Only one of "*)
		for ((flag = 0; flag < ${#flags[@]}; flag++)); do
			for other in "${flags[@]:flag + 1}"; do
				clash "$1" "${flags[flag]}" "$other"
			done
		done
		;;
	*": not with "*)
		for flag in "${flags[@]}"; do
			for other in "${others[@]}"; do
				clash "$1" "$flag" "$other"
			done
		done
		;;
	*": only with "*)
		[[ $1 != diff || $other == --run ]] && other='' || other=--run
		for flag in "${flags[@]}"; do
			refused "$1" "$flag ${others[0]}" "$flag" ${other:+"$other"}
		done
		;;
	*) faults="this is no rule that the test can read" ;;
	esac
	[ ${#flags[@]} -gt 0 ] || faults+="it has no flag"
	check_eq "$1: $2" "" "$faults"
}

# The rules of a subcommand, each on one line and without its full stop.
rules()
{
	"$PSTAT_READ" "$1" --help=rules | sed 1d | tr -s ' \n' ' ' |
		sed 's/^ //; s/All of its flags go together. //; s/Each of //g; s/\. /\n/g'
}

shopt -s extglob
export ASAN_OPTIONS=$no_leak_check
server
for command in $(subcommands); do
	run "$PSTAT_READ" "$command" --help
	check_eq "$command --help fits 24 lines of 80 columns" "0 " \
		"$status $(awk 'length > 80 || NR > 24' <<<"$out")"
	offered=$(sed -n '/--help=TOPIC/,$p' <<<"$out" | sed 1d | tr -d ,)
	run "$PSTAT_READ" "$command" --help=all
	all=$out
	topics=$(grep -oP '^\w+(?=:)' <<<"$all" | xargs)
	[ -z "$offered" ] || check_eq "it offers every topic" "$topics rules" "$(xargs <<<"$offered")"
	each=$(for topic in $topics; do "$PSTAT_READ" "$command" --help="$topic"; done)
	check_eq "its topics make up --help=all" "$(grep . <<<"$all")" "$each"
	check_eq "their lines fit 80 columns" "" \
		"$({ echo "$each"; "$PSTAT_READ" "$command" --help=rules; } | awk 'length > 80')"

	# The subcommands share one table, so a rule is tried for a second one only in a long run.
	while read -r rule; do
		[[ -n ${known[$rule]:-} && -z ${PSTAT_LONG:-} ]] || check_rule "$command" "$rule" </dev/null
		known[$rule]=1
	done < <(rules "$command")
done
check "there are rules" test ${#known[@]} -ge 30
run "$PSTAT_READ" --help=nothing
check_match "an unknown topic" "^2 .*'nothing'" "$status $out$err"
finish
