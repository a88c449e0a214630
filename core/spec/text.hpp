#pragma once

#include <algorithm>
#include <string>

#include "model/error.hpp"

namespace warpsweep {

constexpr const char* no_break_space = "\u00a0";
constexpr const char* no_break_advice = "this line has a no-break space; retype it as a plain one";

// A piece of a spec, as it was typed. What it means depends on the axis or key that it belongs to.
struct Text {
  std::string text;
  Location where;

  // The place of the character at `offset`. Only a block of text keeps its line breaks, and its lines start in one
  // column.
  [[nodiscard]] Location at(size_t offset) const {
    const std::string_view before = std::string_view(text).substr(0, offset);
    const auto lines = where.line > 0 ? static_cast<int>(std::ranges::count(before, '\n')) : 0;
    return {where.file, where.line + lines, where.column + static_cast<int>(offset - (before.rfind('\n') + 1))};
  }
};

}  // namespace warpsweep
