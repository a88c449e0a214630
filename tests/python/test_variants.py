"""Python as a variant, a reference and a setup."""

import shutil
from pathlib import Path

import pytest
import warpsweep
from conftest import EXAMPLES, command, rows_of, statuses, write

ROW_SUMS = """
    __global__ void sums(float* y, const float* x, int cols, int first) {
      float sum = 0;
      for (int i = first; i < cols; ++i) sum += x[blockIdx.x * cols + i];
      y[blockIdx.x] = sum;
    }
"""


def spec_with(*variants, source="ops.py", more=""):
    lines = "".join(f"\n    {variant}" for variant in variants)
    return f"""
benchmark:
  source: {source}
  params: {{rows: 24, cols: 50}}
  buffers:
    x: {{input: f32, shape: [rows, cols]}}
    y: {{output: f32, size: rows}}
  variants:{lines}
  reference: right
{more}"""


@pytest.mark.parametrize(
    "reference",
    ['"x.astype(np.float64).sum(axis=1)", arrays: numpy', '"x.sum(-1) + torch.zeros(rows, device=x.device)"'],
)
def test_a_reference_checks_a_cuda_kernel(device, reference):
    write(sums_cu=ROW_SUMS)
    kernels = [
        f'{name}: {{call: "sums(y, x, cols, {i})", grid: rows, block: 1}}' for i, name in enumerate(["all", "short"])
    ]
    rows = rows_of(spec_with(f"right: {{python: {reference}}}", *kernels, source="sums.cu"), device)
    assert (rows["all"]["status"], rows["short"]["status"]) == ("ok", "wrong")
    assert ("right" in rows) == ("numpy" not in reference)


def test_the_example_runs_every_kind_of_variant(device):
    table = warpsweep.run(EXAMPLES / "softmax/softmax.yaml", device=device, rows=16, warps=[2, 8]).table
    assert list(table.variant) == ["kernel", "kernel", "launcher", "torch", "triton", "triton"]
    assert set(table.status) == {"ok"}
    assert list(table[table.variant == "triton"].block) == ["64", "256"]


def test_results_may_be_returned_or_written_and_each_fault_is_one_record(device):
    write(
        ops_py="""
        import os, torch
        def raises(x):
            return inner(x)
        def inner(x):
            raise ValueError("no good")
        def crashes(x):
            os.abort()
        """
    )
    rows = rows_of(
        spec_with(
            'right: {python: "x.sum(1)"}',
            'raises: {python: "raises(x)"}',
            'crashes: {python: "crashes(x)"}',
            'in_place: {python: "torch.sum(x, 1, out=y)"}',
            "statements:\n      prepare: ones = torch.ones(cols, device=x.device)\n"
            "      python: |\n        terms = x * ones  # cols // 2\n        y[:] = terms.sum(1)",
            'wider: {python: "x.double().sum(1, keepdim=True)"}',
            'columns: {python: "x.sum(0)"}',
            'nothing: {python: "print(end=str())"}',
            'two: {python: "x.sum(1), x.sum(1)"}',
        ),
        device,
    )
    faulty = ["raises", "crashes", "columns", "nothing", "two"]
    assert statuses(rows) == {name: "failed" if name in faulty else "ok" for name in rows}
    assert len(rows) == 9
    assert rows["raises"]["message"] == (
        'ValueError: no good; at ops.py:6 in inner, `raise ValueError("no good")`, '
        "called from ops.py:4 in raises, called from spec.yaml:10"
    )
    assert "crashed (Aborted)" in rows["crashes"]["message"]
    assert "the shape [50] for `y`" in rows["columns"]["message"]
    assert "no array, but NoneType" in rows["nothing"]["message"]
    assert "2 arrays, for `y`" in rows["two"]["message"]
    assert ("is torch.float64, so its time includes a copy" in rows["wider"]["warnings"]) == (device != "emulator")


@pytest.mark.parametrize(
    ("setup", "arrays"),
    [("x.copy_(torch.rand(rows, cols).round() + 2)", "torch"), ("np.random.randint(2, 4, (rows, cols))", "numpy")],
)
def test_a_setup_fills_the_inputs(device, setup, arrays):
    write(ops_py="")
    more = f'  setup: {{python: "{setup}", arrays: {arrays}}}'
    variants = ['right: {python: "x.sum(1)"}', 'needs_it: {python: "x.clamp(2, 3).sum(1)"}']
    assert statuses(rows_of(spec_with(*variants, more=more), device)) == {"right": "ok", "needs_it": "ok"}


