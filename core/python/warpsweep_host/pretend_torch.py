"""Lets PyTorch code that is written for a GPU run with none: its tensors say that they are CUDA's, and are not."""

from __future__ import annotations

import contextlib
import os
import sys
from types import SimpleNamespace
from typing import Any

# Code may size a grid by this. Any other property of the GPU raises an AttributeError.
MULTIPROCESSORS = 132


def pretend_gpu(real_device: str, capability: int) -> None:
    """For the rest of the process. `real_device` is "cpu", or "meta" for tensors with no memory."""
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ["TORCHDYNAMO_DISABLE"] = "1"  # torch.compile then changes nothing.
    torch: Any = sys.modules.get("torch")
    if torch is None:
        return
    gpu = torch.device("cuda", 0)
    # PyTorch works most shapes out in Python, whose first use imports its compiler, for seconds. Its C++ knows the
    # common operations too.
    with contextlib.suppress(AttributeError):
        torch._meta_registrations._meta_lib_dont_use_me_use_register_meta._destroy()

    def real(value: Any) -> Any:
        is_gpu = isinstance(value, (str, torch.device)) and str(value).partition(":")[0] == "cuda"
        return real_device if is_gpu else value

    class OnPretendedGpu(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, function: Any, _types: Any, arguments: Any = (), keywords: Any = None) -> Any:
            attribute = getattr(getattr(function, "__self__", None), "__name__", "")
            if attribute in ("is_cuda", "device"):
                return True if attribute == "is_cuda" else gpu
            if function is torch.Tensor.cuda:
                return arguments[0].to(real_device)
            if function is not torch.device:
                arguments = [real(value) for value in arguments]
                keywords = {name: real(value) for name, value in (keywords or {}).items()}
            return function(*arguments, **keywords or {})

    OnPretendedGpu().__enter__()
    major, minor = divmod(capability, 10)
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "synchronize": None,
        "get_device_capability": (major, minor),
        "get_device_properties": SimpleNamespace(major=major, minor=minor, multi_processor_count=MULTIPROCESSORS),
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
    torch.cuda._exchange_device = torch.cuda._maybe_exchange_device = lambda _: 0  # For `with torch.cuda.device(...)`.
