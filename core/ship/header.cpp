#include "ship/header.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "model/text.hpp"

namespace warpsweep {
namespace {

// A parameter or knob, as a member of the header's struct.
struct HeaderField {
  std::string name;  // As the run's records spell it.
  std::string member;
  Value example;
};

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text)
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?'
                   ? fmt::format("\\{:03o}", static_cast<unsigned char>(c))
                   : std::string(1, c);
  return literal + '"';
}

std::string as_identifier(std::string name) {
  constexpr std::string_view taken =
      " auto bool break case char class const default delete do double else enum float for if inline int long new "
      "operator private public register return short signed sizeof static struct switch template this union unsigned "
      "void volatile while kernel shared_bytes seconds gpu config configs find same ";
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (!is_identifier(name)) name = fmt::format("_{}", name);
  return taken.find(" " + name + " ") == taken.npos ? name : name + "_";
}

std::string_view cpp_type(const Value& value) {
  return std::array{"long long", "double", "const char*"}.at(value.index());
}

// The field's value as a C++ literal. A winner that lacks the knob gets zero, or an empty string.
std::string literal_of(const HeaderField& field, const Settings& settings) {
  const Setting* setting = find_named(settings, field.name);
  if (std::holds_alternative<std::string>(field.example))
    return string_literal(setting != nullptr ? to_text(setting->value) : "");
  return setting != nullptr && !std::holds_alternative<std::string>(setting->value) ? to_text(setting->value) : "0";
}

void add_fields(std::vector<HeaderField>& fields, const Settings& settings) {
  for (const auto& [name, value] : settings) {
    const auto known =
        std::ranges::find_if(fields, [&wanted = name](const HeaderField& one) { return same_name(one.name, wanted); });
    if (known != fields.end() && value.index() > known->example.index()) known->example = value;
    if (known == fields.end() && name != "data.hash") fields.push_back({name, as_identifier(name), value});
  }
}

std::string shape_literal(const std::optional<Dim3>& shape) {
  const Dim3 sides = shape.value_or(Dim3{0, 0, 0});
  return fmt::format("dim3({}, {}, {})", sides.x, sides.y, sides.z);
}

// Writes one task's part of the header: a namespace with its winners and a find() function, and the winners' macros.
class TaskWriter {
 public:
  TaskWriter(std::ostream& out, const std::vector<const Winner*>& winners)
      : out_(&out), winners_(&winners), name_(as_identifier(winners.front()->record->task)) {
    for (const Winner* winner : winners) {
      add_fields(params_, winner->record->which.problem->params);
      add_fields(knobs_, winner->record->which.knobs);
    }
  }

  void write_namespace() const {
    *out_ << fmt::format("\nnamespace warpsweep_best {{\nnamespace {} {{\n\nstruct Config {{\n", name_);
    for (const auto* fields : {&params_, &knobs_}) {
      for (const HeaderField& field : *fields)
        *out_ << fmt::format("  {} {};\n", cpp_type(field.example), field.member);
    }
    *out_ << "  const char *variant, *kernel;\n  dim3 grid, block;\n  size_t shared_bytes;\n  double seconds;\n"
             "  const char* gpu;\n};\n\nconstexpr Config configs[] = {\n";
    for (const Winner* winner : *winners_) write_config(*winner);
    *out_ << "};\n\n";
    write_find();
    *out_ << fmt::format("\n}}  // namespace {}\n}}  // namespace warpsweep_best\n", name_);
  }

  void write_macros() const {
    std::string prefix = name_;
    std::ranges::transform(prefix, prefix.begin(), [](unsigned char c) { return char(std::toupper(c)); });
    *out_ << fmt::format(
        "\n// The macros and the kernel of one of its configs. Define {0}_CONFIG first, for any but the first.\n"
        "#ifndef {0}_CONFIG\n#define {0}_CONFIG 0\n#endif\n",
        prefix);
    for (size_t i = 0; i < winners_->size(); ++i) {
      const Winner& winner = *(*winners_)[i];
      *out_ << fmt::format("#{} {}_CONFIG == {}\n", i == 0 ? "if" : "elif", prefix, i)
            << macro_definitions(winner.macros, winner.source);
      if (const std::string& kernel = winner.record->outcome.kernel; !kernel.empty())
        *out_ << fmt::format("#define {}_KERNEL {}\n", prefix, kernel);
    }
    *out_ << "#endif\n";
  }

 private:
  void write_config(const Winner& winner) const {
    const Record& record = *winner.record;
    std::vector<std::string> values;
    values.reserve(params_.size() + knobs_.size());
    for (const HeaderField& field : params_) values.push_back(literal_of(field, record.which.problem->params));
    for (const HeaderField& field : knobs_) values.push_back(literal_of(field, record.which.knobs));
    values.insert(values.end(), {string_literal(record.which.variant), string_literal(record.outcome.kernel),
                                 shape_literal(record.outcome.grid), shape_literal(record.outcome.block),
                                 std::to_string(record.outcome.dynamic_shared_bytes),
                                 fmt::format("{:.4g}", record.outcome.metric("time").value_or(0)),
                                 string_literal(winner.contest->device())});
    *out_ << fmt::format("    {{{}}},\n", join(values, ", "));
  }

  void write_find() const {
    std::vector<std::string> parameters;
    std::string tests;
    for (const HeaderField& field : params_) {
      parameters.push_back(fmt::format("{} {}", cpp_type(field.example), field.member));
      tests += fmt::format("same(config.{0}, {0}) && ", field.member);
    }
    parameters.emplace_back("const char* gpu = nullptr");
    *out_ << fmt::format(
        "// Null for a problem that was not swept. Spell words as `configs` does. `gpu` is a model's name, as "
        "cudaDeviceProp has it.\n"
        "constexpr const Config* find({}) {{\n  for (const Config& config : configs) {{\n"
        "    if ({}(gpu == nullptr || same(config.gpu, gpu))) return &config;\n  }}\n  return nullptr;\n}}\n",
        join(parameters, ", "), tests);
  }

  std::ostream* out_;
  const std::vector<const Winner*>* winners_;
  std::string name_;
  std::vector<HeaderField> params_, knobs_;
};

}  // namespace

void write_best_header(std::ostream& out, const std::vector<Winner>& winners) {
  out << R"(// The best configuration of each problem, from `warpsweep best`. It needs C++14.
// Include it after the system's headers, and before the kernels' source.
#pragma once

#include <stddef.h>
#include <vector_types.h>

#ifndef WARPSWEEP_BEST_SAME
#define WARPSWEEP_BEST_SAME
namespace warpsweep_best {
template <class Number>
constexpr bool same(Number a, Number b) { return a == b; }
constexpr bool same(double swept, double given) { return swept == given || double(float(swept)) == given; }
constexpr bool same(const char* a, const char* b) { return *a == *b && (*a == 0 || same(a + 1, b + 1)); }
}  // namespace warpsweep_best
#endif
)";
  std::map<std::string, std::vector<const Winner*>> by_task;
  for (const Winner& winner : winners) by_task[lower(as_identifier(winner.record->task))].push_back(&winner);
  for (const auto& [task, its_winners] : by_task) TaskWriter(out, its_winners).write_namespace();
  // The macros come last, since a macro could replace a name in any of the namespaces.
  for (const auto& [task, its_winners] : by_task) TaskWriter(out, its_winners).write_macros();
}

}  // namespace warpsweep
