// The functions that libwarpsweep.so exports. The library holds the whole program, so that a Python process can load
// it.
#pragma once

#include "python/interpreter.hpp"

extern "C" {

// The program's `main`.
[[gnu::visibility("default")]] int warpsweep_main_v1(int argc, char** argv);

// A Python that has loaded the library calls this first.
[[gnu::visibility("default")]] void warpsweep_attach_python_v1(warpsweep::PythonCallback callback);

// Makes this fork of Python a worker, for the supervisor at the other end of `socket`.
[[gnu::visibility("default"), noreturn]] void warpsweep_worker_v1(int socket, const char* argument);
}
