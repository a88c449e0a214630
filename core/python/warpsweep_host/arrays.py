"""The runner's buffers as PyTorch's, CuPy's or NumPy's arrays, and other arrays into those buffers."""

from __future__ import annotations

import ctypes
import importlib
import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from .failures import Refusal

# The libraries agree on these names. NumPy and CuPy get the last three from ml_dtypes.
TYPE_NAMES = {
    **{
        f"{letter}{bits}": f"{word}{bits}" for letter, word in (("u", "uint"), ("i", "int")) for bits in (8, 16, 32, 64)
    },
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
}


@dataclass
class Buffer:
    name: str
    role: str
    type: str
    shape: list[int]
    address: int = 0

    @property
    def size(self) -> int:
        """In bytes."""
        return math.prod(self.shape) * (1 if self.type.startswith("e") else int(self.type.lstrip("bfiu")) // 8)

    def holds(self, address: int | None) -> bool:
        return address is not None and 0 <= address - self.address < self.size

    def raw_bytes(self, is_on_gpu: bool) -> Any:
        if not is_on_gpu:
            return (ctypes.c_char * self.size).from_address(self.address)
        interface = {"shape": (self.size,), "typestr": "|u1", "data": (self.address, False), "version": 2}
        return SimpleNamespace(__cuda_array_interface__=interface)


class Torch:
    def __init__(self, is_on_gpu: bool) -> None:
        self.torch = importlib.import_module("torch")
        self.is_on_gpu = is_on_gpu

    def dtype_of(self, buffer: Buffer) -> Any:
        return getattr(self.torch, TYPE_NAMES[buffer.type])

    def view(self, buffer: Buffer) -> Any:
        torch, raw = self.torch, buffer.raw_bytes(self.is_on_gpu)
        if buffer.size == 0:
            return torch.empty(buffer.shape, dtype=self.dtype_of(buffer), device="cuda" if self.is_on_gpu else "cpu")
        flat = torch.as_tensor(raw, device="cuda") if self.is_on_gpu else torch.frombuffer(raw, dtype=torch.uint8)
        return flat.view(self.dtype_of(buffer)).view(buffer.shape)

    def adopt(self, array: Any) -> Any:
        """Any library's array as a tensor, with no copy where that can be."""
        if isinstance(array, self.torch.Tensor):
            return array
        if hasattr(array, "__cuda_array_interface__"):
            return self.torch.from_dlpack(array)
        copy = importlib.import_module("numpy").array(array, order="C")
        return self.torch.from_numpy(copy.astype("float32") if "ml_dtypes" in str(copy.dtype.type) else copy)

    def address_of(self, array: Any) -> int | None:
        """None for what may not hold its numbers yet, as a subclass may not."""
        is_plain = type(array) is self.torch.Tensor and array.layout == self.torch.strided and not array.is_neg()
        return array.data_ptr() if is_plain else None

    def difference(self, array: Any, buffer: Buffer) -> str:
        """Why the array's bytes are not those that the buffer must get. Empty if they are."""
        if self.address_of(array) is None:
            return "is no plain tensor"
        if not array.is_cuda:
            return "lies on the CPU"
        if array.dtype != self.dtype_of(buffer) and (array.dtype != self.torch.bool or buffer.type != "u8"):
            return f"is {array.dtype}"
        return "" if array.is_contiguous() else "is not contiguous"

    def copy(self, view: Any, array: Any) -> None:
        with self.torch.no_grad():
            view.view(array.shape).copy_(array)


class NumPy:
    """Also serves for CuPy, which has the same functions."""

    def __init__(self, is_on_gpu: bool) -> None:
        self.module = importlib.import_module("cupy" if is_on_gpu else "numpy")
        self.is_on_gpu = is_on_gpu

    def dtype_of(self, buffer: Buffer) -> Any:
        name = TYPE_NAMES[buffer.type]
        return getattr(self.module, name, None) or getattr(importlib.import_module("ml_dtypes"), name)

    def view(self, buffer: Buffer) -> Any:
        raw = buffer.raw_bytes(self.is_on_gpu)
        flat = self.module.asarray(raw) if self.is_on_gpu else self.module.frombuffer(raw, "uint8")
        return flat.view(self.dtype_of(buffer)).reshape(buffer.shape)

    def adopt(self, array: Any) -> Any:
        if hasattr(array, "detach") and not self.is_on_gpu:
            array = array.detach().cpu().double() if array.is_floating_point() else array.cpu()
        return self.module.asarray(array)

    def address_of(self, array: Any) -> int | None:
        return int(array.data.ptr if self.is_on_gpu else array.ctypes.data)

    def difference(self, array: Any, buffer: Buffer) -> str:
        if array.dtype != self.dtype_of(buffer) and (array.dtype != bool or buffer.type != "u8"):
            return f"is {array.dtype}"
        return "" if array.flags.c_contiguous else "is not contiguous"

    def copy(self, view: Any, array: Any) -> None:
        view.reshape(array.shape)[...] = array


def library_named(name: str, is_on_gpu: bool) -> Torch | NumPy:
    return Torch(is_on_gpu) if name == "torch" else NumPy(is_on_gpu)


def is_array(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype")


def require_shape(array: Any, buffer: Buffer) -> None:
    """Sides may be merged or split, but an array with as many sides as its buffer must have the same ones."""
    given, wanted = ([side for side in shape if side != 1] for shape in (array.shape, buffer.shape))
    if math.prod(given) != math.prod(wanted) or (len(given) == len(wanted) and given != wanted):
        raise Refusal(f"it gives the shape {list(array.shape)} for `{buffer.name}`, whose shape is {buffer.shape}")
