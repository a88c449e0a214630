"""Writes a spec for Python functions, and runs it."""

from __future__ import annotations

import functools
import itertools
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._adapter import Adapter, Layout, is_array, items_in
from ._pickling import write_sources
from ._probing import Probe, as_arguments, free_cached_memory, make_inputs, probe, save_arrays, signature_of
from ._program import Error
from ._runs import AnyPath, Run, new_folder, run, to_json
from ._words import spec_name, with_spec_names, words_for

Function = Callable[..., Any]


def parameter_names(function: Function) -> list[str]:
    parameters = signature.parameters if (signature := signature_of(function)) else {}
    return [name for name, one in parameters.items() if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]


def takes_any_keyword(function: Function) -> bool:
    parameters = signature.parameters if (signature := signature_of(function)) else {}
    return any(one.kind == one.VAR_KEYWORD for one in parameters.values())


def by_variant_name(functions: Mapping[str, Function] | Iterable[Function]) -> dict[str, Function]:
    """A name keeps only the characters that a spec takes."""
    if isinstance(functions, Mapping):
        pairs = list(functions.items())
    else:
        pairs = [(getattr(one, "__name__", type(one).__name__), one) for one in functions]
    named = {variant_name(name): function for name, function in pairs}
    if len(named) < len(pairs):
        raise Error(f"the functions need names that differ: {', '.join(name for name, _ in pairs)}")
    if kernel := next((name for name, one in pairs if hasattr(one, "warmup") and hasattr(one, "arg_names")), None):
        raise Error(f"`{kernel}` is a Triton kernel; give a function that launches it")
    return named


def variant_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII).strip("_")


def names_of_arrays(value: Any, name: str) -> list[str]:
    """One for each Layout in an argument, from the argument's name or the keys of its dicts."""
    if isinstance(value, dict):
        return [one for key, part in value.items() for one in names_of_arrays(part, re.sub(r"\W+", "_", str(key)))]
    if isinstance(value, (tuple, list)):
        return [one for i, part in enumerate(value) for one in names_of_arrays(part, f"{name}{i}")]
    return [name if name[:1].isalpha() else "input" + name] if isinstance(value, Layout) else []


