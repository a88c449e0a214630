// The user's Python, as a server that imports PyTorch and Triton once, and then forks for each task. It never starts
// CUDA.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/error.hpp"
#include "system/child.hpp"

namespace warpsweep {

// The interpreter is missing, or does not start.
class NoPython : public UserError {
 public:
  using UserError::UserError;
};

// The names of modules that a task will import. The server imports those that are safe to fork.
using PythonLibraries = std::vector<std::string>;

// The first of these calls starts the server, and so must come from a process that may make a Child. Later forks of
// that process share the server. The interpreter is WARPSWEEP_PYTHON, or else the `python3` on the PATH. All throw
// NoPython.

// Returns at once, while the server imports.
void start_importing(const PythonLibraries& libraries);

// Forks a worker, which becomes this process's child, and returns its channel at once. The first message there holds
// the worker's process id. The worker then calls warpsweep_worker_v1 with `argument`.
Channel fork_python_worker(const PythonLibraries& libraries, const std::string& argument);

// Runs a task of warpsweep_host/server.py in a fork of this process's priority, and waits for its reply, which is empty
// if the fork crashed.
std::string run_python_task(const PythonLibraries& libraries, const std::string& task, const std::string& argument);

// The versions of the interpreter and of those libraries that have one, by their names.
std::map<std::string, std::string> python_versions(const PythonLibraries& libraries);

// Replaces this process by a Python that runs the program with these words, for a command that loads cases itself.
[[noreturn]] void run_again_within_python(const PythonLibraries& libraries, const std::vector<std::string>& words);

}  // namespace warpsweep
