#include "report/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/text.hpp"
#include "report/text/claim_lines.hpp"
#include "report/text/columns.hpp"
#include "report/text/knob_columns.hpp"
#include "report/text/remarks.hpp"
#include "report/text/search_tables.hpp"
#include "report/text/shape_maps.hpp"
#include "results/audits.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_contests = 20;
constexpr size_t most_rows = 30;
constexpr size_t leaders = 8;  // How many top cases are shown when a contest has more than `most_rows`.
constexpr size_t most_others = 12;
constexpr size_t most_judgements = 4;
constexpr size_t most_map_columns = 12;
constexpr size_t rows_in_page = 10'000;  // A longer table repeats its headings, so that it need not be held whole.

// A long contest shows its leaders, each variant's best case, and while there is room, the best for each set of knobs.
std::vector<Entry> entries_to_show(const Contest& contest, Detail detail) {
  if (detail == Detail::all || contest.entries.size() <= most_rows) return contest.entries;
  std::vector<Entry> shown;
  std::set<std::pair<std::string_view, std::string_view>> variants;
  std::set<uint64_t> contenders;
  for (const Entry& entry : contest.entries) {
    const Summary::Labels& labels = *entry.summary->labels;
    const bool first_of_variant = variants.emplace(labels.benchmark, labels.variant).second;
    const bool first_of_knobs = shown.size() < most_rows && contenders.insert(entry.summary->contender).second;
    if (first_of_variant || first_of_knobs || (entry.rank > 0 && shown.size() < leaders)) shown.push_back(entry);
  }
  return shown;
}

void write_winner(std::ostream& out, const Contest& contest, const Objective& objective) {
  const Summary* best = contest.best;
  if (best == nullptr) return;
  const size_t ties = contest.ties();
  const double time = best->time.median;
  const std::string speedup = contest.baseline == nullptr || contest.baseline == best || !best->has_time()
                                  ? ""
                                  : fmt::format(", {:.2f}x the speed of {}", contest.baseline->time.median / time,
                                                contest.baseline->labels->variant);
  out << fmt::format("  best: {}, {}{}{}{}{}\n", printable(case_name(best->read())),
                     objective_text(objective, objective.value_of(best->score)), speedup,
                     ties > 0 ? fmt::format(", tied with {}", counted(ties, "other")) : "",
                     contest.finalists > 0 ? fmt::format(", after a playoff of {}", contest.finalists) : "",
                     best->is_audited ? "; audited" : "; not audited");
}

// For each variant swept over both grid and block: its times, with a row for each grid.
void write_shape_maps(std::ostream& out, const Contest& contest) {
  for (auto& [name, map] : shape_maps(contest)) {
    if (map.rows.size() < 3 || map.rows.size() > most_rows || map.blocks.size() < 3 ||
        map.blocks.size() > most_map_columns)
      continue;
    std::vector<Column> columns{{"grid \\ block", Align::right, {}}};
    for (const auto& row : map.rows) columns.front().cells.push_back(row.first.second);
    for (const Dim3& block : map.blocks) {
      columns.push_back({to_text(block), Align::right, {}});
      for (auto& row : map.rows) {
        const auto& [summary, rank, is_barred] = row.second[block];
        columns.back().cells.push_back(summary == nullptr ? ""
                                                          : (rank == 1 ? "*" : "") + time_text(summary->time.median));
      }
    }
    out << "\n  " << printable(name) << ", by launch shape (* ranks first):\n" << lay_out(columns);
  }
}

// Returns whether it left anything out.
bool write_others(std::ostream& out, const Contest& contest, Detail detail) {
  std::vector<const Summary*> others = contest.others;
  std::ranges::stable_sort(others, std::greater{}, &Summary::status);
  if (!others.empty()) out << '\n';
  std::set<std::pair<std::string, std::string>> said;
  size_t shown = 0;
  for (const Summary* summary : others) {
    if (detail == Detail::summary && shown == most_others) break;
    const Record record = summary->read();
    if (detail == Detail::summary && !said.emplace(record.which.variant, record.outcome.message).second) continue;
    out << "  " << outcome_line(record, case_name(record)) << '\n';
    ++shown;
  }
  if (shown < others.size())
    out << fmt::format("  and {} more {}\n", others.size() - shown,
                       shown == most_others ? "that are not ok" : "like those");
  return shown < others.size();
}

