#include "ship/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <map>

#include "build/flags.hpp"
#include "model/text.hpp"
#include "ship/cpp_text.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view header_head =
    R"(// The best configuration of each problem, from `warpsweep best`. It needs C++14.
// Include it after the system's headers, and before the kernels' source.
#pragma once

#include <stddef.h>
#include <vector_types.h>

#ifndef WARPSWEEP_BEST_HELPERS
#define WARPSWEEP_BEST_HELPERS
namespace warpsweep_best {
template <class Number>
constexpr bool same(Number a, Number b) { return a == b; }
constexpr bool same(double swept, double given) { return swept == given || double(float(swept)) == given; }
constexpr bool same(const char* a, const char* b) { return *a == *b && (*a == 0 || same(a + 1, b + 1)); }
// A kernel that <<<>>> cannot launch. Use the function that is named, or `warpsweep best --format launcher`.
using needs_cudaLaunchCooperativeKernel = void*;
using needs_cudaLaunchKernelExC_with_its_cluster = void*;
#ifdef __CUDACC__
// Lets a kernel have more than 48 KiB of shared memory.
template <class Kernel>
Kernel* with_shared_memory(Kernel* kernel, int bytes) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  return kernel;
}
// Whether one of nvcc's targets lies in the range.
constexpr bool has_target(int, int) { return false; }
template <class... Rest>
constexpr bool has_target(int low, int high, int first, Rest... rest) {
  return (low <= first && first <= high) || has_target(low, high, rest...);
}
#endif
}  // namespace warpsweep_best
#endif
)";

// A program holds one set of macros and one kernel, so a config that was tuned with others must not reach a launch.
// Copying such a config at compile time is an error, and at run time its grid is empty, which a launch refuses.
constexpr std::string_view pairing_code = R"(// Configs with the same number have the same macros and kernel.
constexpr int builds[] = {{{builds}}};
static constexpr bool is_built(int config) {{ return {prefix}_CONFIG < 0 || builds[config] == builds[{prefix}_CONFIG < 0 ? 0 : {prefix}_CONFIG]; }}
inline bool this_problem_has_other_macros_or_another_kernel_so_define_{prefix}_CONFIG_as_its_index() {{ return false; }}
struct Pairing {{
  bool is_built;
  constexpr Pairing(bool it_is = true) : is_built(it_is) {{}}
  constexpr Pairing(const Pairing& other)
      : is_built(other.is_built || this_problem_has_other_macros_or_another_kernel_so_define_{prefix}_CONFIG_as_its_index()) {{}}
  Pairing& operator=(const Pairing&) = default;
}};

)";

// With -arch=sm_90a, nvcc also makes plain PTX for sm_90, so no #error can tell that flag from -arch=sm_90. Only the
// latter assembles the plain code, and then refuses this kernel by name.
constexpr std::string_view own_target_code = R"(#ifdef __CUDACC__
static __attribute__((used)) __global__ void {prefix}_needs_arch_{target}(char* ws_out) {{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == {number} && !defined(__CUDA_ARCH_FEAT_SM{short_number}_ALL)
  __shared__ volatile char ws_too_large[49153];
  *ws_out = ws_too_large[*ws_out];
#else
  (void)ws_out;
#endif
}}
#endif
)";

constexpr uint64_t shared_bytes_without_asking = 48 << 10;

// The names that the header uses itself.
Identifiers header_identifiers() {
  return Identifiers({"kernel", "shared_bytes", "seconds", "gpu", "config", "configs", "find", "same", "pairing",
                      "has_target", "with_shared_memory", "Config", "Pairing"});
}

// A parameter or knob, as a member of the header's struct.
struct HeaderField {
  std::string name;  // As the run's records spell it.
  std::string member;
  Value example;
};

// The field's value as a C++ literal. A winner that lacks the knob gets zero, or an empty string.
std::string literal_of(const HeaderField& field, const Settings& settings) {
  const Setting* setting = find_named(settings, field.name);
  if (is_word(field.example)) return string_literal(setting != nullptr ? to_text(setting->value) : "");
  return setting != nullptr && !is_word(setting->value) ? to_text(setting->value) : "0";
}

std::string shape_literal(const std::optional<Dim3>& shape) {
  const Dim3 sides = shape.value_or(Dim3{0, 0, 0});
  return fmt::format("dim3({}, {}, {})", sides.x, sides.y, sides.z);
}

