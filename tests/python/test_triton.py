"""Triton's kernels are compiled ahead, audited, emulated and explained."""

import shutil
from pathlib import Path

import pytest
from conftest import command, rows_of, statuses, write


@pytest.fixture(autouse=True)
def _with_kernels(_in_own_folder):
    shutil.copy(Path(__file__).with_name("kernels.py"), ".")


def spec_with(more="", **variants):
    lines = "".join(f'\n    {name}: {{python: "{code}"}}' for name, code in variants.items())
    return f"""
benchmark:
  source: kernels.py
  params: {{n: 900}}
  knobs: {{tile: 256}}
  buffers:
    x: {{input: f32, size: n}}
    y: {{output: f32, size: n, expect: "2 * x[i]"}}
    scratch: {{scratch: f32, size: 1024}}
  variants:{lines}
{more}"""


def test_check_compiles_with_no_gpu_and_names_a_kernels_faulty_line(tmp_path):
    write(spec_yaml=spec_with(plain="wrapper(x, tile)", tuned="wrapper(x, 2 * tile, kernel=tuned)"))
    assert command("check", "spec.yaml", TRITON_CACHE_DIR=str(tmp_path / "cache")).returncode == 0
    assert len(list(tmp_path.glob("cache/*/double.cubin"))) == 3
    write(spec_yaml=spec_with(plain="wrapper(x, tile, kernel=misspelt)"))
    refused = command("check", "spec.yaml")
    assert (refused.returncode, "lode" in refused.stderr, "at `tl.store(y, tl.lode(x))`" in refused.stderr) == (
        2,
        True,
        True,
    )


def test_a_result_that_tf32_has_spoiled_says_so(device):
    variants = {
        precision: f"double_by_product[(n // tile,)](y, x, '{precision}'); None" for precision in ("tf32", "ieee")
    }
    rows = rows_of(spec_with("sweep: {n: 256}\nmeasure: {audit: false}", **variants), device)
    assert statuses(rows) == {"tf32": "wrong", "ieee": "ok"}
    assert "rounds f32 to TF32" in str(rows["tf32"])


def test_latent_faults_are_convicted_and_their_twins_are_not(device):
    rows = rows_of(
        spec_with(
            plain="wrapper(x, tile)",
            tuned="wrapper(x, tile, kernel=tuned)",
            too_large="wrapper(x, 2048)",
            unmasked="wrapper(x, 2048 // 2, False)",
            barrier="through_scratch[(4,)](y, x, scratch, n, tile, True, num_warps=8)",
            no_barrier="through_scratch[(4,)](y, x, scratch, n, tile, False, num_warps=8)",
        ),
        device,
    )
    assert statuses(rows) == {
        **dict.fromkeys(["plain", "tuned", "barrier"], "ok"),
        **dict.fromkeys(["unmasked", "no_barrier"], "wrong"),
        "too_large": "skipped",
    }
    assert "the tile is too large" in rows["too_large"]["message"]
    assert "kernels.py:14" in rows["unmasked"]["message"]
    if device != "emulator":
        assert rows["plain"]["audit"] == "inputs: passed | schedules: passed | bounds: passed | emulator: passed"


def test_a_tile_that_is_smaller_than_its_block_may_change_in_place(device):
    spec = """
        benchmark:
          source: kernels.py
          buffers: {y: {inout: f32, size: 256, expect: "2 * y[i]"}}
          variants:
            one: {python: "double_in_place[(256,)](y, 1)"}
            half: {python: "double_in_place[(4,)](y, 64)"}
        measure: {audit: all}
    """
    assert statuses(rows_of(spec, device)) == {"one": "ok", "half": "ok"}


def test_explain_goes_by_pythons_lines(device):
    case = rows_of(spec_with(plain="wrapper(x, tile)"), device, n=1000 if device == "emulator" else 1 << 24)["plain"][
        "case"
    ]
    explained = command("explain", "run", case)
    assert "kernels.py:14" in explained.stdout, explained.stderr


def test_a_configuration_that_is_out_of_resources_is_skipped(gpu):
    spec = """
        benchmark:
          source: kernels.py
          buffers: {a: {input: f16, shape: [128, 2048]}, c: {output: f32, shape: [128, 128]}}
          variants:
            torch: {python: "a.float() @ a.float().T"}
            fits: {python: "product[(1,)](c, a, 2048, 128, num_stages=2)"}
            deep: {python: "product[(1,)](c, a, 2048, 128, num_stages=12)"}
          reference: torch
    """
    rows = rows_of(spec, gpu)
    assert statuses(rows) == {"torch": "ok", "fits": "ok", "deep": "skipped"}
    assert "shared memory" in rows["deep"]["message"]
