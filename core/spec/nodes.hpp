// Reading a YAML node as what a spec's key takes. Each throws a UserError at the node. `what` names it there.
#pragma once

#include <optional>

#include "spec/yaml.hpp"

namespace warpsweep {

using Form = YamlNode::Kind;

Text scalar(const YamlNode& node, std::string_view what);
Text scalar(const YamlNode& node);
// Empty if the mapping lacks the key.
std::optional<Text> scalar_at(const YamlNode& mapping, std::string_view key);

// Wherever a list is taken, one value will do, and so will none.
std::vector<const YamlNode*> items_of(const YamlNode* node);
std::vector<Text> scalars(const YamlNode* node, std::string_view what);
// One value, or a list of them with commas between.
Text joined(const YamlNode& node);

// The children of a mapping.
const std::vector<YamlNode>& entries(const YamlNode& node, std::string_view what, std::string_view example);
void allow_keys(const YamlNode& mapping, const std::vector<std::string>& known, std::string_view advice = "");

// Within {braces} YAML cuts a value at each comma, so what follows one is taken for a key. This refuses such a value.
void require_quotes(const YamlNode& mapping);

// The name with `_` for each character that may not go into a case's id or a file's name.
std::string plain_text(std::string name);
std::string require_plain(const Text& name, std::string_view what);

// It takes YAML's `yes` and `on` too. `key` names it in an error.
bool read_truth(const Text& value, std::string_view key);

}  // namespace warpsweep
