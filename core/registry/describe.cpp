#include "registry/describe.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <cmath>

#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

constexpr std::array<std::string_view, 6> function_names{"min", "max", "ceil", "floor", "abs", "not"};

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

// Names go into case ids, expressions and file formats, so they are kept plain.
std::string plain_name(const char* given, std::string_view what, std::string_view also_allowed = "") {
  std::string name = text_of(given);
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || contains(also_allowed, c);
  };
  require(!name.empty() && std::ranges::all_of(name, allowed),
          fmt::format("`{}` cannot name {}: use letters, digits and `_{}`", name, what, also_allowed));
  return name;
}

void require_distinct(const std::vector<std::string>& names, std::string_view what) {
  std::vector<std::string> seen;
  for (const std::string& name : names) {
    require(!contains(seen, lower(name)), fmt::format("two {} are named `{}`", what, name));
    seen.push_back(lower(name));
  }
}

Value read_value(const ws_value* given) {
  const ws_value value = read_sized(given);
  if (value.kind == WS_INTEGER) return value.integer;
  if (value.kind == WS_WORD) return plain_name(value.word, "a choice", ".+-");
  require(value.kind == WS_REAL && std::isfinite(value.real), "a value is neither a finite number nor a word");
  return value.real;
}

Parameter read_parameter(const ws_parameter* given) {
  const ws_parameter table = read_sized(given);
  const bool is_file = table.flags == WS_FILE_PARAMETER;
  Parameter parameter{.name = plain_name(table.name, "a parameter or knob"),
                      .help = text_of(table.help),
                      .preset = is_file ? text_of(read_sized(table.preset).word) : read_value(table.preset),
                      .is_file = is_file};
  const std::string& name = parameter.name;
  require(is_file || table.flags == 0, fmt::format("`{}` has an unknown flag; upgrade warpsweep", name));
  require(!is_reserved(name),
          fmt::format("`{}` cannot name a parameter or knob: it has another meaning in a spec", name));
  if (is_file) return parameter;
  const auto read_like_preset = [&](const ws_value* one) {
    Value value = read_value(one);
    require(value.index() == parameter.preset.index(), fmt::format("the values of `{}` differ in kind", name));
    return value;
  };
  if (table.min != nullptr) parameter.min = read_like_preset(table.min);
  if (table.max != nullptr) parameter.max = read_like_preset(table.max);
  for (uint32_t i = 0; i < table.choice_count; ++i) parameter.choices.push_back(read_like_preset(table.choices[i]));
  require_distinct(choice_texts(parameter), "choices");

  const Value& preset = parameter.preset;
  const bool chosen = parameter.choices.empty() ? !takes_words(parameter) : contains(parameter.choices, preset);
  require(chosen && parameter.min.value_or(preset) <= preset && preset <= parameter.max.value_or(preset),
          fmt::format("the default of `{}`, {}, is not among the values that it allows", name, to_text(preset)));
  return parameter;
}

Variant read_variant(const ws_variant* given, const std::vector<Parameter>& params) {
  const ws_variant table = read_sized(given);
  Variant variant;
  variant.name = plain_name(table.name, "a variant", ".+-");
  variant.help = text_of(table.help);
  require(table.launch_kind <= WS_OWN_SHAPE, fmt::format("`{}` has an unknown launch kind", variant.name));
  variant.launch_kind = std::array{LaunchKind::any, LaunchKind::covers, LaunchKind::own}.at(table.launch_kind);
  variant.block = {table.block[0], table.block[1], table.block[2]};
  require(variant.block.volume() > 0, fmt::format("the default block of `{}` has no threads", variant.name));
  constexpr uint32_t known_flags = WS_YARDSTICK | WS_GPU_ONLY | WS_WAITS_ON_HOST | WS_TIMELINE | WS_REFERENCE;
  require((table.flags & ~known_flags) == 0, fmt::format("`{}` has an unknown flag; upgrade warpsweep", variant.name));
  variant.role = (table.flags & WS_YARDSTICK) != 0 ? Role::yardstick : Role::contender;
  variant.gpu_only = (table.flags & WS_GPU_ONLY) != 0;
  variant.waits_on_host = (table.flags & WS_WAITS_ON_HOST) != 0;
  variant.timeline = (table.flags & WS_TIMELINE) != 0;
  variant.is_reference = (table.flags & WS_REFERENCE) != 0;
  std::vector<std::string> axes = names_of(params);
  for (uint64_t i = 0; i < table.knob_count; ++i)
    axes.push_back(variant.knobs.emplace_back(read_parameter(table.knobs[i])).name);
  require_distinct(axes, "parameters or knobs");
  require(std::ranges::none_of(variant.knobs, &Parameter::is_file),
          "a file is part of the problem, so it cannot be a knob");
  return variant;
}

