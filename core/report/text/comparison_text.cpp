#include "report/text/comparison_text.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "report/text/comparison_words.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

constexpr size_t fewest_listed = 5;
constexpr size_t matches_in_page = 10'000;

size_t most_listed(Detail detail) { return detail == Detail::all ? SIZE_MAX : 30; }

std::vector<const Match*> matches_to_list(const RunComparison& comparison, Detail detail) {
  std::vector<const Match*> listed;
  std::vector<const Match*> others;
  for (const Match& match : comparison.matches) {
    const bool has_remark = (match.ratio && !match.remark.empty()) || match.is_by_looser_tolerance;
    if (detail == Detail::all || match.change != Change::same || has_remark) {
      listed.push_back(&match);
    } else if (size_of_change(&match) > 0) {
      others.push_back(&match);
    }
  }
  std::ranges::stable_sort(others, std::greater{}, size_of_change);
  for (size_t i = 0; i < others.size() && listed.size() < fewest_listed; ++i) listed.push_back(others[i]);
  std::ranges::sort(listed, [](const Match* a, const Match* b) { return is_listed_before(*a, *b); });
  return listed;
}

std::vector<Column> columns_for(std::span<const Match* const> listed, const RunComparison& comparison) {
  const Objective& objective = comparison.objective;
  std::vector<Column> columns{{"", Align::left, {}}, {"old"}, {"new"}, {"change"}, {"±"}, {"case", Align::left, {}},
                              {"", Align::left, {}}};
  for (const Match* match : listed) {
    const std::optional<Estimate>& ratio = match->ratio;
    const Record after = match->after->read();
    const std::array cells{std::string(name_of(match->change, objective)),
                           result_text(*match->before, match->time_before, objective),
                           result_text(*match->after, match->time_after, objective),
                           ratio ? fmt::format("{:+.1f}%", 100 * (ratio->median - 1)) : "",
                           ratio && objective.is_time() ? fmt::format("{:.1f}%", 50 * (ratio->high - ratio->low)) : "",
                           label_of(*match, after, comparison),
                           message_of(*match, after)};
    for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells.at(i));
  }
  return columns;
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (contains(std::string_view("\\`*_[]<>|&~#@$!"), c)) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string markdown_table(const std::vector<Column>& all) {
  std::vector<Column> columns = all;
  std::erase_if(columns, [](const Column& column) { return std::ranges::all_of(column.cells, &std::string::empty); });
  if (columns.empty()) return "";
  std::vector<std::string> lines(columns.front().cells.size() + 2, "|");
  for (const Column& column : columns) {
    lines[0] += " " + column.heading + " |";
    lines[1] += column.align == Align::left ? "---|" : "--:|";
    for (size_t row = 0; row < column.cells.size(); ++row)
      lines[row + 2] += " " + markdown_text(column.cells[row]) + " |";
  }
  return join(lines, "\n") + "\n";
}

// What differs between plain text and Markdown: escaping, tables, a list item's prefix, and the gap between parts.
struct Style {
  std::string (*text)(const std::string&);
  std::string (*table)(const std::vector<Column>&);
  const char* item;
  const char* gap;
};

void write_parts(std::ostream& out, const RunComparison& comparison, Detail detail, const Style& style) {
  const auto write_rest = [&](size_t count) {
    if (count > most_listed(detail)) out << style.gap << fmt::format("  and {} more\n", count - most_listed(detail));
    if (count > 0) out << style.gap;
  };
  for (const std::string& note : notes_on_runs(comparison)) out << style.text(note) << '\n' << style.gap;
  std::vector<const Match*> listed = matches_to_list(comparison, detail);
  const size_t count = listed.size();
  listed.resize(std::min(count, most_listed(detail)));
  for (size_t first = 0; first < listed.size(); first += matches_in_page) {
    const auto page = std::span(listed).subspan(first, std::min(matches_in_page, listed.size() - first));
    out << (first > 0 ? "\n" : "") << style.table(columns_for(page, comparison));
  }
  write_rest(count);
  for (const auto& [heading, records] : {std::pair{"Planned in the new run and not finished", &comparison.unfinished},
                                         {"Only in the old run", &comparison.only_before},
                                         {"Only in the new run", &comparison.only_after}}) {
    if (!records->empty()) out << fmt::format("{}, {}:\n", heading, counted(records->size(), noun_of(comparison)));
    for (size_t i = 0; i < std::min(records->size(), most_listed(detail)); ++i)
      out << style.item << style.text(full_label((*records)[i]->read().which)) << '\n';
    write_rest(records->size());
  }
  out << summary_of(comparison) << '\n';
}

nlohmann::ordered_json side_json(const Summary* summary, std::optional<double> value, const Objective& objective) {
  if (summary == nullptr) return nullptr;
  auto side = nlohmann::ordered_json::parse(to_json_text(summary->read().which));
  side.erase("format");
  side["status"] = to_text(summary->status);
  if (value) side[objective.is_time() ? "time" : "objective"] = *value;
  return side;
}

void write_line(std::ostream& out, const char* change, const Match& match, const Objective& objective = {},
                const Results* old_run = nullptr) {
  nlohmann::ordered_json line{{"change", change}};
  if (const std::optional<Estimate>& ratio = match.ratio)
    line.update({{"ratio", ratio->median}, {"ratio_low", ratio->low}, {"ratio_high", ratio->high}});
  line.update(
      {{"old", side_json(match.before, match.time_before, objective)},
       {"new", side_json(match.after, match.time_after, objective)},
       {"message", match.before != nullptr && match.after != nullptr ? message_of(match, match.after->read()) : ""}});
  if (old_run != nullptr) line["old_run"] = old_run->run;
  out << line.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) << '\n';
}

}  // namespace

void write_comparison(std::ostream& out, const RunComparison& comparison, Detail detail) {
  write_parts(out, comparison, detail, {[](const std::string& text) { return printable(text); }, lay_out, "  ", ""});
}

void write_comparison_markdown(std::ostream& out, const RunComparison& comparison, Detail detail) {
  write_parts(out, comparison, detail, {markdown_text, markdown_table, "- ", "\n"});
}

void write_comparison_jsonl(std::ostream& out, const RunComparison& comparison) {
  for (const Match& match : comparison.matches)
    write_line(out, name_of(match.change, comparison.objective), match, comparison.objective,
               &comparison.earlier_runs[match.earlier_run]);
  const auto time_in = [](const Summary* one) {
    return one->has_time() ? std::optional(one->time.median) : std::nullopt;
  };
  for (const Summary* old : comparison.unfinished) write_line(out, "unfinished", {old, nullptr, time_in(old)});
  for (const Summary* old : comparison.only_before) write_line(out, "only_old", {old, nullptr, time_in(old)});
  for (const Summary* now : comparison.only_after) write_line(out, "only_new", {nullptr, now, {}, time_in(now)});
}

}  // namespace warpsweep
