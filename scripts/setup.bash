# Installs what the other scripts need, and only if it is missing. Source it; it prints to standard
# error only. It knows apt (Debian, Ubuntu) and Homebrew (macOS, untested).

oldest_postgres=15

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Fails, with advice, unless apt can be used to install what the arguments name.
prepare_apt() {
    have apt-get || fail "install this with your package manager, then run the script again: $*"
    if [[ $EUID -ne 0 ]] && ! { have sudo && { sudo -n true 2>/dev/null || sudo -v; }; }; then
        fail "this user cannot install packages. Have root run \`apt-get install $*\`, or put" \
            "your own copy on PATH, then run the script again"
    fi
    if [[ -z ${apt_is_updated-} ]]; then
        # One broken source should not stop what the others can provide.
        as_root apt-get update -qq >&2 || true
        apt_is_updated=1
    fi
}

apt_install() {
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >&2
}

# install_package DEBIAN_NAME HOMEBREW_NAME
install_package() {
    if [[ $OSTYPE == darwin* ]]; then
        have brew || fail "install Homebrew (https://brew.sh), or $2 in some other way"
        say "Installing $2 with Homebrew (untested)"
        brew install "$2" >&2
    else
        say "Installing $1 with apt"
        prepare_apt "$1"
        apt_install "$1"
    fi
}

need_rust() {
    have cargo || PATH=${CARGO_HOME:-${HOME-}/.cargo}/bin:$PATH
    have cargo || fail "Rust is not installed: get it from https://rustup.rs"

    # Rust links with the C compiler, which can be there without the C library's headers.
    printf '#include <stdio.h>\n' | cc -E - >/dev/null 2>&1 && return
    [[ $OSTYPE != darwin* ]] || fail "install Apple's compiler with \`xcode-select --install\`"
    say "Installing gcc and libc6-dev with apt, because Rust links with them"
    prepare_apt gcc libc6-dev
    apt_install gcc libc6-dev
}

# need_cargo_tool SUBCOMMAND RUSTUP_COMPONENT DEBIAN_NAME
need_cargo_tool() {
    cargo "$1" --version >/dev/null 2>&1 && return
    if have rustup; then
        say "Installing $2 with rustup"
        rustup component add "$2" >&2
    else
        install_package "$3" rust
    fi
}

need_shellcheck() {
    have shellcheck || install_package shellcheck shellcheck
}

# Looks where the service does.
have_postgres() {
    local program version
    for program in "$(command -v postgres)" "$(pg_config --bindir 2>/dev/null)/postgres" \
        /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres \
        {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/postgres; do
        [[ -x $program && -x ${program%/*}/initdb ]] || continue
        version=$("$program" --version) || continue
        [[ $version =~ [0-9]+ && ${BASH_REMATCH[0]} -ge $oldest_postgres ]] && return
    done
    return 1
}

# The major version of the newest Postgres that apt can install, or 0.
postgres_on_offer() {
    { echo 0 && apt-cache pkgnames postgresql- | sed -n 's/^postgresql-\([0-9][0-9]\)$/\1/p'; } |
        sort -n | tail -n 1
}

need_postgres() {
    have_postgres && return
    if [[ $OSTYPE == darwin* ]]; then
        install_package postgresql postgresql@17
        return
    fi
    say "Installing the Postgres server programs with apt. No system database will be created"
    prepare_apt postgresql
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
    have_postgres || fail "could not install Postgres $oldest_postgres or later: see apt's" \
        "messages above, or put its server programs on PATH"
}
