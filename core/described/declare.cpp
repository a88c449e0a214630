#include "described/declare.hpp"

#include <fmt/format.h>

#include "data/array.hpp"
#include "described/macro_checks.hpp"
#include "described/uses.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "plan/macros.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// The parameter that makes a problem's files a part of it.
constexpr const char* data_parameter = "data.hash";
constexpr Dim3 usual_block{256};

Aliases names_before_planning(const Spec& spec, const Description& description) {
  Aliases aliases{{"variant", "block", "grid", std::string(sms_name)}, {}, spec.lets};
  for (const std::string shape : {"block", "grid"})
    aliases.others.insert(aliases.others.end(), {shape + ".x", shape + ".y", shape + ".z"});
  for (const auto* axes : {&description.params, &description.knobs}) {
    for (const NamedText& axis : *axes) aliases.others.push_back(axis.name.text);
  }
  return aliases;
}

std::vector<Parameter> read_parameters(const std::vector<NamedText>& declared, const std::vector<Axis>& swept,
                                       const Aliases& aliases) {
  std::vector<Parameter> parameters;
  for (const auto& [name, preset] : declared) {
    std::vector<Axis> axes{{lower(name.text), name.where, {preset}}};
    for (const Axis& axis : swept) {
      if (same_name(axis.name, name.text)) axes.push_back(axis);
    }
    parameters.push_back(infer_parameter(name.text, axes, aliases));
  }
  return parameters;
}

// Returns one hash for them all, or nothing if there are none.
std::string add_data_files(const Description& description, const std::filesystem::path& folder,
                           std::vector<DataFile>& data) {
  std::vector<std::string> uses;
  for (const BufferDescription& buffer : description.buffers) {
    for (const auto& [use, path] : {std::pair{"file", buffer.file}, {"expect", buffer.expected_file}}) {
      if (!path) continue;
      auto known = std::ranges::find(data, path->text, &DataFile::name);
      if (known == data.end()) known = data.insert(known, read_data_file(*path, folder));
      uses.push_back(fmt::format("{}|{}|{}", lower(buffer.name), use, known->hash));
    }
  }
  std::ranges::sort(uses);  // Case ids do not depend on the order of a spec.
  return uses.empty() ? "" : to_hex(hash_of(join(uses, ",")));
}

std::vector<Parameter> macros_of(const VariantDescription& variant, const std::vector<Parameter>& macros,
                                 bool keeps_first_values) {
  if (!variant.macros) return keeps_first_values ? std::vector<Parameter>{} : macros;
  for (const Text& name : *variant.macros) {
    if (!contains(short_names_of(macros), name.text)) {
      name.where.fail(fmt::format("the sweep's `define` has no macro `{}`; {}", name.text,
                                  suggest(name.text, short_names_of(macros))));
    }
  }
  std::vector<Parameter> listed = macros;
  std::erase_if(listed, [&](const Parameter& macro) {
    return std::ranges::find(*variant.macros, short_name(macro.name), &Text::text) == variant.macros->end();
  });
  return listed;
}

// Each variant has all the knobs, until it is known which it uses.
Variant declare_variant(const Description& description, const VariantDescription& described,
                        const std::vector<Parameter>& knobs, const std::vector<Parameter>& macros) {
  Variant variant{.name = described.name,
                  .launch_kind = described.threads || described.grid ? LaunchKind::covers : LaunchKind::any,
                  .block = usual_block,
                  .is_reference = description.reference && same_name(description.reference->text, described.name),
                  .knobs = knobs};
  std::ranges::move(macros_of(described, macros, variant.is_reference && description.variants.size() > 1),
                    std::back_inserter(variant.knobs));
  return variant;
}

// A variant has the knobs that it names, and those that they, its macros and the swept shapes are worked out from.
void keep_used_knobs(Benchmark& benchmark, const Described& described, const std::vector<Axis>& swept) {
  std::vector<std::vector<std::string>> used = check_names(described);
  std::vector<Axis> axes = swept;
  for (const auto& [name, preset] : described.description.knobs)
    axes.push_back({lower(name.text), name.where, {preset}});
  for (size_t i = 0; i < used.size(); ++i) {
    std::vector<Parameter>& knobs = benchmark.variants[i].knobs;
    used[i].insert(used[i].end(), {"block", "grid"});
    for (const Parameter& knob : knobs) {
      if (is_macro(knob.name)) used[i].push_back(lower(knob.name));
    }
    add_names_behind(used[i], axes, described.aliases);
    std::erase_if(knobs, [&](const Parameter& knob) { return !contains(used[i], lower(knob.name)); });
  }
  for (const NamedText& knob : described.description.knobs) {
    if (std::ranges::any_of(used, [&](const auto& names) { return contains(names, lower(knob.name.text)); })) continue;
    knob.name.where.fail(fmt::format(
        "no variant uses the knob `{}`; if it is a macro, it goes under `define` in `sweep`", knob.name.text));
  }
}

