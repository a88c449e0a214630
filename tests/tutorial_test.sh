#!/usr/bin/env bash
# Runs the commands of docs/tutorial.md, and checks that each prints what the page shows after it.
# Usage: tutorial_test.sh PREFIX no-gpu|gpu    PREFIX holds bin/warpsweep. With no-gpu, it stops where the page says to.
set -euo pipefail

command -v nvcc >/dev/null || { echo "Skipped: the tutorial needs nvcc." && exit 77; }
if [[ $2 == gpu && -z ${WARPSWEEP_REQUIRE_GPU:-} ]] && ! nvidia-smi --list-gpus &>/dev/null; then
  echo "Skipped: this needs a GPU." && exit 77
fi
page=$1/share/warpsweep/docs/tutorial.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH=$1/bin:$PATH WARPSWEEP_CACHE_DIR=$scratch/cache
cd "$scratch"

run_commands() {
  # A command that is marked so must exit with 1, and any other with 0.
  # shellcheck disable=SC2001,SC2016
  sed 's/^\(.*[^ ]\) *# exits with 1$/status=0; \1 || status=$?; test $status = 1/' <<<"$1" >"$scratch/commands"
  cat "$scratch/commands"
  # shellcheck source=/dev/null
  source "$scratch/commands" </dev/null >"$scratch/output"
  cat "$scratch/output"
  ran=$((ran + 1))
}

# The page may show part of a line, and columns of other widths.
expect_shown() {
  local output
  output=$(tr -s ' ' <"$scratch/output")
  while read -r shown; do
    [[ $output == *"$shown"* ]] || { echo "The page shows this, which was not printed: $shown" >&2 && exit 1; }
  done < <(tr -s ' ' <<<"$1")
}

ran=0 kind='' block='' has_times=false
while IFS= read -r line; do
  if [[ $line == '```'?* ]]; then
    kind=${line#'```'} block=''
  elif [[ $line == '```' ]]; then
    if [[ $kind == sh ]]; then run_commands "$block"; elif ! $has_times; then expect_shown "$block"; fi
    kind=''
  elif [[ -n $kind ]]; then
    block+=$line$'\n'
  elif [[ $line == *'From here on you need a GPU'* ]]; then
    [[ $2 == gpu ]] || break
    has_times=true
  fi
done <"$page"
((ran >= 8))
