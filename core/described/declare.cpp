#include "described/declare.hpp"

#include <fmt/format.h>

#include "build/python_source.hpp"
#include "build/scan.hpp"
#include "build/users.hpp"
#include "described/data_files.hpp"
#include "described/macro_checks.hpp"
#include "described/python/python_request.hpp"
#include "described/uses.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "plan/macros.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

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

Parameter read_parameter(const NamedText& declared, const std::vector<Axis>& swept, const Aliases& aliases) {
  const auto& [name, preset] = declared;
  std::vector<Axis> axes{{lower(name.text), name.where, {preset}}};
  for (const Axis& axis : swept) {
    if (same_name(axis.name, name.text)) axes.push_back(axis);
  }
  return infer_parameter(name.text, axes, aliases);
}

// The launchers whose code depends on no swept macro, such as a library's. Should that be all of the variants, the
// source's text has misled, and so the list is empty.
std::vector<std::string> variants_free_of_macros(const Description& description, const Source& source,
                                                 const std::vector<Parameter>& macros) {
  if (macros.empty() || trimmed(description.all_code()).empty()) return {};
  const std::vector<std::string> names = short_names_of(macros);
  const auto has_macro = [&](std::string_view text) {
    return std::ranges::any_of(names, [&](const std::string& name) { return find_word(text, name) != text.npos; });
  };
  const Users users = users_in(code_of(source), has_macro);
  std::vector<std::string> free;
  for (const VariantDescription& variant : description.variants) {
    const std::string code = without_comments(variant.code.whole());
    const auto is_user = [&](const std::string& word) { return users.names.contains(word); };
    if (variant.kind != VariantDescription::Kind::call && !has_macro(code) && !users.may_be_any &&
        std::ranges::none_of(identifiers_in(code), is_user))
      free.push_back(variant.name);
  }
  return free.size() < description.variants.size() ? free : std::vector<std::string>{};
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

LaunchKind launch_kind_of(const VariantDescription& variant) {
  return !variant.takes_shape              ? LaunchKind::own
         : variant.threads || variant.grid ? LaunchKind::covers
                                           : LaunchKind::any;
}

// Each variant has all the knobs, until it is known which it uses.
std::vector<Variant> declare_variants(const Description& description, const Source& source,
                                      const std::vector<Parameter>& knobs, const std::vector<Parameter>& macros) {
  const std::vector<std::string> free_of_macros = variants_free_of_macros(description, source, macros);
  std::vector<Variant> variants;
  for (const VariantDescription& described : description.variants) {
    Variant& variant = variants.emplace_back(
        Variant{.name = described.name,
                .launch_kind = launch_kind_of(described),
                .block = usual_block,
                .is_reference = description.reference && same_name(description.reference->text, described.name),
                .knobs = knobs,
                .is_launcher = described.kind != VariantDescription::Kind::call && !described.is_on_cpu(),
                .is_on_cpu = described.is_on_cpu(),
                .is_python = described.code.is_python()});
    const bool is_compiled =
        (described.source ? language_of(described.source->text) : language_of(source)) != Language::cuda;
    const bool keeps_first_values = is_compiled || variant.is_python ||
                                    (variant.is_reference && description.variants.size() > 1) ||
                                    contains(free_of_macros, variant.name);
    std::ranges::move(macros_of(described, macros, keeps_first_values), std::back_inserter(variant.knobs));
  }
  return variants;
}

Source source_of(const Spec& spec, const Description& description, const std::vector<Axis>& swept) {
  SourceRequest request{description.sources, description.flags, description.all_code()};
  for (const Axis& axis : swept) {
    if (is_macro(axis.name)) request.macros.push_back(axis.spelling);
  }
  for (const VariantDescription& variant : description.variants) {
    if (variant.source) request.variant_files.push_back(*variant.source);
  }
  Source source = gather_source(spec.folder(), request);
  if (language_of(source) != Language::cuda && !trimmed(request.spec_code).empty())
    description.sources.front().where.fail("this file is compiled already, so it takes no C++ statements");
  for (const VariantDescription& variant : description.variants) {
    if (variant.kind == VariantDescription::Kind::call && !has_compiled_part(source))
      variant.where.fail(
          "a `call` launches a CUDA kernel, and the `source` is only Python; write `python:` for Python");
  }
  source.python_libraries = libraries_imported_by(description, source);
  return source;
}

// A variant has the knobs that it names, and those that they, its macros and the swept shapes are worked out from.
void keep_used_knobs(Benchmark& benchmark, const Described& described, const std::vector<Axis>& swept) {
  std::vector<std::vector<std::string>> used = check_names(described);
  std::vector<Axis> axes = swept;
  for (const auto& [name, preset] : described.description.knobs)
    axes.push_back({lower(name.text), name.where, {preset}});
  for (size_t i = 0; i < used.size(); ++i) {
    std::vector<Parameter>& knobs = benchmark.variants[i].knobs;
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
    has_reals |= is_compared && (type == nullptr || type->is_real() || !buffer.members.empty());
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

std::vector<std::string> python_libraries_of(const Spec& spec) {
  std::vector<std::string> libraries;
  for (const Description& description : spec.descriptions) {
    if (std::ranges::any_of(description.statements(), &SpecCode::is_python))
      std::ranges::copy(source_of(spec, description, {}).python_libraries, std::back_inserter(libraries));
  }
  return libraries;
}

Plugin declare(const Spec& spec, const Description& description, DeviceKind kind, std::vector<DataFile>& data) {
  const std::vector<Axis> swept = axes_for(spec, description.name, kind);
  const Source whole = source_of(spec, description, swept);
  std::vector<Source> parts = compiled_parts_of(whole);
  const Source source = parts.front();
  std::erase_if(parts, [](const Source& part) { return language_of(part) != Language::cuda; });
  check_macros(swept, parts.empty() ? std::vector{source} : parts, description.all_code() + "\n");

  Aliases aliases = names_before_planning(spec, description);
  Benchmark benchmark{.name = description.name,
                      .task = description.races ? description.races->text : description.name,
                      .macros = read_macros(swept, aliases)};
  aliases.macros = short_names_of(benchmark.macros);
  for (const NamedText& parameter : description.params) {
    const std::optional<Parameter> of_file = as_part_of_file_name(spec, description, parameter);
    benchmark.params.push_back(of_file ? *of_file : read_parameter(parameter, swept, aliases));
  }
  declare_data_files(spec, description, kind, aliases, benchmark, data);
  const std::vector<Parameter> knobs =
      transformed(description.knobs, [&](const NamedText& knob) { return read_parameter(knob, swept, aliases); });
  benchmark.variants = declare_variants(description, source, knobs, benchmark.macros);

  Plugin plugin{description.name, shown_path(whole), hash_of_source(whole), {benchmark}, whole, true};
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
