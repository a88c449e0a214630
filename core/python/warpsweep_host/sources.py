"""Imports a benchmark's Python from the texts that its run keeps, under the paths that the user knows."""

from __future__ import annotations

import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any


class Source(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`files` has each text by its path, and `listed` has the paths that the spec names."""

    def __init__(self, files: dict[str, str], listed: list[str]) -> None:
        self.files = {path: text.removeprefix("\ufeff").replace("\r\n", "\n") for path, text in files.items()}
        self.listed = listed
        self.folders = [os.path.dirname(path) for path in listed]
        self.modules: dict[str, ModuleType] = {}
        self.failure: BaseException | None = None
        self._names: dict[str, Any] = {}

    def activate(self) -> None:
        """Makes imports, tracebacks and Triton see these texts. Two runs that take turns may share their paths."""
        for other in [finder for finder in sys.meta_path if isinstance(finder, Source)]:
            sys.meta_path.remove(other)
            for name in other.modules:
                sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        sys.modules.update(self.modules)
        sys.path += [folder for folder in self.folders if folder not in sys.path]  # For compiled extensions.
        for path, text in self.files.items():
            linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)

    def load(self) -> None:
        """Runs the listed files. An exception is kept for `names`."""
        self.activate()
        try:
            for path in self.listed:
                sys.argv = [path]
                self._names.update(vars(self._import_listed(path)))
        except BaseException as failure:
            self.failure = failure

    def names(self) -> dict[str, Any]:
        """A new namespace with all that the listed files define."""
        if self.failure is not None:
            raise self.failure
        return dict(self._names)

    def _import_listed(self, path: str) -> ModuleType:
        name = os.path.splitext(os.path.basename(path))[0]
        if getattr(sys.modules.get(name), "__file__", None) == path:
            return sys.modules[name]
        if name in sys.modules or not name.isidentifier():
            name = f"warpsweep_source_{self.listed.index(path)}"
        module = sys.modules[name] = importlib.util.module_from_spec(self._spec_of(name, path))
        self.exec_module(module)
        return module

    def _spec_of(self, name: str, path: str) -> importlib.machinery.ModuleSpec:
        spec = importlib.machinery.ModuleSpec(name, self, origin=path)
        spec.has_location = True
        if os.path.basename(path) == "__init__.py":
            spec.submodule_search_locations = [os.path.dirname(path)]
        return spec

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        stems = [os.path.join(folder, *fullname.split(".")) for folder in self.folders]
        for file in (stem + ending for stem in stems for ending in ("/__init__.py", ".py")):
            if file in self.files:
                return self._spec_of(fullname, file)
        # A folder with no __init__.py is a package only if no other has its name.
        is_folder = any(file.startswith(stem + "/") for stem in stems for file in self.files)
        if is_folder and importlib.machinery.PathFinder.find_spec(fullname, path) is None:
            return importlib.machinery.ModuleSpec(fullname, None, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.modules[module.__name__] = module
        path = str(module.__file__)
        exec(compile(self.files[path], path, "exec", dont_inherit=True), vars(module))
