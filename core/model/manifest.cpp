#include "model/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {

std::string method_text(const Measure& measure) {
  std::string text = fmt::format("cache={} seed={}", measure.cache == Cache::cold ? "cold" : "warm", measure.seed);
  if (const std::optional<Tolerance>& tolerance = measure.tolerance)
    text += fmt::format(" tolerance={},{}", to_text(Value(tolerance->absolute)), to_text(Value(tolerance->relative)));
  return text;
}

// Release 0.1 would finish a run that has a tolerance of its own with the plugin's, and take a source for a plugin.
int format_needed(const Manifest& manifest) {
  const bool has_source =
      std::ranges::any_of(manifest.plugins, [](const Plugin& one) { return one.source.has_value(); });
  return manifest.measure.tolerance || has_source || !manifest.data.empty() ? 2 : first_run_format;
}

}  // namespace warpsweep
