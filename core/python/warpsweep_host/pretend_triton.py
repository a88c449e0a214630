"""A driver for Triton with no GPU. Triton compiles as usual, and its launches go to the emulator, or nowhere."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import json
import os
import struct
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from .failures import Refusal
from .pretend_torch import MULTIPROCESSORS

EMULATED_CAPABILITY = 90
# An H100's. A kernel that needs more is refused later, by the emulator or by the real driver.
PROPERTIES = {"max_shared_mem": 232448, "max_num_regs": 65536, "multiprocessor_count": MULTIPROCESSORS, "warpSize": 32}
REAL_FORMATS = {"fp32": "<f", "f32": "<f", "fp64": "<d", "fp16": "<e"}

# The addresses that EmulatedTriton::entry gives, for the variant that is running.
emulator_entry: list[int] | None = None
compilers: list[int] = []


def flattened(types: Any, values: Any) -> Iterator[tuple[str, Any]]:
    """The arguments that reach the kernel, each with Triton's name for its type."""
    if isinstance(types, tuple):
        for pair in zip(types, values):
            yield from flattened(*pair)
    elif types != "constexpr":
        yield types, values


def emulate(source: Any, metadata: Any, ptx: str, grid: tuple[int, ...], values: tuple[Any, ...]) -> None:
    """Writes the request that core/described/python/emulated_triton.cpp reads."""
    if emulator_entry is None or metadata.num_ctas > 1 or getattr(metadata, "global_scratch_size", 0) > 0:
        raise Refusal("the emulator cannot run this Triton kernel, which needs a GPU's services", "needs a GPU")
    storages: dict[int, dict[str, Any]] = {}
    arguments: list[dict[str, int]] = []
    for (name, types), given in zip(source.signature.items(), values):
        for kind, value in flattened(types, given):
            if kind.startswith("*") and hasattr(value := getattr(value, "base", value), "untyped_storage"):
                storage = value.untyped_storage()
                address, size = storage.data_ptr(), storage.nbytes()
                fields = {"address": address, "bytes": size, "name": name, "element_bytes": value.element_size()}
                storages.setdefault(address, fields)
                arguments.append({"storage": list(storages).index(address), "bits": value.data_ptr() - address})
            elif kind in REAL_FORMATS:
                arguments.append({"bits": int.from_bytes(struct.pack(REAL_FORMATS[kind], value), "little")})
            elif kind[0] in "iu":
                arguments.append({"bits": int(value) % 2**64})
            else:
                raise Refusal(f"the emulator cannot take Triton's argument of type {kind}", "needs a GPU")
    request = {
        "ptx": ptx,
        "name": metadata.name,
        "grid": grid,
        "threads": 32 * metadata.num_warps,
        "shared_bytes": metadata.shared,
        "storages": list(storages.values()),
        "arguments": arguments + [{"bits": 0}] * 2,  # Triton adds pointers to scratch, which this kernel lacks.
    }
    function, first_argument = emulator_entry
    launch = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_char_p)(function)
    if 0 not in grid and not launch(first_argument, json.dumps(request).encode()):
        raise Refusal("the launch failed")


def compile_in_fork(launch: Callable[[], None]) -> None:
    """So that an autotuner's configurations compile on all cores."""
    if len(compilers) >= len(os.sched_getaffinity(0)):
        os.waitpid(compilers.pop(0), 0)
    if process := os.fork():
        return compilers.append(process)
    with contextlib.suppress(BaseException):
        launch()
    os._exit(0)


def wait_for_compilers() -> None:
    while compilers:
        os.waitpid(compilers.pop(), 0)


class Driver:
    """What Triton asks of triton.runtime.driver.active."""

    def __init__(self, capability: int, is_emulated: bool) -> None:
        self.target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", capability, 32)
        self.is_emulated = is_emulated
        self.utils = SimpleNamespace(get_device_properties=lambda _: PROPERTIES)

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, _device: int) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return sys.modules["torch"].device("cuda", 0)

    def get_benchmarker(self) -> Callable[..., list[float]]:
        """Every configuration ties, so an autotuner takes its first."""

        def benchmark(launch: Callable[[], None], **_: Any) -> list[float]:
            if not self.is_emulated:
                compile_in_fork(launch)
            return [0.0] * 3

        return benchmark

    def load(self, kernel: Any) -> None:
        """Stands for CompiledKernel._init_handles."""

        def launch(*arguments: Any) -> None:
            # The grid's three sides and six handles come before the kernel's own arguments.
            if self.is_emulated:
                emulate(kernel.src, kernel.metadata, kernel.asm["ptx"], arguments[:3], arguments[9:])

        kernel.module = kernel.function = kernel.n_spills = 0
        kernel.n_regs = 32
        vars(kernel).update(_run=launch, run=launch)


def pretend_gpu(capability: int, is_emulated: bool) -> None:
    """For the rest of the process."""
    triton: Any = sys.modules.get("triton")
    if triton is None:
        return
    driver = Driver(capability, is_emulated)
    triton.runtime.driver.set_active(driver)
    triton.compiler.CompiledKernel._init_handles = lambda kernel: driver.load(kernel)
    # These times must not reach the autotuner's cache on disk.
    triton.runtime.Autotuner.check_disk_cache = lambda _self, _key, _configs, benchmark: benchmark()
