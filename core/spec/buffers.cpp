#include "spec/buffers.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "model/element_type.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/measure.hpp"
#include "spec/nodes.hpp"

namespace warpsweep {
namespace {

using BufferRole = BufferDescription::Role;

bool names_a_file(const std::string& text) {
  const std::string file = lower(text.substr(0, text.find('#')));
  return std::ranges::any_of(std::array{".npy", ".safetensors", ".npz", ".pt", ".pth", ".bin"},
                             [&](const char* extension) { return file.ends_with(extension); });
}

// Its value is the type; or a file, or nothing, where a file gives the type.
void read_role(BufferDescription& buffer, const YamlNode& node) {
  constexpr std::array<std::string_view, 4> roles{"input", "output", "inout", "scratch"};
  const YamlNode* given = nullptr;
  for (const YamlNode& child : node.children) {
    if (!contains(roles, child.key.text)) continue;
    if (given != nullptr) child.key.where.fail("a buffer has one role; one that is read and written is an `inout`");
    given = &child;
  }
  if (given == nullptr) {
    if (!buffer.file && !buffer.expected_file)
      buffer.where.fail(fmt::format("`{}` needs a role with its type, such as `input: f32`", buffer.name));
    buffer.role = !buffer.expected_file ? BufferRole::input : buffer.file ? BufferRole::inout : BufferRole::output;
    return;
  }
  buffer.role = static_cast<BufferRole>(std::ranges::find(roles, given->key.text) - roles.begin());
  if (given->kind == Form::empty) return;
  const Text value = scalar(*given);
  std::optional<Text>& file = buffer.role == BufferRole::output ? buffer.expected_file : buffer.file;
  if (names_a_file(value.text) && !file) {
    file = value;
  } else if (!same_name(value.text, "auto")) {
    buffer.type = Text{element_type_word(value.text), value.where};
  }
}

// `true` makes the whole buffer one stretch.
std::optional<Text> read_unordered(const YamlNode& buffer) {
  std::optional<Text> given = scalar_at(buffer, "unordered");
  const std::optional<bool> truth = given ? truth_of(given->text) : std::nullopt;
  if (!truth) return given;
  return *truth ? std::optional(Text{buffer.key_spelling + ".size", given->where}) : std::nullopt;
}

std::optional<uint64_t> read_address(const YamlNode& buffer) {
  const std::optional<Text> given = scalar_at(buffer, "address");
  if (!given) return {};
  static const Regex hexadecimal("0[xX][0-9a-fA-F]{1,15}");
  if (!std::regex_match(given->text, hexadecimal))
    given->where.fail("an `address` is hexadecimal, such as 0x7f2c40000000");
  return std::stoull(given->text, nullptr, 16);
}

bool truth_at(const YamlNode& buffer, std::string_view key) {
  const std::optional<Text> given = scalar_at(buffer, key);
  return given && read_truth(*given, key);
}

void require_sense(const BufferDescription& buffer, const YamlNode& node) {
  const auto refuse_if = [&](bool holds, const std::string& key, const std::string& problem) {
    const YamlNode* given = node.find(key);
    if (holds) (given != nullptr ? given->key.where : buffer.where).fail(problem);
  };
  const bool has_file = buffer.file || buffer.expected_file;
  const bool is_random = node.find("random") != nullptr;
  refuse_if(
      std::ranges::count(
          std::array{buffer.fill.has_value(), buffer.file.has_value(), buffer.values.has_value(), is_random}, true) > 1,
      "fill", "a buffer takes only one of `random`, `fill`, `values` and `file`");
  refuse_if(is_random && buffer.random.size() != 2 && !buffer.is_normal, "random",
            "`random` takes the lowest value and the highest, such as [0, 1], or `normal`");
  refuse_if(node.find("size") != nullptr && node.find("shape") != nullptr, "shape",
            "a buffer takes `size` or `shape`, not both");
  refuse_if(buffer.shape.empty() && !has_file, "",
            fmt::format("`{}` needs a `size`, in elements, or a `shape`", buffer.name));
  refuse_if(!buffer.type && !has_file, "", fmt::format("`{}` needs a type after its role, such as f32", buffer.name));
  for (const std::string key : {"expect", "tolerance", "only", "unordered", "equal_nan", "check"}) {
    refuse_if(node.find(key) != nullptr && !buffer.is_result(), key, "only an output or an inout is checked");
    refuse_if(node.find(key) != nullptr && buffer.check && key != "check", key,
              fmt::format("`check` stands in place of a right answer, so `{}` cannot apply beside it", key));
  }
  refuse_if(buffer.check && buffer.expected_file, "check",
            "a buffer takes either a file of right answers or a `check`");
  for (const std::string key : {"symbol", "address"})
    refuse_if(node.find(key) != nullptr && buffer.role == BufferRole::scratch, key,
              fmt::format("scratch takes no `{}`", key));
  refuse_if(buffer.has_pointers && !has_file, "pointers", "`pointers` is for a buffer whose data comes from a file");
  refuse_if(!buffer.members.empty() && buffer.only, "members", "`only` cannot apply beside `members`");
  refuse_if(buffer.role == BufferRole::scratch && (buffer.values || is_random), "scratch",
            "scratch takes only a `fill` or a `file`; for other contents, make it an inout");
}

}  // namespace

std::string element_type_word(const std::string& word) {
  static const std::map<std::string, std::string> others{{"half", "f16"},
                                                         {"float16", "f16"},
                                                         {"float32", "f32"},
                                                         {"float64", "f64"},
                                                         {"bfloat16", "bf16"},
                                                         {"nv_bfloat16", "bf16"},
                                                         {"unsigned", "u32"},
                                                         {"uint", "u32"},
                                                         {"size_t", "u64"},
                                                         {"long long", "i64"},
                                                         {"unsigned long long", "u64"},
                                                         {"char", "i8"},
                                                         {"bool", "u8"}};
  const std::string name = lower(word);
  if (others.contains(name)) return others.at(name);
  for (const std::string& type : element_type_names()) {
    const std::string sized = (type.starts_with('u') ? "uint" : "int") + type.substr(1);
    const bool is_integer = !find_element_type(type)->is_real();
    if (name == type || name == find_element_type(type)->cpp_name ||
        (is_integer && (name == sized || name == sized + "_t")))
      return type;
  }
  return word;
}

BufferDescription read_buffer(const YamlNode& node) {
  entries(node, "a buffer", "{input: f32, size: n}");
  allow_keys(node, {"input",     "output", "inout",     "scratch", "size",    "shape",     "random",
                    "fill",      "values", "file",      "symbol",  "expect",  "tolerance", "only",
                    "unordered", "check",  "equal_nan", "members", "address", "pointers"},
             " in a buffer");
  BufferDescription buffer{.name = node.key_spelling,
                           .where = node.key.where,
                           .shape = scalars(node.find("shape"), "a side of `shape`"),
                           .random = scalars(node.find("random"), "an end of `random`"),
                           .fill = scalar_at(node, "fill"),
                           .file = scalar_at(node, "file"),
                           .values = scalar_at(node, "values"),
                           .has_pointers = truth_at(node, "pointers"),
                           .has_equal_nans = truth_at(node, "equal_nan"),
                           .symbol = scalar_at(node, "symbol"),
                           .members = scalars(node.find("members"), "a member's type"),
                           .address = read_address(node),
                           .check = scalar_at(node, "check"),
                           .only = scalar_at(node, "only"),
                           .unordered = read_unordered(node)};
  if (!is_identifier(buffer.name))
    buffer.where.fail(fmt::format("`{}` cannot name a buffer: use letters, digits and `_`", buffer.name));
  if (const std::optional<Text> size = scalar_at(node, "size")) buffer.shape = {*size};
  buffer.is_normal = buffer.random.size() == 1 && same_name(buffer.random.front().text, "normal");
  if (buffer.is_normal) buffer.random.clear();
  if (const std::optional<Text> expected = scalar_at(node, "expect"))
    (names_a_file(expected->text) ? buffer.expected_file : buffer.expected_code) = expected;
  if (const YamlNode* tolerance = node.find("tolerance")) buffer.tolerance = read_tolerance(*tolerance);
  read_role(buffer, node);
  require_sense(buffer, node);
  return buffer;
}

}  // namespace warpsweep
