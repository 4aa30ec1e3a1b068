# shellcheck shell=bash
# Filling $PSTAT_CACHE, also with packages that are not to be installed on this machine.

# cached NAME COMMAND...: have COMMAND fill a folder, once, whoever else is asking.
cached()
{
	local dir=$PSTAT_CACHE/$1

	if [ ! -e "$dir/.complete" ]; then
		mkdir -p "$PSTAT_CACHE"
		(
			flock 9
			[ ! -e "$dir/.complete" ] || exit 0
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir" || exit
			"${@:2}" >&2
			touch .complete
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# The Debian mirror that this machine uses.
debian_mirror()
{
	# shellcheck disable=SC2016 # a field of apt's
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p
}

# private_apt ARCHITECTURE SUITE...: set $apt to options that give apt-get and apt-cache lists
# of their own, in ./apt, on a machine where nothing is installed. Then fetch those lists.
private_apt()
{
	local mirror suite

	mirror=$(debian_mirror)
	[ -n "$mirror" ] || die "apt knows no Debian 12 mirror: run apt-get update"
	mkdir -p apt/{lists/partial,archives/partial,none}
	touch apt/status
	for suite in "${@:2}"; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >apt/sources.list
	apt=(-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/none"
	     -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::State::Status=$PWD/apt/status"
	     -o "Dir::Cache=$PWD/apt" -o "APT::Architecture=$1" -o "APT::Architectures=$1"
	     -o Debug::NoLocking=true)
	quietly apt-get "${apt[@]}" update
}

# unpack_packages PACKAGE...: after private_apt, unpack those packages into this folder.
unpack_packages()
{
	local deb

	quietly apt-get "${apt[@]}" download "$@"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}
