#include "spec/description.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "model/benchmark.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"
#include "spec/measure.hpp"
#include "spec/nodes.hpp"
#include "spec/variants.hpp"

namespace warpsweep {
namespace {

const std::vector<YamlNode>& required_entries(const YamlNode& benchmark, const std::string& key,
                                              std::string_view example) {
  const YamlNode* node = benchmark.find(key);
  if (node == nullptr || node->kind == Form::empty)
    benchmark.key.where.fail(fmt::format("the benchmark needs `{}`, such as `{}`", key, example));
  if (entries(*node, "`" + key + "`", example).empty()) node->key.where.fail(fmt::format("`{}` is empty", key));
  return node->children;
}

void read_work(Description& description, const YamlNode& work) {
  entries(work, "`work`", "{flops: 2 * n}");
  require_quotes(work);
  allow_keys(work, {"items", "bytes", "flops"}, " in `work`");
  description.items = scalar_at(work, "items");
  description.bytes = scalar_at(work, "bytes");
  description.flops = scalar_at(work, "flops");
}

// A lone variant on the CPU can be nothing but the reference.
void settle_cpu_reference(Description& description) {
  const auto noun = [](const VariantDescription& one) {
    return one.code.is_python() ? "a variant with `arrays: numpy`" : "a `cpu` variant";
  };
  if (std::ranges::all_of(description.variants, &VariantDescription::is_on_cpu)) {
    description.where.fail(
        fmt::format("{} is only a reference; add a variant that runs on the GPU", noun(description.variants.front())));
  }
  for (const VariantDescription& variant : description.variants) {
    if (!variant.is_on_cpu()) continue;
    if (!description.reference) description.reference = {variant.name, variant.where};
    if (const auto* other = find_named(description.variants, description.reference->text);
        other != nullptr && other != &variant) {
      variant.where.fail(fmt::format("{} is never timed, and serves only as the `reference`, which is `{}` here",
                                     noun(variant), other->name));
    }
  }
}

void require_answers(const Description& description) {
  if (const std::optional<Text>& reference = description.reference;
      reference && find_named(description.variants, reference->text) == nullptr) {
    reference->where.fail(fmt::format("unknown variant `{}`; {}", reference->text,
                                      suggest(reference->text, names_of(description.variants))));
  }
  if (std::ranges::none_of(description.buffers, &BufferDescription::is_result))
    description.where.fail("no buffer is an `output` or an `inout`, so there is nothing to check");
  for (const BufferDescription& buffer : description.buffers) {
    if (!buffer.is_result() || buffer.expected_file || buffer.expected_code || description.reference ||
        description.check_that_reads(buffer) != nullptr)
      continue;
    buffer.where.fail(fmt::format(
        "no right answer is given for `{}`: name a variant as the `reference`, or give the buffer `expect: y.npy` or "
        "an expression such as `expect: \"2 * x[i]\"`, or a `check`",
        buffer.name));
  }
}

// A call's argument is told to be a struct or a tensor map by its name alone.
void require_argument_names(const Description& description) {
  std::vector<std::string> taken = names_of(description.buffers);
  for (const auto* axes : {&description.params, &description.knobs}) {
    for (const NamedText& axis : *axes) taken.push_back(axis.name.text);
  }
  const auto take = [&](const auto& one) {
    if (contains(taken, one.name))
      one.where.fail(fmt::format("`{}` names something else in the benchmark too", one.name));
    taken.push_back(one.name);
  };
  std::ranges::for_each(description.structs, take);
  std::ranges::for_each(description.tensor_maps, take);
}

void require_axis_names(const Description& description) {
  for (const auto* axes : {&description.params, &description.knobs}) {
    for (const auto& [name, value] : *axes) {
      if (is_reserved(name.text) && (name.text != "dtype" || axes != &description.params)) {
        name.where.fail(fmt::format("`{}` cannot name {}: it has another meaning in a spec", name.text,
                                    axes == &description.params ? "a parameter" : "a knob"));
      }
      const auto is_same = [&text = name.text](const NamedText& other) { return same_name(other.name.text, text); };
      if (axes == &description.knobs && std::ranges::any_of(description.params, is_same))
        name.where.fail(fmt::format("`{}` is a parameter already", name.text));
      if (contains(names_of(description.buffers), name.text))
        name.where.fail(fmt::format("`{}` names a buffer too", name.text));
    }
  }
}

}  // namespace

std::vector<SpecCode> Description::statements() const {
  std::vector<SpecCode> all{setup.value_or(SpecCode{})};
  for (const VariantDescription& variant : variants) all.push_back(variant.code);
  return all;
}

std::string Description::all_code() const {
  std::vector<std::string> texts;
  for (const SpecCode& code : statements()) texts.push_back(code.is_python() ? "" : code.whole());
  return join(texts, "\n");
}

const BufferDescription* Description::check_that_reads(const BufferDescription& buffer) const {
  if (buffer.check) return &buffer;
  const Regex name("(^|[^\\w.])" + buffer.name + "\\b");
  const auto found = std::ranges::find_if(buffers, [&](const BufferDescription& other) {
    return other.check && std::regex_search(other.check->text, name);
  });
  return found != buffers.end() ? &*found : nullptr;
}

std::vector<NamedText> read_named(const YamlNode* node, std::string_view what, std::string_view example) {
  std::vector<NamedText> named;
  if (node == nullptr) return named;
  entries(*node, what, example);
  require_quotes(*node);
  for (const YamlNode& child : node->children) {
    if (!is_identifier(child.key_spelling))
      child.key.where.fail(fmt::format("`{}` cannot be a name: use letters, digits and `_`", child.key_spelling));
    if (child.kind == Form::list || child.kind == Form::mapping)
      child.value.where.fail(fmt::format("`{}` takes one value here; list several under `sweep`", child.key_spelling));
    named.push_back({child.spelled_key(), scalar(child)});
  }
  return named;
}

Description read_description(const YamlNode& node) {
  if (const YamlNode* misplaced = node.find("define")) misplaced->key.where.fail("`define` goes under `sweep`");
  allow_keys(node,
             {"source", "name", "races", "flags", "params", "knobs", "buffers", "setup", "variants", "reference",
              "tolerance", "work", "arrays", "structs", "tensor_maps"},
             " in `benchmark`");
  const std::vector<Text> sources = scalars(node.find("source"), "a source file");
  if (sources.empty()) node.key.where.fail("the benchmark needs a `source`: a .cu, .py, .ptx or .cubin file");
  const std::optional<Text> name = scalar_at(node, "name");
  Description description{.name = name ? require_plain(*name, "a benchmark")
                                       : plain_text(std::filesystem::path(sources.front().text).stem()),
                          .where = node.key.where,
                          .sources = sources,
                          .flags = scalars(node.find("flags"), "a flag"),
                          .races = scalar_at(node, "races"),
                          .reference = scalar_at(node, "reference"),
                          .params = read_named(node.find("params"), "`params`", "{n: 4096}"),
                          .knobs = read_named(node.find("knobs"), "`knobs`", "{tile: 32}")};
  if (description.races) require_plain(*description.races, "a task");
  if (const YamlNode* tolerance = node.find("tolerance")) description.tolerance = read_tolerance(*tolerance);
  for (const YamlNode& child : required_entries(node, "buffers", "x: {input: f32, size: n}")) {
    require_quotes(child);
    description.buffers.push_back(read_buffer(child));
  }
  description.structs = read_structs(node.find("structs"));
  description.tensor_maps = read_tensor_maps(node.find("tensor_maps"));
  const std::string arrays = read_arrays(node, "torch");
  for (const YamlNode& child : required_entries(node, "variants", "plain: {call: \"add(a, b, n)\", threads: n}"))
    description.variants.push_back(read_variant(child, description.buffers, arrays));
  if (const YamlNode* setup = node.find("setup")) description.setup = read_setup(*setup, description.buffers, arrays);
  if (const YamlNode* work = node.find("work")) read_work(description, *work);
  require_axis_names(description);
  require_argument_names(description);
  settle_cpu_reference(description);
  require_answers(description);
  return description;
}

}  // namespace warpsweep
