#include "ship/launcher.hpp"

#include <fmt/format.h>

#include "build/builder.hpp"
#include "launcher_files.hpp"
#include "model/text.hpp"
#include "results/phrases.hpp"
#include "ship/cpp_text.hpp"
#include "ship/launch_code.hpp"
#include "ship/targets.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view launcher_head =
    R"(// Tuned kernels and their launches, from `warpsweep best --format launcher`.
// Any C++14 compiler builds this header. It needs CUDA's runtime, of release 12.8 or later, and no flags.
//
// Each `launch` picks a kernel for the current GPU and the problem, and queues it on the stream. It returns
// cudaErrorInvalidValue if no kernel suits the problem, and cudaErrorNoKernelImageForDevice if none suits the GPU.
// `scratch` is device memory of `scratch_bytes`. If it is needed and null, the launch allocates it on the stream.
//
{}#pragma once

)";

constexpr std::string_view winner_code = R"(
// {label}
inline bool suits_{number}(const ws::Problem& problem) {{
  (void)problem;
  return {suits};
}}
inline double scratch_{number}(const ws::Problem& problem) {{
  (void)problem;
  return {scratch_bytes};
}}
inline void queue_{number}(ws::Steps& steps, const ws::Problem& problem, const void* const* buffers, char* scratch) {{
  (void)problem, (void)buffers, (void)scratch;
{queue}}}
)";

constexpr std::string_view task_code = R"(
namespace warpsweep_best {{
namespace {name} {{
namespace tuned {{
namespace ws = ::warpsweep_launching;
{winners_code}
struct Task {{
  static constexpr int parameters = {parameter_count}, winner_count = {winner_count};
  static const ws::Winner* winners() {{
    static const ws::Swept swept[][parameters + 1] = {{
{swept}    }};
    static const ws::Winner all[] = {{
{winners}    }};
    return all;
  }}
}};

}}  // namespace tuned

inline size_t scratch_bytes({parameters}) {{
{problem}  return ::warpsweep_launching::scratch_bytes<tuned::Task>({{ws_reals, ws_wholes, 0}});
}}

inline cudaError_t {launch} {{
{problem}  const void* const ws_buffers[] = {{{buffers}nullptr}};
  return ::warpsweep_launching::launch<tuned::Task>(stream, {{ws_reals, ws_wholes, 0}}, ws_buffers, scratch);
}}

}}  // namespace {name}
}}  // namespace warpsweep_best
)";

std::string comment_text(const std::string& text) {
  std::string safe = printable(text);
  std::ranges::replace_if(
      safe, [](char c) { return c == '\\' || c == '?'; }, '_');
  return safe;
}

// C++ has several names for a 64-bit integer, and none without CUDA's headers for a narrow real.
std::string_view pointed_to(const CaseValues& values, const BufferDescription& buffer) {
  static const std::map<std::string_view, std::string_view> plain{
      {"f32", "float"}, {"f64", "double"}, {"i32", "int"}, {"u32", "unsigned"}};
  const auto found = plain.find(values.type_of(buffer).name);
  return found != plain.end() && buffer.members.empty() ? found->second : "void";
}

// Writes one task's namespace.
class TaskLauncher {
 public:
  TaskLauncher(std::string name, const Choices& choices) : name_(std::move(name)), choices_(&choices) {
    const Choice& first = choices.front();
    signature_ = {users_parameters(first.problem().params), buffers_of(first)};
    own_parameters_ = signature_.parameters.size();
    for (const Choice& choice : choices) add_to_signature(choice);
    const std::vector<Recipe> recipes = transformed(choices, recipe_of_call);
    const std::vector<Build> builds = BuildPool().build_all(recipes);
    for (size_t i = 0; i < choices.size(); ++i) add_winner(choices[i], recipes[i], builds[i]);
    Identifiers names({"stream", "scratch", "tuned", "ws_reals", "ws_wholes", "ws_buffers"});
    for (const Setting& parameter : signature_.parameters) parameter_names_.push_back(names.add(parameter.name));
    for (const std::string& buffer : signature_.buffers) buffer_names_.push_back(names.add(buffer));
  }

