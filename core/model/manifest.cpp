#include "model/manifest.hpp"

#include <fmt/format.h>

namespace warpsweep {

bool Measure::audits_with(AuditPass pass) const { return audit != AuditScope::none && !contains(skipped_passes, pass); }

std::string method_text(const Measure& measure) {
  std::string text = fmt::format("cache={} seed={}", to_text(measure.cache), measure.seed);
  if (measure.timer != TimerKind::events) text += fmt::format(" timer={}", to_text(measure.timer));
  if (const std::optional<Tolerance>& tolerance = measure.tolerance.limits)
    text += fmt::format(" tolerance={},{}", to_text(Value(tolerance->absolute)), to_text(Value(tolerance->relative)));
  if (const std::optional<double>& matched = measure.tolerance.matched)
    text += fmt::format(" matched={}", to_text(Value(*matched)));
  return text;
}

}  // namespace warpsweep
