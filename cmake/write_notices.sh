#!/usr/bin/env bash
# Writes the licences of what an installed folder bundles, as the system's packages give them.
# Usage: write_notices.sh NOTICES-FOLDER FILE...    Each file is, or belongs to, something that is bundled.
set -euo pipefail
notices=$1
mkdir -p "$notices"
unowned=()

# Prints the package's name, its source and version, and the command that fetches that source, with tabs between.
owner_of() {
  local package
  if package=$(dpkg-query --search "$1" 2>/dev/null || dpkg-query --search "${1#/usr}" 2>/dev/null); then
    package=${package%%: *}
    dpkg-query --show --showformat '${Package}\t${source:Package} ${source:Version}\tapt-get source ${source:Package}=${source:Version}\n' "${package%%,*}"
  else
    package=$(rpm --query --file "$1" 2>/dev/null) || return
    rpm --query --queryformat '%{NAME}\t%{SOURCERPM}\tdnf download --source %{NVR}\n' "$package"
  fi
}

# Debian's notices refer to the common licences by their paths, so those come too.
copy_licences_of() {
  local own=/usr/share/doc/$1/copyright
  if [[ -e $own ]]; then
    cp "$own" "$notices/$1.txt"
    for common in /usr/share/common-licenses/*; do
      if grep -qF "$common" "$own"; then cp -L "$common" "$notices/"; fi
    done
  else
    rpm --query --licensefiles "$1" | xargs -r cat >"$notices/$1.txt"
  fi
}

for file in "${@:2}"; do
  file=$(readlink -f "$file")
  if [[ $file == */cub/cub.cuh ]]; then
    sed '/^#/,$d' "$file" >"$notices/cub.txt"
    printf 'cub.txt\tCUB, in the plugins\thttps://github.com/NVIDIA/cccl\n'
  elif [[ $file == */libcudart_static.a ]]; then
    printf -- '-\tThe CUDA runtime, in the program and the plugins\thttps://docs.nvidia.com/cuda/eula/\n'
  elif IFS=$'\t' read -r package source command < <(owner_of "$file"); then
    copy_licences_of "$package"
    printf '%s.txt\t%s\t%s\n' "$package" "$source" "$command"
  else
    unowned+=("${file##*/}")
  fi
done >"$notices/table"

{
  cat <<TEXT
This folder bundles other people's work, built on $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release).
Each line names its notice, what it is, and where its source or terms are. None has been changed.
The libraries in lib/warpsweep are loaded at run time, and may be replaced by your own builds of them.
Whoever passes this folder on must keep the source of its LGPL and MPL parts available too.

TEXT
  sort -u "$notices/table" | sed 's/\t/\n    /g'
  ((${#unowned[@]} == 0)) || echo "No package owns these, so their notices are missing: ${unowned[*]}" | tee /dev/stderr
} >"$notices/README.txt"
rm "$notices/table"