  // For the comment at the top of the header.
  [[nodiscard]] std::string declarations() const {
    return fmt::format(
        "//   cudaError_t warpsweep_best::{0}::{1};\n//   size_t warpsweep_best::{0}::scratch_bytes({2});\n", name_,
        launch_declaration(), join(parameter_declarations(), ", "));
  }

  [[nodiscard]] std::string text() const {
    std::string swept, buffers;
    for (const Choice& choice : *choices_) swept += fmt::format("        {{{}{{0, false}}}},\n", swept_row(choice));
    for (const std::string& buffer : buffer_names_) buffers += buffer + ", ";
    return fmt::format(task_code, fmt::arg("name", name_), fmt::arg("winners_code", code_),
                       fmt::arg("parameter_count", signature_.parameters.size()),
                       fmt::arg("winner_count", choices_->size()), fmt::arg("swept", swept), fmt::arg("winners", rows_),
                       fmt::arg("parameters", join(parameter_declarations(), ", ")),
                       fmt::arg("problem", problem_code()), fmt::arg("launch", launch_declaration()),
                       fmt::arg("buffers", buffers));
  }

 private:
  static std::vector<std::string> buffers_of(const Choice& choice) {
    const Description& description = values_at_launch(choice).described().description;
    std::vector<std::string> names;
    for (const BufferDescription& buffer : description.buffers) {
      if (is_callers(description, buffer)) names.push_back(buffer.name);
    }
    return names;
  }

