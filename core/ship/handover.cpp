#include "ship/handover.hpp"

#include "build/commands.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/launch.hpp"
#include "model/text.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {
namespace {

bool can_do_without(const IdleKnob& macro, const Source& source) {
  const std::string name = short_name(macro.name);
  std::vector<Declared> defaults = definitions_in(code_of(source));
  std::erase_if(defaults, [&](const Declared& one) { return one.name != name; });
  if (std::ranges::any_of(source.flags, [&](const std::string& flag) { return flag.starts_with("-D" + name); }))
    return false;
  const auto was_tried = [&](const std::string& text) {
    return std::ranges::any_of(macro.values, [&](const Value& value) { return to_text(value) == text; });
  };
  return defaults.empty() ? was_tried("undefined") : std::ranges::all_of(defaults, was_tried, &Declared::value);
}

}  // namespace

std::vector<Winner> winners_to_hand_over(const Run& run, const Contests& contests) {
  std::vector<Winner> winners = winners_of(contests, run.manifest());
  const Recipes recipes = Recipes::of(run);
  for (Winner& winner : winners) {
    if (winner.source == nullptr) continue;
    const Case& which = winner.record->which;
    const Described* described = recipes.described(*which.problem);
    if (described != nullptr) {
      const CaseValues values(*described, which, winner.record->device.sms);
      winner.is_cooperative = values.variant().is_cooperative;
      winner.cluster = cluster_of(values);
    }
    for (const IdleKnob& knob : winner.idle_knobs) {
      if (described != nullptr && is_macro(knob.name) && can_do_without(knob, CaseValues(*described, which).source()))
        std::erase_if(winner.macros, [&](const MacroValue& macro) { return macro.name == short_name(knob.name); });
    }
    if (described != nullptr && CaseValues(*described, winner.record->which).variant().code.is_python()) continue;
    Recipe recipe = cubin_recipe(std::make_shared<Source>(*winner.source), architecture_of(winner.record->device));
    recipe.macros = winner.macros;
    if (described == nullptr) recipe.target = Target::plugin;
    winner.flags = flags_for_own_build(recipe);
  }
  return winners;
}

}  // namespace warpsweep
