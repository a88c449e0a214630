#include "model/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {

std::string method_text(const Measure& measure) {
  std::string text = fmt::format("cache={} seed={}", to_text(measure.cache), measure.seed);
  if (measure.timer != TimerKind::events) text += fmt::format(" timer={}", to_text(measure.timer));
  if (const std::optional<Tolerance>& tolerance = measure.tolerance)
    text += fmt::format(" tolerance={},{}", to_text(Value(tolerance->absolute)), to_text(Value(tolerance->relative)));
  return text;
}

// Release 0.1 would finish a run with its own tolerance and methods, take a source for a plugin, and find no
// case in a search.
int format_needed(const Manifest& manifest) {
  const bool has_source =
      std::ranges::any_of(manifest.plugins, [](const Plugin& one) { return one.source.has_value(); });
  const Measure& measure = manifest.measure;
  const bool has_later_method =
      measure.tolerance || measure.cache == Cache::clean || measure.timer != TimerKind::events || measure.energy;
  return has_later_method || has_source || !manifest.data.empty() || manifest.search ? 2 : first_run_format;
}

}  // namespace warpsweep
