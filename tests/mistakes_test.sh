#!/usr/bin/env bash
# Each mistake in plugins/mistakes.cu gives the nvcc in $1 one error, which says what is right, in a few lines.
set -euo pipefail
cd "$(dirname "$0")"
compile() {
  "$compiler" -ptx -o /dev/null -w -I ../core/sdk/include "$@" plugins/mistakes.cu 2>&1
}
expect_error() {
  local said
  if ! said=$(compile "${@:2}") && [[ $said == *"$1"* ]] && (($(grep -c 'error:' <<<"$said") == 1)) &&
    (($(wc -l <<<"$said") <= 20)); then
    echo "short: $1"
  else
    printf 'Expected one short error with "%s", and got:\n%s\n' "$1" "$said"
    exit 1
  fi
}

compiler=$1
compile -std=c++20
expect_error 'needs -std=c++20' -std=c++17
mistakes=$(sed -nE 's|^#(el)?if MISTAKE == ([0-9]+) +// |\2 |p' plugins/mistakes.cu)
while read -r number advice; do expect_error "$advice" -std=c++20 -DMISTAKE="$number"; done <<<"$mistakes"
