#include "model/benchmark.hpp"

#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {

bool is_reserved(std::string_view name) {
  // The keys of a spec, present and promised, and the words of its expressions.
  constexpr std::array<std::string_view, 25> reserved_names{
      "name",     "description", "plugins", "benchmark", "sweep", "where", "baseline", "measure", "expect",
      "emulator", "slurm",       "zip",     "variant",   "grid",  "block", "build",    "define",  "cases",
      "device",   "dtype",       "sms",     "auto",      "and",   "or",    "not"};
  return contains(reserved_names, lower(name)) || name.find_first_of("0123456789") == 0;
}

std::vector<std::string> choice_texts(const Parameter& parameter) {
  return transformed(parameter.choices, [](const Value& choice) { return to_text(choice); });
}

std::vector<std::string> names_in_pattern(const std::string& pattern) {
  static const Regex placeholder(R"(\{(\w+)\})");
  return {std::sregex_token_iterator(pattern.begin(), pattern.end(), placeholder, 1), {}};
}

std::string filled_pattern(std::string pattern, const Settings& settings) {
  for (const std::string& name : names_in_pattern(pattern)) {
    if (const Setting* setting = find_named(settings, name))
      pattern.replace(pattern.find("{" + name + "}"), name.size() + 2, to_text(setting->value));
  }
  return pattern;
}

std::vector<std::string> names_of_swept(const Benchmark& benchmark) {
  std::vector<std::string> names;
  for (const Variant& variant : benchmark.variants) {
    if (!variant.is_on_cpu) names.push_back(variant.name);
  }
  return names;
}

const Variant* reference_of(const Benchmark& benchmark) {
  const auto found = std::ranges::find_if(benchmark.variants, &Variant::is_reference);
  return found == benchmark.variants.end() ? nullptr : &*found;
}

std::string_view plugin_suffix(DeviceKind kind) { return kind == DeviceKind::emulator ? ".emu.so" : ".so"; }

DeviceKind kind_of_plugin(std::string_view file) {
  return file.ends_with(plugin_suffix(DeviceKind::emulator)) ? DeviceKind::emulator : DeviceKind::cuda;
}

FoundBenchmark find_benchmark(const std::vector<Plugin>& plugins, std::string_view name) {
  for (const Plugin& plugin : plugins) {
    if (const Benchmark* benchmark = find_named(plugin.benchmarks, name)) return {&plugin, benchmark};
  }
  return {};
}

std::vector<const Benchmark*> benchmarks_in(const std::vector<Plugin>& plugins) {
  std::vector<const Benchmark*> benchmarks;
  for (const Plugin& plugin : plugins) {
    for (const Benchmark& benchmark : plugin.benchmarks) benchmarks.push_back(&benchmark);
  }
  return benchmarks;
}

std::vector<std::string> benchmark_names(const std::vector<Plugin>& plugins) {
  return transformed(benchmarks_in(plugins), &Benchmark::name);
}

}  // namespace warpsweep
