#include "build/flags.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <optional>

#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// An option whose value is read here. It may follow after a space or `=`, or for one letter, at once.
struct ValueOption {
  std::string_view name, long_name;
  bool is_path = false;
};
constexpr auto value_options = std::to_array<ValueOption>({{"-I", "--include-path", true},
                                                           {"-L", "--library-path", true},
                                                           {"-isystem", "--system-include", true},
                                                           {"-include", "--pre-include", true},
                                                           {"-D", "--define-macro"},
                                                           {"-U", "--undefine-macro"},
                                                           {"-arch", "--gpu-architecture"}});

// "-O3 -lineinfo" is two words, but "-DTYPE=unsigned int" and "-I my headers" each have one value.
std::vector<Text> words_of(const std::vector<Text>& flags) {
  std::vector<Text> words;
  for (const Text& flag : flags) {
    const bool is_one = flag.text.find(" -") == std::string::npos &&
                        (!flag.text.starts_with('-') || flag.text.starts_with("-D") || flag.text.starts_with("-I"));
    for (const std::string& word : split(flag.text, is_one ? "\n" : " \t\n")) words.push_back({word, flag.where});
  }
  return words;
}

// Empty if the word is another option.
std::optional<std::string> joined_value(const std::string& word, const ValueOption& option) {
  for (const std::string_view name : {option.long_name, option.name}) {
    if (!word.starts_with(name)) continue;
    const std::string_view rest = std::string_view(word).substr(name.size());
    if (rest.starts_with('=')) return std::string(rest.substr(1));
    if (rest.empty() || name.size() == 2) return std::string(trimmed(rest));
  }
  return {};
}

void add_word(Flags& flags, const std::string& word, const Location& where) {
  const std::string name = word.substr(0, word.find('='));
  if (contains(std::array{"-gencode", "--generate-code", "-code", "--gpu-code"}, name))
    where.fail(fmt::format("leave out {}: the source is built for the GPU that runs it", name));
  if (contains(std::array{"-o", "--output-file", "-c", "--compile", "-ptx", "--ptx", "-fatbin", "-E", "-run"}, name))
    where.fail(fmt::format("leave out {}: the runner chooses what is built, and where", name));
  if (!is_plain_word(word) && !word.starts_with("-D"))
    where.fail(
        fmt::format("nvcc would give `{}` to a shell, so this flag may hold only letters, digits and _-+=/.,:", word));
  flags.words.push_back(word);
}

void add_option(Flags& flags, const ValueOption& option, const Text& value, const fs::path& folder) {
  if (value.text.empty()) value.where.fail(fmt::format("{} needs a value", option.name));
  const fs::path path = option.is_path ? weakly_canonical(absolute(path_from(folder, value.text))) : "";
  if (option.is_path && !exists(path))
    value.where.fail(fmt::format("there is no {}; paths in `flags` are relative to the spec", path.string()));
  if (option.name == "-I" && !holds_system_headers(path)) return flags.include_folders.push_back(path);
  if (option.name == "-include" && !holds_system_headers(path.parent_path())) return flags.pre_includes.push_back(path);
  if (value.text == "native" && option.name == "-arch") return;
  const std::string text = option.is_path ? path.string() : value.text;
  add_word(flags, fmt::format("{}{}{}", option.name, option.name.size() == 2 ? "" : "=", text), value.where);
}

}  // namespace

bool holds_system_headers(const fs::path& folder) {
  const std::string text = folder.string() + "/";
  return text.starts_with("/usr/include/") || text.starts_with("/usr/local/include/") ||
         text.starts_with("/usr/local/cuda") || exists(folder / "cuda_runtime.h");
}

std::string definition_for(const std::string& flag) {
  const size_t equals = flag.find('=');
  return fmt::format("#define {} {}\n", flag.substr(2, equals - 2),
                     equals == flag.npos ? "1" : flag.substr(equals + 1));
}

bool is_plain_word(std::string_view word) {
  return std::ranges::all_of(word, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(std::string_view("_-+=/.,:"), c);
  });
}

Flags read_flags(const std::vector<Text>& flags, const fs::path& folder) {
  const std::vector<Text> words = words_of(flags);
  Flags read;
  for (size_t i = 0; i < words.size(); ++i) {
    const Text& word = words[i];
    const auto* option = std::ranges::find_if(
        value_options, [&](const ValueOption& one) { return joined_value(word.text, one).has_value(); });
    // What follows -Xptxas or -Xcompiler is another tool's.
    const bool is_passed_on = i > 0 && words[i - 1].text.starts_with("-X") && !contains(words[i - 1].text, '=');
    if (option == value_options.end() || is_passed_on) {
      add_word(read, word.text, word.where);
      continue;
    }
    std::string value = joined_value(word.text, *option).value_or("");
    if (value.empty() && i + 1 < words.size()) value = words[++i].text;
    add_option(read, *option, {value, word.where}, folder);
  }
  return read;
}

}  // namespace warpsweep
