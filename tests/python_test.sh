#!/usr/bin/env bash
# Runs tests of tests/python in the environment that tools/test makes. The other arguments go to pytest.
# Usage: python_test.sh BUILD-FOLDER FILE...
set -euo pipefail

python=$1/python/bin/python
[[ -x $python ]] || { echo "Skipped: there is no $python, which tools/test installs." && exit 77; }
export WARPSWEEP=$1/bin/warpsweep WARPSWEEP_CACHE_DIR=$1/tests/python-cache TRITON_CACHE_DIR=$1/tests/triton-cache
PYTHONPATH=$(dirname "$(realpath "$0")")/../python "$python" -m pytest -q -rs -p no:cacheprovider "${@:2}"
