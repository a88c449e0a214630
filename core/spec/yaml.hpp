// YAML as a plain tree: aliases and merges resolved, keys unique, every node with its place, and scalars still text.
#pragma once

#include <string>
#include <vector>

#include "spec/text.hpp"

namespace warpsweep {

constexpr size_t largest_spec_bytes = 1 << 20;

struct YamlNode {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::empty;
  Text value;                      // Only a scalar has text, but every node has a place.
  Text key;                        // In lower case, for the child of a mapping.
  std::vector<YamlNode> children;  // Of a list or mapping.
  std::string key_spelling{};
  bool has_joined_comment = false;  // YAML has joined a line with a `//` to the next line.

  [[nodiscard]] Text spelled_key() const { return {key_spelling, key.where}; }
  [[nodiscard]] const YamlNode* find(std::string_view name) const;
};

// Reads one document. With a `file` of no line, as for the command line, no place has one.
YamlNode parse_yaml(const std::string& text, const Location& file);

}  // namespace warpsweep