// What the spec's -D, -U and -include flags and the winner's macros do before the source is read.
std::string preamble_of(const Winner& winner) {
  if (winner.source == nullptr) return macro_definitions(winner.macros, nullptr);
  std::string text;
  for (const std::string& flag : winner.source->flags) {
    if (!flag.starts_with("-D") && !flag.starts_with("-U")) continue;
    text += fmt::format("#undef {}\n", flag.substr(2, flag.find_first_of("=(") - 2));
    if (flag.starts_with("-D")) text += definition_for(flag);
  }
  text += macro_definitions(winner.macros, winner.source);
  for (const std::string& header : winner.source->pre_includes) {
    const std::filesystem::path folder = std::filesystem::path(winner.source->files.front().path).parent_path();
    text += fmt::format("#include \"{}\"\n", std::filesystem::path(header).lexically_proximate(folder).string());
  }
  return text;
}

// Writes one task's part of the header: a namespace with its winners and a find() function, and the winners' macros.
class TaskWriter {
 public:
  TaskWriter(std::string name, std::vector<const Winner*> winners)
      : winners_(std::move(winners)), name_(std::move(name)), prefix_(boost::to_upper_copy(name_)) {
    std::map<std::string, size_t> numbers;
    for (const Winner* winner : winners_) {
      add_fields(params_, users_parameters(winner->record->which.problem->params));
      add_fields(knobs_, winner->record->which.knobs);
      builds_.push_back(
          numbers.try_emplace(preamble_of(*winner) + winner->record->outcome.kernel, numbers.size()).first->second);
    }
  }

  void write_namespace(std::ostream& out) const {
    out << fmt::format(
        "\n// The config whose macros and kernel the program holds. -1 chooses none, for a program that picks kernels "
        "itself.\n"
        "#ifndef {0}_CONFIG\n#define {0}_CONFIG 0\n#endif\n#if {0}_CONFIG >= {1}\n#error \"{0}_CONFIG must be below "
        "{1}\"\n#endif\n"
        "\nnamespace warpsweep_best {{\nnamespace {2} {{\n\n",
        prefix_, winners_.size(), name_);
    out << fmt::format(pairing_code, fmt::arg("builds", fmt::join(builds_, ", ")), fmt::arg("prefix", prefix_))
        << "struct Config {\n";
    for (const auto* fields : {&params_, &knobs_}) {
      for (const HeaderField& field : *fields) out << fmt::format("  {} {};\n", cpp_type(field.example), field.member);
    }
    out << "  const char *variant, *kernel;\n  dim3 grid, block;\n  size_t shared_bytes;\n  double seconds;\n"
           "  const char* gpu;\n  Pairing pairing;\n};\n\nconstexpr Config configs[] = {\n";
    for (size_t i = 0; i < winners_.size(); ++i) out << fmt::format("    {{{}}},\n", join(values_of(i), ", "));
    out << "};\n\n"
        << find_function() << fmt::format("\n}}  // namespace {}\n}}  // namespace warpsweep_best\n", name_);
  }

  void write_macros(std::ostream& out) const {
    for (size_t i = 0; i < winners_.size(); ++i) {
      const Winner& winner = *winners_[i];
      out << fmt::format("{} {}_CONFIG == {}\n", i == 0 ? "\n#if" : "#elif", prefix_, i);
      if (!winner.flags.empty())
        out << fmt::format("// It was tuned with {}.\n", string_literal(shell_line(winner.flags)));
      out << target_check(winner.needed_target) << preamble_of(winner);
      if (!winner.record->outcome.kernel.empty()) out << fmt::format("#define {}_KERNEL {}\n", prefix_, kernel_of(i));
    }
    const std::string first = preamble_of(*winners_.front());
    if (std::ranges::all_of(winners_, [&](const Winner* winner) { return preamble_of(*winner) == first; }))
      out << "#else\n" << first;
    out << "#endif\n";
  }

 private:
  void add_fields(std::vector<HeaderField>& fields, const Settings& settings) {
    for (const auto& [name, value] : settings) {
      const auto known = std::ranges::find_if(
          fields, [&wanted = name](const HeaderField& one) { return same_name(one.name, wanted); });
      if (known != fields.end() && value.index() > known->example.index()) known->example = value;
      if (known == fields.end()) fields.push_back({name, members_.add(name), value});
    }
  }

  [[nodiscard]] std::vector<std::string> values_of(size_t config) const {
    const Record& record = *winners_[config]->record;
    std::vector<std::string> values;
    values.reserve(params_.size() + knobs_.size());
    for (const HeaderField& field : params_) values.push_back(literal_of(field, record.which.problem->params));
    for (const HeaderField& field : knobs_) values.push_back(literal_of(field, record.which.knobs));
    values.insert(values.end(),
                  {string_literal(record.which.variant), string_literal(record.outcome.kernel),
                   fmt::format("is_built({}) ? {} : {}", config, shape_literal(record.outcome.grid), shape_literal({})),
                   shape_literal(record.outcome.block), std::to_string(record.outcome.dynamic_shared_bytes),
                   fmt::format("{:.4g}", record.outcome.metric("time").value_or(0)),
                   string_literal(winners_[config]->contest->device()), fmt::format("{{is_built({})}}", config)});
    return values;
  }

