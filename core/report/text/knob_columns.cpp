#include "report/text/knob_columns.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_knobs_in_a_name = 2;
constexpr size_t widest_headings = 56;
constexpr size_t longest_short_heading = 4;
constexpr size_t legend_width = 110;

// BLOCK_SIZE_X becomes BSX, and UNROLL becomes UNR.
std::string shortened(const std::string& name) {
  const std::vector<std::string> words = split(name, "_");
  if (words.size() < 2) return name.substr(0, longest_short_heading - 1);
  std::string initials;
  for (const std::string& word : words) initials += word.front();
  return initials;
}

std::string legend_lines(const std::string& start, const std::vector<std::string>& items) {
  std::string lines;
  std::string line = "  " + start;
  for (const std::string& item : items) {
    if (line.size() + item.size() > legend_width) lines += std::exchange(line, "   ") + "\n";
    line += " " + printable(item) + (&item == &items.back() ? "" : ",");
  }
  return items.empty() ? "" : lines + line + "\n";
}

std::vector<std::string> shorten_headings(std::vector<Column>& columns) {
  size_t width = 0;
  for (const Column& column : columns) width += column.heading.size() + 2;
  std::vector<std::string> meanings;
  for (Column& column : columns) {
    if (width <= widest_headings || column.heading.size() <= longest_short_heading) continue;
    std::string heading = shortened(column.heading);
    for (int number = 2; std::ranges::count(columns, heading, &Column::heading) > 0; ++number)
      heading = shortened(column.heading) + std::to_string(number);
    meanings.push_back(fmt::format("{} is {}", heading, column.heading));
    column.heading = heading;
  }
  return meanings;
}

}  // namespace

std::optional<KnobColumns> knob_columns(const std::vector<Row>& shown) {
  const auto has_few = [](const Row& row) { return row.record->which.knobs.size() <= most_knobs_in_a_name; };
  if (std::ranges::all_of(shown, has_few)) return {};
  std::vector<std::string> names;
  for (const Row& row : shown) {
    for (const Setting& knob : row.record->which.knobs) {
      if (!contains(names, knob.name)) names.push_back(knob.name);
    }
  }
  std::vector<Column> columns;
  std::vector<std::string> constants;
  for (const std::string& name : names) {
    Column column{short_name(name), Align::right, {}};
    std::vector<std::string> values;
    for (const Row& row : shown) {
      const Setting* knob = find_named(row.record->which.knobs, name);
      column.cells.push_back(knob != nullptr ? to_text(knob->value) : "");
      if (knob != nullptr && !contains(values, column.cells.back())) values.push_back(column.cells.back());
    }
    if (values.size() == 1) constants.push_back(column.heading + "=" + values.front());
    if (values.size() > 1) columns.push_back(std::move(column));
  }
  const std::vector<std::string> meanings = shorten_headings(columns);
  return KnobColumns{columns,
                     legend_lines("each of these that has the knob has", constants) + legend_lines("here", meanings)};
}

}  // namespace warpsweep
