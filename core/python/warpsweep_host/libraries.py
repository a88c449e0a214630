"""The state of PyTorch, CuPy and Triton that a variant runs under. Each is touched only if it has been imported."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

# The Triton kernels that have been launched since this was last cleared, by their ids.
launched_kernels: dict[int, Any] = {}


def start_gpu(ordinal: int) -> None:
    """A new worker is idle while the first builds run, so Triton compiles its driver's module now."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        torch.cuda.set_device(ordinal)
        with contextlib.suppress(Exception):
            sys.modules["triton"].runtime.driver.active.get_current_target()


def use_stream(stream: int) -> None:
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        torch.cuda.set_stream(torch.cuda.ExternalStream(stream))
    if cupy := sys.modules.get("cupy"):
        cupy.cuda.ExternalStream(stream).use()


def free_cached_memory() -> None:
    """The worker would take what an allocator keeps for a leak."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def allow_tf32(in_products: bool, in_convolutions: bool) -> None:
    if torch := sys.modules.get("torch"):
        torch.backends.cuda.matmul.allow_tf32 = in_products
        torch.backends.cudnn.allow_tf32 = in_convolutions


def is_tf32_allowed() -> tuple[bool, bool]:
    if not (torch := sys.modules.get("torch")):
        return False, False
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    # Since PyTorch 2.9, reading the older flags raises once the newer ones have been set.
    if hasattr(cudnn, "conv"):
        return matmul.fp32_precision == "tf32", cudnn.conv.fp32_precision == "tf32"
    return matmul.allow_tf32, cudnn.allow_tf32


@contextlib.contextmanager
def keeping_precision() -> Iterator[None]:
    """One variant's choice of TF32 must not become the next one's."""
    allowed = is_tf32_allowed()
    try:
        yield
    finally:
        allow_tf32(*allowed)


def watch_triton() -> None:
    """Has each launch of a Triton kernel noted in `launched_kernels`."""
    compiler = sys.modules.get("triton.compiler")
    if compiler is None or hasattr(compiler.CompiledKernel, "is_watched"):
        return
    launch_metadata = compiler.CompiledKernel.launch_metadata

    def note_launch(kernel: Any, *arguments: Any) -> Any:
        launched_kernels[id(kernel)] = kernel
        return launch_metadata(kernel, *arguments)

    compiler.CompiledKernel.launch_metadata = note_launch
    compiler.CompiledKernel.is_watched = True


def ptx_of_launched_kernels() -> dict[str, str]:
    """By name. The text is empty where two builds share a name, since an audit replaces kernels by name."""
    texts: dict[str, str] = {}
    for kernel in launched_kernels.values():
        texts[kernel.name] = "" if kernel.name in texts else kernel.asm["ptx"]
    return texts
