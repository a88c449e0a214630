#include "draft/draft.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <regex>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/kernel.hpp"
#include "draft/macros.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

struct DraftEntry {
  std::string name, value;
  std::string comment{};
};
using DraftEntries = std::vector<DraftEntry>;

std::string section(const std::string& heading, const std::string& indent, const DraftEntries& entries) {
  std::string text = entries.empty() ? "" : heading + "\n";
  for (const auto& [name, value, comment] : entries)
    text += fmt::format("{}{}: {}{}\n", indent, name, value, comment.empty() ? "" : "  # " + comment);
  return text;
}

// Whether each use of the pointer is `name[...]`, with no `&` before it and no assignment after.
bool is_only_read(const std::string& body, const std::string& name) {
  static const std::regex assignment(R"([\s.\w]{0,40}([-+*/%&|^]?=[^=]|<<=|>>=|\+\+|--))");
  size_t at = find_word(body, name);
  if (at == std::string::npos) return false;
  for (; at != std::string::npos; at = find_word(body, name, at + 1)) {
    const std::string_view before = trimmed(std::string_view(body).substr(0, at));
    if (before.ends_with('.')) continue;
    size_t end = at + name.size();
    if (body[end] != '[' || before.ends_with('&') || before.ends_with("++") || before.ends_with("--")) return false;
    for (int depth = 0; end < body.size() && (depth > 0 || body[end] == '['); ++end)
      depth += static_cast<int>(body[end] == '[') - static_cast<int>(body[end] == ']');
    if (std::regex_search(body.c_str() + end, assignment, std::regex_constants::match_continuous)) return false;
  }
  return true;
}

class Drafter {
 public:
  void add_kernel(const DeclaredKernel& kernel) {
    type_parameters_.clear();
    std::vector<std::string> template_arguments;
    template_arguments.reserve(kernel.template_parameters.size());
    for (const Declared& parameter : kernel.template_parameters)
      template_arguments.push_back(for_template(parameter, kernel));
    std::vector<std::string> arguments;
    arguments.reserve(kernel.parameters.size());
    for (const Declared& parameter : kernel.parameters) arguments.push_back(for_kernel(parameter, kernel));
    const std::string angles = template_arguments.empty() ? "" : "<" + join(template_arguments, ", ") + ">";
    const std::string shared =
        contains(identifiers_in(kernel.body), "extern") ? fmt::format(", shared: {}", to_fill_in) : "";
    std::string name = kernel.name.substr(kernel.name.rfind(':') + 1);
    while (is_reserved(name) || find_named(variants_, name) != nullptr) name += "_";
    variants_.push_back({name, fmt::format("{{call: \"{0}{1}({2})\", threads: {3}, block: {3}{4}}}", kernel.name,
                                           angles, join(arguments, ", "), to_fill_in, shared)});
  }

  void add_constant(const Declared& constant) {
    const std::string size = constant.extent.empty() ? "1" : number_or_mark(constant.extent);
    add_entry(
        buffers_,
        {constant.name, fmt::format("{{input: {}, size: {}, symbol: {}}}", type_word(constant), size, constant.name),
         size == to_fill_in ? "The source has " + join(split(constant.extent, " \t\r\n"), " ") + "." : ""});
  }

  [[nodiscard]] std::string text() const {
    return section("  params:", "    ", params_) + section("  knobs:", "    ", knobs_) +
           section("  buffers:  # Sizes count elements: `n * n`.", "    ", buffers_) +
           section("  variants:  # `threads: n x n` gives a grid that covers them; a block is `256` or `32x8`.", "    ",
                   variants_);
  }

  // Any whole parameter with no default may be a size. The more of them there are, the smaller each must be.
  [[nodiscard]] std::string emulator_text() const {
    const char* small = sizes_.size() <= 2 ? "256" : sizes_.size() == 3 ? "64" : "16";
    DraftEntries entries;
    for (const std::string& name : sizes_) entries.push_back({name, small});
    return section("emulator:  # Small sizes, for the emulator and for audits. Delete any that is no size.", "  ",
                   entries);
  }

 private:
  // Returns its name in the spec. Kernels share an entry, but a spec tells no two names apart by letter case alone.
  std::string add_entry(DraftEntries& entries, DraftEntry entry) {
    const auto is_taken = [&](const DraftEntries& others) {
      const bool is_alike = (&others == &buffers_) == (&entries == &buffers_);
      return is_alike ? find_named(others, entry.name) != nullptr : contains(names_of(others), entry.name);
    };
    for (; !contains(names_of(entries), entry.name); entry.name += "_") {
      const bool is_free = entry.name == "dtype" || !is_reserved(entry.name);
      if (is_free && !is_taken(params_) && !is_taken(knobs_) && !is_taken(buffers_))
        return entries.emplace_back(std::move(entry)).name;
    }
    return entry.name;
  }

