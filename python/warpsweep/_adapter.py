"""Calls the functions of `bench` on the runner's buffers. It is pickled whole, so a run needs no warpsweep package."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


def is_array(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and hasattr(value, "device")


def items_in(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return items_in(list(value.values()))
    return [item for part in value for item in items_in(part)] if isinstance(value, (tuple, list)) else [value]


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same tuples, lists and dicts, with each item changed, in the order of `items_in`."""
    if isinstance(value, dict):
        return {key: mapped(part, change) for key, part in value.items()}
    if isinstance(value, (tuple, list)):
        return getattr(value, "_make", type(value))([mapped(part, change) for part in value])
    return change(value)


def is_result(value: Any) -> bool:
    return is_array(value) or isinstance(value, (int, float))


def is_module(function: Any) -> bool:
    return "torch" in sys.modules and isinstance(function, sys.modules["torch"].nn.Module)


def load_extension(name: str, path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass(frozen=True)
class Layout:
    """A buffer is an array with its sides in the order of memory, so that a transposed input stays one."""

    order: tuple[int, ...]
    dtype: str
    requires_grad: bool = False
    #: Whether the array is only memory to write in, as torch.empty's is.
    is_blank: bool = False

    @staticmethod
    def of(array: Any, is_blank: bool = False) -> Layout:
        if not is_array(array):
            return Layout((), type(array).__name__)
        strides = array.stride() if hasattr(array, "stride") else array.strides
        is_plain = array.is_contiguous() if hasattr(array, "stride") else array.flags.c_contiguous
        sides = range(len(strides))
        order = sides if is_plain or 0 in strides else sorted(sides, key=lambda side: -strides[side])
        return Layout(tuple(order), str(array.dtype), getattr(array, "requires_grad", False), is_blank)

    @staticmethod
    def permuted(array: Any, order: Sequence[int]) -> Any:
        if list(order) == sorted(order) or len(order) != len(array.shape):
            return array
        return array.permute(*order) if hasattr(array, "permute") else array.transpose(order)

    def to_buffer(self, array: Any) -> Any:
        array = self.permuted(array.detach() if self.requires_grad else array, self.order)
        return sys.modules["torch"].view_as_real(array) if self.dtype.startswith("torch.complex") else array

    def from_buffer(self, buffer: Any) -> Any:
        array = sys.modules["torch"].view_as_complex(buffer) if self.dtype.startswith("torch.complex") else buffer
        array = array if self.order else array.reshape(())
        if self.dtype.endswith("bool"):
            array = array.view(sys.modules["torch"].bool if hasattr(array, "permute") else bool)
        array = self.permuted(array, [self.order.index(side) for side in range(len(self.order))])
        return array.detach().requires_grad_() if self.requires_grad else array


@dataclass
class Problem:
    #: The positional arguments and the keywords. A Layout stands for the next buffer.
    arguments: tuple[list[Any], dict[str, Any]]
    results: list[Layout]
    #: For each result, the bytes of a real that the default tolerance takes it to have, or else 0.
    precisions: list[int]


@dataclass
class Adapter:
    functions: dict[str, Callable[..., Any]]
    make_inputs: Callable[..., Any] | None
    #: By the parameters' values, as the spec has them.
    problems: dict[tuple[Any, ...], Problem]
    #: For each keyword, the values that the spec has only a word for.
    meanings: dict[str, dict[Any, Any]]
    has_tolerance: bool

    def meant(self, keywords: dict[str, Any]) -> dict[str, Any]:
        return {name: self.meanings.get(name, {}).get(value, value) for name, value in keywords.items()}

    def inputs(self, **params: Any) -> list[Any]:
        assert self.make_inputs is not None
        given = filter(is_array, items_in(self.make_inputs(**self.meant(params))))
        layouts = [one for one in items_in(self.problems[tuple(params.values())].arguments) if isinstance(one, Layout)]
        return [layout.to_buffer(array) for layout, array in zip(layouts, given) if not layout.is_blank]

    def results_in(self, value: Any, problem: Problem) -> list[Any]:
        given = list(filter(is_result, items_in(value)))
        if len(given) != len(problem.results):
            given = list(filter(is_array, given))
        if len(given) != len(problem.results):
            return given
        for one, precision in zip(given, problem.precisions):
            if is_array(one) and one.dtype.itemsize < precision and not self.has_tolerance:
                raise TypeError(
                    f"it returns {one.dtype}, where the reference returns reals of {8 * precision} bits; "
                    "if that is meant, have the reference round its result to that type"
                )
        return [layout.to_buffer(one) for layout, one in zip(problem.results, given)]

    def bind(self, name: str, params: list[Any], buffers: list[Any], /, **keywords: Any) -> Callable[[], Any]:
        problem = self.problems[tuple(params)]
        function: Any = self.functions[name]
        if is_module(function):
            function = sys.modules["torch"].no_grad()(function.to(buffers[0].device))

        def with_arguments() -> Callable[[], Any]:
            unused = iter(buffers)
            positional, named = mapped(
                problem.arguments, lambda one: one.from_buffer(next(unused)) if isinstance(one, Layout) else one
            )
            return functools.partial(function, *positional, **{**named, **self.meant(keywords)})

        # Gradients would add up in a tensor that several launches share.
        has_gradients = any(getattr(one, "requires_grad", False) for one in items_in(problem.arguments))
        call: Callable[[], Any] = (lambda: with_arguments()()) if has_gradients else with_arguments()
        return lambda: self.results_in(call(), problem)
