#pragma once

#include <string>

#include "model/error.hpp"

namespace warpsweep {

constexpr const char* no_break_space = "\u00a0";
constexpr const char* no_break_advice = "this line has a no-break space; retype it as a plain one";

// A piece of a spec, as it was typed. What it means depends on the axis or key that it belongs to.
struct Text {
  std::string text;
  Location where;

  // The place of the character at `offset`.
  [[nodiscard]] Location at(size_t offset) const {
    return {where.file, where.line, where.column + static_cast<int>(offset)};
  }
};

}  // namespace warpsweep
