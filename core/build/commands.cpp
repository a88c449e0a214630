#include "build/commands.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "build/compiler.hpp"
#include "build/flags.hpp"
#include "build/source.hpp"
#include "build/units.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

using Words = std::vector<std::string>;

std::string sdk_file(const std::string& path) { return "prefix/lib/cmake/warpsweep/" + path; }

constexpr const char* stand_in_library = "prefix/lib/warpsweep/libwarpsweep_stand_in.a";
constexpr const char* harness_library = "prefix/lib/warpsweep/libwarpsweep_harness.a";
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

Words architecture_words(const std::string& architecture) {
  return {"-arch=compute_" + architecture.substr(3), fmt::format("-code=sm_{0},compute_{0}", architecture.substr(3))};
}

// One object serves a GPU and the emulator, which reads its PTX and the lines of its host code. Each function has a
// section, so that the linker drops a `main` with all that only `main` needs.
Words object_words(const Recipe& recipe) {
  Words words{
      nvcc(), "-c",       "-O2", "-Xcompiler=-fPIC,-fvisibility=hidden,-ffunction-sections,-g1", "-Iprefix/include",
      "-o",   binary_file};
  if (recipe.architecture.empty()) {
    const bool is_c = recipe.generated.empty() && recipe.source->files.front().path.ends_with(".c");
    add(words, {"-x", is_c ? "c" : "c++"});
    if (!recipe.source) words.emplace_back("-std=c++20");
  } else {
    add(words, {"-lineinfo", "--no-compress"});
    add(words, architecture_words(recipe.architecture));
  }
  return words;
}

Words compiler_words(const Recipe& recipe) {
  if (recipe.target == Target::object) return object_words(recipe);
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
  Words words{nvcc(),
              "-shared",
              "-std=c++20",
              "-O2",
              "-lineinfo",
              "-Xcompiler=-fPIC,-fvisibility=hidden",
              "-Xlinker=--version-script=" + sdk_file("exports.map"),
              "-Iprefix/include",
              "-o",
              binary_file};
  add(words, architecture_words(recipe.architecture));
  return words;
}

// The source's flags that bear on linking, each with its value.
Words link_flags(const Source& source) {
  constexpr std::array<std::string_view, 8> options{
      "-l", "-L", "--library", "-Xlinker", "--linker-options", "-Xcompiler", "--compiler-options", "-ccbin"};
  Words words;
  for (size_t i = 0; i < source.flags.size(); ++i) {
    const std::string& flag = source.flags[i];
    const auto starts_it = [&](std::string_view option) { return flag.starts_with(option); };
    if (flag == "-lineinfo" || std::ranges::none_of(options, starts_it)) continue;
    words.push_back(flag);
    if (contains(options, flag) && i + 1 < source.flags.size()) words.push_back(source.flags[++i]);
  }
  return words;
}

Words emulator_link_words(const Words& files) {
  Words words{"bash", sdk_file("link_for_emulator.sh"), nvcc()};
  add(words, files);
  add(words,
      {stand_in_library, "--cudart=none", "--cudadevrt=none", "--no-device-link", "-ldl", "-Xlinker=--as-needed"});
  return words;
}

// CUDA's shared runtime is loaded only once, however many libraries a sweep loads.
Words variant_link_words(const Recipe& recipe) {
  Words files;
  for (size_t i = 0; i < recipe.objects.size(); ++i) files.push_back(object_name(i));
  files.emplace_back(harness_library);
  Words words{nvcc(), "--cudart=shared"};
  if (recipe.architecture.empty()) {
    words = emulator_link_words(files);
  } else {
    add(words, files);
    add(words, is_relocatable(*recipe.source) ? architecture_words(recipe.architecture) : Words{"--no-device-link"});
  }
  words.emplace_back("-Xlinker=--no-undefined,--gc-sections,--undefined=warpsweep_harness_v1");
  for (const char* function : {"exit", "cudaMalloc", "cudaMallocAsync", "cudaFree", "cudaSetDevice",
                               "cudaFuncSetAttribute", "__cudaRegisterVar"})
    words.push_back(fmt::format("-Xlinker=--wrap={}", function));
  return words;
}

// The files that the source's -l flags may name in its -L folders.
Words own_libraries(const Source& source) {
  Words files;
  for (const std::string& folder : library_folders(source)) {
    for (const std::string& flag : source.flags) {
      for (const char* extension : {"a", "so"}) {
        if (flag.starts_with("-l")) files.push_back(fmt::format("{}/lib{}.{}", folder, flag.substr(2), extension));
      }
    }
  }
  return files;
}

// Listed files often have a `main` each.
std::string include_of_listed(const Source& source, const std::string& path, bool has_rivals) {
  static const Regex main(R"(\bint\s+main\s*\()");
  std::string include = fmt::format("#include \"{}{}\"\n", tree_folder, path);
  if (!has_rivals || !std::regex_search(std::ranges::find(source.files, path, &SourceFile::path)->text, main))
    return include;
  return fmt::format("#define main ws_main_{}\n{}#undef main\n", to_hex(hash_of(path)), include);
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
    if (is_defined_in_file(flag)) text += definition_for(flag);
  }
  text += macro_definitions(recipe.macros, recipe.source.get());
  for (const std::string& header : recipe.source ? recipe.source->pre_includes : Words{})
    text += fmt::format("#include \"{}{}\"\n", tree_folder, header);
  for (const std::string& path : recipe.source ? recipe.source->listed() : Words{})
    text += include_of_listed(*recipe.source, path,
                              recipe.target == Target::object || !recipe.source->further_files.empty());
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
  // Only the legacy default stream is ordered with the runner's.
  if (recipe.target == Target::object) words.emplace_back("--default-stream=legacy");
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
  if (recipe.target == Target::plugin) words.emplace_back("-std=c++20");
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
  // With -arch=sm_90a, nvcc would also make plain PTX for sm_90, and refuse a kernel that has `wgmma`.
  words.push_back(recipe.architecture.ends_with('a') ? fmt::format("-gencode=arch=compute_{},code={}",
                                                                   recipe.architecture.substr(3), recipe.architecture)
                                                     : std::string(architecture_flag) + recipe.architecture);
  return words;
}

std::string object_name(size_t index) { return fmt::format("object{}.o", index); }

Words link_command(const Recipe& recipe) {
  if (recipe.target != Target::emulator_plugin && recipe.target != Target::variant_library) return {};
  Words words = recipe.objects.empty() ? emulator_link_words({object_file}) : variant_link_words(recipe);
  add(words,
      {"-shared", "-Xcompiler=-fPIC", "-Xlinker=--version-script=" + sdk_file("exports.map"), "-o", binary_file});
  add(words, link_flags(*recipe.source));
  return words;
}

Words library_folders(const Source& source) {
  Words folders;
  for (const std::string& flag : source.flags) {
    if (flag.starts_with("-L") && !flag.ends_with("/stubs")) folders.push_back(flag.substr(2));
  }
  return folders;
}

Words unlisted_files(const Recipe& recipe) {
  if (recipe.target == Target::cubin || recipe.target == Target::host_library || recipe.target == Target::object)
    return {};
  Words files = own_libraries(*recipe.source);
  files.push_back(sdk_file("exports.map"));
  if (recipe.target == Target::variant_library) files.emplace_back(harness_library);
  if (recipe.architecture.empty())
    add(files, {sdk_file("emulator.flags"), sdk_file("link_for_emulator.sh"), stand_in_library});
  return files;
}

}  // namespace warpsweep
