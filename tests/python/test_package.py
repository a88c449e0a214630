"""`run`, `bench` and `open`."""

import linecache
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import torch
import warpsweep
from conftest import EXAMPLES, write


def verdicts(run):
    return {variant: set(rows.status) for variant, rows in run.table.groupby("variant")}


def test_a_stored_run_gives_its_table_its_winner_and_its_page():
    run = warpsweep.open(EXAMPLES / "transpose")
    winner = run.best(rows=10000)
    assert (winner.variant, winner.time) == ("tuned", run.table.set_index("case").time[winner.case])
    assert len(run.table) == 17
    assert "best: tuned" in str(run)
    assert run._repr_html_().startswith('<iframe srcdoc="&lt;!')
    assert run.best("cublas").time > winner.time
    unswept = run.best(rows=5000)
    assert (unswept.variant, unswept.params["rows"], unswept.time, unswept.audited) == ("tuned", 5000, None, False)
    with pytest.raises(warpsweep.Error, match="dtype=f64 .* was not swept, and no swept problem's kernel suits it"):
        run.best(dtype="f64")
    assert run.best(dtype=torch.float32).variant == "tuned"
    with pytest.raises(warpsweep.Error, match="nowhere"):
        warpsweep.open("nowhere")


def test_a_dict_is_a_spec_and_keywords_act_as_set(capsys):
    spec = {"benchmark": "transpose", "sweep": {"variant": "tiled", "cols": 64}}
    run = warpsweep.run(spec, device="emulator", rows=range(32, 65, 32), measure={"audit": False})
    assert list(run.table["params.rows"]) == [32, 64]
    assert run.table.audit.isna().all()
    assert "[2/2] ok" in capsys.readouterr().err
    assert os.listdir(".") == ["results"]
    with pytest.raises(warpsweep.Error, match="no winner: the run is the emulator's"):
        run.best()
    with pytest.raises(warpsweep.Error, match=r"^--set rws=1: unknown axis `rws`; did you mean `rows`\?$"):
        warpsweep.run(spec, device="emulator", rws=1)


def test_ctrl_c_stops_a_run_that_can_then_go_on():
    write(
        ops_py="""
        import os, time
        def twice(x, step):
            while step == 2 and not os.path.exists("go on"):
                open("waiting", "w").close()
                time.sleep(0.05)
            return 2 * x
        """
    )
    benchmark = {
        "source": "ops.py",
        "knobs": {"step": 1},
        "buffers": {"x": {"input": "f32", "size": 64}, "y": {"output": "f32", "size": 64}},
        "variants": {"slow": {"python": "twice(x, step)"}, "plain": {"python": "x + x", "arrays": "numpy"}},
    }

    def interrupt():
        while not Path("waiting").exists():
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(warpsweep.Interrupted) as stopped:
        warpsweep.run({"benchmark": benchmark, "sweep": {"step": [1, 2, 3]}}, device="emulator")
    signal.signal(signal.SIGINT, previous)
    assert list(stopped.value.run.table["knobs.step"]) == [1]
    Path("go on").touch()
    assert list(stopped.value.run.resume().table["knobs.step"]) == [1, 2, 3]


def defined_in_a_cell(text):
    """As a notebook defines things: in `__main__`, from a file that exists only in linecache."""
    path, names = "/nowhere/cell-1.py", {"__name__": "__main__"}
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    exec(compile(text, path, "exec"), names)
    return names


CELL = """
import torch, triton, triton.language as tl

@triton.jit
def squared(v):
    return v * v

@triton.jit
def kernel(y, x, w, cols, eps, BLOCK: tl.constexpr):
    i, start = tl.arange(0, BLOCK), tl.program_id(0) * cols
    v = tl.load(x + start + i, mask=i < cols, other=0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(squared(v)) / cols + eps)
    tl.store(y + start + i, v * scale * tl.load(w + i, mask=i < cols), mask=i < cols)

def mine(x, shape, w, eps, BLOCK, warps):
    y = torch.empty_like(x)
    kernel[(x.shape[0],)](y, x, w, x.shape[1], eps, BLOCK, num_warps=warps)
    return y

def make_tensors(rows, dtype):
    return torch.randn(2 * rows + 1, 100, dtype=dtype), (100,), torch.rand(100, dtype=dtype), 1e-5
"""


def test_bench_takes_a_notebooks_functions_and_gives_each_its_knobs(device):
    cell = defined_in_a_cell(CELL)
    run = warpsweep.bench(
        {"torch": torch.nn.functional.rms_norm, "mine": cell["mine"]},
        inputs=cell["make_tensors"],
        reference="torch",
        sweep={"rows": [2, 5], "dtype": [torch.float32, torch.bfloat16], "BLOCK": [64, 128], "warps": 2},
        device=device,
    )
    table = run.table.fillna({"knobs.BLOCK": 0})
    assert len(table) == 12
    assert set(zip(table["knobs.BLOCK"], table.status)) == {(0, "ok"), (64, "wrong"), (128, "ok")}
    if device != "emulator":
        assert run.best(rows=5, dtype="bf16").knobs in ({}, {"BLOCK": 128, "warps": 2})


