# shellcheck shell=sh
# Installs system packages and compiles hpcbuild. The caller sets $top to the checkout.
# Everything here prints to stderr, since stdout belongs to the command that runs afterwards.
: "${top:?}"

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Sets $family to debian, el or suse, or to nothing, and $major to the release's first number.
read_system() {
    # shellcheck source=/dev/null
    names=$(. /etc/os-release && echo "${VERSION_ID:-0} $ID ${ID_LIKE:-} ")
    major=${names%%[. ]*}
    case $names in
    *" debian "*) family=debian installer="apt-get install" ;;
    *" rhel "* | *" fedora "*) family=el installer="dnf install" ;;
    *" suse "*) family=suse installer="zypper install" ;;
    *) family='' ;;
    esac
}

any_sign_present() {
    for sign in $(echo "$1" | tr , ' '); do
        case $sign in
        pc:*) pkg-config --exists "$(echo "${sign#pc:}" | sed 's/>=/ >= /')" 2>/dev/null ;;
        py:*) /usr/bin/python3 -c "import ${sign#py:}" 2>/dev/null ;;
        /*) [ -e "$sign" ] ;;
        *) command -v "$sign" >/dev/null || [ -x "/usr/sbin/$sign" ] || [ -x "/sbin/$sign" ] ;;
        esac && return
    done
    return 1
}

# Prints what is missing for the purposes given. An unknown system gets Debian's names.
missing_for() {
    while read -r purpose signs debian el suse; do
        case " $* " in *" $purpose "*) ;; *) continue ;; esac
        case $family in el) package=$el ;; suse) package=$suse ;; *) package=$debian ;; esac
        [ -z "$purpose" ] || [ "$package" = - ] || any_sign_present "$signs" || echo "$package"
    done <"$top/scripts/packages.txt" | sort -u
}

# sudo reports those who try it without the right, so only administrators get a password prompt.
can_become_root() {
    [ "$(id -u)" != 0 ] || return 0
    command -v sudo >/dev/null || return
    sudo -n true 2>/dev/null || { [ -t 0 ] && id -Gn | grep -qwE 'sudo|wheel|admin'; }
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

run_installer() {
    case $family in
    debian)
        # One repository that is out of reach need not stop the install.
        as_root apt-get -qq update || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"
        ;;
    el) as_root dnf -y --setopt=install_weak_deps=False install "$@" ;;
    suse) as_root zypper --non-interactive install --no-recommends "$@" ;;
    esac
}

repository_hint() {
    [ "$family" = el ] || return 0
    if [ "$major" = 8 ]; then extras=powertools; else extras=crb; fi
    cat <<HINT

Some of them are in EPEL and CodeReady Builder. To enable both:
  sudo dnf install dnf-plugins-core epel-release
  sudo dnf config-manager --set-enabled $extras
On RHEL itself, install epel-release from the EPEL project, and run:
  sudo subscription-manager repos --enable codeready-builder-for-rhel-$major-$(uname -m)-rpms
HINT
}

install_packages() {
    [ $# != 0 ] || return 0
    read_system
    [ -n "$family" ] || fail "install this system's counterparts of these Debian packages: $*"
    if can_become_root; then
        echo "installing $*" >&2
        run_installer "$@" >&2 && return
        cause="these system packages could not be installed"
    else
        cause="system packages are missing, and installing them takes root"
    fi
    fail "$cause. Run this, or ask an administrator to:
  sudo $installer $*$(repository_hint)"
}

# Installs all that is missing for the purposes given, at once.
install_for() {
    read_system
    # EL8 has no Lua 5.4, and there CMake builds its own.
    if [ "$1" = build ] && [ "$family$major" != el8 ] && [ -z "${HPCBUILD_LUA_TARBALL:-}" ]; then
        set -- "$@" lua
    fi
    # shellcheck disable=SC2046 # a word a package
    install_packages $(missing_for "$@")
}

# is_current FOLDER TARGET: true if no source has changed since `compile` made the target here.
is_current() {
    [ -x "$1/hpcbuild" ] && [ "$(cat "$1/$2.stamp" 2>/dev/null)" = "$top" ] &&
        [ -z "$(cd "$top" && find CMakeLists.txt cmake core tests/unit -newer "$1/$2.stamp")" ]
}

# compile FOLDER TARGET [CMAKE-OPTION...]
compile() (
    folder=$1 target=$2
    shift 2
    { mkdir -p "$folder" && [ -w "$folder" ]; } 2>/dev/null ||
        fail "cannot write to $folder; set HPCBUILD_BUILD_DIR to a folder of your own"
    exec 9>"$folder/compile.lock"
    flock 9 2>/dev/null || true # some cluster file systems have no locks
    # CMake refuses a cache that was made for a checkout elsewhere.
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$top" "$folder/CMakeCache.txt" ||
        rm -f "$folder/CMakeCache.txt"
    echo "compiling hpcbuild in $folder" >&2
    echo "$top" >"$folder/started.stamp"
    { cmake -S "$top" -B "$folder" -DCMAKE_RULE_MESSAGES=OFF "$@" &&
        cmake --build "$folder" --target "$target" --parallel "$(nproc)"; } \
        >"$folder/compile.log" 2>&1 ||
        fail "hpcbuild did not compile. The end of $folder/compile.log:
$(tail -n 30 "$folder/compile.log")"
    mv "$folder/started.stamp" "$folder/$target.stamp"
)

# shellcheck disable=SC2034 # for the caller
build_folder=$(realpath -m "${HPCBUILD_BUILD_DIR:-$top/build}")