@pytest.mark.parametrize(
    ("ops", "code", "message"),
    [
        ("def total(x): return x.sum(1)", "totl(x)", r"spec.yaml:9: unknown name `totl`; did you mean `total`"),
        ("", "x.sum(1) +", r"spec.yaml:9: SyntaxError"),
        ("def f(:", "x.sum(1)", r"ops.py:1: SyntaxError"),
        ("import no_such_library", "x.sum(1)", r"No module named 'no_such_library' in .*WARPSWEEP_PYTHON"),
    ],
)
def test_a_mistake_is_found_before_any_run(ops, code, message):
    write(ops_py=ops)
    with pytest.raises(warpsweep.Error, match=message):
        rows_of(spec_with(f'right: {{python: "{code}"}}'), "emulator")
    assert not Path("run").exists()


def test_a_buffer_whose_name_is_a_keyword_is_named():
    write(ops_py="")
    with pytest.raises(warpsweep.Error, match="`in` is a keyword of Python"):
        rows_of(spec_with('right: {python: "in.sum(1)"}').replace(" x:", " in:"), "emulator")


def test_a_run_keeps_its_modules_and_its_versions():
    Path("helpers").mkdir()
    Path("helpers/adding.py").write_text("\ufeffdef total(x):\r\n    return x.sum(1)\r\n")
    write(ops_py="from helpers.adding import total", spec_yaml=spec_with('right: {python: "total(x)"}'))
    assert command("check", "spec.yaml", "--device", "emulator", "--out", "run").returncode == 0
    shutil.rmtree("helpers")
    Path("ops.py").unlink()
    table = warpsweep.run("run").table
    assert list(table.status) == ["ok"]
    assert command("replay", "run", table.case[0]).stdout.startswith("ok")

    conditions = Path("run/sources/built_with.txt")
    conditions.write_text(conditions.read_text().replace("torch\t", "torch\t0."))
    with pytest.raises(warpsweep.Error, match=r"torch was `0\.[^`]*`, and is now"):
        warpsweep.run("run")


def test_only_a_spec_with_python_needs_an_interpreter():
    write(ops_py="", spec_yaml=spec_with('right: {python: "x.sum(1)"}'))
    refused = command("run", "spec.yaml", "--device", "emulator", WARPSWEEP_PYTHON="no-such-python")
    assert (refused.returncode, "WARPSWEEP_PYTHON is `no-such-python`" in refused.stderr) == (2, True)
    broken = command("run", "spec.yaml", "--device", "emulator", WARPSWEEP_PYTHON="false")
    assert (broken.returncode, "false did not start" in broken.stderr) == (2, True)
    write(
        sums_cu=ROW_SUMS,
        spec_yaml=spec_with('right: {call: "sums(y, x, cols, 0)", grid: rows, block: 1}', source="sums.cu"),
    )
    assert command("run", "spec.yaml", "--device", "emulator", WARPSWEEP_PYTHON="no-such-python").returncode == 0


def test_cupy_shares_the_buffers_and_a_wait_is_named(gpu):
    pytest.importorskip("cupy")
    write(ops_py="")
    variants = ['right: {python: "x.sum(1)"}', 'cupy: {python: "x.sum(axis=1)", arrays: cupy}']
    rows = rows_of(spec_with(*variants, 'waits: {python: "x.sum(1) + 0 * x[0, 0].item()"}'), gpu)
    assert statuses(rows) == {"right": "ok", "cupy": "ok", "waits": "ok"}
    assert ["no gate" in rows[name]["warnings"] for name in ("right", "cupy", "waits")] == [False, False, True]


def test_tf32_is_off_for_the_reference_and_does_not_outlast_a_case(gpu):
    write(
        ops_py="""
        import torch
        torch.backends.cuda.matmul.allow_tf32 = True
        def product(a, b, tf32):
            torch.backends.cuda.matmul.allow_tf32 = tf32
            return a @ b
        """
    )
    spec = """
        benchmark:
          source: ops.py
          buffers:
            a: {input: f32, shape: [512, 512]}
            b: {input: f32, shape: [512, 512]}
            c: {output: f32, shape: [512, 512]}
          variants:
            exact: {python: "product(a, b, False)"}
            as_imported: {python: "a @ b"}
            right: {python: "a @ b"}
          reference: right
    """
    assert statuses(rows_of(spec, gpu)) == {"exact": "ok", "as_imported": "wrong", "right": "ok"}
