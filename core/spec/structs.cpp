#include "spec/structs.hpp"

#include <fmt/format.h>

#include <charconv>

#include "model/text.hpp"
#include "spec/buffers.hpp"
#include "spec/nodes.hpp"

namespace warpsweep {
namespace {

uint64_t bytes_in(const Text& text, std::string_view what) {
  constexpr uint64_t most_argument_bytes = 32 << 10;
  uint64_t bytes = 0;
  const char* end = text.text.data() + text.text.size();
  if (const auto [stop, error] = std::from_chars(text.text.data(), end, bytes);
      error != std::errc{} || stop != end || bytes > most_argument_bytes)
    text.where.fail(
        fmt::format("{} is a count of bytes, up to {}, and not `{}`", what, most_argument_bytes, text.text));
  return bytes;
}

StructDescription::Field read_field(const YamlNode& node) {
  const uint64_t offset = bytes_in(node.key, "a field's offset");
  if (node.kind != Form::mapping) return {offset, scalar(node, "a field")};
  if (node.children.size() != 1) node.value.where.fail("a field is a value, or one type and its value: {f64: 0.5}");
  const YamlNode& typed = node.children.front();
  return {offset, scalar(typed, "a field"), Text{element_type_word(typed.key.text), typed.key.where}};
}

StructDescription read_struct(const YamlNode& node) {
  entries(node, "a struct", "{size: 16, 0: x, 8: n}");
  const std::optional<Text> size = scalar_at(node, "size");
  if (!size) node.key.where.fail(fmt::format("`{}` needs its `size`, in bytes", node.key_spelling));
  StructDescription read{node.key_spelling, node.key.where, bytes_in(*size, "a struct's `size`")};
  for (const YamlNode& child : node.children) {
    if (child.key.text != "size") read.fields.push_back(read_field(child));
  }
  std::ranges::sort(read.fields, {}, &StructDescription::Field::offset);
  return read;
}

TensorMapDescription read_tensor_map(const YamlNode& node) {
  entries(node, "a tensor map", "{of: a, sizes: [k, m], strides: [2 * k], box: [64, 128]}");
  require_quotes(node);
  allow_keys(node, {"of", "type", "sizes", "strides", "box", "steps", "swizzle", "promotion", "fill"},
             " in a tensor map");
  const std::optional<Text> start = scalar_at(node, "of");
  const auto sides = [&](const char* key) { return scalars(node.find(key), "a side"); };
  TensorMapDescription map{node.key_spelling,
                           node.key.where,
                           start.value_or(Text{}),
                           scalar_at(node, "type"),
                           scalar_at(node, "swizzle"),
                           scalar_at(node, "promotion"),
                           sides("sizes"),
                           sides("strides"),
                           sides("box"),
                           sides("steps")};
  if (!start || map.sizes.empty()) map.where.fail("a tensor map needs `of`, which is its buffer, and `sizes`");
  if (map.steps.empty()) map.steps.resize(map.sizes.size(), {"1", map.where});
  if (map.box.size() != map.sizes.size() || map.steps.size() != map.sizes.size() ||
      map.strides.size() + 1 != map.sizes.size())
    map.where.fail("`box` and `steps` need as many sides as `sizes` has, and `strides` one fewer");
  if (const std::optional<Text> fill = scalar_at(node, "fill")) {
    map.fills_with_nan = same_name(fill->text, "nan");
    if (!map.fills_with_nan && fill->text != "0") fill->where.fail("a tensor map's `fill` is 0 or nan");
  }
  return map;
}

template <class Read>
auto read_each(const YamlNode* node, const Read& read) {
  std::vector<decltype(read(*node))> all;
  if (node == nullptr) return all;
  for (const YamlNode& child : entries(*node, "`" + node->key.text + "`", "name: {...}")) {
    if (!is_identifier(child.key_spelling))
      child.key.where.fail(fmt::format("`{}` cannot be a name: use letters, digits and `_`", child.key_spelling));
    all.push_back(read(child));
  }
  return all;
}

}  // namespace

std::vector<StructDescription> read_structs(const YamlNode* node) { return read_each(node, read_struct); }
std::vector<TensorMapDescription> read_tensor_maps(const YamlNode* node) { return read_each(node, read_tensor_map); }

}  // namespace warpsweep
