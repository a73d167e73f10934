# Sourced by the other scripts: installs what is missing, and builds. Debian 12 or a relative of it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=${XDG_CACHE_HOME:-$HOME/.cache}/querent/tools

install_packages() {
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_from_conda NAME PROGRAM PACKAGE...: puts PROGRAM into $tools/NAME/bin.
install_from_conda() {
  local prefix=$tools/$1 program=$2 conda
  shift 2
  [[ -x $prefix/bin/$program ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "$* must come from conda-forge: install micromamba or conda, then run this again." >&2
    exit 1
  }
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}

install_build_tools() {
  install_packages g++ cmake ninja-build ccache pkg-config ca-certificates \
    libboost1.81-dev libboost-json1.81-dev libboost-url1.81-dev libcli11-dev libcurl4-openssl-dev libedit-dev \
    libexpected-dev libfmt-dev libmariadb-dev libpq-dev libsodium-dev libsqlite3-dev libssl-dev libstemmer-dev \
    libtomlplusplus-dev libutf8proc-dev libxlsxwriter-dev prometheus-cpp-dev zlib1g-dev \
    libgmock-dev libgtest-dev librapidcheck-dev mariadb-client-core mariadb-server-core
  command -v npm >/dev/null || install_packages npm
  [[ ${QUERENT_PRESET:-} != ?san ]] || install_packages clang-22 libclang-rt-22-dev
}

install_test_tools() {
  install_build_tools
  install_packages mariadb-client openssl postgresql python3-venv openssh-client openssh-server zsh fish man-db dpkg-dev file
  install_packages chromium
  install_from_conda mysql mysqld mysql-server=8.4 mysql-client=8.4
  install_from_conda node node nodejs=22
  cmp -s tests/conformance/package-lock.json tests/conformance/node_modules/.installed || {
    PATH=$tools/node/bin:$PATH npm ci --silent --ignore-scripts --prefix tests/conformance
    cp tests/conformance/package-lock.json tests/conformance/node_modules/.installed
  }
  cmp -s requirements.txt .venv/requirements.txt && return
  python3 -m venv .venv
  .venv/bin/pip install --quiet --requirement requirements.txt
  cp requirements.txt .venv/
}

build() {
  cmake --preset "${QUERENT_PRESET:-release}" --log-level=WARNING >/dev/null
  cmake --build --preset "${QUERENT_PRESET:-release}" --parallel "$(nproc)" --target "$@" >&2
}
