#include "report/text/search_tables.hpp"

#include <fmt/format.h>

#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

std::string effects_table(const std::vector<AxisEffect>& effects, const Objective& objective) {
  if (effects.empty()) return "  No knob stands out as having mattered, among the cases that were tried.\n";
  std::vector<Column> columns{{"what mattered", Align::left, {}},
                              {"worst value costs", Align::right, {}},
                              {"best at", Align::right, {}},
                              {"best with another value", Align::right, {}}};
  for (const AxisEffect& effect : effects) {
    const std::optional<double> ratio = effect.loss_ratio();
    columns[0].cells.push_back(effect.losing_variant.empty()
                                   ? effect.name
                                   : fmt::format("{} (in {}, which lost)", effect.name, effect.losing_variant));
    columns[1].cells.push_back(ratio ? fmt::format("{:.2f}x", *ratio) : metric_text(objective.metric, effect.loss()));
    columns[2].cells.push_back(effect.best_value);
    columns[3].cells.push_back(metric_text(objective.metric, effect.best_otherwise));
  }
  return lay_out(columns);
}

}  // namespace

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
  std::string text = "\n" + lay_out(steps) + "\n" + effects_table(findings.knobs.effects, objective);
  for (const std::string& remark : findings.knobs.remarks) text += "  " + printable(remark) + "\n";
  return text;
}

}  // namespace warpsweep