  [[nodiscard]] std::string find_function() const {
    std::string parameters, tests;
    for (const HeaderField& field : params_) {
      parameters += fmt::format("{} {}, ", cpp_type(field.example), field.member);
      tests += fmt::format("same(config.{0}, {0}) && ", field.member);
    }
    return fmt::format(
        "// Null for a problem that was not swept. Spell words as `configs` does. `gpu` is a model's name, as "
        "cudaDeviceProp has it.\n"
        "static constexpr const Config* find({}const char* gpu = nullptr) {{\n  const Config* ws_found = nullptr;\n"
        "  for (const Config& config : configs) {{\n    if (!({}(gpu == nullptr || same(config.gpu, gpu)))) continue;\n"
        "    if (config.pairing.is_built) return &config;\n    if (ws_found == nullptr) ws_found = &config;\n  }}\n  "
        "return ws_found;\n}}\n",
        parameters, tests);
  }

  // A launch with <<<>>> is neither cooperative nor in clusters, so such a kernel becomes a plain pointer. That suits
  // the runtime's functions that can launch it, and makes <<<>>> an error that shows the cast's name.
  [[nodiscard]] std::string kernel_of(size_t config) const {
    const Winner& winner = *winners_[config];
    const Outcome& outcome = winner.record->outcome;
    uint64_t dynamic_bytes = 0;
    for (size_t i = 0; i < winners_.size(); ++i) {
      if (builds_[i] == builds_[config])
        dynamic_bytes = std::max(dynamic_bytes, winners_[i]->record->outcome.dynamic_shared_bytes);
    }
    const auto all_bytes =
        static_cast<uint64_t>(winner.contest->best->read().outcome.metric("shared_bytes").value_or(0));
    std::string kernel = outcome.kernel;
    if (dynamic_bytes > 0 && std::max(all_bytes, dynamic_bytes) > shared_bytes_without_asking)
      kernel = fmt::format("warpsweep_best::with_shared_memory({}, {})", kernel, dynamic_bytes);
    if (!winner.is_cooperative && !winner.cluster) return kernel;
    return fmt::format(
        "((warpsweep_best::{}){})",
        winner.cluster ? "needs_cudaLaunchKernelExC_with_its_cluster" : "needs_cudaLaunchCooperativeKernel", kernel);
  }

  [[nodiscard]] std::string target_check(const std::string& target) const {
    if (target.empty()) return "";
    const int number = std::stoi(target.substr(3));
    const bool is_own = target.ends_with('a');
    std::string check = fmt::format(
        "#ifdef __CUDA_ARCH_LIST__\nstatic_assert(warpsweep_best::has_target({0}, {1}, __CUDA_ARCH_LIST__),\n"
        "              \"the winner of `{2}` is the tuned kernel only when built for {3}{4}; add "
        "-gencode=arch=compute_{5},code={3}\");\n#endif\n",
        10 * number, is_own ? 10 * number : 99999, name_, target, is_own ? "" : " or later", target.substr(3));
    if (!is_own) return check;
    return check + fmt::format(own_target_code, fmt::arg("prefix", prefix_), fmt::arg("target", target),
                               fmt::arg("number", 10 * number), fmt::arg("short_number", number));
  }

  std::vector<const Winner*> winners_;
  std::string name_, prefix_;
  Identifiers members_ = header_identifiers();
  std::vector<HeaderField> params_, knobs_;
  std::vector<size_t> builds_;  // For each winner. Winners with the same number share their macros and kernel.
};

}  // namespace

void write_best_header(std::ostream& out, const std::vector<Winner>& winners) {
  std::map<std::string, std::vector<const Winner*>> by_task;
  for (const Winner& winner : winners) by_task[lower(winner.record->task)].push_back(&winner);
  Identifiers namespaces = header_identifiers();
  std::vector<TaskWriter> tasks;
  tasks.reserve(by_task.size());
  for (const auto& [task, own] : by_task) tasks.emplace_back(namespaces.add(own.front()->record->task), own);
  out << header_head;
  for (const TaskWriter& task : tasks) task.write_namespace(out);
  // The macros come last, since a macro could replace a name in any of the namespaces.
  for (const TaskWriter& task : tasks) task.write_macros(out);
}

}  // namespace warpsweep
