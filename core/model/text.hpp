// Names as people type them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

std::string lower(std::string_view text);
bool same_name(std::string_view a, std::string_view b);
std::string_view trimmed(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// The parts between any of these characters, without empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
bool has_any_of(std::string_view text, std::initializer_list<std::string_view> phrases);
// A name as C writes it.
bool is_identifier(std::string_view text);

// Of true, yes, on and 1, or their opposites, in any letter case. Empty for any other word.
std::optional<bool> truth_of(std::string_view word);

// "1 case", "2 cases".
std::string counted(uint64_t count, std::string_view noun);

// The end of a message about an unknown name: the nearest known one, or else all of them.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

template <class Items, class Item>
bool contains(const Items& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

// What `change` gives for each of the items, in their order.
template <class Items, class Change>
auto transformed(const Items& items, const Change& change) {
  std::vector<std::decay_t<decltype(std::invoke(change, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(change, item));
  return results;
}

// The element of `items` with this name, whatever its letter case, or null.
template <class Items>
const typename Items::value_type* find_named(const Items& items, std::string_view name) {
  for (const auto& item : items) {
    if (same_name(item.name, name)) return &item;
  }
  return nullptr;
}

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  return transformed(items, [](const auto& item) { return std::string(item.name); });
}

// 64-bit FNV-1a, which case ids and plugin hashes use.
uint64_t hash_of(std::string_view bytes);
std::string to_hex(uint64_t hash);

// A kernel's own name, with no namespace, template arguments or parameters. Any other label stays as it is.
std::string plain_label(const std::string& label);

}  // namespace warpsweep
