#!/usr/bin/env bash
# Configures the project with stand-ins for compilers that cannot build it. Each must stop CMake with its reason.
# Usage: toolchain_test.sh NVCC [CMAKE-OPTION...]
set -euo pipefail

root=$(dirname "$(realpath "$0")")/..
nvcc=$1 options=("${@:2}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset CUDACXX

stand_in() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# Configures in the folder $1 with the folder $2 first on the PATH, and expects the message $3.
expect_stop() {
  if PATH=$scratch/$2:$PATH cmake -S "$root" -B "$1" "${options[@]}" "${@:4}" >log 2>&1 || ! tr -s ' \n' ' ' <log | grep -F "$3"; then
    cat log && exit 1
  fi
}

stand_in broken/nvcc 'echo "unsupported GNU version" >&2; exit 1'
stand_in old/nvcc 'echo "Cuda compilation tools, release 12.4, V12.4.131"'
stand_in working/nvcc "exec '$nvcc' \"\$@\""
stand_in old/g++ "exec ${CXX:-g++} -U__GNUC__ -D__GNUC__=11 \"\$@\""

expect_stop build broken "cannot compile a kernel (1): unsupported GNU version"
expect_stop build old "is of CUDA 12.4, and warpsweep needs 12.9"
# Neither failure is remembered.
PATH=$scratch/working:$PATH cmake -S "$root" -B build "${options[@]}" >/dev/null
grep -x "CMAKE_CUDA_COMPILER:[A-Z]*=$scratch/working/nvcc" build/CMakeCache.txt
expect_stop other working "and warpsweep needs 12 or later" "-DCMAKE_CXX_COMPILER=$scratch/old/g++"
