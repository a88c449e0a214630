#include "report/text/search_tables.hpp"

#include <fmt/format.h>

#include "report/text/layout.hpp"

namespace warpsweep {

std::string findings_text(const SearchFindings& findings, const Objective& objective) {
  constexpr size_t most_improvements_listed = 6;
  const std::vector<Improvement>& all = findings.improvements;
  if (all.empty())
    return fmt::format("\n  No case has `{}`, so the search had nothing to go by.\n", printable(objective.metric));
  std::vector<Column> steps{{"after cases", Align::right, {}},
                            {"best " + objective.metric + " so far", Align::right, {}}};
  const size_t listed = std::min(all.size(), most_improvements_listed);
  for (size_t i = 0; i < listed; ++i) {
    const Improvement& step = all[i * (all.size() - 1) / std::max<size_t>(listed - 1, 1)];
    steps[0].cells.push_back(std::to_string(step.cases));
    steps[1].cells.push_back(metric_text(objective.metric, step.value));
  }
  if (findings.effects.empty())
    return "\n" + lay_out(steps) + "\n  No knob stands out as having mattered, among the cases that were tried.\n";
  std::vector<Column> effects{{"what mattered", Align::left, {}},
                              {"explains", Align::right, {}},
                              {"the winner's", Align::right, {}},
                              {"best with another value", Align::right, {}}};
  for (const auto& [name, share, best_value, best_otherwise] : findings.effects) {
    effects[0].cells.push_back(name);
    effects[1].cells.push_back(fmt::format("{:.0f}%", 100 * share));
    effects[2].cells.push_back(best_value);
    effects[3].cells.push_back(best_otherwise ? metric_text(objective.metric, *best_otherwise) : "");
  }
  return "\n" + lay_out(steps) + "\n" + lay_out(effects);
}

}  // namespace warpsweep
