"""Writes functions, such as a notebook's, as a Python source that a run can keep."""

from __future__ import annotations

import base64
import importlib
import inspect
import io
import linecache
import os
import sys
import textwrap
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from . import _adapter
from ._program import Error

TRITON_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline", "launch_metadata")


def compile_keywords(compiled: Any) -> dict[str, Any]:
    """The keywords of the torch.compile that made this function. A mode shows in its options."""
    config = getattr(compiled, "get_compiler_config", lambda: None)()
    if config is None:
        raise TypeError("a function that torch.compile's own backend does not compile")
    usual = importlib.import_module("torch._inductor.config").get_config_copy()
    return {
        "options": {name: value for name, value in config.items() if value != usual.get(name)},
        "dynamic": inspect.getclosurevars(compiled).nonlocals["self"]._dynamic,
    }


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also takes what cloudpickle cannot, and notes the files and libraries that the functions come from."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.texts: dict[str, list[str]] = {}
        self.libraries: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        owner = value if isinstance(value, (FunctionType, type)) else type(value)
        name = value.__name__ if isinstance(value, ModuleType) else owner.__module__ or ""
        self.libraries.add(name.partition(".")[0])
        # Triton compiles from a function's text, and tracebacks quote it.
        if isinstance(value, CodeType) and value.co_filename != _adapter.__file__:
            self.texts[value.co_filename] = linecache.getlines(value.co_filename)
        if name.startswith("triton") and "raw_src" in getattr(value, "__dict__", ()):
            options = {option: getattr(value, option) for option in TRITON_OPTIONS if hasattr(value, option)}
            return (lambda kind, function, options: kind(function, **options)), (type(value), value.fn, options)
        if isinstance(value, FunctionType) and "_torchdynamo_orig_callable" in vars(value):
            parts = sys.modules["torch"].compile, vars(value)["_torchdynamo_orig_callable"], compile_keywords(value)
            return (lambda compile, function, keywords: compile(function, **keywords)), parts
        # PyTorch's load_inline builds a module that cannot be imported by its name.
        path = getattr(value, "__file__", None) or "" if isinstance(value, ModuleType) else ""
        if path.endswith(".so") and "." not in name and os.path.dirname(path) not in sys.path:
            return _adapter.load_extension, (name, path)
        return super().reducer_override(value)


def file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""


def is_installed(module: str) -> bool:
    return "-packages/" in file_of(module) and module not in ("warpsweep", "cloudpickle")


def is_users_file(module: str) -> bool:
    """Whether the module is one file of the user's own, and not the script or the notebook."""
    file = file_of(module)
    is_library = "-packages/" in file or module in sys.stdlib_module_names
    return os.path.basename(file) == f"{module}.py" and not is_library


def write_sources(name: str, value: Any, path: Path) -> list[str]:
    """Writes a source that defines `name`. Returns the spec's `source`, with the user's modules that it needs."""
    pickled = io.BytesIO()
    pickler = Pickler(pickled)
    cloudpickle.register_pickle_by_value(_adapter)
    try:
        pickler.dump(value)
    except Exception as error:
        advice = "make it within the function"
        raise Error(f"a function uses an object that cannot be passed to a worker ({error}); {advice}") from error
    encoded = base64.encodebytes(pickled.getvalue()).decode()
    folders = [os.path.abspath(folder) for folder in sys.path]
    # The runner imports these ahead, and records their versions. A package of the user's may bring Triton unseen.
    libraries = sorted(filter(is_installed, {*pickler.libraries, "triton"}))
    imports = "".join(f"import {library}\n" for library in libraries)
    head = f'''\
        """The functions that warpsweep.bench was given."""
        import base64, linecache, pickle, sys
        sys.path[:0] = {folders!a}
        '''
    path.write_text(
        f"{textwrap.dedent(head)}{imports}"
        f"linecache.cache.update({{path: (0, None, lines, path) for path, lines in {pickler.texts!a}.items()}})\n"
        f'{name} = pickle.loads(base64.b64decode("""\n{encoded}"""))\n'
    )
    return [*map(file_of, sorted(filter(is_users_file, pickler.libraries))), path.name]
