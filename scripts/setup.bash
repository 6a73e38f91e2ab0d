# Installs what the other scripts need, and only if it is missing. Source it with $root set to the
# repository. It prints to standard error only, and knows apt and, untested, Homebrew.

oldest_postgres=15
node_version=22.19.0
tools=${root:?}/target/tools
PATH=$PATH:$tools/bin

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

can_be_root() {
    [[ $EUID -eq 0 ]] || { have sudo && { sudo -n true 2>/dev/null || sudo -v; }; }
}

need_apt() {
    have apt-get || fail "install this with your package manager, then run the script again: $*"
}

apt_install() {
    need_apt "$@"
    can_be_root || fail "have root run \`apt-get install $*\`, then run the script again"
    if [[ -z ${apt_is_updated-} ]]; then
        # One broken source should not stop what the others can provide.
        as_root apt-get update -qq >&2 || true
        apt_is_updated=1
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

need_cxx() { have c++ || apt_install g++; }

brew_install() {
    have brew || fail "install Homebrew (https://brew.sh), or $1 in some other way"
    say "Installing $1 with Homebrew (untested)"
    brew install "$1" >&2
}

# Without root, apt works on lists of its own in $tools, and packages are only unpacked there.
private_apt=(-o "Dir::State::Lists=$tools/lists" -o "Dir::Cache=$tools/cache"
    -o Debug::NoLocking=1)

private_apt_update() {
    need_apt "$1"
    say "This user cannot be root, so unpacking $1 into $tools with apt"
    mkdir -p "$tools"/{bin,lists/partial,cache/archives/partial}
    apt-get "${private_apt[@]}" update -qq >&2 || true
}

# private_unpack PACKAGE PROGRAM...: puts the programs, given by their usual paths, on PATH.
private_unpack() {
    local archive program
    apt-get "${private_apt[@]}" install -qq -y --no-install-recommends --download-only "$1" >&2
    for archive in "$tools"/cache/archives/*.deb; do
        dpkg-deb --extract "$archive" "$tools/root"
        rm "$archive"
    done
    # Only these programs may see the unpacked libraries.
    local libraries
    libraries=$(printf '%s:' "$tools"/root/{usr/,}lib/*-linux-*)
    for program in "${@:2}"; do
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
            "${libraries%:}" "$tools/root$program" >"$tools/bin/${program##*/}"
        chmod +x "$tools/bin/${program##*/}"
    done
}

need_rust() {
    have cargo || PATH=${CARGO_HOME:-${HOME-}/.cargo}/bin:$PATH
    have cargo || fail "Rust is not installed: get it from https://rustup.rs"

    # Rust links with the C compiler, which can be there without the C library's headers.
    printf '#include <stdio.h>\n' | cc -E - >/dev/null 2>&1 && return
    [[ $OSTYPE != darwin* ]] || fail "install Apple's compiler with \`xcode-select --install\`"
    say "Installing gcc and libc6-dev with apt, because Rust links with them"
    apt_install gcc libc6-dev
}

# need_cargo_tool SUBCOMMAND RUSTUP_COMPONENT DEBIAN_NAME
need_cargo_tool() {
    cargo "$1" --version >/dev/null 2>&1 && return
    if have rustup; then
        say "Installing $2 with rustup"
        rustup component add "$2" >&2
    else
        say "Installing $3 with apt"
        apt_install "$3"
    fi
}

need_shellcheck() {
    if have shellcheck; then
        return
    elif [[ $OSTYPE == darwin* ]]; then
        brew_install shellcheck
    elif can_be_root; then
        say "Installing shellcheck with apt"
        apt_install shellcheck
    else
        private_apt_update shellcheck
        private_unpack shellcheck /usr/bin/shellcheck
    fi
}

