#include "described/draft.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/kernel.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

struct DraftEntry {
  std::string name, value;
  std::string comment{};
};
using DraftEntries = std::vector<DraftEntry>;

std::string number_or_mark(const std::string& text) {
  static const std::regex arithmetic(R"([\d\s.+*/()<-]{1,80})");
  return std::regex_match(text, arithmetic) ? text : std::string(to_fill_in);
}

// Returns the name that it has in the spec, where letter case tells no two apart.
std::string add_entry(DraftEntries& entries, DraftEntry entry) {
  if (entry.name != "dtype" && is_reserved(entry.name)) entry.name += "_";
  const DraftEntry* known = find_named(entries, entry.name);
  return known != nullptr ? known->name : entries.emplace_back(std::move(entry)).name;
}

std::string section(const std::string& heading, const std::string& indent, const DraftEntries& entries) {
  std::string text = entries.empty() ? "" : heading + "\n";
  for (const auto& [name, value, comment] : entries)
    text += fmt::format("{}{}: {}{}\n", indent, name, value, comment.empty() ? "" : "  # " + comment);
  return text;
}

bool is_toolkits_macro(const std::string& name) {
  static const std::regex known(
      R"((CU|NV|FLT_|DBL_|U?INT\d*_|U?L?LONG_|SIZE_|M_|EXIT_|RAND_|CLOCK|HUGE_|SEEK_)\w*|NULL|NAN|INFINITY|FILE|EOF|NDEBUG)");
  return std::regex_match(name, known);
}

// Those that the file defines as a number, and the names in capitals that nothing in the source declares.
DraftEntries macros_to_sweep(const Source& source) {
  static const std::regex token(R"("(?:[^"\\\n]|\\.){0,500}"|\w+|==|\S)");
  static const std::regex capitals("[A-Z][A-Z0-9_]+");
  const std::string code = code_of(source);
  std::vector<std::string> tokens;
  for (std::sregex_iterator found(code.begin(), code.end(), token), end; found != end; ++found)
    tokens.push_back(found->str());
  std::vector<std::string> declared;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    const bool follows_type = is_identifier(tokens[i - 1]) &&
                              !contains(std::array{"if", "elif", "ifdef", "ifndef", "return", "unroll"}, tokens[i - 1]);
    if (follows_type || tokens[i - 1] == ":" || contains(std::array{"=", "(", "}"}, tokens[i + 1]))
      declared.push_back(tokens[i]);
  }
  DraftEntries macros;
  const std::string own_code = without_comments(source.files.front().text);
  for (const Directive& directive : directives_in(own_code)) {
    if (directive.name != "define" || directive.macro().empty()) continue;
    const std::string value(trimmed(trimmed(directive.rest).substr(directive.macro().size())));
    if (number_or_mark(value) == value && find_named(macros, directive.macro()) == nullptr)
      macros.push_back({std::string(directive.macro()), "[" + value + "]"});
  }
  for (const std::string& name : tokens) {
    if (std::regex_match(name, capitals) && !contains(declared, name) && !is_toolkits_macro(name) &&
        find_word(own_code, name) != std::string::npos && find_named(macros, name) == nullptr)
      macros.push_back({name, fmt::format("[{}]", to_fill_in)});
  }
  return macros;
}

class Drafter {
 public:
  void add_kernel(const DeclaredKernel& kernel) {
    type_parameters_.clear();
    std::vector<std::string> template_arguments;
    for (const Declared& parameter : kernel.template_parameters) template_arguments.push_back(for_template(parameter));
    std::vector<std::string> arguments;
    for (const Declared& parameter : kernel.parameters) arguments.push_back(for_kernel(parameter));
    const std::string angles = template_arguments.empty() ? "" : "<" + join(template_arguments, ", ") + ">";
    add_entry(variants_, {kernel.name.substr(kernel.name.rfind(':') + 1),
                          fmt::format("{{call: \"{0}{1}({2})\", threads: {3}, block: {3}}}", kernel.name, angles,
                                      join(arguments, ", "), to_fill_in)});
  }

  void add_constant(const Declared& constant) {
    const std::string size = constant.value.empty() ? "1" : number_or_mark(constant.value);
    add_entry(
        buffers_,
        {constant.name, fmt::format("{{input: {}, size: {}, symbol: {}}}", type_word(constant), size, constant.name),
         size == to_fill_in ? "The source has " + join(split(constant.value, " \t\r\n"), " ") + "." : ""});
  }

  [[nodiscard]] std::string text() const {
    return section("  params:", "    ", params_) + section("  knobs:", "    ", knobs_) +
           section("  buffers:  # Sizes count elements: `n * n`.", "    ", buffers_) +
           section("  variants:  # `threads: n x n` gives a grid that covers them; a block is `256` or `32x8`.", "    ",
                   variants_);
  }

 private:
  std::string for_template(const Declared& parameter) {
    if (parameter.name.empty()) return std::string(to_fill_in);
    if (parameter.type == "typename" || parameter.type == "class") {
      type_parameters_.push_back(parameter.name);
      return add_entry(params_, {"dtype", "f32"});
    }
    const bool is_truth = parameter.value == "true" || parameter.value == "false";
    return add_entry(knobs_, {parameter.name, is_truth ? parameter.value : number_or_mark(parameter.value)});
  }

  [[nodiscard]] std::string type_word(const Declared& declared) const {
    std::vector<std::string> words = identifiers_in(declared.type);
    std::erase(words, "const");
    std::erase(words, "std");
    if (words.size() == 1 && contains(type_parameters_, words.front())) return "dtype";
    const ElementType* type = KernelParameter{join(words, " ")}.number_type();
    return std::string(type != nullptr ? type->name : to_fill_in);
  }

  std::string for_kernel(const Declared& parameter) {
    const std::string type = type_word(parameter);
    if (parameter.name.empty()) return std::string(to_fill_in);
    if (!contains(parameter.type, '*')) {
      const bool is_real = type == "dtype" || (type != to_fill_in && find_element_type(type)->is_real());
      return add_entry(params_, {parameter.name, std::string(is_real ? "1.0" : to_fill_in)});
    }
    const bool is_const = contains(identifiers_in(parameter.type.substr(0, parameter.type.find('*'))), "const");
    return add_entry(
        buffers_, {parameter.name, fmt::format("{{{}: {}, size: {}}}", is_const ? "input" : "output", type, to_fill_in),
                   is_const ? "" : "Or an input, inout or scratch."});
  }

  DraftEntries params_, knobs_, buffers_, variants_;
  std::vector<std::string> type_parameters_;
};

}  // namespace

