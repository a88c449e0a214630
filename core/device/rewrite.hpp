// Small operations that rewrite memory word by word, where the memory lies. The host and the GPU share their code.
#pragma once

#include <variant>

#include "device/jitter.hpp"
#include "device/nudge.hpp"

namespace warpsweep {

// Each kind has a `region`, a count of `steps()`, and an `apply(step)` that many threads call at once.
using Rewrite = std::variant<Nudge, Jitter, Movement>;

inline const Region& region_of(const Rewrite& rewrite) {
  return std::visit([](const auto& kind) -> const Region& { return kind.region; }, rewrite);
}

void rewrite_on_host(const Rewrite& rewrite);

}  // namespace warpsweep
