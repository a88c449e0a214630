"""Seeds the generators that a setup draws from."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

SEEDING_FUNCTIONS = {
    "random": ("seed",),
    "numpy.random": ("seed", "default_rng"),
    "torch": ("manual_seed",),
    "torch.cuda": ("manual_seed", "manual_seed_all"),
}


def seed_generators(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@contextlib.contextmanager
def shifting_seeds(shift: int) -> Iterator[None]:
    """Code that seeds a generator itself still draws other numbers when an audit asks for them."""

    def shifted(value: Any) -> Any:
        return (value + shift) % 2**32 if isinstance(value, int) else value

    def with_shift(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *given, **named: function(*map(shifted, given), **{k: shifted(v) for k, v in named.items()})

    with contextlib.ExitStack() as patches:
        for name, functions in SEEDING_FUNCTIONS.items():
            for function in functions if (module := sys.modules.get(name)) else ():
                patches.enter_context(mock.patch.object(module, function, with_shift(getattr(module, function))))
        if torch := sys.modules.get("torch"):
            usual = torch.Generator
            methods = {"manual_seed": lambda self, seed: usual.manual_seed(self, shifted(seed))}
            patches.enter_context(mock.patch.object(torch, "Generator", type("Generator", (usual,), methods)))
        yield
