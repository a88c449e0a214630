#include "report/text/layout.hpp"

#include <algorithm>

namespace warpsweep {

size_t width_of(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0) != 0x80; }));
}

std::string lay_out(const std::vector<Column>& columns) {
  std::vector<std::string> lines(columns.empty() ? 0 : columns.front().cells.size() + 1);
  for (const Column& column : columns) {
    size_t width = 0;
    for (const std::string& cell : column.cells) width = std::max(width, width_of(cell));
    if (width == 0) continue;
    width = std::max(width, width_of(column.heading));
    for (size_t row = 0; row < lines.size(); ++row) {
      const std::string cell = printable(row == 0 ? column.heading : column.cells[row - 1]);
      const std::string padding(width - width_of(cell), ' ');
      lines[row].append("  ").append(column.align == Align::left ? cell + padding : padding + cell);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    if (const size_t last = line.find_last_not_of(' '); last != std::string::npos)
      text.append(line, 0, last + 1).push_back('\n');
  }
  return text;
}

}  // namespace warpsweep
