# shellcheck shell=bash
# Sourced by the other scripts, which then run in the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

build_packages=(g++ cmake ninja-build libboost-dev libboost-program-options-dev libdw-dev
  libeigen3-dev libfmt-dev libsimdjson-dev libyaml-cpp-dev nlohmann-json3-dev python3-plotly)

# Installs whichever of these Debian packages are missing. With no apt, it names them and goes on.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "Ask an administrator to install: ${missing[*]}" >&2 && exit 2; }
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Configures and builds in $build_folder, or else build/. The arguments go to cmake. With $build_target, it builds only those.
build() {
  need_packages "${build_packages[@]}"
  local folder=${build_folder:-build} generator=() targets
  read -ra targets <<<"${build_target:-all}"
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
  cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}"
}
