"""Imports the slow libraries once, and then forks for each task. A process that has started CUDA cannot do that."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import importlib.metadata
import importlib.util
import json
import os
import platform
import signal
import socket
import struct
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from . import building, variants

# Those whose import is known to start neither CUDA nor a thread that a fork would miss.
SAFE_TO_FORK = ("numpy", "torch", "triton")
# A message of core/system/child.hpp starts with its tag and its size.
HEADER = struct.Struct("=cQ")


def receive(connection: socket.socket) -> Any:
    """Returns the JSON of the next message, or None if the other end has gone."""
    try:
        _, size = HEADER.unpack(connection.recv(HEADER.size, socket.MSG_WAITALL))
        return json.loads(connection.recv(size, socket.MSG_WAITALL))
    except (OSError, ValueError, struct.error):
        return None


def send(connection: socket.socket, text: str) -> None:
    body = text.encode(errors="replace")
    connection.sendall(HEADER.pack(b"r", len(body)) + body)


def import_libraries(libraries: list[str]) -> None:
    for name in SAFE_TO_FORK:
        if name not in libraries or name in sys.modules:
            continue
        # The task that needs the library reports a failure.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
            if name == "triton":
                building.start_triton()
        gc.freeze()  # Otherwise each fork's first collection would copy all these pages.


def versions_of(libraries: list[str]) -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    owners = None
    # torch.compile uses Triton, unnamed.
    for name in {*libraries, *(["triton"] if "torch" in libraries else [])} - sys.stdlib_module_names:
        try:
            versions[name] = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            if importlib.util.find_spec(name) is None:
                continue
            owners = owners or importlib.metadata.packages_distributions()  # This reads every package's list of files.
            if name in owners:
                versions[name] = importlib.metadata.version(owners[name][0])
    return versions


def load_program(library: str) -> ctypes.PyDLL:
    # A PyDLL keeps the interpreter's lock, so other threads stand still while the runner times and checks.
    program = ctypes.PyDLL(library)
    program.warpsweep_attach_python_v1(variants.callback)
    return program


def become_worker(library: str, connection: socket.socket, argument: str) -> None:
    """Forks again and exits, so that the supervisor becomes the worker's parent."""
    go_between = os.getpid()
    if os.fork() != 0:
        return
    while os.getppid() == go_between:
        time.sleep(0.0005)
    load_program(library).warpsweep_worker_v1(connection.detach(), argument.encode())


def answer(connection: socket.socket, task: Callable[[], str]) -> None:
    """Sends an empty message and then the task's reply. The task and its compilers end if the asker goes."""

    def end_with_asker() -> None:
        with contextlib.suppress(OSError):
            connection.recv(1)
        os.killpg(0, signal.SIGKILL)

    os.setpgid(0, 0)
    threading.Thread(target=end_with_asker, daemon=True).start()
    send(connection, "")
    send(connection, task())


def live_as_fork(library: str, connection: socket.socket, request: dict[str, Any]) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.nice(max(request["priority"] - os.nice(0), 0))
        argument = request["argument"]
        if request["task"] == "worker":
            become_worker(library, connection, argument)
        elif request["task"] == "versions":
            answer(connection, lambda: json.dumps(versions_of(json.loads(argument))))
        else:
            answer(connection, lambda: building.build(*json.loads(argument)))
    except ConnectionError:
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(0)


def serve(library: str, descriptor: int) -> None:
    """Each request is a new socket, on which the task then arrives."""
    requests = socket.socket(fileno=descriptor)
    requests.set_inheritable(False)
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as connection:
            connection.set_inheritable(False)
            if (request := receive(connection)) is None:
                continue
            # An import may run a program and wait for it. At other times, forks that end are reaped unseen.
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            import_libraries(request["libraries"])
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            if request["task"] != "import" and os.fork() == 0:
                requests.close()
                live_as_fork(library, connection, request)


def run_command(library: str, libraries: list[str], words: list[str]) -> NoReturn:
    import_libraries(libraries)
    arguments = [b"warpsweep", *map(os.fsencode, words)]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(load_program(library).warpsweep_main_v1(len(arguments), (ctypes.c_char_p * len(arguments))(*arguments)))
