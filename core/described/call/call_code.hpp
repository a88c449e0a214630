// The C++ that follows a source, so that its cubin holds the called kernel and tells which that is.
#pragma once

#include "build/recipe.hpp"
#include "described/described.hpp"

namespace warpsweep {

// A __device__ variable with the kernel's address, and an empty kernel whose template arguments are the types of its
// parameters. Where only the call's arguments can choose among overloads, or a template's, the cubin has neither.
constexpr const char* kernel_pointer = "ws_chosen_kernel";
constexpr const char* parameters_marker = "ws_parameters";

// As C++: "product<64, float>".
std::string kernel_text(const CaseValues& values);

Recipe kernel_recipe(const CaseValues& values, const std::string& architecture);

// Throws a UserError at the call, if the build failed in it and not in the source.
void blame_call(const CaseValues& values, const Build& build);

}  // namespace warpsweep
