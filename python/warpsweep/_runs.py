"""Running a spec, and reading a run."""

from __future__ import annotations

import html
import io
import json
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._program import Error, output_of, run_with_progress
from ._words import spec_name, users_name, words_for

if TYPE_CHECKING:
    import pandas

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Winner:
    """A problem's best case, which has passed its audit if `audited` is true. `time` is in seconds."""

    variant: str
    params: dict[str, Any]
    knobs: dict[str, Any]
    time: float | None
    audited: bool
    case: str
    #: All that `warpsweep best --format json` gives, such as the launch's shape and the macros.
    details: dict[str, Any]

    def __repr__(self) -> str:
        return f"Winner(variant={self.variant!r}, knobs={self.knobs}, time={self.time}, audited={self.audited})"


class Run:
    """A run's folder. It prints as the program's table, and a notebook shows it as the web page."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder = Path(folder).absolute()

    @cached_property
    def table(self) -> pandas.DataFrame:
        """A row for each case, with the columns of `warpsweep report --format csv`. Times are in seconds."""
        import pandas

        text = output_of("report", str(self.folder), "--format", "csv")
        texts: Any = dict.fromkeys(("case", "variant", "grid", "block", "message", "warnings"), str)
        table = pandas.read_csv(io.StringIO(text), dtype=texts, keep_default_na=False, na_values=[""])
        table = table.fillna({"message": "", "warnings": ""})
        return table.rename(columns=lambda name: ".".join(map(users_name, name.split("."))))

    def _winners(self, variant: str | None, *options: str) -> list[Winner]:
        words = ["best", str(self.folder), "--format=json", *options, *([f"--variant={variant}"] if variant else [])]
        return [
            Winner(
                variant=found["variant"],
                params={users_name(name): value for name, value in found["params"].items()},
                knobs={users_name(name): value for name, value in {**found["knobs"], **found["define"]}.items()},
                time=found.get("time"),
                audited=found["audited"],
                case=found["case"],
                details=found,
            )
            for found in json.loads(output_of(*words, needs_output=True))
        ]

    def winners(self, variant: str | None = None) -> list[Winner]:
        """One for each problem that has a winner, or with `variant`, that variant's best case.

        Raises Error if no problem has one, as on the emulator.
        """
        return self._winners(variant)

    def best(self, variant: str | None = None, **params: Any) -> Winner:
        """The winner of the one problem that has these values, or with `variant`, that variant's best case.

        A problem that was not swept takes the nearest problem's winner that suits it, and has no `time`.
        Raises Error if no winner suits the problem, or if several problems match.
        """
        words = {name: one if isinstance(one, str) else next(iter(words_for([one]))) for name, one in params.items()}
        found = self._winners(variant, *(f"--at={spec_name(n)}={value_text(v)}" for n, v in words.items()))
        if len(found) != 1:
            choices = "; ".join(", ".join(f"{n}={v}" for n, v in one.params.items()) for one in found)
            raise Error(f"several problems match; choose among {choices}")
        return found[0]

    def resume(self) -> Run:
        """Runs the cases, playoffs and audits that the run still lacks."""
        return run(self.folder)

    def __str__(self) -> str:
        return output_of("report", str(self.folder)).rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        page = html.escape(output_of("report", str(self.folder), "--format", "html"))
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has stopped a run. The finished cases are kept, and `run.resume()` goes on."""

    def __init__(self, stopped: Run) -> None:
        super().__init__(f"go on with warpsweep.run({str(stopped.folder)!r})")
        self.run = stopped


def to_json(value: Any, indent: int | None = None) -> str:
    """Which is YAML too. A path becomes text, a range a list, and NumPy's values plain ones."""

    def plain(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        return other.tolist() if hasattr(other, "tolist") else list(other)

    return json.dumps(value, default=plain, ensure_ascii=False, indent=indent)


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def set_options(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from set_options(value, f"{prefix}{name}.")
        else:
            yield f"--set={prefix}{name}={value_text(value)}"


def new_folder(name: str) -> Path:
    """The process's number parts the runs of scripts that start in the same second."""
    stem = Path("results") / f"{name}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}"
    return next(folder for n in range(1 << 20) if not (folder := Path(f"{stem}-{n + 1}" if n else stem)).exists())


def run(
    spec: AnyPath | Mapping[str, Any],
    /,
    *,
    out: AnyPath | None = None,
    device: str | int | None = None,
    **settings: Any,
) -> Run:
    """Verifies, times and audits each case of a spec, and returns the run.

    `spec` is a YAML file; a dict of the same form, whose paths start from the current folder; or a run's folder, to go
    on with. `out` is the new run's folder, by default in results/. `device` is as for `--device`. Each other keyword
    acts as `--set`: `rows=[64, 8192]`, `measure={"cache": "warm"}`.

    A faulty case is a row of the table, and raises nothing. Raises Error for a bad spec, and Interrupted on Ctrl-C.
    """
    if isinstance(spec, Mapping):
        named = {"name": "experiment", **spec}
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix=".spec-", suffix=".yaml", dir=".") as file:
            file.write(to_json(named, indent=1))
            file.flush()
            return run(file.name, out=out or new_folder(Path(named["name"]).name), device=device, **settings)
    is_new = not Path(spec).is_dir()
    folder = Path(out or new_folder(Path(spec).stem) if is_new else spec)
    words = [os.path.join(".", spec) if os.fspath(spec).startswith("-") else os.fspath(spec), *set_options(settings)]
    words += [f"--out={out or folder}"] if is_new or out else []
    words += [f"--device={device}"] if device is not None else []
    try:
        run_with_progress("run", *words)
    except KeyboardInterrupt:
        if not (folder / "plan.json").exists():
            raise
        raise Interrupted(Run(folder)) from None
    if not folder.exists():
        raise Error("no case passes the spec's `where`")
    return Run(folder)


def open(folder: AnyPath) -> Run:
    """A run that has been stored, by any release. Raises Error if the folder holds none."""
    stored = Run(folder)
    output_of("status", str(stored.folder))
    return stored
