#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Debian packages install, build through DKMS, run in a guest that cannot see
# the checkout, and purge without a trace. All of it happens in an overlay of
# this machine's root, in a mount namespace that ends with the test. With $PSTAT_LONG,
# DKMS also builds the module for the oldest and the newest kernel.

as_root=()
[ "$EUID" = 0 ] || as_root=(sudo -n --preserve-env)
if [ "${1:-}" != --unshared ] && "${as_root[@]}" unshare --mount true; then
	exec "${as_root[@]}" unshare --mount \
		setpriv --reuid "$EUID" --regid "$(id -g)" --init-groups "$0" --unshared
fi

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
[ "${1:-}" = --unshared ] || skip_all "needs root, or sudo with no password prompt, to mount"

layers=$tmp/layers
root=$layers/root
kernel=$("$PSTAT_TOP/scripts/kernel" 6.1)
release=$(ls "$kernel/lib/modules")
archives=${kernel%/*}/archives
# What a machine that runs the packages has, and a container may lack.
companions=(dkms systemd udev)
ours=(pstat-read pstat-uncore-dkms)

make_root()
{
	local dir

	mkdir "$layers"
	must "${as_root[@]}" mount -t tmpfs -o "uid=$EUID" tmpfs "$layers"
	at_exit "${as_root[*]} umount --recursive --lazy $layers"
	mkdir "$root"
	for dir in / /etc /usr /var; do
		mountpoint -q "$dir" || [ "$dir" = / ] || continue
		must "${as_root[@]}" mkdir -p "$layers"/{upper,work}"/${dir//\//_}"
		must "${as_root[@]}" mount -t overlay overlay "$root$dir" -o \
			"lowerdir=$dir,upperdir=$layers/upper/${dir//\//_},workdir=$layers/work/${dir//\//_}"
	done
	# With no /sys and an empty /run, nothing in there reaches this machine's kernel or systemd.
	must "${as_root[@]}" mount -t tmpfs tmpfs "$root/run"
	must "${as_root[@]}" mount -t tmpfs tmpfs "$root/dev"
	must "${as_root[@]}" cp -a /dev/{null,zero,urandom,fd,stdin,stdout,stderr} "$root/dev"
	must "${as_root[@]}" cp -R "$archives" "$tmp/debs" "$root/run"
}

in_root()
{
	"${as_root[@]}" unshare --pid --fork --mount-proc="$root/proc" chroot "$root" \
		env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@" </dev/null
}

# succeeds NAME COMMAND...
succeeds()
{
	run "${@:2}"
	verdict "$status" "$1" "$out"$'\n'"$err"
}

# Every path that the overlay has and this machine does not.
new_paths()
{
	local path

	"${as_root[@]}" find "$layers/upper" -mindepth 2 ! -type c -printf '%P\n' |
		sed 's,^_/,/,; s,^_,/,' | sort | while read -r path; do
			[ -e "$path" ] || [ -L "$path" ] || echo "$path"
		done
}

# dkms_takes RELEASE: print whether DKMS starts a build for a kernel of that name, or passes it over.
dkms_takes()
{
	run in_root dkms build "$module" -k "$1" --kernelsourcedir /run/headers
	case $out$err in
	*BUILD_EXCLUSIVE*) echo no ;;
	*"Building module"*) echo yes ;;
	*) echo "$out$err" ;;
	esac
}

# dkms_builds KERNEL: for a kernel of scripts/kernel, whose programs work only at their own path.
dkms_builds()
{
	local dir release

	succeeds "kernel $1 can be had" "$PSTAT_TOP/scripts/kernel" "$1"
	[ "$status" = 0 ] || return 0
	dir=$out
	release=$(ls "$dir/lib/modules")
	must "${as_root[@]}" mkdir -p "$root$dir"
	must "${as_root[@]}" mount --bind -o ro "$dir" "$root$dir"
	succeeds "DKMS builds the module for $release" \
		in_root dkms build "$module" -k "$release" --kernelsourcedir "$dir/build"
	check_match "and it is that kernel's" "^${release//+/\\+} " \
		"$(in_root sh -c "modinfo -F vermagic /var/lib/dkms/$module/$release/*/module/*.ko*")"
}

succeeds "the packages build, and lintian accepts them" "$PSTAT_TOP/scripts/package" "$tmp/debs"
[ "$status" = 0 ] || finish

# The reader needs a compiler with 128-bit integers.
architectures=$(sed -n '/^Package: pstat-read/,/^$/s/^Architecture: //p' "$PSTAT_TOP/scripts/packaging/debian/control")
check_eq "the reader is for 64-bit machines only" 64 "$(for name in $architectures; do
	dpkg-architecture -a "$name" -q DEB_HOST_ARCH_BITS 2>/dev/null || echo "$name"
done | sort -u)"

mkdir -p "$archives/partial"
apt_get=(apt-get -qq -y --no-install-recommends --no-upgrade)
must "${apt_get[@]}" -o Debug::NoLocking=1 -o Dir::Cache="$tmp" -o Dir::Cache::archives="$archives" \
	-o APT::Sandbox::User="$(id -un)" --download-only install "${companions[@]}"
make_root
apt_get+=(--no-download -o Dpkg::Use-Pty=0 -o Dir::Cache::archives=/run/archives)
must in_root "${apt_get[@]}" install "${companions[@]}" >"$tmp/log"
must in_root dpkg --purge "${ours[@]}" >"$tmp/log" 2>&1
# Left alone, DKMS builds for the running kernel and the newest, and the guest's may be neither.
must in_root sh -c 'echo autoinstall_all_kernels=1 >>/etc/dkms/framework.conf'
new_paths >"$tmp/before"

succeeds "both install" in_root sh -c 'dpkg --install /run/debs/*.deb'
for name in x86 arm64; do
	check "the kernel's catalogue for $name is where the reader looks for it" \
		diff -rq "$KSRC/tools/perf/pmu-events/arch/$name" "$root/usr/bin/../share/pstat/catalog/$name"
done
check_match "the copyright file credits it" '^Copyright: .*Linus Torvalds' \
	"$(dpkg-deb --fsys-tarfile "$tmp"/debs/pstat-read_*.deb | tar -xO ./usr/share/doc/pstat-read/copyright)"
check_eq "the guides have the names that they link to" "$(cd "$PSTAT_TOP/Documentation" && ls -- *.rst)" \
	"$(dpkg-deb --contents "$tmp"/debs/pstat-read_*.deb | grep -oP '/Documentation/\K.*\.rst$' | sort)"
check_match "DKMS has built and installed the module" "^pstat-uncore/.*, $release, .*: installed" \
	"$(in_root dkms status)"
module=pstat-uncore/$(dpkg-deb --field "$tmp"/debs/pstat-uncore-dkms_*.deb Version)
check_match "the DKMS of Debian 11 and Ubuntu 22.04 satisfies the package" '^dkms \(>= 2\.8\)$' \
	"$(dpkg-deb --field "$tmp"/debs/pstat-uncore-dkms_*.deb Depends)"
# With no Makefile in these headers, a build ends as soon as it has started.
must in_root sh -c "mkdir -p /run/headers/include && cp /lib/modules/$release/build/.config /run/headers"
for name in 5.10.0-32-amd64 ${PSTAT_LONG:+5.14.0-503.el9.x86_64 5.15.0-130-generic 6.0.0-6-amd64}; do
	check_eq "DKMS takes Linux $name" yes "$(dkms_takes "$name")"
done
for name in 5.9.0-5-amd64 ${PSTAT_LONG:+5.1.21 4.19.0-27-amd64}; do
	check_eq "DKMS passes over Linux $name" no "$(dkms_takes "$name")"
done
if [ -n "${PSTAT_LONG:-}" ]; then
	dkms_builds 5.10
	dkms_builds newest
fi
check_eq "installing does not enable the service" disabled \
	"$(in_root systemctl is-enabled pstat-prometheus)"
succeeds "systemd finds no fault in the unit" \
	in_root systemd-analyze verify --man=no pstat-prometheus.service
check_eq "and has nothing to say of it" "" "$(grep pstat <<<"$out$err")"

must "${as_root[@]}" cp helpers/installed-guest "$root/usr/local/bin"
succeeds "the guest runs on that root" "$PSTAT_TOP/scripts/vm" --root "$root" --timeout 300 \
	installed-guest "$PSTAT_TOP"
must "${as_root[@]}" rm "$root/usr/local/bin/installed-guest"
guest=$out

said()
{
	sed -n "s/^$1: //p" <<<"$guest"
}

check_eq "the checkout is out of reach" 0 "$(said checkout)"
check_match "modprobe loads what DKMS built" "/$release/updates/dkms/pstat_uncore.ko" "$(said module)"
check_near "the main job gives two lines at the board's rate" "8000 8000" \
	"$(said table | awk '!/^#/ { print $4 }')" 10%
check_eq "udev loads the module for the bridge's modalias" live "$(said autoloaded)"
check_match "the service publishes where node_exporter looks" \
	'^pstat_memory_bytes_total\{direction="read"\} [1-9]' "$(said metrics)"
check_match "with topdown" '^pstat_topdown_slots_total' "$(said metrics)"
check_match "not as root" '^Uid:\s+[1-9]' "$(said service)"
check_eq "with CAP_PERFMON and no other" "$(printf '%016x\n' $((1 << 38)){,})" \
	"$(said service | awk '/^Cap(Eff|Bnd)/ { print $2 }')"
check_match "it waits for the kernel's own driver too" '^After=.*modprobe@intel_uncore' "$(said unit)"
check_eq "and a failure that recurs reaches its start limit" "RestartUSec=10s StartLimitIntervalUSec=5min StartLimitBurst=5" \
	"$(said unit | grep -E '^(RestartUSec|StartLimitIntervalUSec|StartLimitBurst)=' | xargs)"
check_eq "it stops cleanly" Result=success "$(said stopped)"
check_eq "and takes its file with it" 0 "$(said left)"

must in_root systemctl --quiet enable pstat-prometheus
succeeds "both purge" in_root dpkg --purge "${ours[@]}"
new_paths >"$tmp/after"
# These are DKMS's signing key, depmod's indexes, and the notes of dpkg and man-db.
check_eq "purging leaves no file" "" "$(comm -13 "$tmp/before" "$tmp/after" | grep -vE \
	'^/var/lib/dkms/mok\.|/lib/modules/[^/]*/modules\.|^/var/(cache|log)/|^/var/lib/dpkg/[^/]*$')"
check_eq "nor a mention of the module" "" \
	"$(in_root sh -c 'dkms status | grep pstat; grep -ls pstat_uncore /lib/modules/*/modules.*')"
finish
