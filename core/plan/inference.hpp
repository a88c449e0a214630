// The types of axes that no plugin declares: macros, and a described benchmark's parameters and knobs.
#pragma once

#include "model/benchmark.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// The axes that apply to this benchmark, or with no name to any that is not described: those of --set, which win,
// then the emulator's if it is the device, then the sweeps'.
std::vector<Axis> axes_for(const Spec& spec, const std::string& benchmark, DeviceKind kind);

// Its default is the first axis's first value. It takes words if any value is one, and else reals if any is written or
// comes out as one. A word that names an element type allows all of those.
Parameter infer_parameter(const std::string& name, const std::vector<Axis>& axes, const Aliases& aliases);

// "1.0" is a real, though its value is whole. "2.5e6" and "1.5Ki" are not.
bool is_written_as_real(const std::string& text);

// Their values as they were written; of a range, its start and its step.
std::vector<Text> texts_in(const std::vector<Axis>& axes);
// One that takes these values as words, however they look.
Parameter word_parameter(const std::string& name, const std::vector<Text>& values);

}  // namespace warpsweep
