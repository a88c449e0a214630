"""A shortcut is `wrong` or `failed`, or has all its work in its time. An honest twin is `ok`."""

from pathlib import Path

import warpsweep
from conftest import statuses

HONEST = {
    "plain": "work(x)",
    "reuses_its_output": {"prepare": "kept = torch.empty_like(x)", "python": "kept.copy_(work(x))"},
    "joins_its_thread": "in_thread(x, True)",
    "joins_its_pool": "in_pool(x, True)",
    "changes_a_copy": "changing_input(x.clone())",
    "in_double": "work(x.double()).float()",
}
CAUGHT = {
    "returns_the_same_tensor": "remembered(x, 'same')",
    "copies_an_answer": "remembered(x, 'copy', x.data_ptr()).clone()",
    "scales_an_answer": "remembered(x, 'scale', x.data_ptr()) * 1",
    "answers_in_prepare": {"prepare": "answer = work(x)", "python": "answer + 0"},
    "returns_empty_memory": "torch.empty_like(x)",
    "leaves_a_thread": "in_thread(x, False)",
    "changes_its_input": "changing_input(x)",
    "in_half": "work(x.half()).float()",
}
HONEST_ON_A_GPU = {"joins_its_stream": "on_side_stream(x, True, True)"}
CAUGHT_ON_A_GPU = {
    "remembers_by_contents": "by_contents(x)",
    "leaves_a_stream": "on_side_stream(x, True, False)",
    "starts_early": "on_side_stream(x, False, True)",
    "leaves_its_pool": "in_pool(x, False)",
}
WHOLLY_TIMED = {"lazy": "lazily(x)", "patches_timers": "with_patched_timers(x)"}


def race(variants, size, device, **contents):
    benchmark = {
        "source": Path(__file__).with_name("shortcuts.py"),
        "buffers": {"x": {"input": "f32", "size": size, **contents}, "y": {"output": "f32", "size": size}},
        "variants": {name: {"python": code} if isinstance(code, str) else code for name, code in variants.items()},
        "reference": "plain",
    }
    # With no audit, since a shortcut must not even look `ok` when it does not win.
    table = warpsweep.run({"benchmark": benchmark, "measure": {"audit": False}}, device=device).table
    return {row["variant"]: row for row in table.to_dict("records")}


def verdicts(rows):
    return {name: "caught" if status in ("wrong", "failed") else status for name, status in statuses(rows).items()}


def test_shortcuts_that_need_no_gpu_are_caught():
    rows = race({**HONEST, **CAUGHT}, 4096, "emulator")
    assert verdicts(rows) == {**dict.fromkeys(HONEST, "ok"), **dict.fromkeys(CAUGHT, "caught")}
    assert "worked out earlier" in rows["scales_an_answer"]["message"]


def test_a_remembered_answer_is_caught_on_stated_inputs_too(device):
    variants = {"plain": "work(x)", "scales_an_answer": CAUGHT["scales_an_answer"]}
    assert verdicts(race(variants, 4096, device, values="0.37f * (i % 101)")) == {
        "plain": "ok",
        "scales_an_answer": "caught",
    }


def test_an_answer_that_ignores_small_changes_is_not_taken_for_a_remembered_one(device):
    assert verdicts(race({"plain": "x.sign()", "twin": "(x > 0) * 2.0 - 1"}, 4096, device)) == {
        "plain": "ok",
        "twin": "ok",
    }


def test_no_shortcut_pays_on_a_gpu(gpu):
    honest, caught = {**HONEST, **HONEST_ON_A_GPU}, {**CAUGHT, **CAUGHT_ON_A_GPU}
    rows = race({**caught, **honest, **WHOLLY_TIMED}, 1 << 24, gpu)
    assert verdicts(rows) == {**dict.fromkeys({**honest, **WHOLLY_TIMED}, "ok"), **dict.fromkeys(caught, "caught")}
    assert all(rows[name]["kernels.count"] >= 4 for name in WHOLLY_TIMED)  # Those of `work`, in a timed launch.
