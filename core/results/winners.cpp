#include "results/winners.hpp"

#include "plan/macros.hpp"

namespace warpsweep {

std::vector<Winner> winners_of(const Contests& contests, const Manifest& manifest) {
  std::vector<Winner> winners;
  for (const Contest& contest : contests) {
    if (contest.best == nullptr) continue;
    auto best = std::make_shared<Record>(contest.best->read());
    best->outcome.samples = {};
    const Benchmark* benchmark = find_benchmark(manifest.plugins, best->which.problem->benchmark).benchmark;
    winners.push_back({&contest, best,
                       benchmark != nullptr ? macros_in(*benchmark, best->which) : std::vector<MacroValue>{},
                       manifest.objective()});
  }
  return winners;
}

}  // namespace warpsweep