// Returns whether it left anything out.
bool write_contest(std::ostream& out, const Results& results, const Contest& contest, Detail detail,
                   std::vector<std::string>& warnings) {
  out << '\n' << printable(problem_label(contest.problem()) + ", on " + contest.device()) << '\n';
  if (contest.models > 1)
    out << fmt::format("  split across {} GPU models: only the cases that ran on this one are here\n", contest.models);
  if (contest.cards > 1)
    out << fmt::format("  ranked across {} cards of this model, whose speeds may differ by a few percent\n",
                       contest.cards);
  const Objective objective = results.manifest.objective();
  const std::optional<SearchFindings> findings = search_findings(results, contest);
  if (findings) out << "  " << findings->extent << '\n';
  write_winner(out, contest, objective);
  if (const std::string remark = reference_remark(contest); !remark.empty()) out << "  " << remark << '\n';
  for (const std::string& remark : barred_remarks(contest)) out << "  " << printable(remark) << '\n';
  for (const IdleKnob& knob : idle_knobs_of(contest)) out << "  " << printable(idle_remark(contest, knob)) << '\n';
  for (const std::string& remark : accuracy_remarks(contest)) out << "  accuracy: " << printable(remark) << '\n';
  const std::vector<Entry> shown = entries_to_show(contest, detail);
  for (size_t first = 0; first < shown.size(); first += rows_in_page) {
    const std::vector<Row> rows =
        read_rows(std::span(shown).subspan(first, std::min(rows_in_page, shown.size() - first)));
    out << '\n' << lay_out(contest_columns(contest, rows, objective, warnings));
    if (shown.size() < contest.entries.size())
      out << fmt::format("  and {} more\n", contest.entries.size() - shown.size());
    if (const std::optional<KnobColumns> knobs = knob_columns(rows)) out << knobs->legend;
  }
  if (findings) {
    out << findings_text(*findings, objective);
  } else {
    write_shape_maps(out, contest);
  }
  return write_others(out, contest, detail) || shown.size() < contest.entries.size();
}

}  // namespace

void write_table(std::ostream& out, const Results& results, Detail detail) {
  const Manifest& manifest = results.manifest;
  const std::vector<JudgedClaim>& claims = results.claims;
  out << printable(manifest.name + (manifest.description.empty() ? "" : ": " + manifest.description)) << '\n';
  const Contests contests = results.contests();
  const size_t shown = detail == Detail::all ? contests.size() : std::min(contests.size(), most_contests);
  std::vector<std::string> warnings;
  bool abridged = shown < contests.size();
  for (size_t i = 0; i < shown; ++i) abridged |= write_contest(out, results, contests[i], detail, warnings);

  if (shown < contests.size()) out << fmt::format("\nand {}\n", counted(contests.size() - shown, "more problem"));
  if (!claims.empty()) out << "\nClaims\n";
  for (const JudgedClaim& claim : claims) out << claim_lines(claim, detail == Detail::all ? SIZE_MAX : most_judgements);

  out << '\n';
  for (size_t i = 0; i < warnings.size(); ++i) out << fmt::format("[{}] {}\n", i + 1, printable(warnings[i]));
  if (std::ranges::any_of(results.records->summaries(), [](const Summary& summary) {
        return summary.labels->role == Role::yardstick && summary.status == Status::ok;
      })) {
    out << "A - marks a yardstick: it computes another answer, and is shown for scale.\n";
  }
  if (manifest.device_kind == DeviceKind::emulator) {
    out << "The emulator verifies and counts, but gives no times. Efficiency is the share of the bytes moved that a "
           "warp\n"
           "asked for; conflicts are those of loads and stores in shared memory; lanes are those active in a warp, of "
           "32.\n"
           "`warpsweep explain RUN CASE` shows them, and atomics too, for each source line.\n";
  }
  if (std::ranges::any_of(contests, [](const Contest& contest) { return contest.models > 1; })) {
    out << "Some problems' cases were split across GPU models, which are never ranked together. Ask for one model, as "
           "--gres=gpu:h100:1 does.\n";
  }
  if (abridged) out << "`warpsweep report RUN --all` shows every case.\n";
  out << to_text(results.tally()) << '\n';
  if (!claims.empty()) out << claims_text(claims) << '\n';
}

}  // namespace warpsweep
