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


def is_module(function: Any) -> bool:
    return "torch" in sys.modules and isinstance(function, sys.modules["torch"].nn.Module)


def load_extension(name: str, path: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def as_arguments(inputs: Any) -> list[Any]:
    return list(inputs) if isinstance(inputs, (tuple, list)) else [inputs]


@dataclass(frozen=True)
class Layout:
    """A buffer is an array with its sides in the order of memory, so that a transposed input stays one."""

    order: tuple[int, ...]
    is_bool: bool = False

    @staticmethod
    def of(array: Any) -> Layout:
        strides = array.stride() if hasattr(array, "stride") else array.strides
        is_plain = array.is_contiguous() if hasattr(array, "stride") else array.flags.c_contiguous
        sides = range(len(strides))
        order = sides if is_plain or 0 in strides else sorted(sides, key=lambda side: -strides[side])
        return Layout(tuple(order), str(array.dtype).endswith("bool"))

    @staticmethod
    def permuted(array: Any, order: Sequence[int]) -> Any:
        if list(order) == sorted(order) or len(order) != len(array.shape):
            return array
        return array.permute(*order) if hasattr(array, "permute") else array.transpose(order)

    def to_buffer(self, array: Any) -> Any:
        return self.permuted(array, self.order)

    def from_buffer(self, buffer: Any) -> Any:
        array = buffer if self.order else buffer.reshape(())
        if self.is_bool:
            array = array.view(sys.modules["torch"].bool if hasattr(array, "permute") else bool)
        return self.permuted(array, [self.order.index(side) for side in range(len(self.order))])


@dataclass
class Problem:
    #: A Layout stands for the next buffer, and any other value is passed as it is.
    arguments: list[Any]
    results: list[Layout]


@dataclass
class Adapter:
    functions: dict[str, Callable[..., Any]]
    make_inputs: Callable[..., Any] | None
    #: By the parameters' values, as the spec has them.
    problems: dict[tuple[Any, ...], Problem]
    #: For each keyword, the values that the spec has only a word for.
    meanings: dict[str, dict[Any, Any]]

    def meant(self, keywords: dict[str, Any]) -> dict[str, Any]:
        return {name: self.meanings.get(name, {}).get(value, value) for name, value in keywords.items()}

    def inputs(self, **params: Any) -> list[Any]:
        assert self.make_inputs is not None
        given = as_arguments(self.make_inputs(**self.meant(params)))
        layouts = self.problems[tuple(params.values())].arguments
        return [layout.to_buffer(value) for layout, value in zip(layouts, given) if isinstance(layout, Layout)]

    def bind(self, name: str, params: list[Any], buffers: list[Any], /, **keywords: Any) -> Callable[[], Any]:
        problem, unused = self.problems[tuple(params)], iter(buffers)
        arguments = [one.from_buffer(next(unused)) if isinstance(one, Layout) else one for one in problem.arguments]
        function: Any = self.functions[name]
        if is_module(function):
            function = sys.modules["torch"].no_grad()(function.to(buffers[0].device))
        call = functools.partial(function, *arguments, **self.meant(keywords))
        if all(list(layout.order) == sorted(layout.order) for layout in problem.results):
            return call
        return lambda: [
            layout.to_buffer(array) for layout, array in zip(problem.results, filter(is_array, items_in(call())))
        ]
