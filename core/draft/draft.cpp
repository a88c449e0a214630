#include "draft/draft.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "draft/buildable.hpp"
#include "draft/compiled_types.hpp"
#include "draft/host_code.hpp"
#include "draft/macros.hpp"
#include "draft/variants.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/description.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

std::string flags_line(const BuildableSource& found, const std::filesystem::path& folder, const std::string& code) {
  std::vector<std::string> flags = transformed(found.include_folders, [&](const std::filesystem::path& one) {
    return yaml_word("-I" + relative(one, folder).string());
  });
  for (const auto& [word, library] : {std::pair{"cublasHandle_t", "-lcublas"}, {"CUtensorMap", "-lcuda"}}) {
    if (find_word(code, word) != std::string::npos) flags.emplace_back(library);
  }
  if (found.missing_header.empty()) return flags.empty() ? "" : fmt::format("  flags: [{}]\n", join(flags, ", "));
  notice(fmt::format("no folder near the file has its header {}; name that folder in the draft's `flags`",
                     found.missing_header));
  flags.insert(flags.end(), {"-I", std::string(to_fill_in)});
  return fmt::format("  flags: [{}]  # The folder that holds {}.\n", join(flags, ", "), found.missing_header);
}

bool is_named_by_any(const std::string& name, const std::vector<DeclaredFunction>& launchers) {
  return std::ranges::any_of(launchers, [&](const DeclaredFunction& launcher) {
    return find_word(launcher.body, unqualified(name)) != std::string::npos;
  });
}

// The draft from its parameters to its reference.
std::string benchmark_text(const std::vector<DeclaredFunction>& kernels, const std::vector<DeclaredFunction>& launchers,
                           const std::vector<DeclaredFunction>& functions, const std::string& code,
                           DraftedNames& names) {
  // A kernel that a launcher launches is often one step of several, and so is left to that launcher.
  std::vector<DeclaredFunction> drafted = launchers;
  std::ranges::copy_if(kernels, std::back_inserter(drafted),
                       [&](const auto& kernel) { return !is_named_by_any(kernel.name, launchers); });
  DraftedVariants variants(code, kernels, names);
  for (size_t i = 0; i < drafted.size(); ++i)
    i < launchers.size() ? variants.add_launcher(drafted[i]) : variants.add_kernel(drafted[i]);
  // A launcher may fill the constants itself.
  for (const Declared& constant : constants_in(code)) {
    if (!is_named_by_any(constant.name, launchers)) names.add_constant(constant);
  }
  const std::optional<DeclaredFunction> reference = likely_reference(functions, drafted, code);
  const std::string name = reference ? variants.add_reference(*reference) : std::string(to_fill_in);
  const bool leaves_kernels_out = drafted.size() < launchers.size() + kernels.size();
  return fmt::format(
      "{}{}{}  reference: {}  # A variant that is right. Or give each output `expect: y.npy`, or `expect: \"2 * "
      "x[i]\"`.\n",
      names.text(), variants.text(),
      leaves_kernels_out
          ? "    # To ship a kernel with `best --format launcher`, give that kernel a `call` variant too.\n"
          : "",
      name);
}

}  // namespace

std::string yaml_word(const std::string& text) {
  static const Regex plain(R"([\w.-][\w./-]*)");
  return std::regex_match(text, plain) ? text : "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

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
  std::vector<DeclaredFunction> kernels = kernels_in(own_code);
  if (kernels.empty()) kernels = kernels_in(code);
  std::vector<DeclaredFunction> launchers = launchers_among(host_functions_in(own_code), code);
  if (kernels.empty() && launchers.empty() && find_word(code, "__global__") != std::string::npos)
    throw UserError(file + " declares its kernels through macros, which a draft cannot read; write its spec by hand");
  if (kernels.empty() && launchers.empty()) throw UserError(file + " has no __global__ function, and no launcher");

  DraftEntries macros;
  std::vector<MacroValue> stand_ins;
  for (const Declared& macro : macros_to_sweep(source, found.undefined_names)) {
    macros.push_back({macro.name, "[" + macro.value + "]"});
    if (contains(found.undefined_names, macro.name)) stand_ins.push_back({macro.name, "1"});
  }
  if (found.has_compiler && found.missing_header.empty()) resolve_types(kernels, launchers, source, stand_ins);

  DraftedNames names;
  const std::string benchmark = benchmark_text(kernels, launchers, host_functions_in(code), code, names);
  const std::string from_spec = (relative(path.parent_path() / ".", folder) / path.filename()).lexically_normal();
  return fmt::format(
      "# Fill in each {0}, and delete the variants that solve another problem. `warpsweep check` needs no GPU.\n"
      "benchmark:\n  source: {1}\n{2}{3}",
      to_fill_in, yaml_word(from_spec), flags_line(found, folder, code) + benchmark,
      section("sweep:\n  define:  # The values to try.", "    ", macros) + names.emulator_text());
}

}  // namespace warpsweep