// The benchmark's tolerance and the spec's are for reals. A type that a parameter or a file gives may be a real.
void require_tolerances_apply(const Spec& spec, const Described& described) {
  const Description& description = described.description;
  bool has_reals = false;
  for (const BufferDescription& buffer : description.buffers) {
    const bool is_compared = buffer.is_result() && !described.is_left_to_check(buffer);
    if (!is_compared && (buffer.only || buffer.unordered || !buffer.tolerance.is_empty())) {
      buffer.where.fail(fmt::format(
          "only a `check` judges `{}`, so `tolerance`, `only` and `unordered` cannot apply to it", buffer.name));
    }
    const ElementType* type = buffer.type ? find_element_type(buffer.type->text) : nullptr;
    has_reals |= is_compared && (type == nullptr || type->is_real());
  }
  const bool is_alone = std::ranges::all_of(
      spec.sweeps, [&](const Sweep& sweep) { return same_name(sweep.benchmark.text, description.name); });
  if (has_reals || (description.tolerance.is_empty() && (spec.measure.tolerance.is_empty() || !is_alone))) return;
  description.where.fail(
      fmt::format("the `tolerance` of {} is for reals, and no real is compared here; a buffer of integers takes a "
                  "`tolerance` of its own",
                  description.tolerance.is_empty() ? "`measure`" : "the benchmark"));
}

void tell_of_replaced_blocks(const Description& description, const std::vector<Axis>& swept) {
  std::vector<Axis> blocks = swept;
  std::erase_if(blocks, [](const Axis& axis) { return axis.name != "block"; });
  std::vector<std::string> replaced;
  for (const VariantDescription& variant : description.variants) {
    if (!variant.block || variant.has_own_block) continue;
    if (std::ranges::any_of(texts_in(blocks), [&](const Text& block) { return block.text != variant.block->text; }))
      replaced.push_back(fmt::format("`{}` ({})", variant.name, variant.block->text));
  }
  if (replaced.empty()) return;
  notice(fmt::format("the sweep's `block` replaces the own block of {}; a variant keeps its own with `own_block: true`",
                     join(replaced, ", ")));
}

}  // namespace

DataFile read_data_file(const Text& path, const std::filesystem::path& folder) {
  try {
    const Array array = load_array(folder, path.text);
    return {path.text, hash_of_array(array), std::string(array.type->name), array.count(), folder, path.text};
  } catch (const UserError& error) {
    path.where.fail(error.what());
  }
}

Plugin declare(const Spec& spec, const Description& description, DeviceKind kind, std::vector<DataFile>& data) {
  const Source source = gather_source(spec.folder(), description.source, description.flags);
  const std::vector<Axis> swept = axes_for(spec, description.name, kind);
  check_macros(swept, {source});

  Aliases aliases = names_before_planning(spec, description);
  Benchmark benchmark{.name = description.name,
                      .task = description.races ? description.races->text : description.name,
                      .macros = read_macros(swept, aliases)};
  aliases.macros = short_names_of(benchmark.macros);
  benchmark.params = read_parameters(description.params, swept, aliases);
  if (const std::string hash = add_data_files(description, spec.folder(), data); !hash.empty())
    benchmark.params.push_back({data_parameter, "of the data files", hash, {}, {}, {hash}});
  const std::vector<Parameter> knobs = read_parameters(description.knobs, swept, aliases);
  for (const VariantDescription& variant : description.variants)
    benchmark.variants.push_back(declare_variant(description, variant, knobs, benchmark.macros));

  Plugin plugin{description.name, shown_path(source), hash_of_source(source), {benchmark}, source, true};
  const Described described(spec, plugin, data);
  require_exact_names(spec, described, swept);
  keep_used_knobs(plugin.benchmarks.front(), described, swept);
  require_results_passed(described);
  require_tolerances_apply(spec, described);
  check_names_shared_with_source(described, swept);
  tell_of_undefined_macros(described);
  tell_of_replaced_blocks(description, swept);
  return plugin;
}

}  // namespace warpsweep
