"""Matches the value of a variant's expression to the buffers that are checked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .arrays import Buffer, NumPy, Torch, is_array, require_shape
from .failures import Refusal


def items_in(value: Any) -> list[Any]:
    return [item for part in value for item in items_in(part)] if isinstance(value, (tuple, list)) else [value]


def pair_with_buffers(
    value: Any, library: Torch | NumPy, buffers: list[Buffer], named: list[str]
) -> list[tuple[Any, Buffer]]:
    """Each array of the value with its buffer, but for those that lie in a result already.

    `named` are the names that the code was given. It can have written only those buffers in place.
    """
    results = [buffer for buffer in buffers if buffer.role in ("output", "inout")]
    unwritten = [buffer for buffer in results if buffer.name not in named]
    if isinstance(value, Mapping):
        by_name = [value[buffer.name] for buffer in results if buffer.name in value]
        value = by_name or list(value.values())
    items = items_in(value)
    numbers = [item for item in items if is_array(item) or isinstance(item, (int, float))]
    # A plain number may be a launcher's status, or a size beside the arrays.
    arrays = [library.adopt(item) for item in (numbers if len(numbers) == len(unwritten) else filter(is_array, items))]

    for buffer in list(results):
        others = [array for array in arrays if not buffer.holds(library.address_of(array))]
        if len(others) < len(arrays):
            arrays = others
            results.remove(buffer)
    outputs = [buffer for buffer in results if buffer.role == "output"]
    for wanted in (results, outputs, unwritten, [buffer for buffer in outputs if buffer in unwritten]):
        if len(wanted) == len(arrays):
            for array, buffer in zip(arrays, wanted):
                require_shape(array, buffer)
            return list(zip(arrays, wanted))
    given = f"{len(arrays)} array{'s' * (len(arrays) > 1)}" if arrays else f"no array, but {type(value).__name__}"
    names = ", ".join(f"`{buffer.name}`" for buffer in results) or "no other buffer"
    raise Refusal(f"it gives {given}, for {names}; return one array for each in order, or write the buffers in place")
