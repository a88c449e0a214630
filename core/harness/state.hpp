// What the harness's two parts share. The harness runs the function that is generated from a `host` or `cpu` variant,
// and stands between the user's code and a few of CUDA's calls.
#pragma once

#include <warpsweep/harness_abi.h>

#include <csetjmp>
#include <optional>
#include <vector>
#include <warpsweep/sdk/errors.cuh>

namespace ws::harness {

// Null outside the spec's `prepare`.
inline const ws_setup* preparing = nullptr;
inline bool poisons_allocations = false;

// Where the user's call of exit() lands, in the thread that runs the user's code.
inline thread_local std::jmp_buf* exit_landing = nullptr;
inline int exit_status = 0;

// A limit of the device that the code has run into. If the code then fails, this is the reason, and the case is
// skipped.
inline std::optional<Error> exceeded_limit;

// As they were registered, so `data` is still the address of each variable's twin on the host.
std::vector<ws_library_variable>& registered_variables();

}  // namespace ws::harness
