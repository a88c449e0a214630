#include "ship/targets.hpp"

#include <fmt/format.h>

#include "build/builder.hpp"
#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// The targets to try before the tuned one, the oldest first. Older GPUs matter only to a source that asks which GPU it
// is built for, since nvcc itself refuses an instruction that a GPU lacks.
std::vector<std::string> plainer_targets(const Recipe& tuned) {
  const int own = std::stoi(tuned.architecture.substr(3));
  const bool asks_for_gpu = code_of(*tuned.source).find("__CUDA_ARCH__") != std::string::npos;
  std::vector<std::string> targets;
  for (const int older : {75, 80, 86, 89, 90}) {
    if (asks_for_gpu && older < own) targets.push_back(fmt::format("sm_{}", older));
  }
  targets.push_back(fmt::format("sm_{}", own));
  return targets;
}

std::vector<std::string> code_lines(const std::string& ptx) {
  std::vector<std::string> lines = split(ptx, "\n");
  std::erase_if(lines, [](const std::string& line) { return line.find(';') == line.npos; });
  return lines;
}

}  // namespace

Recipe recipe_of_call(const Choice& choice) {
  const Record record = choice.contest->best->read();
  const Recipes& recipes = choice.run->recipes();
  return kernel_recipe({*recipes.described(*record.which.problem), recipes.with_every_macro(record.which)},
                       architecture_of(record.device));
}

void find_needed_targets(const Choices& choices, std::vector<Winner>& winners) {
  std::vector<std::pair<Winner*, size_t>> ends;  // Each winner's recipes end with the tuned one.
  std::vector<Recipe> recipes;
  for (Winner& winner : winners) {
    if (winner.record->outcome.kernel.empty()) continue;
    const Recipe tuned = recipe_of_call(*std::ranges::find(choices, winner.contest, &Choice::contest));
    if (language_of(*tuned.source) != Language::cuda) continue;
    for (const std::string& target : plainer_targets(tuned)) recipes.emplace_back(tuned).architecture = target;
    recipes.push_back(tuned);
    ends.emplace_back(&winner, recipes.size());
  }
  if (recipes.empty()) return;
  const std::vector<Build> builds = BuildPool().build_all(recipes);
  size_t first = 0;
  for (const auto& [winner, end] : ends) {
    const std::vector<std::string> tuned = code_lines(builds[end - 1].ptx);
    size_t least = first;
    while (least + 1 < end && (builds[least].status != Status::ok || code_lines(builds[least].ptx) != tuned)) ++least;
    if (least > first) winner->needed_target = recipes[least].architecture;
    first = end;
  }
}

}  // namespace warpsweep
