// Small operations that rewrite a region word by word, where the region lies. The host and the GPU share their code.
#pragma once

#include <variant>

#include "device/nudge.hpp"

namespace warpsweep {

// Each kind has a `region`, a count of `steps()`, and an `apply(step)` that many threads call at once.
using Rewrite = std::variant<Nudge>;

inline const Region& region_of(const Rewrite& rewrite) {
  return std::visit([](const auto& kind) -> const Region& { return kind.region; }, rewrite);
}

void rewrite_on_host(const Rewrite& rewrite);

}  // namespace warpsweep
