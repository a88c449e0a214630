#include "draft/draft.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <regex>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/kernel.hpp"
#include "draft/buildable.hpp"
#include "draft/compiled_types.hpp"
#include "draft/macros.hpp"
#include "draft/roles.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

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

// YAML for a path or a flag.
std::string yaml_word(const std::string& text) {
  static const std::regex plain(R"([\w.-][\w./-]*)");
  return std::regex_match(text, plain) ? text : "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

std::string flags_line(const BuildableSource& found, const std::filesystem::path& folder) {
  std::vector<std::string> flags;
  flags.reserve(found.include_folders.size());
  for (const std::filesystem::path& one : found.include_folders)
    flags.push_back(yaml_word("-I" + relative(one, folder).string()));
  if (found.missing_header.empty()) return flags.empty() ? "" : fmt::format("  flags: [{}]\n", join(flags, ", "));
  notice(fmt::format("no folder near the file has its header {}; name that folder in the draft's `flags`",
                     found.missing_header));
  flags.insert(flags.end(), {"-I", std::string(to_fill_in)});
  return fmt::format("  flags: [{}]  # The folder that holds {}.\n", join(flags, ", "), found.missing_header);
}

class Drafter {
 public:
  explicit Drafter(std::string_view code) : roles_(code) {}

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
    const std::string shared = roles_.has_dynamic_shared(kernel) ? fmt::format(", shared: {}", to_fill_in) : "";
    std::string name = kernel.name.substr(kernel.name.rfind(':') + 1);
    while (is_reserved(name) || !variant_names_.insert(lower(name)).second) name += "_";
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
  // Returns the entry's name in the spec. Kernels share an entry that has the same name and `likeness`, so that no
  // kernel gets another's type or default. A spec tells no two names of a kind apart by letter case alone.
  std::string add_entry(DraftEntries& entries, DraftEntry entry, const std::string& likeness) {
    const auto [shared, is_new] = shared_names_.try_emplace({&entries, entry.name, likeness});
    if (!is_new) return shared->second;
    const bool is_buffer = &entries == &buffers_;
    const auto is_taken = [&](const std::string& name) {
      return (name != "dtype" && is_reserved(name)) || exact_names_.contains(name) ||
             loose_names_.contains({is_buffer, lower(name)});
    };
    const std::string stem = entry.name + "_";
    for (size_t tries = 1; is_taken(entry.name); ++tries) entry.name = stem + (tries > 1 ? std::to_string(tries) : "");
    exact_names_.insert(entry.name);
    loose_names_.emplace(is_buffer, lower(entry.name));
    return shared->second = entries.emplace_back(std::move(entry)).name;
  }
  std::string add_entry(DraftEntries& entries, const DraftEntry& entry) {
    return add_entry(entries, entry, entry.value);
  }

  std::string for_template(const Declared& parameter, const DeclaredKernel& kernel) {
    if (parameter.name.empty()) return std::string(to_fill_in);
    if (!parameter.is_type_parameter()) return add_entry(knobs_, {parameter.name, number_or_mark(parameter.value)});
    const auto points_to_it = [&](const Declared& one) {
      return contains(one.type, '*') && numbers_of(one).type == parameter.name;
    };
    if (std::ranges::none_of(kernel.parameters, points_to_it))
      return is_identifier(parameter.value) ? parameter.value : std::string(to_fill_in);
    type_parameters_.push_back(parameter.name);
    const ElementType* given = numbers_of({parameter.value, ""}).number_type();
    add_entry(params_, {"dtype", "f32"});
    if (given != nullptr) settle_dtype(std::string(given->name));
    return "dtype";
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
    return for_pointer(parameter.name, roles_.role_of(parameter, kernel), type);
  }

  // Where one kernel takes a buffer as `dtype` and another as a fixed type, that is the dtype.
  std::string for_pointer(const std::string& name, const std::string& role, std::string type) {
    const std::string& first_type = buffer_types_.try_emplace(name, type).first->second;
    if ((first_type == "dtype") != (type == "dtype")) {
      settle_dtype(type == "dtype" ? first_type : type);
      type = first_type;
    }
    const auto entry_for = [&](const std::string& its_role) {
      const ElementType* element = find_element_type(type);
      const bool needs_range = its_role == "input" && element != nullptr && !element->is_real();
      return DraftEntry{name,
                        fmt::format("{{{}: {}, size: {}{}}}", its_role, type, to_fill_in,
                                    needs_range ? fmt::format(", random: [0, {}]", to_fill_in) : ""),
                        its_role == to_fill_in ? "An input, output, inout or scratch."
                        : its_role == "output" ? "Or scratch."
                                               : ""};
    };
    // Rivals must share their buffers, so kernels that differ on a buffer's role leave it to the user.
    std::string shared = add_entry(buffers_, entry_for(role), type);
    const auto [known, is_new] = buffer_roles_.try_emplace(shared, role, buffers_.size() - 1);
    if (const auto& [first_role, index] = known->second; first_role != role) {
      buffers_[index] = entry_for(std::string(to_fill_in));
      buffers_[index].name = shared;
    }
    return shared;
  }

  void settle_dtype(const std::string& type) {
    dtypes_.insert(type);
    std::ranges::find(params_, "dtype", &DraftEntry::name)->value =
        dtypes_.size() == 1 ? type : std::string(to_fill_in);
  }

  RoleFinder roles_;
  DraftEntries params_, knobs_, buffers_, variants_;
  std::map<std::tuple<const DraftEntries*, std::string, std::string>, std::string> shared_names_;
  std::set<std::string> exact_names_, variant_names_, dtypes_;
  std::set<std::pair<bool, std::string>> loose_names_;  // Whether it is a buffer, and the name in lower case.
  std::map<std::string, std::string> buffer_types_;     // By the name in the source.
  std::map<std::string, std::pair<std::string, size_t>> buffer_roles_;  // With the place in `buffers_`.
  std::vector<std::string> type_parameters_, sizes_;
};

}  // namespace

std::string draft_spec(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const BuildableSource found = make_buildable(path);
  const Source& source = found.source;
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

  DraftEntries macros;
  std::vector<MacroValue> stand_ins;
  for (const Declared& macro : macros_to_sweep(source, found.undefined_names)) {
    macros.push_back({macro.name, "[" + macro.value + "]"});
    if (contains(found.undefined_names, macro.name)) stand_ins.push_back({macro.name, "1"});
  }
  if (found.has_compiler && found.missing_header.empty()) resolve_types(kernels, source, stand_ins);
  Drafter drafter(code);
  for (const DeclaredKernel& kernel : kernels) drafter.add_kernel(kernel);
  for (const Declared& constant : constants_in(code)) drafter.add_constant(constant);
  const std::string from_spec = (relative(path.parent_path() / ".", folder) / path.filename()).lexically_normal();
  return fmt::format(
      "# Fill in each {0}, and delete the variants that solve another problem. `warpsweep check` needs no GPU.\n"
      "benchmark:\n  source: {1}\n{2}"
      "  reference: {0}  # A variant that is right. Or give each output `expect: y.npy`, or `expect: \"2 * "
      "x[i]\"`.\n{3}",
      to_fill_in, yaml_word(from_spec), flags_line(found, folder) + drafter.text(),
      section("sweep:\n  define:  # The values to try.", "    ", macros) + drafter.emulator_text());
}

}  // namespace warpsweep
