#!/usr/bin/env bash
# Unpacks the tarball outside the checkout. There the tutorial runs, and `new`, two cmake commands and `run` give a
# verified sweep.
# Usage: installed_test.sh BUILD-FOLDER
set -euo pipefail

tests=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

[[ -z ${CONDA_PREFIX:-} ]] || { echo "Skipped: what conda builds takes its libraries from the environment." && exit 77; }
cpack --config "$1/CPackConfig.cmake" -B packed >/dev/null
prefix="$scratch/moved here"
mkdir "$prefix"
tar -xf packed/warpsweep-*.tar.gz -C "$prefix" --strip-components=1
# Only the C and C++ runtimes may come from the system.
if ldd "$prefix/bin/warpsweep" | grep -vF "$prefix" | grep -vE 'linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so'; then
  echo "The libraries above were not installed." >&2
  exit 1
fi
"$tests/../tools/check-runtimes" "$prefix" || (($? == 77))
notices=$prefix/share/warpsweep/notices
if command -v dpkg-query >/dev/null; then
  grep -q 'apt-get source elfutils=' "$notices/README.txt"
  grep -q 'GNU LESSER GENERAL PUBLIC LICENSE' "$notices"/LGPL-3
  grep -q 'Mozilla Public License Version 2.0' "$notices"/libeigen3-dev.txt
  for library in "$prefix"/lib/warpsweep/lib*.so*; do
    [[ -L $library || $library == */libwarpsweep*.so ||
      -s $notices/$(dpkg-query --search "*/${library##*/}" | sed 's/:.*//; q').txt ]]
  done
fi
"$prefix/bin/warpsweep" run "$prefix/share/warpsweep/experiments/coalescing.yaml" --device emulator >/dev/null
# A page carries the installed Plotly, whole.
"$prefix/bin/warpsweep" report "$prefix/share/warpsweep/examples/transpose" -o page.html >/dev/null
grep -F 'id="plotly"' page.html | sed 's/<[^>]*>//g' | base64 --decode | gunzip >plotly.js
grep -q 'plotly.js v' plotly.js

"$tests/tutorial_test.sh" "$prefix" no-gpu || (($? == 77))
"$prefix/bin/warpsweep" new "my work/blur"
cd "my work/blur"
# The project also uses two words that release 0.2's docs showed, and a compiler that is two words.
sed -i 's/blur blur.cu/blur SOURCE_ENGINE blur.cu/' CMakeLists.txt
sed -i 's/&Benchmark::run/WARPSWEEP_NEEDS_NVCC(&)/' blur.cu
grep -q SOURCE_ENGINE CMakeLists.txt
grep -q WARPSWEEP_NEEDS_NVCC blur.cu
CXX="env c++" cmake -S . -B build -DWARPSWEEP_CUDA=OFF >/dev/null
cmake --build build
[[ ! -e build/blur.so ]]
"$prefix/bin/warpsweep" run blur.yaml --device emulator --out run | grep '24 cases: 24 ok'
[[ $("$prefix/bin/warpsweep" report run --format jsonl | grep -c '"verified":true') == 24 ]]
