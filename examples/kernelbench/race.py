"""Races the candidate against the model. Usage: python race.py [BATCH]"""

import sys

import warpsweep
from candidate import ModelNew
from problem import Model, get_init_inputs, get_inputs

model, candidate = Model(*get_init_inputs()), ModelNew(*get_init_inputs())
candidate.load_state_dict(model.state_dict())
sweep = {"batch": int(sys.argv[1]) if sys.argv[1:] else 16384, "tile": [256, 1024, 4096]}
print(warpsweep.bench({"model": model, "candidate": candidate}, inputs=get_inputs, reference="model", sweep=sweep))
