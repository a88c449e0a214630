"""Learns a problem's buffers, by making its inputs and calling the reference once."""

from __future__ import annotations

import copy
import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._adapter import Layout, Problem, is_array, is_module, is_result, items_in, mapped
from ._program import Error
from ._words import type_word


@dataclass
class ProbedBuffer:
    role: str
    type: str
    shape: list[int]


@dataclass
class Probe:
    problem: Problem
    buffers: list[ProbedBuffer]  # The inputs, and then the outputs.
    library: str


def working_copy(value: Any, is_for_gpu: bool) -> Any:
    if not is_array(value):
        return value
    if not hasattr(value, "detach"):
        return value.copy(order="K")
    device = "cuda" if is_for_gpu and sys.modules["torch"].cuda.is_available() else "cpu"
    return value.detach().to(device, copy=True).requires_grad_(value.requires_grad)


def has_changed(before: Any, after: Any) -> bool:
    before = before.to(after.device) if hasattr(before, "detach") else before
    return bool(((before != after) & ((before == before) | (after == after))).any())


def describe(role: str, array: Any) -> ProbedBuffer:
    return ProbedBuffer(role, type_word(array.dtype), list(Layout.of(array).to_buffer(array).shape) or [1])


def describe_result(value: Any, widest_real: str) -> ProbedBuffer:
    """A plain float has no precision of its own, and doubles from narrower inputs only make a reference exact."""
    if not is_array(value):
        return ProbedBuffer("output", widest_real if isinstance(value, float) else "i64", [1])
    buffer = describe("output", value)
    if buffer.type == "f64":
        buffer.type = widest_real
    return buffer


def is_filler(array: Any) -> bool:
    """Whether a tensor holds only what PyTorch's deterministic mode fills new memory with."""
    if not hasattr(array, "detach") or array.numel() == 0 or str(array.dtype).endswith("bool"):
        return False
    is_real = array.is_floating_point() or array.is_complex()
    return bool((array != array if is_real else array == sys.modules["torch"].iinfo(array.dtype).max).all())


def make_inputs(make: Callable[[], Any]) -> tuple[Any, list[bool]]:
    """The inputs, and for each of their arrays whether it came from torch.empty."""
    if not (torch := sys.modules.get("torch")):
        return make(), []
    mode = torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled()
    torch._C._set_deterministic_algorithms(True, warn_only=True)  # The public function imports PyTorch's compiler.
    try:
        filled = make()
    finally:
        torch._C._set_deterministic_algorithms(mode[0], warn_only=mode[1])
    are_fillers = [is_filler(array) for array in items_in(filled) if is_array(array)]
    if not any(are_fillers):
        return filled, []
    plain = filter(is_array, items_in(make()))
    return filled, [was_filler and not is_filler(array) for was_filler, array in zip(are_fillers, plain)]


def signature_of(function: Any) -> inspect.Signature | None:
    """None for a function that has no signature, as many of PyTorch's have none."""
    try:
        return inspect.signature(function.forward if is_module(function) else function)
    except (TypeError, ValueError):
        return None


def as_arguments(inputs: Any, reference: Any) -> tuple[list[Any], dict[str, Any]]:
    """A tuple or a dict is spread, unless the reference cannot take it so."""
    spread = (
        ([], inputs) if isinstance(inputs, dict) else (list(inputs), {}) if isinstance(inputs, (tuple, list)) else None
    )
    try:
        if spread and (signature := signature_of(reference)):
            signature.bind_partial(*spread[0], **spread[1])
    except TypeError:
        spread = None
    return spread or ([inputs], {})


def probe(
    arguments: Any, are_blank: list[bool], reference: Callable[..., Any], keywords: dict[str, Any], is_for_gpu: bool
) -> Probe:
    given = list(filter(is_array, items_in(arguments)))
    libraries = {type(array).__module__.partition(".")[0] for array in given}
    if libraries not in ({"torch"}, {"cupy"}):
        raise Error("`inputs` must hold PyTorch's tensors or CuPy's arrays, and any plain values")
    copies = mapped(arguments, lambda value: working_copy(value, is_for_gpu))
    used = list(filter(is_array, items_in(copies)))
    function: Any = reference
    if is_module(function):
        function = sys.modules["torch"].no_grad()(copy.deepcopy(function).to(used[0].device))
    value = function(*copies[0], **{**copies[1], **keywords})

    are_blank = are_blank or [False] * len(given)
    roles = {(False, False): "input", (False, True): "inout", (True, False): "scratch", (True, True): "output"}
    buffers = [describe(roles[blank, has_changed(old, new)], old) for old, new, blank in zip(given, used, are_blank)]
    written = [array for array, buffer in zip(used, buffers) if buffer.role in ("inout", "output")]
    widths = {"f64": 8, "f32": 4, "bf16": 2, "f16": 2}
    widest_real = max((one.type for one in buffers if one.type in widths), key=widths.__getitem__, default="f64")
    results = list(filter(is_result, items_in(value)))
    described = [describe_result(one, widest_real) for one in results]
    buffers += [buffer for one, buffer in zip(results, described) if not any(one is array for array in written)]
    if not written and not results:
        raise Error("the reference returns no array and changes no input, so there is nothing to check")
    blanks = iter(are_blank)
    layouts = mapped(arguments, lambda value: Layout.of(value, next(blanks)) if is_array(value) else value)
    problem = Problem(layouts, list(map(Layout.of, results)), [widths.get(one.type, 0) for one in described])
    return Probe(problem, buffers, libraries.pop())


def save_arrays(arrays: dict[str, Any], path: str) -> None:
    """In the order of their memory, as safetensors."""
    ordered = {name: Layout.of(array).to_buffer(array) for name, array in arrays.items()}
    if all(hasattr(array, "detach") for array in ordered.values()):
        plain = {name: array.detach().to("cpu", copy=True).contiguous() for name, array in ordered.items()}
        plain = {name: one.byte() if type_word(one.dtype) == "u8" else one for name, one in plain.items()}
        importlib.import_module("safetensors.torch").save_file(plain, path)
    else:
        plain = {name: array.get(order="C") for name, array in ordered.items()}
        plain = {name: one.view("uint8") if one.dtype == bool else one for name, one in plain.items()}
        importlib.import_module("safetensors.numpy").save_file(plain, path)


def free_cached_memory() -> None:
    """The workers need the GPU's memory more than this process does."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()