Benchmark read_benchmark(const ws_benchmark& table) {
  Benchmark benchmark;
  benchmark.name = plain_name(table.name, "a benchmark", ".-");
  try {
    require(table.shape != nullptr && table.create != nullptr && table.prepare != nullptr && table.run != nullptr &&
                table.release != nullptr && table.destroy != nullptr,
            "one of its functions is missing");
    require(table.variant_count > 0, "it has no variant");
    benchmark.help = text_of(table.help);
    benchmark.task = text_of(table.task).empty() ? benchmark.name : plain_name(table.task, "a task", ".-");
    for (uint32_t i = 0; i < table.param_count; ++i) benchmark.params.push_back(read_parameter(table.params[i]));
    for (uint32_t i = 0; i < table.variant_count; ++i)
      benchmark.variants.push_back(read_variant(table.variants[i], benchmark.params));
    for (uint32_t i = 0; i < table.metric_count; ++i) {
      const ws_metric metric = read_sized(table.metrics[i]);
      benchmark.metrics.push_back({plain_name(metric.name, "a metric"), text_of(metric.help)});
      require(find_runner_metric(lower(metric.name)) == nullptr && !contains(function_names, lower(metric.name)),
              fmt::format("`{}` cannot name a metric: it has another meaning in a claim", metric.name));
    }
    require(std::ranges::count_if(benchmark.variants, &Variant::is_reference) < 2,
            "only one variant can be the reference");
    require_distinct(names_of(benchmark.variants), "variants");
    require_distinct(names_of(benchmark.metrics), "metrics");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("in the benchmark `{}`, {}", benchmark.name, error.what()));
  }
  return benchmark;
}

}  // namespace

std::vector<Benchmark> describe_benchmarks(const std::vector<ws_benchmark>& tables) {
  std::vector<Benchmark> benchmarks;
  std::vector<std::vector<Value>> dtypes;
  for (const ws_benchmark& table : tables) {
    const Benchmark benchmark = read_benchmark(table);
    const Benchmark* earlier = find_named(benchmarks, benchmark.name);
    const size_t index = earlier == nullptr ? benchmarks.size() : static_cast<size_t>(earlier - benchmarks.data());
    const std::string dtype = text_of(table.dtype);
    if (earlier == nullptr) {
      benchmarks.push_back(benchmark);
      dtypes.emplace_back();
    } else {
      require(!dtype.empty() && !dtypes[index].empty() && !contains(dtypes[index], Value(dtype)),
              fmt::format("two benchmarks are named `{}`; give each its own name or dtype", benchmark.name));
      require(*earlier == benchmark,
              fmt::format("every dtype of `{}` must describe the same parameters and variants", benchmark.name));
    }
    if (!dtype.empty()) dtypes[index].emplace_back(plain_name(table.dtype, "a dtype"));
  }
  for (size_t i = 0; i < benchmarks.size(); ++i) {
    if (dtypes[i].empty()) continue;
    auto& params = benchmarks[i].params;
    params.insert(params.begin(), Parameter{"dtype", "element type", dtypes[i].front(), {}, {}, dtypes[i]});
  }
  return benchmarks;
}

}  // namespace warpsweep