def test_bench_takes_given_tensors_in_any_layout_and_changes_in_place(device):
    def update(total, b, mask, step):
        assert b.stride() == (1, 8) and mask.dtype == torch.bool and step.shape == ()
        total += torch.where(mask, b, 0) * step
        return b.argmax(0), b.T.cos().T

    def forgets(total, b, mask, step):
        return b.argmax(0), b.cos()

    inputs = torch.randn(8, 6), torch.randn(6, 8).T, torch.rand(8, 6) > 0.5, torch.tensor(0.5)
    first = inputs[0].clone()
    run = warpsweep.bench({"update": update, "forgets": forgets}, inputs, device=device)
    assert verdicts(run) == {"update": {"ok"}, "forgets": {"wrong"}}
    assert "includes a copy" not in run.table.warnings[0]
    assert torch.equal(inputs[0], first)


def test_bench_takes_a_compiled_function_and_values_of_any_kind(device):
    def gelu(x, approximate):
        return torch.nn.functional.gelu(x, approximate=approximate or "none")

    functions = {"eager": torch.nn.functional.gelu, "compiled": torch.compile(gelu)}
    run = warpsweep.bench(functions, torch.randn(4096), sweep={"approximate": [None, "tanh"]}, device=device)
    assert list(run.table.status) == ["ok", "ok", "wrong"]


def test_benchs_where_may_name_a_keyword_that_the_spec_reserves(device):
    def total(x, BLOCK):
        return x[:BLOCK].sum()

    sweep = {"N": [100], "BLOCK": [64, 128]}
    run = warpsweep.bench([torch.sum, total], lambda N: torch.randn(N), sweep=sweep, where="BLOCK >= N", device=device)
    assert list(run.table.status) == ["ok", "ok"]


def test_bench_takes_nested_inputs_and_varies_them_though_they_seed_themselves(device):
    def generate_input(size, seed):
        generator = torch.Generator().manual_seed(seed)
        keys = torch.randint(0, 100, (size,), generator=generator)
        return keys, {"weights": torch.randn(size, generator=generator)}, torch.empty(size), torch.empty(4)

    def right(data):
        keys, named, out, _ = data
        return out.copy_(keys * named["weights"])

    def uses_workspace(data):
        data[3].zero_()
        return right(data)

    def adds(data):
        return data[2].add_(data[0] * data[1]["weights"])

    def keeps_keys(data, kept=[]):  # noqa: B006
        kept.append(kept[0] if kept else data[0].clone())
        return data[2].copy_(kept[0] * data[1]["weights"])

    functions = [right, uses_workspace, adds, keeps_keys]
    keys = {"sweep": {"size": 512, "seed": 42}, "measure": {"audit": "all"}}
    run = warpsweep.bench(functions, generate_input, device=device, **keys)
    assert verdicts(run) == {"right": {"ok"}, "uses_workspace": {"ok"}, "adds": {"wrong"}, "keeps_keys": {"wrong"}}


def test_bench_checks_plain_numbers_gradients_and_complex_results(device):
    def step(x, turn, scale=1, **_):
        loss = (x * x).sum()
        loss.backward()
        return x.grad, turn * turn, scale * loss.item()

    functions = {"Step (v2)": step, "halved": lambda x, turn, **_: step(x, turn, 0.5)}
    inputs = {"x": torch.randn(64, requires_grad=True), "turn": torch.randn(8, dtype=torch.complex64)}
    run = warpsweep.bench(functions, inputs, reference=step, sweep={"tile": 4}, device=device)
    assert verdicts(run) == {"Step_v2": {"ok"}, "halved": {"wrong"}}


def test_bench_takes_a_more_exact_reference_and_a_tolerance_for_integers(device):
    a = torch.randn(32, 32)
    run = warpsweep.bench({"plain": lambda a: a @ a}, a, lambda a: a.double() @ a.double(), device=device)
    assert verdicts(run) == {"reference": {"ok"}, "plain": {"ok"}}
    run = warpsweep.bench({"wide": lambda a: a.float() @ a.float(), "half": lambda a: a @ a}, a.half(), device=device)
    assert "have the reference round its result" in run.table.message[1]
    functions = {"down": lambda a: a.floor().int(), "up": lambda a: a.ceil().int(), "far": lambda a: a.int() + 2}
    run = warpsweep.bench(functions, 100 * a, tolerance={"atol": 1}, device=device)
    assert verdicts(run) == {"down": {"ok"}, "up": {"ok"}, "far": {"wrong"}}


def test_bench_names_what_it_cannot_take():
    x, lock = torch.randn(8), threading.Lock()
    with pytest.raises(warpsweep.Error, match="`sweep` has `tile`, and no function takes"):
        warpsweep.bench({"sin": torch.sin}, (x,), sweep={"tile": [1]}, device="emulator")
    with pytest.raises(warpsweep.Error, match="cannot be passed to a worker"):
        warpsweep.bench({"locks": lambda x: (lock, x.sin())}, (x,), device="emulator")
    with pytest.raises(warpsweep.Error, match="nothing to check"):
        warpsweep.bench({"idle": lambda x: None}, (x,), device="emulator")


def test_the_kernelbench_example_runs():
    result = subprocess.run([sys.executable, EXAMPLES / "kernelbench/race.py", "8"], capture_output=True, text=True)
    assert "4 cases: 4 ok" in result.stdout, result.stderr
