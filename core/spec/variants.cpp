#include "spec/variants.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "spec/nodes.hpp"

namespace warpsweep {
namespace {

using VariantForm = VariantDescription::Kind;

std::optional<Text> shape_at(const YamlNode& mapping, std::string_view key) {
  const YamlNode* node = mapping.find(key);
  if (node != nullptr && node->kind == Form::list) {
    node->value.where.fail(fmt::format("`{}` is one shape here, such as 32x8; several blocks go under `sweep`", key));
  }
  return scalar_at(mapping, key);
}

VariantForm kind_of_variant(const YamlNode& node) {
  constexpr std::array<std::string_view, 4> keys{"call", "host", "cpu", "python"};
  std::optional<VariantForm> kind;
  for (const YamlNode& child : node.children) {
    if (!contains(keys, child.key.text)) continue;
    if (kind) child.key.where.fail("a variant takes only one of `call`, `host`, `cpu` and `python`");
    kind = static_cast<VariantForm>(std::ranges::find(keys, child.key.text) - keys.begin());
  }
  if (!kind) {
    node.key.where.fail(fmt::format(
        "`{}` needs a `call`, such as \"add(a, b, n)\"; or `host` or `cpu`, with C++ statements; or `python`",
        node.key_spelling));
  }
  return *kind;
}

void refuse_keys(const YamlNode& node, std::initializer_list<std::string_view> keys, std::string_view why) {
  for (const std::string_view key : keys) {
    if (const YamlNode* given = node.find(key)) given->key.where.fail(fmt::format("`{}` {}", key, why));
  }
}

Text statements_in(const YamlNode& node, bool is_python) {
  if (node.kind == Form::mapping)
    node.value.where.fail(
        "YAML takes these statements for a mapping; put quotes round them, or `|` before their lines");
  if (node.has_joined_comment && !is_python)
    node.value.where.fail(
        "YAML joins these lines, so a // comment would hide the next statement; put `|` before the lines");
  return scalar(node, is_python ? "Python" : "C++ statements");
}

SpecCode read_code(const YamlNode& node, const std::string& key, const std::string& arrays) {
  const bool is_python = key == "python";
  if (!is_python) refuse_keys(node, {"arrays"}, "goes with `python`");
  SpecCode code{key, statements_in(*node.find(key), is_python), {}, is_python ? read_arrays(node, arrays) : ""};
  if (const YamlNode* prepare = node.find("prepare")) code.prepare = statements_in(*prepare, is_python);
  return code;
}

// A shape that the code ignores would be swept to no effect.
void note_shapes_taken(VariantDescription& variant, const std::vector<BufferDescription>& buffers) {
  const auto takes = [&](const std::string& name) {
    return variant.code.takes(name) && !contains(names_of(buffers), name);
  };
  variant.takes_grid = takes("grid");
  variant.takes_shape = variant.takes_grid || takes("block");
  for (const std::optional<Text>& grid : {variant.threads, variant.grid}) {
    if (grid && !variant.takes_grid)
      grid->where.fail("this gives `grid` its value, but the statements do not use `grid`");
  }
  if (variant.block && !variant.takes_shape)
    variant.block->where.fail("this gives `block` its value, but the statements do not use `block`");
}

}  // namespace

std::string read_arrays(const YamlNode& mapping, const std::string& usual) {
  const std::optional<Text> given = scalar_at(mapping, "arrays");
  if (!given) return usual;
  const std::vector<std::string> libraries{"torch", "cupy", "numpy"};
  std::string name = same_name(given->text, "pytorch") ? "torch" : lower(given->text);
  if (!contains(libraries, name))
    given->where.fail(fmt::format("`arrays` does not take `{}`; {}", given->text, suggest(name, libraries)));
  return name;
}

VariantDescription read_variant(const YamlNode& node, const std::vector<BufferDescription>& buffers,
                                const std::string& arrays) {
  VariantDescription variant{require_plain(node.spelled_key(), "a variant"), node.key.where};
  if (node.kind == Form::scalar) {
    variant.call = parse_call(node.value);
    return variant;
  }
  entries(node, "a variant", "{call: \"add(a, b, n)\", threads: n}");
  require_quotes(node);
  allow_keys(node,
             {"call", "host", "cpu", "python", "arrays", "prepare", "threads", "grid", "block", "shared", "cluster",
              "define", "cooperative", "own_block", "source"},
             " in a variant");
  variant.kind = kind_of_variant(node);
  variant.threads = shape_at(node, "threads");
  variant.grid = shape_at(node, "grid");
  variant.block = shape_at(node, "block");
  variant.cluster = shape_at(node, "cluster");
  variant.shared = scalar_at(node, "shared");
  if (variant.threads && variant.grid) variant.grid->where.fail("a variant takes `threads` or `grid`, not both");
  if (const YamlNode* macros = node.find("define")) {
    if (macros->kind == Form::mapping)
      macros->key.where.fail("a variant lists the names of its macros, as [TILE]; their values go under `sweep`");
    variant.macros = scalars(macros, "a macro's name");
  }
  if (const std::optional<Text> cooperative = scalar_at(node, "cooperative"))
    variant.is_cooperative = read_truth(*cooperative, "cooperative");
  if (const std::optional<Text> own = scalar_at(node, "own_block")) {
    variant.has_own_block = read_truth(*own, "own_block");
    if (variant.has_own_block && !variant.block) own->where.fail("`own_block` needs a `block` to keep");
  }

  if (variant.kind == VariantForm::call) {
    refuse_keys(node, {"prepare"},
                "goes with `host` or `cpu`; write this launch as `host: \"kernel<<<grid, block, 0, stream>>>(...)\"`");
    refuse_keys(node, {"arrays"}, "goes with `python`");
    variant.call = parse_call(scalar(*node.find("call")));
    variant.source = scalar_at(node, "source");
    return variant;
  }
  refuse_keys(node, {"source"}, "goes with `call`; for statements, list the file under the benchmark's `source`");
  refuse_keys(node, {"shared", "cluster", "cooperative"}, "goes with `call`; statements make their own launches");
  const std::string key = variant.kind == VariantForm::host  ? "host"
                          : variant.kind == VariantForm::cpu ? "cpu"
                                                             : "python";
  variant.code = read_code(node, key, arrays);
  if (variant.kind == VariantForm::host) {
    note_shapes_taken(variant, buffers);
  } else {
    refuse_keys(node, {"threads", "grid", "block", "define"},
                variant.code.is_python()
                    ? "cannot apply to a `python` variant, which is swept over the knobs that it names"
                    : "cannot apply to a `cpu` variant, which is not swept");
    variant.takes_shape = variant.takes_grid = false;
  }
  return variant;
}

SpecCode read_setup(const YamlNode& node, std::vector<BufferDescription>& buffers, const std::string& arrays) {
  entries(node, "`setup`", "{cpu: \"make_matrix(starts, columns, n)\"}");
  require_quotes(node);
  allow_keys(node, {"cpu", "python", "arrays"}, " in `setup`");
  if ((node.find("cpu") == nullptr) == (node.find("python") == nullptr))
    node.key.where.fail("`setup` needs either `cpu`, with C++ statements, or `python`");
  SpecCode code = read_code(node, node.find("cpu") != nullptr ? "cpu" : "python", arrays);
  code.key = "setup";
  for (const Text& name : code.names()) {
    const auto buffer = std::ranges::find(buffers, name.text, &BufferDescription::name);
    if (buffer == buffers.end()) continue;
    if (!buffer->is_read())
      name.where.fail(fmt::format("`setup` fills inputs and inouts, and `{}` is neither", name.text));
    buffer->is_set_up = true;
  }
  if (code.is_python() && std::ranges::none_of(buffers, &BufferDescription::is_set_up)) {
    for (BufferDescription& buffer : buffers) buffer.is_set_up = buffer.has_default_contents() && !buffer.is_normal;
  }
  if (std::ranges::none_of(buffers, &BufferDescription::is_set_up))
    code.statements.where.fail("`setup` names no input, so it cannot fill one");
  return code;
}

}  // namespace warpsweep
