#!/usr/bin/env bash
# Installs the build in $1 and moves the folder. Then, with no CUDA Toolkit, builds a plugin against it and runs that.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix="$scratch/moved here"
mv "$scratch/first" "$prefix"

# Only the C and C++ runtimes may come from the system.
if ldd "$prefix/bin/warpsweep" | grep -vF "$prefix" | grep -vE 'linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so'; then
  echo "The libraries above were not installed." >&2
  exit 1
fi

mkdir "$scratch/my plugin"
cp "$(dirname "$0")/plugins/saxpy.cu" "$scratch/my plugin"
cd "$scratch/my plugin"
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(saxpy CXX)
find_package(warpsweep REQUIRED)
warpsweep_add_plugin(saxpy saxpy.cu)
END
cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" -DWARPSWEEP_CUDA=OFF >/dev/null
cmake --build build
echo '{benchmark: saxpy, plugins: build, sweep: {n: 1000, block: [64, 256]}}' >saxpy.yaml
"$prefix/bin/warpsweep" run saxpy.yaml --device emulator | grep '2 cases: 2 ok'
"$prefix/bin/warpsweep" run "$prefix/share/warpsweep/experiments/coalescing.yaml" --device emulator >/dev/null
