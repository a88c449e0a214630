"""From an exception to the status and message of a record."""

from __future__ import annotations

import os
import sys
import traceback

# A record's message holds about 1,000 bytes.
LONGEST_CAUSE = 500
MOST_FRAMES = 5
# With no GPU, an error that has one of these shows only that the code needs one. The last is Triton's.
GPU_WORDS = ("cuda", "cupy", "nvidia", "active drivers")


class Refusal(Exception):
    """A fault that the runner has found itself, whose message needs no traceback."""

    def __init__(self, message: str, ending: str = "failed") -> None:
        super().__init__(message)
        self.ending = ending


def causes_of(error: BaseException) -> list[BaseException]:
    """The error, and then the errors that it was raised from."""
    return [error, *(causes_of(error.__cause__) if error.__cause__ is not None else [])]


def is_of_kind(error: BaseException, *class_names: str) -> bool:
    """Goes by name, so that no library need be imported."""
    return any(kind.__name__ in class_names for cause in causes_of(error) for kind in type(cause).__mro__)


def short_path(path: str) -> str:
    folder = os.getcwd() + os.sep
    return path.removeprefix(folder) if path.startswith(folder) else path.rpartition("site-packages/")[2]


def cause_text(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{short_path(error.filename or '')}:{error.lineno}: {type(error).__name__}: {error.msg}"
    text = str(error).strip()
    # Triton quotes a kernel up to the faulty line, and wraps an error in one for each caller.
    for cause in causes_of(error):
        source, node = getattr(cause, "src", None), getattr(cause, "node", None)
        if is_of_kind(cause, "CompilationError") and source and hasattr(node, "lineno"):
            line = source.splitlines()[getattr(node, "lineno") - 1].strip()
            text = f"{getattr(cause, 'error_message', None) or cause.__cause__}, at `{line}`"
    if isinstance(error, ModuleNotFoundError):
        text += f" in {sys.executable}; install it there, or name another interpreter with WARPSWEEP_PYTHON"
    return f"{type(error).__name__}: {text}".removesuffix(": ")[:LONGEST_CAUSE]


def traceback_text(error: BaseException) -> str:
    """The user's own frames, innermost first, on one line as every message is."""
    own_folder = os.path.dirname(__file__)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((own_folder, "<frozen", os.path.dirname(os.__file__)))
        and "-packages/" not in frame.filename
    ]
    places = [
        f"{short_path(frame.filename)}:{frame.lineno}" + (f" in {frame.name}" if frame.name != "<module>" else "")
        for frame in reversed(frames[-MOST_FRAMES:])
    ]
    quote = f", `{frames[-1].line[:100]}`" if frames and frames[-1].line and frames[-1].name != "<module>" else ""
    return f"; at {', called from '.join([places[0] + quote, *places[1:]])}" if places else ""


def describe(error: BaseException, has_gpu: bool) -> tuple[str, str]:
    """Returns one of the endings that core/python/interpreter.cpp knows, and the message."""
    if isinstance(error, Refusal):
        return error.ending, str(error)
    cause = cause_text(error)
    if is_of_kind(error, "OutOfMemoryError", "MemoryError"):
        return "out of memory", cause.partition(". ")[0]
    lacks_registers = is_of_kind(error, "PTXASError") and "register" in str(error).lower()
    if is_of_kind(error, "OutOfResources", "CompileTimeAssertionFailure") or lacks_registers:
        return "skipped", cause
    if not has_gpu and any(word in f"{cause} {type(error).__module__}".lower() for word in GPU_WORDS):
        return "needs a GPU", f"its Python needs a GPU: {cause}"
    return "failed", cause + traceback_text(error)