def share_out(tolerance: Mapping[str, Any], buffers: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Gives buffers the tolerances that are theirs, and returns the benchmark's own key, if it needs one."""
    results = {name: one for name, one in buffers.items() if "output" in one or "inout" in one}
    general = {key: value for key, value in tolerance.items() if key not in results}
    are_integers = all(re.fullmatch(r"[iu]\d+", one.get("output") or one["inout"]) for one in results.values())
    for name, buffer in results.items():
        if own := tolerance.get(name, general if are_integers else None):
            buffer["tolerance"] = own
    return {"tolerance": general} if general and not are_integers else {}


class SpecWriter:
    """`axes` are the swept keywords. Those that `inputs` takes are the parameters, and the rest are knobs."""

    def __init__(self, functions: Mapping[str, Function], inputs: Any, sweep: Mapping[str, Any]) -> None:
        self.functions = dict(functions)
        self.inputs = inputs
        self.axes = {name: words_for(values) for name, values in sweep.items()}
        self.params = [name for name in self.axes if callable(inputs) and name in parameter_names(inputs)]
        self.probes: dict[tuple[Any, ...], Probe] = {}

    def keywords_of(self, function: Function, input_count: int) -> list[str]:
        """A `**keywords` takes the knobs that no function names."""
        named = {name for one in self.functions.values() for name in parameter_names(one)}
        others = [name for name in self.axes if name not in (*named, *self.params) and takes_any_keyword(function)]
        return [name for name in parameter_names(function)[input_count:] if name in self.axes] + others

    def probe_problems(self, reference: Function, is_for_gpu: bool) -> None:
        for words in itertools.product(*(self.axes[name] for name in self.params)):
            values = {name: next(iter(axis.values())) for name, axis in self.axes.items()}
            values.update({name: self.axes[name][word] for name, word in zip(self.params, words)})
            made, are_blank = self.inputs, list[bool]()
            if callable(self.inputs):
                made, are_blank = make_inputs(functools.partial(self.inputs, **{n: values[n] for n in self.params}))
            arguments = as_arguments(made, reference)
            keywords = {name: values[name] for name in self.keywords_of(reference, len(arguments[0]))}
            self.probes[words] = probe(arguments, are_blank, reference, keywords, is_for_gpu)
        free_cached_memory()

    def formula_for(self, values: Sequence[Any], what: str) -> Any:
        """An expression in the parameters that has these values, one for each problem."""
        if len(set(values)) == 1:
            return values[0]
        for index, name in enumerate(self.params):
            if all(words[index] == value for words, value in zip(self.probes, values)):
                return spec_name(name)
        if not isinstance(values[0], int):
            raise Error(f"{what} differs between the problems, and is no parameter's value; bench those apart")
        tests = (zip(map(spec_name, self.params), map(to_json, words)) for words in self.probes)
        conditions = (" and ".join(f"{name} == {word}" for name, word in test) for test in tests)
        return " + ".join(f"({condition}) * {value}" for condition, value in zip(conditions, values))

    def buffers(self, reference: Function) -> dict[str, dict[str, Any]]:
        """An input has the name that the reference gives it, if that is free."""
        probes = list(self.probes.values())
        if len({(len(one.buffers), len(items_in(one.problem.arguments))) for one in probes}) > 1:
            raise Error("the problems differ in their count of inputs or of results; bench those apart")
        own_names = dict(enumerate(parameter_names(reference)))
        positional, named = probes[0].problem.arguments
        names = names_of_arrays(
            {**{own_names.get(i, f"input{i}"): one for i, one in enumerate(positional)}, **named}, ""
        )
        outputs = len(probes[0].buffers) - len(names)
        names += ["result"] if outputs == 1 else [f"result{i}" for i in range(outputs)]
        buffers: dict[str, dict[str, Any]] = {}
        for name, *alike in zip(names, *(one.buffers for one in probes)):
            while name.lower() in map(str.lower, (*buffers, *self.axes, "adapter", "call")):
                name += "_"
            rank = max(len(one.shape) for one in alike)
            sides = zip(*([1] * (rank - len(one.shape)) + one.shape for one in alike))
            role = "inout" if any(one.role == "inout" for one in alike) else alike[0].role
            buffers[name] = {
                role: self.formula_for([one.type for one in alike], f"the type of `{name}`"),
                "shape": [self.formula_for(side, "a side") for side in sides],
            }
        return buffers

    def benchmark(self, reference: str, tolerance: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """Also writes the files that the benchmark names."""
        first = next(iter(self.probes.values()))
        buffers = self.buffers(self.functions[reference])
        inputs = list(buffers)[: len(names_of_arrays(first.problem.arguments, ""))]
        problem_and_inputs = f"[{', '.join(map(spec_name, self.params))}], [{', '.join(inputs)}]"
        taken = {name: self.keywords_of(one, len(first.problem.arguments[0])) for name, one in self.functions.items()}
        for axis in self.axes:
            if axis not in self.params and not any(axis in keywords for keywords in taken.values()):
                raise Error(f"`sweep` has `{axis}`, and no function takes such a keyword after its inputs")

        def passing(names: list[str]) -> str:
            return ", ".join(f"{name}={spec_name(name)}" for name in names)

        def first_values(are_params: bool) -> dict[str, Any]:
            return {
                spec_name(n): next(iter(words)) for n, words in self.axes.items() if (n in self.params) == are_params
            }

        benchmark: dict[str, Any] = {
            "arrays": first.library,
            "params": first_values(are_params=True),
            "knobs": first_values(are_params=False),
            "buffers": buffers,
            "variants": {
                name: {
                    "prepare": f"call = adapter.bind({name!r}, {problem_and_inputs}, {passing(keywords)})",
                    "python": "call()",
                }
                for name, keywords in taken.items()
            },
            "reference": reference,
            **share_out(tolerance, buffers),
        }
        if callable(self.inputs):
            benchmark["setup"] = {"python": f"adapter.inputs({passing(self.params)})"}
        else:
            arrays = dict(zip(inputs, filter(is_array, items_in(self.inputs))))
            save_arrays(arrays, str(folder / "inputs.safetensors"))
            for name in inputs:
                buffers[name]["file"] = f"inputs.safetensors#{name}"
        problems = {words: one.problem for words, one in self.probes.items()}
        make = self.inputs if callable(self.inputs) else None
        adapter = Adapter(self.functions, make, problems, self.axes, bool(tolerance))
        return {"source": write_sources("adapter", adapter, folder / "benched.py"), **benchmark}


def bench(
    functions: Mapping[str, Any] | Iterable[Function],
    inputs: Any,
    reference: str | Function | None = None,
    sweep: Mapping[str, Any] | None = None,
    *,
    name: str = "bench",
    tolerance: Mapping[str, Any] | None = None,
    work: Mapping[str, Any] | None = None,
    out: AnyPath | None = None,
    device: str | int | None = None,
    **keys: Any,
) -> Run:
    """Races functions on the same inputs, and returns the run. They may be defined in a script or a notebook.

    Each function takes the inputs in order, and returns its results or changes inputs in place. A `torch.nn.Module`
    is moved to the device, and runs with no gradients. `reference` is the right function or its name, by default the
    first; it is also called once here for each problem, to learn the results' shapes.

    `inputs` is a tuple of tensors and plain values, or a function that makes one, which an audit calls again with other
    seeds. `sweep` gives lists of values by keyword. Those that `inputs` takes make the problems, and each function gets
    those that its own signature names.

    `tolerance`, `work` and other keywords are the spec's keys: `where="tile <= n"`, `search={"cases": 40}`,
    `measure={"cache": "warm"}`. `out` and `device` are as for `run`.
    """
    functions = by_variant_name(functions)
    if callable(reference):
        function = reference
        reference = next((name for name, one in functions.items() if one is function), "reference")
        functions = {reference: function, **functions}
    reference = variant_name(reference or next(iter(functions), ""))
    if reference not in functions:
        raise Error(f"the reference `{reference}` is not among the functions: {', '.join(functions)}")
    writer = SpecWriter(functions, inputs, sweep or {})
    writer.probe_problems(functions[reference], is_for_gpu=device != "emulator")
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        benchmark = writer.benchmark(reference, tolerance or {}, Path(folder))
        spec = {
            "benchmark": {"name": name, **benchmark, **({"work": with_spec_names(work, writer.axes)} if work else {})},
            "sweep": {spec_name(axis): list(words) for axis, words in writer.axes.items()},
            "baseline": reference,
            **keys,
            **{key: with_spec_names(keys[key], writer.axes) for key in ("where", "let", "expect") if key in keys},
        }
        path = Path(folder) / "bench.yaml"
        path.write_text(to_json({"name": name, **spec}, indent=1), encoding="utf-8")
        return run(path, out=out or new_folder(name), device=device)
