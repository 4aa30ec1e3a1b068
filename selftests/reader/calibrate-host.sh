#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A user can calibrate this machine's real memory, and shares the result with sudo in both directions.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"

unset XDG_STATE_HOME
uid=54321
chmod 755 "$tmp"
cp "$PSTAT_READ" helpers/modelled_memory "$tmp"
install -d -m 700 -o $uid -g $uid "$tmp/home"
mkdir "$tmp/root"
echo "tester:x:$uid:$uid::$tmp/home:/bin/sh" >"$tmp/passwd"
as_user=(setpriv --reuid "$uid" --regid "$uid" --clear-groups env HOME="$tmp/home")
# shellcheck disable=SC2016 # for the inner shell
as_sudo=(unshare --mount sh -c 'mount --bind "$0" /etc/passwd && exec "$@"' "$tmp/passwd"
	env HOME="$tmp/root" SUDO_UID="$uid")

run "${as_user[@]}" "$tmp/pstat-read" --calibrate -x,
check_match "a user measures both directions on every CPU that it may use" \
	"^,$(nproc),[1-9][0-9]*,[1-9][0-9]*$" "$out"
if [[ $err == *"not the machine's peak"* ]]; then
	check_eq "a part of the machine is not kept" "1 " "$status $(ls -A "$tmp/home")"
	finish
fi
larger=$(sed -n 2p <<<"$out" | cut -d , -f 3,4 | tr , '\n' | sort -n | tail -n 1)
run "${as_sudo[@]}" "$tmp/modelled_memory" peak
check_match "sudo finds the result" "^calibrated $larger( |$)" "$out"

file=$(echo "$tmp"/home/.local/state/pstat/*)
mv "$file" "$tmp/root/secret"
chown 0:0 "$tmp/root/secret"
ln -s "$tmp/root/secret" "$file"
run "${as_sudo[@]}" "$tmp/modelled_memory" peak
check_match "it reads nothing there that the user could not" 'Permission denied' "$out"

for home in root home; do
	rm -r "$tmp/home/.local"
	run "${as_sudo[@]}" HOME="$tmp/$home" "$tmp/modelled_memory" --calibrate
	check_match "with the HOME of $home, sudo saves for the user" "saved in $file$" "$err"
	check_eq "who owns all of it" "$uid:$uid" "$(find "$tmp/home" -printf '%U:%G\n' | sort -u)"
done
run "${as_user[@]}" "$tmp/modelled_memory" peak
check_match "and can read it" '^calibrated [1-9]' "$out"
finish