# Looks where the service does.
have_postgres() {
    local program version
    for program in "$(command -v postgres)" "$(pg_config --bindir 2>/dev/null)/postgres" \
        "$tools/bin/postgres" \
        /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres \
        {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/postgres; do
        [[ -x $program && -x ${program%/*}/initdb ]] || continue
        version=$("$program" --version) || continue
        [[ $version =~ [0-9]+ && ${BASH_REMATCH[0]} -ge $oldest_postgres ]] && return
    done
    return 1
}

# The major version of the newest Postgres that apt can install, or 0. Takes options for apt.
postgres_on_offer() {
    { echo postgresql-0 && apt-cache "$@" pkgnames postgresql-; } |
        sed -n 's/^postgresql-\([0-9]*\)$/\1/p' | sort -n | tail -n 1
}

install_postgres() {
    say "Installing the Postgres server programs with apt. No system database will be created"
    apt_install postgresql-common
    if [[ $(postgres_on_offer) -lt $oldest_postgres ]]; then
        say "This release has no Postgres $oldest_postgres or later, so adding the Postgres" \
            "project's own repository, apt.postgresql.org"
        apt_install ca-certificates gnupg
        echo | as_root /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh >&2
    fi

    # Without this setting, the package would create a cluster and start it at every boot.
    local setting=/etc/postgresql-common/createcluster.d/surefoot.conf
    as_root mkdir -p "${setting%/*}"
    echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
    apt_install "postgresql-$(postgres_on_offer)" || true
    as_root rm "$setting"
}

unpack_postgres() {
    local version
    private_apt_update postgresql
    version=$(postgres_on_offer "${private_apt[@]}")
    if [[ $version -ge $oldest_postgres ]]; then
        private_unpack "postgresql-$version" "/usr/lib/postgresql/$version/bin/"{postgres,initdb}
        say "To run surefoot without these scripts, add $tools/bin to PATH"
    fi
}

need_postgres() {
    if have_postgres; then
        return
    elif [[ $OSTYPE == darwin* ]]; then
        brew_install postgresql@17
    elif can_be_root; then
        install_postgres
    else
        unpack_postgres
    fi
    have_postgres || fail "could not install Postgres $oldest_postgres or later: get it from" \
        "https://www.postgresql.org/download, and put its server programs on PATH"
}

# The versions that Vite runs on, as in service/web/package.json.
have_node() {
    have npm && [[ $(node --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] || return
    local major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]}
    ((major > 22 || (major == 22 && minor >= 12) || (major == 20 && minor >= 19)))
}

# An old Node.js is good enough to fetch a new one.
fetch_node_with_npm() {
    local package
    package=node-linux-$(node --print process.arch)
    say "Installing Node.js $node_version into $tools with npm"
    npm install --loglevel error --no-audit --no-fund --ignore-scripts --prefix "$tools/node" \
        "$package@$node_version" >&2 || return
    mkdir -p "$tools/node/bin"
    ln -sf "../node_modules/$package/bin/node" "$tools/node/bin"
}

# Fails if there is no way to get Node.js. The system's own is never replaced.
get_node() {
    have_node && return
    PATH=$tools/node/bin:$PATH
    have_node && return
    if [[ $OSTYPE == darwin* ]]; then
        have brew && brew_install node
    elif have micromamba; then
        say "Installing Node.js ${node_version%%.*} into $tools with micromamba"
        rm -rf "$tools/node"
        micromamba create --quiet --yes --prefix "$tools/node" \
            --override-channels --channel conda-forge "nodejs=${node_version%%.*}" >&2
    else
        if ! have npm && have apt-get && can_be_root; then
            say "Installing npm with apt"
            apt_install npm
        fi
        have_node || { have npm && have node && fetch_node_with_npm; }
    fi
    hash -r
    have_node
}

need_chromium() {
    if [[ -n ${CHROMIUM-} ]] || have chromium || have chromium-browser || have google-chrome; then
        return
    fi
    [[ $OSTYPE != darwin* ]] || fail "set CHROMIUM to the path of Chromium's or Chrome's program"
    say "Installing chromium with apt"
    apt_install chromium
}

need_node() {
    get_node || fail "install npm and Node.js 20.19, 22.12 or later, then run the script again"
}
