// What a plugin says about itself, as plain data.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/source.hpp"

namespace warpsweep {

// A value that holds where a pattern comes to this text.
struct TableEntry {
  std::string text, value;

  bool operator==(const TableEntry&) const = default;
};

// A parameter or a knob. Its type is that of `preset`.
struct Parameter {
  std::string name;
  std::string help;
  Value preset;
  std::optional<Value> min, max;
  std::vector<Value> choices;
  std::string formula{};  // The default, where that is an expression in other axes.
  bool is_file = false;   // Its choices are the names of a run's data files.
  // If other parameters decide its value: a text in which each stands as `{name}`, and the value for each outcome.
  std::string pattern{};
  std::vector<TableEntry> table{};
  bool operator==(const Parameter&) const = default;
};

// Whether a spec would take this name for something other than a parameter or knob.
bool is_reserved(std::string_view name);
inline bool takes_words(const Parameter& parameter) { return is_word(parameter.preset); }
std::vector<std::string> choice_texts(const Parameter& parameter);

// The names that stand within {braces} in a pattern, and the pattern with their values in their place.
std::vector<std::string> names_in_pattern(const std::string& pattern);
std::string filled_pattern(std::string pattern, const Settings& settings);

enum class LaunchKind { any, covers, own };
enum class Role { contender, yardstick };

struct Variant {
  std::string name;
  std::string help;
  LaunchKind launch_kind = LaunchKind::any;
  Dim3 block;
  Role role = Role::contender;
  bool gpu_only = false;
  bool waits_on_host = false;
  bool timeline = false;
  bool is_reference = false;  // Its results are the right answer.
  std::vector<Parameter> knobs;
  bool is_launcher = false;  // It announces no kernel, so the runner watches what its launches do.
  bool is_on_cpu = false;    // It serves only as the reference, and has no cases.
  bool is_python = false;    // It is a launcher too, unless it is on the CPU.
  bool operator==(const Variant&) const = default;
};

struct MetricDescription {
  std::string name;
  std::string help;
  bool operator==(const MetricDescription&) const = default;
};

struct Benchmark {
  std::string name;
  std::string help;
  std::string task;
  std::vector<Parameter> params;
  std::vector<Variant> variants;
  std::vector<MetricDescription> metrics;
  // The spec's `define`, each with its first value. A variant has those that it is swept over among its knobs.
  std::vector<Parameter> macros{};
  bool operator==(const Benchmark&) const = default;
};

// The names of the variants that have cases.
std::vector<std::string> names_of_swept(const Benchmark& benchmark);
// Null if it has none.
const Variant* reference_of(const Benchmark& benchmark);

enum class DeviceKind { cuda, emulator };
constexpr std::array<std::string_view, 2> device_kind_names{"cuda", "emulator"};

// A plugin is built once for each kind of device, into NAME.so and NAME.emu.so.
std::string_view plugin_suffix(DeviceKind kind);
DeviceKind kind_of_plugin(std::string_view file);

struct Plugin {
  std::string name;
  std::string file;  // Absolute; in a run's plan, relative to the run.
  std::string hash;  // Set once it is copied into a run.
  std::vector<Benchmark> benchmarks;
  std::optional<Source> source{};  // If the runner builds it. `file` is then its first file.
  bool is_described = false;       // The source holds only kernels, and the spec describes its one benchmark.
  std::string emulator_hash{};     // Of the NAME.emu.so that a GPU's run keeps for its audits. Empty if it has none.
};

// A benchmark, and the plugin that offers it.
struct FoundBenchmark {
  const Plugin* plugin = nullptr;
  const Benchmark* benchmark = nullptr;
};

// The first of `plugins` to offer the benchmark. Both pointers are null if none does.
FoundBenchmark find_benchmark(const std::vector<Plugin>& plugins, std::string_view name);
std::vector<const Benchmark*> benchmarks_in(const std::vector<Plugin>& plugins);
std::vector<std::string> benchmark_names(const std::vector<Plugin>& plugins);

}  // namespace warpsweep
