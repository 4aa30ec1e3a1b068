#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's output, saved in other ordinary ways, gives the clean file's result.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

# same NAME SAMPLE COMMAND...: the command changes the sample and not the report.
same()
{
	local file=$samples/$2

	"${@:3}" <"$file" >"$tmp/saved"
	cmp -s "$file" "$tmp/saved" && bail_out "$1 does not change $2"
	check_eq "$2: $1" "$("$PSTAT_READ" report -x '|' "$file")" \
		"$("$PSTAT_READ" report -x '|' "$tmp/saved" 2>&1)"
}

# numerals GROUP POINT: perf writes an interval's time the same in every locale.
numerals()
{
	sed -E ':a; s/([0-9]),([0-9]{3})/\1@\2/; ta' |
		sed -E "s/([0-9])\.([0-9]{1,3}\b|[0-9]+ seconds)/\1$2\2/g; s/@/$1/g"
}

with_workload()
{
	awk 'NR == 1 { print "42 files copied\n{\"done\": true}\n1,2,3\ntook 1.234567890 5 times" }
	     NR == 5 { printf "3 passes left\nreading /usr/lib/x.so 7\n 10%%\r 99%%\r" }
	     { print } END { print "17 errors" }'
}

for sample in {whole,intervals}.{txt,csv,json} interval.perf-script.txt; do
	same "CRLF" "$sample" sed 's/$/\r/'
	same "CR" "$sample" tr '\n' '\r'
	same "a BOM" "$sample" sed '1s/^/\xef\xbb\xbf/'
	same "no last newline" "$sample" head -c -1
	same "blank lines" "$sample" sed G
	same "a CI log" "$sample" sed 's/^/2026-01-02T03:04:05.6789012Z /'
	same "trailing blanks" "$sample" sed 's/$/  /'
	same "-o's first line" "$sample" sed '1i# started on Fri Jan  2 03:04:05 2026\n'
	[ "$sample" = whole.txt ] || same "the workload's output" "$sample" with_workload
done
same "the workload's output" whole.txt sed -e '1i42 files copied\n   7 cycles' -e '5a3 passes left' -e "\$a9 errors"

for sample in whole.txt intervals.txt; do
	same "de_DE" "$sample" numerals . ,
	same "de_CH" "$sample" numerals "'" .
	same "de_CH in UTF-8" "$sample" numerals $'\u2019' .
	same "fr_FR" "$sample" numerals $'\u202f' ,
	same "no-break spaces" "$sample" numerals $'\u00a0' ,
	same "spaces" "$sample" numerals ' ' ,
	same "--no-big-num" "$sample" numerals '' .
	same "no indentation" "$sample" sed 's/^ *//'
	same "single blanks" "$sample" tr -s ' '
	same "a web page" "$sample" sed 's/ /\xc2\xa0/g'
	same "tabs" "$sample" unexpand -a
done
same "en_IN" whole.txt sed 's/8,643,000,000/8,64,30,00,000/'
same "colours" whole.txt sed -E 's/([0-9.]+%)/\x1b[31m\1\x1b[m/g'
same "wrapped lines" whole.txt sed -E 's/ +(\([68]0)/\n\1/'
for sample in intervals.{txt,csv,json}; do
	same "output without its newline" "$sample" sed '6s/^/working.../'
done

for separator in ';' '\t' ':' ' ' '|' ', ' '::'; do
	same "-x '$separator'" whole.csv sed "s/,/$separator/g; s/3c${separator}umask/3c,umask/"
	same "-x '$separator'" intervals.csv sed "s/,/$separator/g"
done
same "-x, under de_DE" whole.csv sed -E 's/([0-9])\.([0-9]{2},)/\1,\2/g'
same "-x, under de_DE" intervals.csv sed -E 's/([0-9])\.([0-9]{2},)/\1,\2/g'
same "-x';' under de_DE" intervals.csv sed -E 's/,/;/g; s/([0-9])\.([0-9]{2};)/\1,\2/g'
same "no units" intervals.csv sed s/MiB//
same "quotes" intervals.csv sed -E 's/^ *//; s/[^,]+/"&"/g'
same "a spreadsheet" intervals.csv sed -E 's/^ *//; s/(\.[0-9]*[1-9])0+,/\1,/g; s/\.00,/,/g'
same "a spreadsheet's groups" intervals.csv sed -E 's/,([0-9]+)([0-9]{3})(000),/,"\1,\2,\3",/g; s/"(2002),/"2,002,/'
same "whole numbers as 1.0" intervals.csv sed -E 's/,([0-9]+),/,\1.0,/g'
same "de_DE" whole.json sed -E 's/([0-9])\.([0-9])/\1,\2/g'
same "a metric that is not a number" whole.json sed 's/"0.000000"/-nan/; s/"2.000000"/inf/'
same "no closing brace" intervals.json sed 's/}$//'
same "an array" whole.json sed -z 's/^/[/; s/}\n{/},\n{/g; s/\n$/]\n/'
finish
