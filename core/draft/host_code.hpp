// The parts of a source's host code that a draft can use: its launchers, and a likely reference.
#pragma once

#include <optional>

#include "build/scan.hpp"

namespace warpsweep {

// Those of `functions` that launch kernels on the device memory that they are given. `code` is all of the source's.
std::vector<DeclaredFunction> launchers_among(const std::vector<DeclaredFunction>& functions, std::string_view code);

// The function that most looks like a plain version for the CPU of one of the `drafted` functions.
std::optional<DeclaredFunction> likely_reference(const std::vector<DeclaredFunction>& functions,
                                                 const std::vector<DeclaredFunction>& drafted, std::string_view code);

// Whether the two take pointers and numbers in the same order.
bool have_like_parameters(const DeclaredFunction& one, const DeclaredFunction& other);

// A name with no mark of where it lies: `x` for `d_x`, `h_x` or `x_gpu`.
std::string without_place(const std::string& name);

}  // namespace warpsweep
