// A request to compare a region with what is expected there, and what the comparison finds.
#pragma once

#include <optional>

#include "device/allowance.hpp"
#include "device/memory.hpp"

namespace warpsweep {

// What passes where NaN is expected. Where it is not, NaN never does.
enum class NanMatches { nothing, same_bits, any_nan };

// What a survey needs to know. A survey is a slower comparison of numbers, which also describes the errors that pass.
struct Survey {
  double typical = 0;                         // An error is relative to the expected size plus this size.
  const std::byte* first_contents = nullptr;  // What the result is a step away from, if anything.
  // A change from the first contents counts if it is above one share of the answer, and is clear above the other.
  double least_step = 0, clear_step = 0;
  uint64_t stretch = 0;  // For `Difference::digest`.
};

// Compares `actual` with what is expected: bit for bit, or one number of each element within an allowance. Every
// pointer is in the same space as `actual`.
struct Comparison {
  Region actual;
  const std::byte* expected = nullptr;  // Null: every byte should be `pattern`.
  uint8_t pattern = 0;
  uint64_t element_bytes = 1;
  const std::byte* mask = nullptr;  // The bits of an element that count. Null: all.
  const std::byte* only = nullptr;  // A byte for each element, which is 0 if the element is left out. Null: none is.

  const ElementType* number = nullptr;  // The type of the number to compare. Null: compare bits.
  uint64_t number_offset = 0;           // The number's offset within an element.
  Allowance allowance{};
  NanMatches nan_matches = NanMatches::nothing;
  bool is_survey = false;
  Survey survey{};
};

// Sums over the compared numbers. Counts are doubles too, so that one loop can add up all the fields.
struct ErrorSums {
  double failures = 0;
  double unbounded = 0;  // The failures in which a number is NaN or infinite.

  // A survey alone sets the rest.
  double error = 0, allowed = 0;        // Both are relative, and at most 1 for an element.
  double differing = 0;                 // The numbers that are not exactly right,
  double outward = 0, upward = 0;       // of which each adds 1 or -1 to these.
  double changed = 0;                   // The numbers that the launch should change,
  double undone = 0;                    // of which each adds its error as a share of its change, up to 2.
  double clear_steps = 0;               // The changes of several units in the last place,
  double stuck = 0;                     // of which these were not made at all.
  double wrongness = 0, signature = 0;  // For a Fingerprint.
};

struct Difference {
  std::optional<uint64_t> first;  // The offset of a byte in the first failing element. Empty if none fails.
  // A comparison of numbers alone sets the rest.
  float worst = 0;           // The largest error, as a share of what is allowed.
  uint64_t worst_index = 0;  // The failing element with that share or, where nothing is allowed, the largest error.
  ErrorSums sums{};
  uint64_t digest = 0;  // From a survey: 0 if each stretch holds the expected bits, in any order.
};

Difference compare_on_host(const Comparison& comparison);

}  // namespace warpsweep