  void add_to_signature(const Choice& choice) {
    const Settings parameters = users_parameters(choice.problem().params);
    const auto has_word = [](const Setting& one) { return is_word(one.value); };
    if (names_of(parameters) != names_of(signature_.parameters) || buffers_of(choice) != signature_.buffers ||
        !std::ranges::equal(parameters, signature_.parameters, {}, has_word, has_word)) {
      throw UserError(
          fmt::format("one `launch` cannot serve both {} and {}, whose parameters or buffers differ; export them "
                      "apart, or choose with --variant",
                      full_label(choices_->front().fit().formulas().record().which),
                      full_label(choice.fit().formulas().record().which)));
    }
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (std::holds_alternative<double>(parameters[i].value)) signature_.parameters[i] = parameters[i];
      if (has_word(parameters[i]) && !contains(words_, to_text(parameters[i].value)))
        words_.push_back(to_text(parameters[i].value));
    }
    const CaseValues values = values_at_launch(choice);
    for (const std::string& name : signature_.buffers) {
      const BufferDescription& buffer = *values.described().buffer_named(name);
      auto& [type, is_input] = pointers_.try_emplace(name, pointed_to(values, buffer), true).first->second;
      if (type != pointed_to(values, buffer)) type = "void";
      is_input &= buffer.role == BufferDescription::Role::input;
    }
  }

  // Winners that share a binary and a kernel share one copy.
  size_t kernel_number(const std::string& binary, const std::string& symbol, bool has_variables) {
    constexpr size_t bytes_in_line = 64;
    const auto [found, is_new] = kernels_.try_emplace({binary, symbol}, kernels_.size());
    if (!is_new) return found->second;
    code_ +=
        fmt::format("\ninline ws::Kernel& kernel_{}() {{\n  alignas(16) static const char binary[] =", found->second);
    for (size_t at = 0; at < binary.size(); at += bytes_in_line)
      code_ += fmt::format("\n{}", string_literal(std::string_view(binary).substr(at, bytes_in_line)));
    code_ += fmt::format(";\n  static ws::Kernel kernel(binary, {}, {});\n  return kernel;\n}}\n",
                         string_literal(symbol), has_variables);
    return found->second;
  }

  void add_winner(const Choice& choice, const Recipe& recipe, const Build& build) {
    const Record& record = choice.fit().formulas().record();
    if (build.status != Status::ok)
      throw UserError(fmt::format("{} no longer builds: {}", full_label(record.which), shown_message(build, recipe)));
    const LaunchCode code = launch_code(choice, build, signature_);
    const size_t used_kernel = kernel_number(build.binary, code.symbol, code.has_variables);
    const auto number = static_cast<size_t>(&choice - choices_->data());
    code_ += fmt::format(winner_code, fmt::arg("label", comment_text(full_label(record.which))),
                         fmt::arg("number", number), fmt::arg("suits", code.suits),
                         fmt::arg("scratch_bytes", code.scratch_bytes), fmt::arg("queue", code.queue));
    rows_ +=
        fmt::format("        {{{0}, {1}, swept[{2}], kernel_{3}, suits_{2}, scratch_{2}, queue_{2}}},\n",
                    string_literal(record.device.name), std::stoi(recipe.architecture.substr(3)), number, used_kernel);
  }

  [[nodiscard]] std::string swept_row(const Choice& choice) const {
    const CaseValues values = values_at_launch(choice);
    std::string row;
    for (size_t i = 0; i < signature_.parameters.size(); ++i) {
      const std::string& name = signature_.parameters[i].name;
      const Value value =
          i < own_parameters_ ? find_named(choice.problem().params, name)->value : values.of(Text{name, {}});
      const double number = is_word(value)
                                ? static_cast<double>(std::ranges::find(words_, to_text(value)) - words_.begin())
                                : to_real(value, {}, "");
      row += fmt::format("{{{}, {}}}, ", real_literal(number), choice.fit().must_match(name));
    }
    return row;
  }

  [[nodiscard]] std::vector<std::string> parameter_declarations() const {
    std::vector<std::string> all;
    all.reserve(parameter_names_.size());
    for (size_t i = 0; i < parameter_names_.size(); ++i)
      all.push_back(fmt::format("{} {}", cpp_type(signature_.parameters[i].value), parameter_names_[i]));
    return all;
  }

  [[nodiscard]] std::string launch_declaration() const {
    std::vector<std::string> all = parameter_declarations();
    for (size_t i = 0; i < buffer_names_.size(); ++i) {
      const auto& [type, is_input] = pointers_.at(signature_.buffers[i]);
      all.push_back(fmt::format("{}{}* {}", is_input ? "const " : "", type, buffer_names_[i]));
    }
    all.emplace_back("void* scratch = nullptr");
    return fmt::format("launch(cudaStream_t stream, {})", join(all, ", "));
  }

  // Each array ends with a 0, so that none is empty.
  [[nodiscard]] std::string problem_code() const {
    const std::vector<std::string> words = transformed(words_, string_literal);
    std::string reals, wholes;
    for (size_t i = 0; i < parameter_names_.size(); ++i) {
      const Value& value = signature_.parameters[i].value;
      reals += is_word(value) ? fmt::format("::warpsweep_launching::index_of({}, {{{}}}), ", parameter_names_[i],
                                            join(words, ", "))
                              : fmt::format("static_cast<double>({}), ", parameter_names_[i]);
      wholes += std::holds_alternative<int64_t>(value) ? parameter_names_[i] + ", " : "0, ";
    }
    return fmt::format("  const double ws_reals[] = {{{}0}};\n  const long long ws_wholes[] = {{{}0}};\n", reals,
                       wholes);
  }

  std::string name_;
  const Choices* choices_;
  LaunchSignature signature_;
  size_t own_parameters_ = 0;
  std::vector<std::string> words_, parameter_names_, buffer_names_;
  std::map<std::string, std::pair<std::string_view, bool>>
      pointers_;  // For each buffer, a type and whether it is const.
  std::map<std::pair<std::string, std::string>, size_t> kernels_;
  std::string code_, rows_;
};

}  // namespace

void write_best_launcher(std::ostream& out, const Choices& choices) {
  std::map<std::string, Choices> by_task;
  for (const Choice& choice : choices) by_task[lower(choice.problem().benchmark)].push_back(choice);
  Identifiers namespaces({"same"});
  std::string declarations, tasks;
  for (const auto& [task, own] : by_task) {
    const TaskLauncher launcher(namespaces.add(own.front().problem().benchmark), own);
    declarations += launcher.declarations();
    tasks += launcher.text();
  }
  out << fmt::format(launcher_head, declarations) << nearest_h << '\n' << launching_h << tasks;
}

}  // namespace warpsweep
