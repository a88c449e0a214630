#include "results/winners.hpp"

#include <map>

#include "model/text.hpp"
#include "plan/macros.hpp"

namespace warpsweep {
namespace {

struct Sibling {
  Case which;
  uint64_t launch = 0;
};

// The cases of the winner's variant. Reading them is slow, so there are none unless the winner has a twin.
std::vector<Sibling> siblings_of_winner(const Contest& contest) {
  const Summary& best = *contest.best;
  const auto is_twin = [&](const Entry& entry) {
    return entry.summary != &best && entry.summary->launch == best.launch;
  };
  if (best.launch == 0 || std::ranges::none_of(contest.entries, is_twin)) return {};
  std::vector<const Summary*> all = contest.others;
  for (const Entry& entry : contest.entries) all.push_back(entry.summary);
  std::vector<Sibling> siblings;
  for (const Summary* one : all) {
    if (one->labels->benchmark == best.labels->benchmark && one->labels->variant == best.labels->variant)
      siblings.push_back({one->read().which, one->launch});
  }
  return siblings;
}

std::string settings_but_for(const Case& which, const std::string& knob) {
  std::string text = which.launch ? which.launch->block + " " + which.launch->grid : "";
  for (const auto& [name, value] : which.knobs) text += name == knob ? "" : " " + to_text(value);
  return text;
}

// A knob is idle if the winner has a twin that differs in it alone, and no two cases that differ in it alone are
// unlike.
std::vector<IdleKnob> idle_knobs_among(const Case& winner, const std::vector<Sibling>& siblings) {
  std::vector<IdleKnob> idle;
  for (const Setting& knob : winner.knobs) {
    IdleKnob found{knob.name, {}};
    std::map<std::string, uint64_t> launches;
    bool matters = false;
    for (const auto& [which, launch] : siblings) {
      const std::string others = settings_but_for(which, knob.name);
      matters |= launches.try_emplace(others, launch).first->second != launch;
      if (const Setting* own = find_named(which.knobs, knob.name);
          own != nullptr && others == settings_but_for(winner, knob.name))
        found.values.push_back(own->value);
    }
    if (!matters && found.values.size() > 1) idle.push_back(std::move(found));
  }
  return idle;
}

}  // namespace

std::vector<IdleKnob> idle_knobs_of(const Contest& contest) {
  const std::vector<Sibling> siblings = contest.best != nullptr ? siblings_of_winner(contest) : std::vector<Sibling>{};
  return siblings.empty() ? std::vector<IdleKnob>{} : idle_knobs_among(contest.best->read().which, siblings);
}

Winner winner_of(const Contest& contest, const Manifest& manifest) {
  auto best = std::make_shared<Record>(contest.best->read());
  best->outcome.samples = {};
  const auto [plugin, benchmark] = find_benchmark(manifest.plugins, best->which.problem->benchmark);
  return {&contest,
          best,
          benchmark != nullptr ? macros_in(*benchmark, best->which) : std::vector<MacroValue>{},
          manifest.objective(),
          idle_knobs_of(contest),
          plugin != nullptr && plugin->source ? &*plugin->source : nullptr};
}

}  // namespace warpsweep
