"""These tests drive the real program, which WARPSWEEP names, through the package's source."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import warpsweep

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HAS_GPU = Path("/dev/nvidiactl").exists()


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gpu():
    if not HAS_GPU:
        assert not os.environ.get("WARPSWEEP_REQUIRE_GPU")
        pytest.skip("this test needs a GPU")
    return "0"


@pytest.fixture(params=["emulator", "gpu"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "gpu" else "emulator"


def write(**files):
    """`ops_py="..."` writes ops.py."""
    for name, text in files.items():
        Path(".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text))


def rows_of(spec, device, **settings):
    """Runs the spec, and gives each variant's first row."""
    write(spec_yaml=spec)
    table = warpsweep.run("spec.yaml", out="run", device=device, **settings).table
    return {row["variant"]: row for row in reversed(table.to_dict("records"))}


def statuses(rows):
    return {variant: row["status"] for variant, row in rows.items()}


def command(*words, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run([sys.executable, "-m", "warpsweep", *words], env=environment, capture_output=True, text=True)
