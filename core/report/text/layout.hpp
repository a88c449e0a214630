// Columns of text, for a terminal.
#pragma once

#include <string>
#include <vector>

#include "results/phrases.hpp"

namespace warpsweep {

// In characters, not bytes.
size_t width_of(std::string_view text);

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
  std::vector<std::string> cells;
};

inline void add_row(std::vector<Column>& columns, const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
}

// Aligns the columns, in lines indented by two spaces. Leaves out a column of empty cells, and a row of empty headings.
std::string lay_out(const std::vector<Column>& columns);

}  // namespace warpsweep