  std::string for_template(const Declared& parameter, const DeclaredKernel& kernel) {
    if (parameter.name.empty()) return std::string(to_fill_in);
    if (parameter.type != "typename" && parameter.type != "class")
      return add_entry(knobs_, {parameter.name, number_or_mark(parameter.value)});
    const auto points_to_it = [&](const Declared& one) {
      return contains(one.type, '*') && numbers_of(one).type == parameter.name;
    };
    if (std::ranges::none_of(kernel.parameters, points_to_it))
      return is_identifier(parameter.value) ? parameter.value : std::string(to_fill_in);
    type_parameters_.push_back(parameter.name);
    return add_entry(params_, {"dtype", "f32"});
  }

  [[nodiscard]] std::string type_word(const Declared& declared) const {
    const KernelParameter numbers = numbers_of(declared);
    if (contains(type_parameters_, numbers.type)) return "dtype";
    return std::string(numbers.number_type() != nullptr ? numbers.number_type()->name : to_fill_in);
  }

  std::string for_kernel(const Declared& parameter, const DeclaredKernel& kernel) {
    const std::string type = type_word(parameter);
    if (parameter.name.empty()) return std::string(to_fill_in);
    if (!contains(parameter.type, '*')) {
      const bool is_real = type == "dtype" || (type != to_fill_in && find_element_type(type)->is_real());
      std::string name = add_entry(
          params_,
          {parameter.name, is_real && parameter.value.empty() ? "1.0" : number_or_mark(parameter.value),
           type == to_fill_in ? "A " + parameter.type + ": an enum takes its number, and a struct needs a plugin."
                              : ""});
      if (!is_real && type != to_fill_in && parameter.value.empty() && !contains(sizes_, name)) sizes_.push_back(name);
      return name;
    }
    const bool is_input = contains(identifiers_in(parameter.type.substr(0, parameter.type.find('*'))), "const") ||
                          is_only_read(kernel.body, parameter.name);
    match_dtype(parameter.name, type);
    return add_entry(
        buffers_, {parameter.name, fmt::format("{{{}: {}, size: {}}}", is_input ? "input" : "output", type, to_fill_in),
                   is_input ? "" : "Or an input, inout or scratch."});
  }

  // Where one kernel takes a buffer as `dtype` and another as a fixed type, that is the dtype.
  void match_dtype(const std::string& buffer, const std::string& type) {
    const std::string& earlier = buffer_types_.try_emplace(buffer, type).first->second;
    if ((earlier == "dtype") == (type == "dtype")) return;
    std::ranges::find(params_, "dtype", &DraftEntry::name)->value = type == "dtype" ? earlier : type;
  }

  DraftEntries params_, knobs_, buffers_, variants_;
  std::map<std::string, std::string> buffer_types_;
  std::vector<std::string> type_parameters_, sizes_;
};

}  // namespace

std::string draft_spec(const Source& source, const std::string& path) {
  const std::string file = shown_path(source);
  if (language_of(source) != Language::cuda)
    throw UserError(file + " is compiled, and so does not name its kernels' parameters; write its spec by hand");
  const std::string own_code = without_disabled_code(without_comments(source.files.front().text));
  const std::string code = without_disabled_code(code_of(source));
  if (find_word(own_code, "WARPSWEEP_PLUGIN") != std::string::npos)
    throw UserError(fmt::format("{0} is a plugin; its spec needs only `plugins: {0}` and `benchmark: NAME`", file));
  std::vector<DeclaredKernel> kernels = kernels_in(own_code);
  if (kernels.empty()) kernels = kernels_in(code);
  if (kernels.empty() && find_word(code, "__global__") != std::string::npos)
    throw UserError(file + " declares its kernels through macros, which a draft cannot read; write its spec by hand");
  if (kernels.empty()) throw UserError(file + " has no __global__ function");

  Drafter drafter;
  for (const DeclaredKernel& kernel : kernels) drafter.add_kernel(kernel);
  for (const Declared& constant : constants_in(code)) drafter.add_constant(constant);
  DraftEntries macros;
  for (const Declared& macro : macros_to_sweep(source)) macros.push_back({macro.name, "[" + macro.value + "]"});
  static const std::regex plain_path(R"([\w.][\w./-]*)");
  const std::string quoted = "'" + boost::replace_all_copy(path, "'", "''") + "'";
  return fmt::format(
      "# Fill in each {0}, and delete the variants that solve another problem. `warpsweep check` needs no GPU.\n"
      "benchmark:\n  source: {1}\n{2}"
      "  reference: {0}  # A variant that is right. Or give each output `expect: y.npy`, or `expect: \"2 * "
      "x[i]\"`.\n{3}",
      to_fill_in, std::regex_match(path, plain_path) ? path : quoted, drafter.text(),
      section("sweep:\n  define:  # The values to try.", "    ", macros) + drafter.emulator_text());
}

}  // namespace warpsweep
