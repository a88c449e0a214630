// From a spec's description to the benchmark that the planner sweeps, as if a plugin had declared it.
#pragma once

#include "build/source.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// The modules that the spec's Python imports. Empty if the spec runs no Python.
std::vector<std::string> python_libraries_of(const Spec& spec);

// Reads its source, and adds its files to `data`. Throws a UserError at any mistake that shows with nothing compiled.
Plugin declare(const Spec& spec, const Description& description, DeviceKind kind, std::vector<DataFile>& data);

}  // namespace warpsweep
