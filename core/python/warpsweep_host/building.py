"""Checks a variant with no GPU, and compiles its Triton kernels into Triton's cache, where a worker then finds them."""

from __future__ import annotations

import importlib
import os
from typing import Any

from . import pretend_torch, pretend_triton
from .arrays import Buffer, Torch, library_named
from .failures import Refusal, describe, is_of_kind
from .sources import Source
from .statements import Code


def start_triton() -> None:
    """Does once what each fork's first compilation would do: Triton hashes its own large library."""
    for name in ("triton.runtime.cache", "triton.compiler.compiler"):
        if triton_key := getattr(importlib.import_module(name), "triton_key", None):
            triton_key()
    importlib.import_module("triton.compiler.code_generator")


def compile_kernels(code: Code, namespace: dict[str, Any], request: dict[str, Any]) -> None:
    """Runs the code on tensors that have a shape and no memory."""
    library = Torch(is_on_gpu=False)
    for buffer in (Buffer(**fields) for fields in request["buffers"]):
        if buffer.name in code.given:
            namespace[buffer.name] = library.torch.empty(buffer.shape, dtype=library.dtype_of(buffer), device="meta")
    namespace.update(request["values"])
    code.prepare.run(namespace)
    code.statements.run(namespace)


def build(source_fields: dict[str, Any], request: dict[str, Any]) -> str:
    """Returns nothing, or else "failed" or "skipped" and a message on the next line.

    Much honest code cannot run on a pretended GPU. So only an error that a real one would give too is reported, and
    the rest is left to the worker.
    """
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)  # The worker prints the same, once.
    architecture = request["architecture"].removeprefix("sm_").rstrip("af")
    capability = int(architecture or pretend_triton.EMULATED_CAPABILITY)
    try:
        code = Code(request)
        library_named(request["arrays"], is_on_gpu=bool(architecture) and request["arrays"] == "cupy")
        pretend_torch.pretend_gpu("meta", capability)
        pretend_triton.pretend_gpu(capability, is_emulated=False)
        source = Source(**source_fields)
        source.load()
        namespace = {"stream": 0, **source.names()}
        code.complete(namespace)
        if "buffers" in request:
            compile_kernels(code, namespace, request)
    except BaseException as error:
        ending, message = describe(error, has_gpu=bool(architecture))
        is_certain = isinstance(error, (Refusal, SyntaxError, ModuleNotFoundError))
        if ending != "needs a GPU" and (is_certain or is_of_kind(error, "CompilationError", "PTXASError")):
            return f"{ending}\n{message}"
    finally:
        pretend_triton.wait_for_compilers()
    return ""