std::string draft_spec(const Source& source, const std::string& path) {
  const std::string file = shown_path(source);
  if (language_of(source) != Language::cuda)
    throw UserError(file + " is compiled, and so does not name its kernels' parameters; write its spec by hand");
  const std::string own_code = without_comments(source.files.front().text);
  if (find_word(own_code, "WARPSWEEP_PLUGIN") != std::string::npos)
    throw UserError(fmt::format("{0} is a plugin; its spec needs only `plugins: {0}` and `benchmark: NAME`", file));
  std::vector<DeclaredKernel> kernels = kernels_in(own_code);
  if (kernels.empty()) kernels = kernels_in(code_of(source));
  if (kernels.empty()) throw UserError(file + " has no __global__ function");

  Drafter drafter;
  for (const DeclaredKernel& kernel : kernels) drafter.add_kernel(kernel);
  for (const Declared& constant : constants_in(code_of(source))) drafter.add_constant(constant);
  static const std::regex plain_path(R"([\w.][\w./-]*)");
  const std::string quoted = "'" + boost::replace_all_copy(path, "'", "''") + "'";
  return fmt::format(
      "# Fill in each {0}, and delete the variants that solve another problem. `warpsweep check` needs no GPU.\n"
      "benchmark:\n  source: {1}\n{2}"
      "  reference: {0}  # A variant that is right. Or give each output `expect: y.npy`, or `expect: \"2 * "
      "x[i]\"`.\n{3}",
      to_fill_in, std::regex_match(path, plain_path) ? path : quoted, drafter.text(),
      section("sweep:\n  define:  # The values to try.", "    ", macros_to_sweep(source)));
}

}  // namespace warpsweep
