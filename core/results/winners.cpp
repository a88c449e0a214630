#include "results/winners.hpp"

#include "plan/macros.hpp"

namespace warpsweep {

std::vector<Winner> winners_of(const Races& races, const Manifest& manifest) {
  std::vector<Winner> winners;
  for (const Race& race : races) {
    if (race.best == nullptr) continue;
    auto best = std::make_shared<Record>(race.best->read());
    best->outcome.samples = {};
    const Benchmark* benchmark = find_benchmark(manifest.plugins, best->which.problem->benchmark).benchmark;
    winners.push_back({&race, best,
                       benchmark != nullptr ? macros_in(*benchmark, best->which) : std::vector<MacroValue>{},
                       manifest.objective()});
  }
  return winners;
}

}  // namespace warpsweep
