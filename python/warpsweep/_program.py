"""Starts the program, passes its progress on, and turns its errors into exceptions."""

from __future__ import annotations

import codecs
import contextlib
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import termios
import tty
from pathlib import Path

BAD_INPUT = 2  # The program's exit status. 1 means only that a case was faulty.
ERASE_LINE = "\r\033[K"


class Error(Exception):
    """The program refused a spec or a run, or could not go on. The message is the program's own."""


def find_program() -> str:
    """A wheel holds the program. A copy of the package's source takes the one that WARPSWEEP names."""
    bundled = Path(__file__).with_name("prefix") / "bin" / "warpsweep"
    program = str(bundled) if bundled.exists() else os.environ.get("WARPSWEEP")
    if not program:
        raise Error("this copy of the package holds no program; install it with pip, or name one with WARPSWEEP")
    return program


def environment() -> dict[str, str]:
    return {"WARPSWEEP_PYTHON": sys.executable, **os.environ}


def error_from(status: int, printed: str) -> Error:
    """An error is the last thing that the program prints, and starts with its name or with a place in a file."""
    text = printed.rpartition(ERASE_LINE)[2].strip()
    starts = [found.start() for found in re.finditer(r"^(warpsweep: |\S.*?:\d+(:\d+)?: )", text, re.MULTILINE)]
    message = text[starts[-1] if starts else 0 :].removeprefix("warpsweep: ")
    return Error(message if status == BAD_INPUT else f"the program ended with status {status}: {message}")


def output_of(*words: str, needs_output: bool = False) -> str:
    result = subprocess.run([find_program(), *words], env=environment(), capture_output=True, errors="replace")
    if result.returncode not in (0, 1):
        raise error_from(result.returncode, result.stderr)
    if needs_output and not result.stdout:
        raise error_from(BAD_INPUT, result.stderr)
    return result.stdout


def open_progress_channel(width: int) -> tuple[int, int]:
    """The program draws a bar on a terminal, and otherwise prints a line for each case. A notebook gets the bar."""
    if not sys.stderr.isatty() and "ipykernel" not in sys.modules:
        return os.pipe()
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    termios.tcsetwinsize(theirs, (24, width))
    return ours, theirs


def relay(channel: int, width: int, printed: list[str]) -> None:
    """Copies to sys.stderr until the program and its workers have gone."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with contextlib.suppress(OSError):  # A terminal reports its end so.
        while data := os.read(channel, 1 << 16):
            printed.append(text := decoder.decode(data))
            # A notebook cannot erase a line, but can write over one.
            sys.stderr.write(text if sys.stderr.isatty() else text.replace(ERASE_LINE, f"\r{' ' * (width - 1)}\r"))
            sys.stderr.flush()


def run_with_progress(*words: str) -> None:
    """On Ctrl-C, this waits until the program has stored its finished cases, and then raises KeyboardInterrupt."""
    width = shutil.get_terminal_size((100, 24)).columns
    ours, theirs = open_progress_channel(width)
    printed: list[str] = []
    try:
        process = subprocess.Popen(
            [find_program(), *words],
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=theirs,
        )
    finally:
        os.close(theirs)
    try:
        relay(ours, width, printed)
        process.wait()
    except KeyboardInterrupt:
        # A terminal has signalled the program too, and a notebook may not have.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        process.wait()
        raise
    finally:
        os.close(ours)
    if process.returncode not in (0, 1):
        raise error_from(process.returncode, "".join(printed))
