"""Learns a problem's buffers, by making its inputs and calling the reference once."""

from __future__ import annotations

import copy
import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._adapter import Layout, Problem, is_array, is_module, items_in
from ._program import Error


def type_word(dtype: Any) -> str:
    """A type as a spec takes it, such as "bf16" for torch.bfloat16."""
    name = str(dtype).rpartition(".")[2]
    words = {"bool": "u8", "float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2"}
    return words.get(name) or name.replace("float", "f").replace("uint", "u").replace("int", "i")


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
    return value.detach().to("cuda" if is_for_gpu and sys.modules["torch"].cuda.is_available() else "cpu", copy=True)


def has_changed(before: Any, after: Any) -> bool:
    before = before.to(after.device) if hasattr(before, "detach") else before
    return bool(((before != after) & ((before == before) | (after == after))).any())


def describe(role: str, array: Any) -> ProbedBuffer:
    return ProbedBuffer(role, type_word(array.dtype), list(Layout.of(array).to_buffer(array).shape) or [1])


def probe(inputs: list[Any], reference: Callable[..., Any], keywords: dict[str, Any], is_for_gpu: bool) -> Probe:
    libraries = {type(value).__module__.partition(".")[0] for value in items_in(inputs) if is_array(value)}
    if libraries not in ({"torch"}, {"cupy"}) or any(map(is_array, items_in([x for x in inputs if not is_array(x)]))):
        raise Error("`inputs` must be a flat tuple with PyTorch's tensors or CuPy's arrays, and any plain values")
    copies = [working_copy(value, is_for_gpu) for value in inputs]
    arrays = [(given, used) for given, used in zip(inputs, copies) if is_array(given)]
    function: Any = reference
    if is_module(function):
        function = sys.modules["torch"].no_grad()(copy.deepcopy(function).to(arrays[0][1].device))
    value = function(*copies, **keywords)

    buffers = [describe("inout" if has_changed(given, used) else "input", given) for given, used in arrays]
    written = [used for (_, used), buffer in zip(arrays, buffers) if buffer.role == "inout"]
    results = list(filter(is_array, items_in(value)))
    buffers += [describe("output", array) for array in results if not any(array is used for used in written)]
    if isinstance(value, float):
        raise Error("the reference returns a plain number, which has no type to judge it by; return the tensor")
    if all(buffer.role == "input" for buffer in buffers):
        raise Error("the reference returns no array and changes no input, so there is nothing to check")
    arguments = [Layout.of(value) if is_array(value) else value for value in inputs]
    return Probe(Problem(arguments, [Layout.of(array) for array in results]), buffers, libraries.pop())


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
