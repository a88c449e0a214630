// A program's kernels, and finding one by a name as people write it.
#pragma once

#include "capture/launch.hpp"

namespace warpsweep::capture {

struct KernelTally {
  std::string symbol;
  std::string name;  // With its template's arguments, and with no namespaces.
  std::string id;    // Six digits that tell it from the program's other kernels.
  ShapeTally all;
  std::vector<ShapeTally> shapes{};  // The longest in all first.
};

// The longest in all first.
std::vector<KernelTally> tally_kernels(const std::vector<ShapeTally>& tallies);

// Of the kernels that match, only those with the closest match count.
enum class NameMatch { none, by_words, by_name, exact };

// `wanted` may be an id, a symbol, a name with or without namespaces and template arguments, or some words of those.
NameMatch match_of(const std::string& wanted, const std::string& symbol);

}  // namespace warpsweep::capture
