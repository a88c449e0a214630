"""Finds the fastest GPU kernel that is right. This package writes a spec, starts the program and reads its exports.

>>> run = warpsweep.run("softmax.yaml", rows=[64, 8192])
>>> run.best(rows=64).knobs
{'warps': 8}
"""

from ._bench import bench
from ._program import Error
from ._runs import Interrupted, Run, Winner, open, run

__all__ = ["Error", "Interrupted", "Run", "Winner", "bench", "open", "run"]
