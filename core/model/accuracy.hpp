// How far a case's results lie from the right answer.
#pragma once

#include <cmath>
#include <string>

namespace warpsweep {

// The way that nearly all of a result's errors point. `inward` is toward zero.
enum class Lean { none, inward, outward, down, up };

// The errors of one output or inout, in a case's first launch. An element's error is relative to its own size plus a
// typical element's.
struct Accuracy {
  std::string buffer;       // "output `y`".
  std::string tolerance{};  // As the spec or the plugin stated it. Empty for the default.
  double epsilon = 0;       // Of the buffer's type. 0 for an integer.
  double mean = 0;          // The mean error.
  double allowed = 0;       // The mean of what the tolerance allows.
  double worst = 0;         // The largest error, as a share of what is allowed.
  Lean lean = Lean::none;
  bool is_from_reference = false;  // The right answer is the reference variant's, and has rounding errors of its own.
  bool operator==(const Accuracy&) const = default;
};

// Two numbers that sum up how a result differs from the reference's. Results that are wrong in the same way have nearly
// the same fingerprint, however they round.
struct Fingerprint {
  double size = 0;     // The sum of the wrong elements' relative errors.
  double pattern = 0;  // The same with a random sign for each index, scaled to be about 1.

  [[nodiscard]] bool matches(const Fingerprint& other) const {
    return std::abs(size / other.size - 1) < 0.02 && std::abs(pattern - other.pattern) < 0.05;
  }
  bool operator==(const Fingerprint&) const = default;
};

}  // namespace warpsweep
