#include "spec/search.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "spec/expression.hpp"
#include "spec/nodes.hpp"
#include "spec/quantities.hpp"

namespace warpsweep {
namespace {

constexpr int64_t most_search_cases = 1'000'000;
constexpr int64_t most_parallel_cases = 1024;

uint64_t read_count(const Text& value, const Text& key, int64_t most) {
  const int64_t count = read_integer(value, "`" + key.text + "`");
  if (count < 1 || count > most) value.where.fail(fmt::format("`{}` must be from 1 to {}", key.text, most));
  return static_cast<uint64_t>(count);
}

// Returns whether the key is one of those that say how far a search goes.
bool set_budget(Search& search, const Text& key, const Text& value) {
  if (key.text == "cases") {
    search.cases = read_count(value, key, most_search_cases);
  } else if (key.text == "time") {
    search.seconds = read_seconds(value, key);
  } else if (key.text == "parallel") {
    search.parallel = read_count(value, key, most_parallel_cases);
  } else {
    return false;
  }
  return true;
}

bool is_to_minimize(const std::string& key) { return key == "minimize" || key == "minimise"; }
bool is_to_maximize(const std::string& key) { return key == "maximize" || key == "maximise"; }

}  // namespace

void set_search(Spec& spec, const Text& key, const Text& value) {
  if (!spec.search) spec.search_place = key.where;
  Search& search = spec.search ? *spec.search : spec.search.emplace();
  if (set_budget(search, key, value)) return;
  if (is_to_minimize(key.text) || is_to_maximize(key.text)) {
    search.objective = {lower(trimmed(value.text)), is_to_maximize(key.text)};
    spec.objective_place = value.where;
  } else if (key.text == "strategy") {
    search.strategy = static_cast<Strategy>(read_choice(value, "strategy", strategy_names));
  } else if (key.text == "seed") {
    key.where.fail("a search takes its seed from `measure: {seed: N}`");
  } else {
    key.where.fail(fmt::format("unknown key `{}` in `search`; {}", key.text,
                               suggest(key.text, {"cases", "time", "minimize", "maximize", "strategy", "parallel"})));
  }
}

void read_search(Spec& spec, const YamlNode& node) {
  spec.search.emplace();
  spec.search_place = node.key.where;
  int objectives = 0;
  for (const YamlNode& child : entries(node, "`search`", "cases: 200")) {
    objectives += is_to_minimize(child.key.text) || is_to_maximize(child.key.text) ? 1 : 0;
    if (objectives > 1) child.key.where.fail("a search has one aim: write `minimize` or `maximize`, and not both");
    set_search(spec, child.key, scalar(child));
  }
}

void require_search_budget(const Spec& spec) {
  if (spec.search && spec.search->cases == 0 && spec.search->seconds == 0)
    spec.search_place.fail("a search needs a budget for each problem: `cases: 200`, `time: 5min`, or both");
}

void change_search_budget(Search& search, const std::string& assignment) {
  const Location where{"--set " + assignment};
  const size_t equals = assignment.find('=');
  const std::string name = lower(trimmed(assignment.substr(0, equals)));
  if (equals == std::string::npos || !name.starts_with(search_prefix) ||
      !set_budget(search, {name.substr(search_prefix.size()), where},
                  {std::string(trimmed(assignment.substr(equals + 1))), where}))
    where.fail("a run's plan is frozen, but for search.cases=N, search.time=T and search.parallel=N");
}

}  // namespace warpsweep
