#include "table.hpp"

#include <fmt/format.h>

#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep::bench {
namespace {

using Row = std::vector<std::string>;

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && *end == '\0' ? std::optional(number) : std::nullopt;
}

// Without the heading.
std::vector<Row> read_rows(const std::filesystem::path& file) {
  std::ifstream stream = open_to_read(file);
  std::vector<Row> rows;
  int number = 1;
  for (std::string line; std::getline(stream, line); ++number) {
    if (trimmed(line).empty()) continue;
    Row& row = rows.emplace_back();
    for (const std::string& cell : boost::tokenizer<boost::escaped_list_separator<char>>(line))
      row.emplace_back(trimmed(cell));
    const Location where{file.string(), number, 1};
    if (row.size() != rows.front().size())
      where.fail(fmt::format("this row has {}, and the heading {}", counted(row.size(), "cell"), rows.front().size()));
    if (rows.size() > 1 && !row.back().empty() && !(number_in(row.back()) > 0.0))
      where.fail(fmt::format("`{}` is no time; leave it empty for a case that failed", row.back()));
  }
  if (!rows.empty()) rows.erase(rows.begin());
  return rows;
}

}  // namespace

Table::Table(const std::filesystem::path& file)
    : benchmark_{.name = "table", .task = "table", .variants = {{.name = "kernel", .launch_kind = LaunchKind::own}}},
      best_time_(HUGE_VAL) {
  const std::vector<Row> rows = read_rows(file);
  std::vector<Point> points(rows.size());
  for (size_t column = 0; !rows.empty() && column + 1 < rows.front().size(); ++column) {
    std::map<std::pair<std::optional<double>, std::string>, uint32_t> positions;
    for (const Row& row : rows) positions[{number_in(row[column]), row[column]}];
    if (positions.size() == 1) continue;
    std::vector<std::string> values;
    for (auto& [value, position] : positions) {
      position = static_cast<uint32_t>(values.size());
      values.push_back(value.second);
    }
    add_knob(values, {file.string()});
    for (size_t i = 0; i < rows.size(); ++i)
      points[i].push_back(positions.at({number_in(rows[i][column]), rows[i][column]}));
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    times_[points[i]] = number_in(rows[i].back());
    best_time_ = std::min(best_time_, number_in(rows[i].back()).value_or(HUGE_VAL));
  }
  if (best_time_ == HUGE_VAL) throw UserError(file.string() + " has no row with a time");
}

// As with a macro, its default is its first value.
void Table::add_knob(const std::vector<std::string>& values, const Location& where) {
  std::vector<Parameter>& knobs = benchmark_.variants.front().knobs;
  Parameter& knob = knobs.emplace_back(Parameter{.name = fmt::format("knob{}", knobs.size())});
  Axis& axis = sweep_.axes.emplace_back(Axis{knob.name, where, {}});
  const bool has_words = std::ranges::any_of(values, [](const std::string& value) { return !number_in(value); });
  for (const std::string& value : values) {
    const std::string text = has_words ? fmt::format("word{}", axis.items.size()) : value;
    axis.items.emplace_back(Text{text, where});
    if (has_words) knob.choices.emplace_back(text);
  }
  const double first = number_in(values.front()).value_or(0);
  const auto is_whole = [](const std::string& value) { return std::fmod(number_in(value).value_or(0), 1) == 0; };
  knob.preset = has_words                               ? knob.choices.front()
                : std::ranges::all_of(values, is_whole) ? Value(static_cast<int64_t>(first))
                                                        : Value(first);
}

SearchSpace Table::search_space() const {
  const Space whole(sweep_, benchmark_, benchmark_.variants.front(), {}, {});
  return {{whole.limited_to([this](const Point& point) { return times_.contains(point); })}, {}, {}};
}

}  // namespace warpsweep::bench
