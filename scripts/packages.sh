# shellcheck shell=bash
# Installs Debian packages, for ./quickstart and .ci/run.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# The tests run a BOINC client of their own. Debian's package would also start one as a service, which a
# policy script prevents. A site that has its own policy keeps it.
install_without_services() (
    local policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod +x $policy
    fi
    apt_get install --yes --no-install-recommends "$@" >/dev/null
    if [[ " $* " == *" boinc-client "* ]]; then
        as_root systemctl disable boinc-client 2>/dev/null || as_root update-rc.d boinc-client disable || true
    fi
)

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on in the hope that it has their: $*"
        return
    fi
    local package missing=()
    for package; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
        return 2
    fi
    echo "Installing ${missing[*]}"
    apt_get update || echo "The package lists could not all be updated; trying with what there is." >&2
    install_without_services "${missing[@]}"
}
