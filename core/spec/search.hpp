// The spec's `search:` mapping.
#pragma once

#include "spec/spec.hpp"
#include "spec/yaml.hpp"

namespace warpsweep {

constexpr std::string_view search_prefix = "search.";

void read_search(Spec& spec, const YamlNode& node);
// One key, as --set gives it. It makes a spec a search, if it was none.
void set_search(Spec& spec, const Text& key, const Text& value);
// Once every key is set.
void require_search_budget(const Spec& spec);

// For a run that has been planned: `assignment` is the value of a --set, which may change only how far the search goes.
void change_search_budget(Search& search, const std::string& assignment);

}  // namespace warpsweep
