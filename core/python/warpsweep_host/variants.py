"""What a worker asks of Python. Each public method of `Worker` is called from core/described/python."""

from __future__ import annotations

import contextlib
import ctypes
import json
import sys
import threading
from typing import Any

from . import libraries, pretend_torch, pretend_triton
from .arrays import Buffer, library_named
from .failures import Refusal, describe
from .results import pair_with_buffers
from .seeds import seed_generators, shifting_seeds
from .sources import Source
from .statements import Code


class Variant:
    """One case's code, or a setup's, with its buffers. Making it runs the code's `prepare`."""

    def __init__(self, source: Source, request: dict[str, Any], cleanup: contextlib.ExitStack) -> None:
        self.cleanup = cleanup
        self.code = Code(request)
        self.buffers = [Buffer(**buffer) for buffer in request["buffers"]]
        self.stream: int | None = request.get("stream")
        self.is_reference: bool = request["is_reference"]
        self.emulator: list[int] | None = request.get("emulator")
        # For each buffer, the address of the array that the last launch returned for it.
        self.returned = (ctypes.c_uint64 * len(self.buffers)).from_address(request.get("returned", 0))
        self.warnings: dict[str, str] = {}
        self.launches = 0
        self.arrays: list[Any] = []  # They must last until the runner has copied them.

        source.activate()
        self.namespace = {"stream": self.stream or 0, **source.names(), **request["values"]}
        self.code.complete(self.namespace)
        self.library = library_named(request["arrays"], self.stream is not None)
        if self.stream is not None:
            libraries.use_stream(self.stream)
        # The code gets views of its own, whose shapes it may change.
        self.views = {buffer.name: self.library.view(buffer) for buffer in self.buffers}
        self.namespace.update({b.name: self.library.view(b) for b in self.buffers if b.name in self.code.given})
        seed_generators(request.get("seed", 0))
        if "seed" in request:
            cleanup.enter_context(shifting_seeds(request["seed"]))
        cleanup.enter_context(libraries.keeping_precision())
        self._ready_libraries()
        self.code.prepare.run(self.namespace)

    def _ready_libraries(self) -> None:
        libraries.watch_triton()
        libraries.launched_kernels.clear()
        pretend_triton.emulator_entry = self.emulator
        if self.is_reference:
            libraries.allow_tf32(False, False)

    def run(self) -> None:
        self.arrays = []
        self.launches += 1
        self._ready_libraries()
        earlier_threads = threading.enumerate()
        value = self.code.statements.run(self.namespace)
        self._require_no_new_thread(earlier_threads)
        if self.stream is not None:
            ctypes.memset(self.returned, 0, ctypes.sizeof(self.returned))
        for array, buffer in pair_with_buffers(value, self.library, self.buffers, self.code.given):
            self._hand_over(array, buffer)

    def _require_no_new_thread(self, earlier: list[threading.Thread]) -> None:
        """A library may start daemons in a first launch, and a pool its threads at any time."""
        for thread in threading.enumerate():
            is_harmless = (thread.daemon and self.launches == 1) or thread.name.startswith("ThreadPoolExecutor")
            if thread not in earlier and not is_harmless:
                raise Refusal(f"it leaves the thread `{thread.name}` running, whose work cannot be timed; join it")

    def _hand_over(self, array: Any, buffer: Buffer) -> None:
        """Only the runner's own copy is untimed. Whatever else the array needs is part of the variant's work."""
        if self.stream is not None:
            address = self.library.address_of(array)
            why = self.library.difference(array, buffer)
            why = next((f"is a view of `{other.name}`" for other in self.buffers if other.holds(address)), why)
            if not why:
                self.arrays.append(array)
                self.returned[self.buffers.index(buffer)] = address or 0
                return
            self.warnings[buffer.name] = f"what it gives for `{buffer.name}` {why}, so its time includes a copy"
        self.library.copy(self.views[buffer.name], array)


class Worker:
    def __init__(self) -> None:
        self.has_gpu = True
        self.sources: dict[str, Source] = {}
        self.variants: dict[int, Variant] = {}
        self.warnings: list[str] = []
        self.reply = ctypes.create_string_buffer(0)

    def start(self, ordinal: int | None) -> None:
        """`ordinal` is the GPU's, or None on the emulator."""
        self.has_gpu = ordinal is not None
        libraries.allow_tf32(False, False)
        if ordinal is not None:
            libraries.start_gpu(ordinal)
        else:
            pretend_torch.pretend_gpu("cpu", pretend_triton.EMULATED_CAPABILITY)
            pretend_triton.pretend_gpu(pretend_triton.EMULATED_CAPABILITY, is_emulated=True)

    def load(self, argument: tuple[str, dict[str, Any]]) -> None:
        source = self.sources[argument[0]] = Source(**argument[1])
        source.load()

    def prepare(self, request: dict[str, Any]) -> int:
        with contextlib.ExitStack() as cleanup:
            variant = Variant(self.sources[request["source"]], request, cleanup)
            variant.cleanup = cleanup.pop_all()
        self.variants[id(variant)] = variant
        return id(variant)

    def run(self, handle: int) -> None:
        variant = self.variants[handle]
        variant.run()
        self.warnings = list(variant.warnings.values())

    def release(self, handle: int) -> None:
        variant = self.variants.pop(handle)
        variant.cleanup.close()
        variant.namespace.clear()
        del variant
        libraries.free_cached_memory()

    def report(self, _: None) -> dict[str, Any]:
        """Of the last launch."""
        return {"warnings": self.warnings, "ptx": libraries.ptx_of_launched_kernels()}

    def call(self, method: bytes, argument: bytes) -> int | None:
        """The PythonCallback of core/python/interpreter.hpp."""
        try:
            reply = getattr(self, method.decode())(json.loads(argument))
        except BaseException as error:
            ending, message = describe(error, self.has_gpu)
            reply = {"ending": ending, "message": message.encode(errors="replace").decode()}
        if method != b"run" or reply is not None:
            sys.stdout.flush()  # The process ends by being killed.
        if reply is None:
            return None
        self.reply = ctypes.create_string_buffer(json.dumps(reply).encode())
        return ctypes.addressof(self.reply)


callback = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)(Worker().call)
