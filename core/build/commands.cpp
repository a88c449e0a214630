#include "build/commands.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "build/compiler.hpp"
#include "build/flags.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

using Words = std::vector<std::string>;

std::string sdk_file(const std::string& path) { return "prefix/lib/cmake/warpsweep/" + path; }

constexpr const char* stand_in_library = "prefix/lib/warpsweep/libwarpsweep_stand_in.a";
constexpr const char* object_file = "plugin.o";

// nvcc also takes a comma for the start of another macro.
bool is_defined_in_file(const std::string& flag) {
  return flag.starts_with("-D") && (!is_plain_word(flag) || contains(flag, ','));
}

void add(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

void add_source_flags(Words& words, const Source& source) {
  for (size_t i = 0; i < source.include_folders.size(); ++i) words.push_back("-I" + include_link(i));
  for (const std::string& flag : source.flags) {
    if (!flag.starts_with(architecture_flag) && !is_defined_in_file(flag)) words.push_back(flag);
  }
}

Words compiler_words(const Recipe& recipe) {
  if (recipe.target == Target::cubin)
    return {nvcc(), "-cubin",   "-lineinfo", "--keep", "-arch=" + recipe.architecture, "-Iprefix/include",
            "-o",   binary_file};
  if (recipe.target == Target::host_library)
    return {nvcc(),
            "-x",
            "c++",
            "-shared",
            "-std=c++20",
            "-O2",
            "-Xcompiler=-fPIC",
            "--cudart=none",
            "--no-device-link",
            "-o",
            binary_file};
  if (recipe.target == Target::emulator_plugin) {
    return {nvcc(),
            "-c",
            "-std=c++20",
            "-O2",
            "-Xcompiler=-fPIC,-fvisibility=hidden",
            "--options-file",
            sdk_file("emulator.flags"),
            "-Iprefix/include",
            "-o",
            object_file};
  }
  return {nvcc(),
          "-shared",
          "-std=c++20",
          "-O2",
          "-lineinfo",
          "-Xcompiler=-fPIC,-fvisibility=hidden",
          "-Xlinker=--version-script=" + sdk_file("exports.map"),
          "-Iprefix/include",
          "-arch=compute_" + recipe.architecture.substr(3),
          fmt::format("-code=sm_{0},compute_{0}", recipe.architecture.substr(3)),
          "-o",
          binary_file};
}

}  // namespace

// CUDACXX is the variable that CMake reads too.
std::string nvcc() {
  const std::string asked = environment("CUDACXX");
  std::string path = find_program(asked.empty() ? "nvcc" : asked);
  if (!path.empty()) return path;
  if (!asked.empty()) throw NoCompiler(fmt::format("CUDACXX names {}, which is no program on {}", asked, host_name()));
  throw NoCompiler(
      fmt::format("the source must be compiled, and there is no nvcc on the PATH of {}; add the CUDA Toolkit's bin "
                  "folder, load its module, or set CUDACXX",
                  host_name()));
}

std::string main_file(const Recipe& recipe) {
  return recipe.source && language_of(*recipe.source) == Language::ptx ? "main.ptx" : "main.cu";
}

std::string include_link(size_t index) { return fmt::format("include{}", index); }

std::string main_text(const Recipe& recipe) {
  if (main_file(recipe).ends_with(".ptx")) return recipe.source->files.front().text;
  std::string text = "#include <cuda_runtime.h>\n";
  for (const std::string& flag : recipe.source ? recipe.source->flags : Words{}) {
    if (!is_defined_in_file(flag)) continue;
    const size_t equals = flag.find('=');
    text +=
        fmt::format("#define {} {}\n", flag.substr(2, equals - 2), equals == flag.npos ? "1" : flag.substr(equals + 1));
  }
  text += macro_definitions(recipe.macros, recipe.source.get());
  for (const std::string& header : recipe.source ? recipe.source->pre_includes : Words{})
    text += fmt::format("#include \"{}{}\"\n", tree_folder, header);
  if (recipe.source) text += fmt::format("#include \"{}{}\"\n", tree_folder, recipe.source->files.front().path);
  return text + fmt::format("#line 1 \"{}\"\n{}\n", generated_file, recipe.generated);
}

Words compile_command(const Recipe& recipe) {
  Words words = compiler_words(recipe);
  add(words, {"-w", "-I."});
  // For a cubin, nvcc's own -MD would preprocess the file a second time.
  if (recipe.target != Target::cubin) {
    add(words, {"-MD", "-MF", dependency_file});
  } else if (main_file(recipe).ends_with(".cu")) {
    words.push_back(fmt::format("-Xcompiler=-MD,-MF,{}", dependency_file));
  }
  words.push_back(main_file(recipe));
  if (recipe.source) add_source_flags(words, *recipe.source);
  return words;
}

Words flags_for_own_build(const Recipe& recipe) {
  if (!recipe.source) return {};
  const Source& source = *recipe.source;
  const auto whole_path = [&](const std::string& path) {
    return (std::filesystem::path(source.root) / path).lexically_normal().string();
  };
  Words words;
  for (const auto& [name, value] : recipe.macros) {
    if (value) words.push_back(fmt::format("-D{}={}", name, *value));
  }
  if (recipe.target != Target::cubin) words.emplace_back("-std=c++20");
  for (const std::string& folder : source.include_folders) words.push_back("-I" + whole_path(folder));
  for (const std::string& header : source.pre_includes) words.push_back("-include=" + whole_path(header));
  for (const std::string& flag : source.flags) {
    const bool is_swept =
        flag.starts_with("-D") && contains(names_of(recipe.macros), flag.substr(2, flag.find('=') - 2));
    if (!is_swept && !flag.starts_with(architecture_flag)) words.push_back(flag);
  }
  for (std::string& word : words) {
    if (word.starts_with("-D")) boost::replace_all(word, ",", "\\,");
  }
  words.push_back(std::string(architecture_flag) + recipe.architecture);
  return words;
}

Words link_command(const Recipe& recipe) {
  if (recipe.target != Target::emulator_plugin) return {};
  Words words{"bash", sdk_file("link_for_emulator.sh"), nvcc(), object_file, stand_in_library, "-o", binary_file};
  add(words, {"-shared", "-Xcompiler=-fPIC", "--cudart=none", "--cudadevrt=none", "--no-device-link", "-ldl"});
  words.push_back("-Xlinker=--as-needed,--version-script=" + sdk_file("exports.map"));
  std::ranges::copy_if(recipe.source->flags, std::back_inserter(words),
                       [](const std::string& flag) { return flag.starts_with("-l") || flag.starts_with("-L"); });
  return words;
}

Words unlisted_files(const Recipe& recipe) {
  if (recipe.target == Target::cubin || recipe.target == Target::host_library) return {};
  if (recipe.target == Target::plugin) return {sdk_file("exports.map")};
  return {sdk_file("exports.map"), sdk_file("emulator.flags"), sdk_file("link_for_emulator.sh"), stand_in_library};
}

}  // namespace warpsweep
