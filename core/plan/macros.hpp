// The macros of `define`, and the value that any axis has in a case.
#pragma once

#include "model/benchmark.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// Those among the axes, each with its first value. `aliases` has the benchmark's other axes, but for words.
std::vector<Parameter> read_macros(const std::vector<Axis>& axes, Aliases aliases);

// With the `shape_name` "grid", the value of `grid` or `grid.x`. Empty for any other name.
std::optional<Value> side_named(const Dim3& shape, const std::string& shape_name, const std::string& name);

// What the case gives a parameter, knob, macro or its block; or else its default. Empty if the benchmark has no such
// axis.
std::optional<Value> value_in(const Benchmark& benchmark, const Case& which, const std::string& name);

// As C++ would write it: a real has its point, and an element type its own name. Where the case has a type as a
// parameter, that parameter's name stands for it.
std::string cpp_text(const Value& value, const Benchmark& benchmark, const Case& which);

// Every macro of the benchmark, as the case is built.
std::vector<MacroValue> macros_in(const Benchmark& benchmark, const Case& which);

}  // namespace warpsweep
