// A kernel's launch as a spec writes it: "product<BM, 8>(n, 1.0, a, b)".
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "spec/text.hpp"

namespace warpsweep {

struct Call {
  Text kernel;
  std::optional<std::vector<Text>> template_arguments;
  std::vector<Text> arguments;
  // By an argument's index: C++ that defines the source's default for it as a variable, for the compiler to work out.
  std::map<size_t, std::string> compiled_defaults{};
};

Call parse_call(const Text& text);

// At the commas outside any brackets, with no space round the parts. With `in_angles`, `<` may be a bracket too.
std::vector<Text> split_at_commas(const Text& text, bool in_angles);

}  // namespace warpsweep
