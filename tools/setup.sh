# shellcheck shell=bash
# Sourced by the other scripts, which then run in the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

build_packages=(g++ cmake ninja-build libboost-dev libboost-program-options-dev libdw-dev
  libeigen3-dev libfmt-dev liblz4-dev libsimdjson-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev python3-plotly)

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

# Installs conda-forge packages into the folder $1, unless they are there. It fails if there is no tool for that.
need_conda_packages() {
  local tool wanted="${*:2}"
  [[ $(cat "$1/packages" 2>/dev/null) != "$wanted" ]] || return 0
  tool=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "Installing $wanted from conda-forge, into $1" >&2
  rm -rf "$1"
  "$tool" create --quiet --yes --prefix "$PWD/$1" --override-channels --channel conda-forge "${@:2}" >&2 || exit 2
  echo "$wanted" >"$1/packages"
}

# Kernels need nvcc, for the emulator too. With none on the PATH, this installs one in the build folder, and leaves a
# script named nvcc beside the program. CUDA 12.9 works with older drivers than 13 does.
need_nvcc() {
  command -v "${CUDACXX:-nvcc}" >/dev/null && return
  local folder=${build_folder:-build}
  if ! need_conda_packages "$folder/cuda" cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static cuda-cupti-dev \
    cuda-profiler-api libcublas-dev; then
    cat >&2 <<'TEXT'
warpsweep needs nvcc, even with no GPU, and there is none on the PATH. Do one of these, and run this again:
  - Install micromamba, mamba or conda. This script then gets nvcc from conda-forge, into the build folder.
  - Install the CUDA Toolkit, 12.9 or later, and add its bin folder to the PATH: often /usr/local/cuda/bin.
Neither needs a GPU or a driver.
TEXT
    exit 2
  fi
  mkdir -p "$folder/bin"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$PWD/$folder/cuda/bin/nvcc" >"$folder/bin/nvcc"
  chmod +x "$folder/bin/nvcc"
  export PATH=$PWD/$folder/cuda/bin:$PATH
}

# The tests of Python run in this environment, if it can be made.
need_python() {
  need_conda_packages build/python python=3.13 pytorch-cpu triton=3.6 numpy ml_dtypes pandas cloudpickle safetensors pytest ||
    echo "The tests of Python will be skipped, since there is no micromamba, mamba or conda." >&2
}

# Runs a command, and then prints how long that stage took.
stage() {
  local start=$SECONDS
  "${@:2}"
  echo "== $1 took $((SECONDS - start)) s"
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
