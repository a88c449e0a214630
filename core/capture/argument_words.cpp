#include "capture/argument_words.hpp"

#include <cstring>

#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

bool is_end(const ArgumentWord& word, const ArgumentWord& before, const PausedLaunch& paused, Ends ends) {
  const auto array = std::ranges::find_if(paused.allocations,
                                          [&](const ProgramAllocation& one) { return one.range.holds(before.value); });
  if (array == paused.allocations.end() || before.end_of != 0 || word.value <= before.value ||
      word.value > array->range.end)
    return false;
  const auto says_so = [](const std::string& part) { return part == "e" || part == "end" || part == "last"; };
  return ends == Ends::by_place ? word.value == array->range.end
                                : ends == Ends::by_name && std::ranges::any_of(split(lower(word.name), "_"), says_so);
}

// The member's own name, or where several pointers have that, as those of spans do, its whole path.
void choose_names(std::vector<ArgumentWord>& words) {
  const auto own_name = [](const ArgumentWord& word) { return word.name.substr(word.name.rfind('.') + 1); };
  std::map<std::string, int> uses;
  for (const ArgumentWord& word : words) uses[own_name(word)] += word.is_certain ? 1 : 0;
  for (ArgumentWord& word : words)
    word.name = !word.is_certain ? "" : join(split(uses[own_name(word)] > 1 ? word.name : own_name(word), ".[]"), "_");
}

}  // namespace

std::vector<ArgumentWord> words_of_arguments(const PausedLaunch& paused, const Signature& signature, Ends ends) {
  std::vector<ArgumentWord> words;
  for (size_t i = 0; i < paused.launch.arguments.size(); ++i) {
    const std::string& bytes = paused.launch.arguments[i];
    const Signature::Parameter& parameter = signature.parameters()[i];
    for (uint64_t at = 0, value = 0; at + sizeof value <= bytes.size(); at += sizeof value) {
      const auto holds_it = [&](const PlacedMap& map) {
        return map.argument == i && at - map.offset < tensor_map_bytes;
      };
      const Field* field = parameter.type->field_at(at);
      if (field == nullptr || !field->may_hold_pointer() || std::ranges::any_of(paused.maps, holds_it)) continue;
      std::memcpy(&value, &bytes[at], sizeof value);
      const bool is_whole = bytes.size() == sizeof value;
      words.push_back({i, at, value, field,
                       is_whole || field->name.empty() ? parameter.name : parameter.name + "." + field->name,
                       field->is_pointer || is_whole});
    }
  }
  choose_names(words);
  for (size_t i = 1; i < words.size(); ++i) {
    if (is_end(words[i], words[i - 1], paused, ends)) words[i].end_of = words[i - 1].value;
  }
  return words;
}

}  // namespace warpsweep::capture
