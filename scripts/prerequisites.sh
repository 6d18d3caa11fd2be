# Sourced by the other scripts: finds what is missing, says so, and installs it.

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }

at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

need_toolchains() {
  if ! command -v cargo >/dev/null && [ -f "$HOME/.cargo/env" ]; then . "$HOME/.cargo/env"; fi
  local rust
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  command -v cargo >/dev/null && at_least "$(cargo --version | cut -d ' ' -f 2)" "$rust" ||
    die "Rust $rust or later is needed. Install it from https://rustup.rs, or run: rustup update"
  command -v npm >/dev/null && at_least "$(node --version | tr -d v)" 20.19 ||
    die "Node.js 20.19 or later is needed, with npm. Install it from https://nodejs.org"
}

# Installs those of the named Debian packages that are missing. This is the only use of sudo.
need_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing system packages: ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || die "Ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq || say "Some package lists could not be refreshed. Trying with those at hand."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_build_tools() {
  need_toolchains
  if command -v apt-get >/dev/null; then
    need_packages build-essential pkg-config libwebkit2gtk-4.1-dev libayatana-appindicator3-1 bubblewrap xdg-utils
  elif [ "$(uname)" = Darwin ]; then
    xcode-select -p >/dev/null || die "Apple's command line tools are needed. Run: xcode-select --install"
  elif [ "$(uname)" = Linux ]; then
    command -v cc >/dev/null && pkg-config --exists webkit2gtk-4.1 || die "A C compiler and WebKitGTK 4.1 are needed.
  Fedora:   sudo dnf install gcc pkgconf webkit2gtk4.1-devel bubblewrap
  Arch:     sudo pacman -S base-devel webkit2gtk-4.1 bubblewrap
  openSUSE: sudo zypper install gcc pkgconf webkit2gtk3-devel bubblewrap"
  else
    say "On Windows, the Microsoft C++ Build Tools and WebView2 must be installed."
  fi
}

need_window_test_tools() {
  need_build_tools
  if command -v apt-get >/dev/null; then
    need_packages webkit2gtk-driver xvfb xdotool imagemagick dbus fonts-dejavu-core fonts-noto-cjk \
      jq openssh-client python3-xlib chromium chromium-driver
  fi
  local program
  for program in WebKitWebDriver chromium chromedriver Xvfb xdotool import jq ssh-keygen python3; do
    command -v "$program" >/dev/null ||
      die "$program is missing. The tests need Linux with WebKitWebDriver, Chromium and its driver, Xvfb, xdotool, ImageMagick, jq, OpenSSH and python-xlib."
  done
  need_node_modules .
  need_node_modules ui
}

need_node_modules() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json" && return
  say "Installing the npm packages of $1/package.json"
  (cd "$1" && npm ci --include=dev --ignore-scripts --loglevel=error && cp package-lock.json node_modules/.installed-lock.json)
}

# What is installed for tests and is no system package. It is safe to delete.
parts=${COUNTERSIGN_REAL_PARTS:-${XDG_CACHE_HOME:-$HOME/.cache}/countersign}

# Runs `install_NAME FOLDER ARGS…`, unless it has finished before with the same arguments.
part() {
  local folder=$parts/$1
  [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ] || return 0
  say "Installing $* into $folder"
  rm -rf "${folder:?}"
  mkdir -p "$parts"
  "install_${1%%/*}" "$folder" "${@:2}"
  printf '%s' "$*" >"$folder/.installed"
}

from_conda_forge() {
  local micromamba platform
  if ! micromamba=$(command -v micromamba); then
    micromamba=$parts/micromamba
    if [ ! -x "$micromamba" ]; then
      platform=linux-$(uname -m | sed 's/x86_64/64/')
      say "Downloading micromamba, which installs programs from conda-forge"
      command -v curl >/dev/null || need_packages curl ca-certificates
      curl -fsSL -o "$micromamba.part" \
        "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" ||
        die "micromamba could not be downloaded. Install it, and run this again."
      chmod +x "$micromamba.part" && mv "$micromamba.part" "$micromamba"
    fi
  fi
  "$micromamba" create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2
}
