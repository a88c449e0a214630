"""Usage: python warpsweep_host LIBRARY serve SOCKET, or python warpsweep_host LIBRARY main MODULE,... WORDS..."""

import os
import sys

# This folder's modules must not hide the user's, so they are imported only as a package.
here = os.path.dirname(os.path.abspath(__file__))
sys.path = [os.path.dirname(here)] + [folder for folder in sys.path if os.path.abspath(folder) != here]

from warpsweep_host import server  # noqa: E402

del sys.path[0]
library, mode, argument, *words = sys.argv[1:]
if mode == "serve":
    server.serve(library, int(argument))
else:
    server.run_command(library, argument.split(","), words)
