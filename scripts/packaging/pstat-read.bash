# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # words is bash-completion's
# Completion for pstat-read. Subcommands, flags, their words and events come from the program itself.

_pstat_read_offer()
{
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _pstat_read_argument FLAG [true]: what the help calls its argument; nothing if it takes none.
# An optional one, as in --color[=auto|never], counts only with "true": after an "=".
_pstat_read_argument()
{
	awk -v flag="$1" -v attached="${2:-}" '/^ +-/ {
		split($0, columns, /  +/)
		sub(/\]$/, "", columns[2])
		sub(attached == "true" ? "\\[=" : "\\[=.*", attached == "true" ? " " : "", columns[2])
		n = split(columns[2], part, /,? /)
		if ((part[1] == flag || part[2] == flag) && part[n] !~ /^-/)
			print part[n]
	}' <<<"$help"
}

# _pstat_read_last WORDS: the last of a list with commas.
_pstat_read_last()
{
	mapfile -t COMPREPLY < <(compgen -P "${cur%"${cur##*,}"}" -W "$1" -- "${cur##*,}")
}

# _pstat_read_listed PROGRAM METRICS: the last of a list of events, or of metrics if that is 1.
_pstat_read_listed()
{
	local names

	names=$("$1" list 2>/dev/null | awk -v metrics="$2" 'NR > 1 && ($2 ~ /^(metric|group)$/) == metrics { print $1 }')
	_pstat_read_last "$names"
}

# Completes the argument of $prev, and fails if it takes none.
_pstat_read_value()
{
	local argument

	argument=$(_pstat_read_argument "$prev" "$split")
	case $prev:$argument in
	*:) return 1 ;;
	-e:* | --event:*) _pstat_read_listed "$1" 0 ;;
	-M:* | --metrics:* | --sort:*) _pstat_read_listed "$1" 1 ;;
	-p:* | --pid:* | -t:* | --tid:*) _pids ;;
	--only:*) _pstat_read_last "$("$1" verify --help | awk '/^  [a-z]/ { print $1 }')" ;;
	*:TOPIC) _pstat_read_offer "$(grep -oP '^\w+(?=:)' <<<"$help") all rules" ;;
	*:FILE) _filedir ;;
	*:DIR) _filedir -d ;;
	# What is in capitals stands for a value, and is not one.
	*'|'*) _pstat_read_offer "$(tr '|' '\n' <<<"$argument" | grep -v '[A-Z]')" ;;
	esac
	return 0
}

# The index of the workload's first word, if it has begun.
_pstat_read_workload()
{
	local i

	for ((i = $1; i < cword; i++)); do
		case ${words[i]} in
		--) echo $((i + 1)); return ;;
		-*) [ -z "$(_pstat_read_argument "${words[i]}")" ] || ((i++)) ;;
		*) echo "$i"; return ;;
		esac
	done
}

_pstat_read()
{
	local cur prev words cword split help commands command=stat first=1 workload

	_init_completion -s || return
	commands=$("$1" --help 2>/dev/null | awk '/^Subcommands/, /^$/ { if (/^  /) print $1 }')
	if ((cword > 1)) && grep -qxFe "${words[1]}" <<<"$commands"; then
		command=${words[1]}
		first=2
	fi
	help=$("$1" "$command" --help=all 2>/dev/null)

	[[ $command != @(stat|record) ]] || workload=$(_pstat_read_workload "$first")
	if [ -n "$workload" ]; then
		_command_offset "$workload"
	elif _pstat_read_value "$1"; then
		return
	elif [[ $cur == -* ]]; then
		_pstat_read_offer "$(grep -oP '^ +(-., )?\K--[\w-]+' <<<"$help")"
	elif ((cword == 1)); then
		_pstat_read_offer "$commands"
	elif [[ $command == @(stat|record) ]]; then
		_command_offset "$COMP_CWORD"
	elif [[ $command == diff && " ${words[*]} " == *" --run "* ]]; then
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -c -- "$cur")
	elif [[ $command == @(report|script|diff) ]]; then
		_filedir
	fi
}

complete -F _pstat_read pstat-read
