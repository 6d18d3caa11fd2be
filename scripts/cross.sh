# Sourced after prerequisites.sh: gets Linux ready to compile for Windows and macOS.

WINDOWS=x86_64-pc-windows-gnu
MACOS=aarch64-apple-darwin

need_target() {
  [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
  if [ ! -d "$parts/std/$1" ] && rustup target add "$1" 2>/dev/null; then return 0; fi
  part "std/$1" "$1" "$(rustc --version | cut -d ' ' -f 2)"
  export "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$1")_RUSTFLAGS=--sysroot=$parts/std/$1"
}

# For where rustup cannot download one. Cargo looks for the source only inside the toolchain.
install_std() {
  local source library=$1/lib/rustlib/$2/lib
  source=$(rustc --print sysroot)/lib/rustlib/src
  if [ ! -d "$source" ]; then
    part rust_source --no-deps "rust-src=$3"
    ln -sfn "$parts/rust_source/lib/rustlib/src" "$source"
  fi
  cargo new --quiet --lib --vcs none "$1/empty"
  (cd "$1/empty" && RUSTC_BOOTSTRAP=1 cargo build --quiet --release -Zbuild-std --target "$2" --target-dir target)
  mkdir -p "$library"
  mv "$1/empty/target/$2/release/deps/"*.{rlib,rmeta} "$library"
  rm -r "$1/empty" "$library"/libempty-*
}

install_rust_source() { from_conda_forge "$@"; }

need_windows_target() {
  command -v x86_64-w64-mingw32-gcc >/dev/null || need_packages gcc-mingw-w64-x86-64
  need_target $WINDOWS
}

# Apple's C headers cannot be had, so C is not compiled. That is enough to check the types of all Rust code.
need_macos_target() {
  need_target $MACOS
  export CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true SDKROOT=/
}
