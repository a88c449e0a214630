#include "spec/nodes.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

Text scalar(const YamlNode& node, std::string_view what) {
  if (node.kind == Form::empty) node.value.where.fail(fmt::format("{} needs a value", what));
  if (node.kind != Form::scalar) node.value.where.fail(fmt::format("{} must be a single value", what));
  return {std::string(trimmed(node.value.text)), node.value.where};
}

Text scalar(const YamlNode& node) { return scalar(node, "`" + node.key.text + "`"); }

std::optional<Text> scalar_at(const YamlNode& mapping, std::string_view key) {
  const YamlNode* node = mapping.find(key);
  return node == nullptr ? std::nullopt : std::optional(scalar(*node));
}

std::vector<const YamlNode*> items_of(const YamlNode* node) {
  if (node == nullptr || node->kind == Form::empty) return {};
  if (node->kind != Form::list) return {node};
  return transformed(node->children, [](const YamlNode& child) { return &child; });
}

std::vector<Text> scalars(const YamlNode* node, std::string_view what) {
  std::vector<Text> texts;
  for (const YamlNode* item : items_of(node)) texts.push_back(scalar(*item, what));
  return texts;
}

Text joined(const YamlNode& node) {
  if (node.kind != Form::list) return scalar(node);
  std::vector<std::string> values;
  for (const Text& item : scalars(&node, "`" + node.key.text + "`")) values.push_back(item.text);
  return {join(values, ","), node.value.where};
}

const std::vector<YamlNode>& entries(const YamlNode& node, std::string_view what, std::string_view example) {
  if (node.kind != Form::mapping && node.kind != Form::empty) {
    node.value.where.fail(
        fmt::format("{} must be a mapping such as `{}`, with a space after each colon", what, example));
  }
  return node.children;
}

void allow_keys(const YamlNode& mapping, const std::vector<std::string>& known, std::string_view advice) {
  for (const YamlNode& child : mapping.children) {
    if (!contains(known, child.key.text)) {
      child.key.where.fail(
          fmt::format("unknown key `{}`{}; {}", child.key.text, advice, suggest(child.key.text, known)));
    }
  }
}

std::string plain_text(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return name;
}

std::string require_plain(const Text& name, std::string_view what) {
  if (name.text.empty() || plain_text(name.text) != name.text)
    name.where.fail(fmt::format("`{}` cannot name {}: use letters, digits and `_.-`", name.text, what));
  return name.text;
}

void require_quotes(const YamlNode& mapping) {
  for (const YamlNode& child : mapping.children) {
    const std::string& text = child.value.text;
    // A block of text ends with a line break, and is never cut.
    if (text.ends_with('\n')) continue;
    if (std::ranges::count(text, '(') > std::ranges::count(text, ')') ||
        (child.key.text == "call" && child.kind == Form::scalar && contains(text, '<') && !contains(text, '>')))
      child.value.where.fail("a `)` is missing; within {braces}, put quotes round a value that holds a comma");
  }
}

bool read_truth(const Text& value, std::string_view key) {
  if (const std::optional<bool> truth = truth_of(value.text)) return *truth;
  value.where.fail(fmt::format("`{}` takes true or false, and not `{}`", key, value.text));
}

}  // namespace warpsweep
