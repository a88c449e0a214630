// Regular expressions that keep the build short.
#pragma once

#include <regex>

namespace warpsweep {

// A std::regex whose constructor is compiled once. The standard constructor is a template that holds the whole parser
// of patterns, and costs seconds in each file that uses it.
struct Regex : std::regex {
  explicit Regex(const std::string& pattern, flag_type flags = ECMAScript);
};

}  // namespace warpsweep
