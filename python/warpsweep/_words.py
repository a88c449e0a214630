"""Python's names and values, as a spec writes them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ._program import Error

# A spec has its own `block` and `grid`, in any letter case. So `bench` puts `_` after a knob's such name.
RESERVED_NAMES = ("block", "grid")


def users_name(name: str) -> str:
    return name[:-1] if name.lower() in (reserved + "_" for reserved in RESERVED_NAMES) else name


def spec_name(name: str) -> str:
    return name + "_" if name.lower() in RESERVED_NAMES else name


def with_spec_names(expressions: Any, keywords: Collection[str]) -> Any:
    """An expression, or a list or dict of expressions, with each swept keyword under the spec's name for it."""
    if isinstance(expressions, str):
        return re.sub(r"\w+", lambda name: spec_name(name[0]) if name[0] in keywords else name[0], expressions)
    if isinstance(expressions, Mapping):
        return {key: with_spec_names(one, keywords) for key, one in expressions.items()}
    if isinstance(expressions, (list, tuple)):
        return [with_spec_names(one, keywords) for one in expressions]
    return expressions


def type_word(dtype: Any) -> str:
    """A type as a spec takes it, such as "bf16" for torch.bfloat16."""
    name = str(dtype).rpartition(".")[2]
    words = {"bool": "u8", "float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "complex64": "f32", "complex128": "f64"}
    return words.get(name) or name.replace("float", "f").replace("uint", "u").replace("int", "i")


def word_for(value: Any) -> str:
    """What stands in a spec for a value that is no number."""
    text = getattr(value, "__name__", str(value))
    word = type_word(text) if re.fullmatch(r"(\w+\.)?(b?float|u?int)\d+\w*", text) else re.sub(r"\W+", "_", text)
    return word if word[:1].isalpha() else "v" + word.rstrip("_")


def words_for(given: Any) -> dict[Any, Any]:
    """A swept keyword's values, by what stands for each in the spec."""
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [value.item() if hasattr(value, "item") and not isinstance(value, type) else value for value in values]
    if {type(value) for value in values} in ({int}, {float}, {int, float}, {bool}):
        return {value: value for value in values}
    words = {word_for(value): value for value in values}
    if len(words) < len(values):
        raise Error(f"a table could not tell these values apart: {values}")
    return words
