// A GPU's peak rate of arithmetic for a type of number.
#pragma once

#include <optional>

#include "model/record.hpp"

namespace warpsweep {

struct FlopPeak {
  std::string type;  // "bf16".
  double rate = 0;   // Dense operations a second, at the GPU's top clock.
};

// The peak for inputs of `type`, with the tensor cores where they take that type. A `reached` rate above the usual peak
// shows that a quicker path was taken: tf32 for f32, or a GeForce's f16 sums. Empty for an unknown GPU or type.
std::optional<FlopPeak> flop_peak(const DeviceInfo& device, const std::string& type, double reached);

}  // namespace warpsweep
