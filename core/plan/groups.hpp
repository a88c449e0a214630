// Choices that no condition ties together are listed, counted and sampled apart.
#pragma once

#include "plan/space.hpp"

namespace warpsweep {

// Part of a space: these choices vary, the others stay as they are at `base`, and only these conditions count.
struct Slice {
  const Space* space = nullptr;
  Point base;
  std::vector<size_t> choices, conditions;
};
Slice whole_of(const Space& space);
// The choices that tell problems apart, under the conditions that read no other.
Slice problems_of(const Space& space);

// Choices, and all the conditions that read any of them.
struct Group {
  std::vector<size_t> choices, conditions;  // Each in the space's order.
};

// A choice that no condition reads is a group of its own, and so is a condition that reads no choice.
std::vector<Group> groups_of(const Slice& slice);

// A choice to bind, and the conditions that can then be tested.
struct Step {
  size_t choice = 0;
  std::vector<size_t> conditions{};
};
// In an order that lets conditions be tested early.
std::vector<Step> steps_through(const Space& space, const Group& group);

}  // namespace warpsweep
