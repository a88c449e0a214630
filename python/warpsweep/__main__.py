"""The `warpsweep` command of an installed package."""

import os
import signal
import sys

from ._program import environment, find_program


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = find_program()
    os.execve(program, [program, *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
