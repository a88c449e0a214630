#include "build/source.hpp"

#include <fmt/format.h>

#include <set>

#include "build/flags.hpp"
#include "build/includes.hpp"
#include "build/python_source.hpp"
#include "build/scan.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

fs::path common_folder(fs::path folder, const fs::path& other) {
  while (*other.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  return folder;
}

// The headers that the host's preprocessor opens. Only it can work out an #include whose header a macro names. -MG lets
// it go on without the toolkit's headers.
std::vector<std::string> headers_that_preprocessor_opens(const fs::path& file, const Flags& flags) {
  std::vector<std::string> command{"gcc", "-x", "c++", "-MM", "-MG", "-MT", "rule", "-D__CUDACC__", file};
  for (const fs::path& folder : flags.include_folders) command.push_back("-I" + folder.string());
  for (const fs::path& header : flags.pre_includes) command.insert(command.end(), {"-include", header});
  std::ranges::copy_if(flags.words, std::back_inserter(command),
                       [](const auto& word) { return word.starts_with("-D"); });
  return files_in_rule(run_program(command).out);
}

// Reads a file and every header that it may include. All paths stay absolute.
class Gatherer {
 public:
  Gatherer(const std::vector<fs::path>& files, const std::vector<fs::path>& variant_files, const Flags& flags,
           const std::string& spec_code)
      : flags_(&flags) {
    source_.flags = flags.words;
    for (const fs::path& file : files) add(file);
    for (size_t i = 1; i < source_.files.size(); ++i) source_.further_files.push_back(source_.files[i].path);
    for (const Directive& directive : directives_in(spec_code)) add_named(directive.quoted_file(), files.front());
    for (const fs::path& header : flags.pre_includes) add(header);
    for (const fs::path& file : variant_files) add(source_.variant_files.emplace_back(file));
  }

  Source gather() {
    read_added_files();
    if (!has_computed_include_) return source_;
    const fs::path main = source_.files.front().path;
    for (const std::string& flag : flags_->words) add_named(Directive{.rest = flag}.quoted_file(), main);
    std::vector<std::string> compiled = source_.listed();
    std::ranges::copy(source_.variant_files, std::back_inserter(compiled));
    for (const std::string& file : compiled) {
      if (language_of(file) != Language::cuda) continue;
      for (const std::string& header : headers_that_preprocessor_opens(file, *flags_)) {
        if (header.starts_with('/') && !holds_system_headers(fs::path(header).parent_path()))
          add_named('"' + header + '"', main);
      }
    }
    read_added_files();
    return source_;
  }

 private:
  void add(const fs::path& file) {
    if (seen_.insert(file).second) source_.files.push_back({file, ""});
  }

  void add_named(std::string_view quoted, const fs::path& includer) {
    const FileView disk = files_on_disk();
    std::vector<FolderLink> passed;
    const auto follow_and_note = [&](const fs::path& path) {
      fs::path target = disk.follow(path);
      if (target != path) passed.push_back({path, target});
      return target;
    };
    const fs::path header = find_header(quoted, includer, flags_->include_folders, {disk.is_file, follow_and_note});
    if (header.empty()) return;
    add(header);
    for (const FolderLink& link : passed) {
      if (!contains(source_.links, link)) source_.links.push_back(link);
    }
  }

  void read_added_files() {
    for (; files_read_ < source_.files.size(); ++files_read_) {
      const fs::path path = source_.files[files_read_].path;
      const std::string& text = source_.files[files_read_].text = read_file(path);
      const std::string code = language_of(path) == Language::cuda ? without_comments(text) : "";
      for (const Directive& directive : directives_in(code)) {
        // Any directive counts, since a macro may hold a header's name.
        add_named(directive.quoted_file(), path);
        has_computed_include_ |= directive.name == "include" && directive.quoted_file().empty();
        if (directive.name == "pragma" && directive.rest.starts_with("unroll")) note_unroll(directive);
      }
    }
  }

  void note_unroll(const Directive& pragma) {
    for (const std::string& name : identifiers_in(pragma.rest)) {
      if (name != "unroll" && !contains(source_.unroll_names, name)) source_.unroll_names.push_back(name);
    }
  }

  const Flags* flags_;
  Source source_;
  std::set<fs::path> seen_;
  size_t files_read_ = 0;
  bool has_computed_include_ = false;
};

// A library that declares the name, as it may a template's parameter, does not mean the macro.
bool takes_macro(const std::vector<std::string>& words, const std::string& macro) {
  const auto declares_it = [&](const std::string& word, const std::string& next) {
    return next == macro &&
           contains(std::array{"int", "unsigned", "size_t", "bool", "auto", "const", "class", "typename"}, word);
  };
  return contains(words, macro) && std::ranges::adjacent_find(words, declares_it) == words.end();
}

bool is_library(const fs::path& folder, const Source& source, const std::vector<std::string>& macros) {
  constexpr size_t fewest_headers = 100;
  const auto lies_within = [&](const std::string& path) { return path.starts_with((folder / "").string()); };
  if (!is_plain_word(folder.string()) || std::ranges::any_of(source.listed(), lies_within) ||
      std::ranges::count_if(source.files, lies_within, &SourceFile::path) < std::ptrdiff_t{fewest_headers})
    return false;
  return std::ranges::none_of(macros, [&](const std::string& macro) {
    std::string code;
    for (const SourceFile& file : source.files) {
      if (lies_within(file.path) && find_word(file.text, macro) != std::string::npos)
        code += without_comments(file.text);
    }
    return takes_macro(identifiers_in(code), macro);
  });
}

// Turns each library's -I into -isystem. Returns whether there was any.
bool leave_libraries(Flags& flags, const Source& source, const std::vector<std::string>& macros) {
  return std::erase_if(flags.include_folders, [&](const fs::path& folder) {
           if (!is_library(folder, source, macros)) return false;
           flags.words.push_back("-isystem=" + folder.string());
           return true;
         }) > 0;
}

fs::path path_of_listed(const fs::path& folder, const Text& file, bool is_alone) {
  const fs::path typed = path_from(folder, file.text);
  if (!files_on_disk().is_file(typed))
    file.where.fail(fmt::format("there is no file {}; paths are relative to the spec", typed.string()));
  if (!is_alone && contains(std::array{".ptx", ".cubin", ".o", ".a", ".so"}, lower(typed.extension().string())))
    file.where.fail(
        "a list of sources takes no compiled code; a library goes in `flags`, with -L and -l, and a .cubin in its "
        "variant's own `source`");
  const fs::path given = absolute(typed);
  return canonical(given.parent_path()) / given.filename();
}

}  // namespace

Language language_of(const fs::path& file) {
  const std::string extension = lower(file.extension().string());
  return extension == ".ptx" ? Language::ptx : extension == ".cubin" ? Language::cubin : Language::cuda;
}

Language language_of(const Source& source) { return language_of(source.files.front().path); }

Source gather_source(const fs::path& folder, const Text& file, const std::vector<Text>& flags) {
  return gather_source(folder, {{file}, flags});
}

Source gather_source(const fs::path& folder, const SourceRequest& request) {
  const auto is_compiled = [](const Text& file) { return !is_python_file(file.text); };
  const bool is_alone = std::ranges::count_if(request.files, is_compiled) == 1;
  std::vector<fs::path> files, python_files, variant_files;
  for (const Text& file : request.files)
    (is_compiled(file) ? files : python_files).push_back(path_of_listed(folder, file, is_alone));
  for (const Text& file : request.variant_files) {
    if (!is_compiled(file) || files.empty())
      file.where.fail("a variant's own `source` and the benchmark's must each be a .cu, .ptx or .cubin file");
    variant_files.push_back(path_of_listed(folder, file, true));
  }
  Flags read = read_flags(request.flags, folder);
  Source source{.flags = read.words};
  if (!files.empty()) {
    const auto gather = [&] { return Gatherer(files, variant_files, read, request.spec_code).gather(); };
    source = gather();
    if (leave_libraries(read, source, request.macros)) source = gather();
  }
  add_python_files(source, python_files);

  fs::path root = fs::path(source.files.front().path).parent_path();
  for (const fs::path& one : read.include_folders) root = common_folder(root, one);
  for (const SourceFile& one : source.files) root = common_folder(root, fs::path(one.path).parent_path());
  for (const auto& [path, target] : source.links)
    root = common_folder(common_folder(root, target), fs::path(path).parent_path());
  source.root = root;
  for (const fs::path& one : read.include_folders) source.include_folders.push_back(one.lexically_relative(root));
  for (const fs::path& one : read.pre_includes) source.pre_includes.push_back(one.lexically_relative(root));
  for (auto* paths : {&source.further_files, &source.variant_files, &source.python_files}) {
    for (std::string& one : *paths) one = fs::path(one).lexically_relative(root);
  }
  for (FolderLink& link : source.links)
    link = {fs::path(link.path).lexically_relative(root), fs::path(link.target).lexically_relative(root)};
  for (SourceFile& one : source.files) {
    one.path = fs::path(one.path).lexically_relative(root);
    one.hash = to_hex(hash_of(one.text));
    if (one.path.find_first_of("\"\\\n") != std::string::npos)
      request.files.front().where.fail(
          fmt::format("C++ cannot include {}: its name holds a quote or a backslash", one.path));
  }
  return source;
}

std::string hash_of_source(const Source& source) {
  std::string all = join(source.flags, "\n") + "\n\n" + join(source.include_folders, "\n");
  for (const SourceFile& file : source.files) all += fmt::format("\n{} {}", file.hash, file.path);
  for (const std::string& header : source.pre_includes) all += "\n-include " + header;
  for (const std::string& file : source.further_files) all += "\nand " + file;
  for (const std::string& file : source.variant_files) all += "\nor " + file;
  for (const FolderLink& link : source.links) all += fmt::format("\n{} -> {}", link.path, link.target);
  return to_hex(hash_of(all));
}

std::string shown_path(const Source& source) { return short_path(fs::path(source.root) / source.files.front().path); }

std::string code_of(const Source& source) {
  std::string code;
  for (const SourceFile& file : source.files) code += without_comments(file.text) + "\n";
  return code;
}

std::string original_path(const Source& source, const std::string& compiled_path) {
  const std::string plain = "/" + std::filesystem::path(compiled_path).lexically_normal().string();
  for (const SourceFile& file : source.files) {
    if (plain.ends_with(std::string("/") + tree_folder + file.path))
      return std::filesystem::path(source.root) / file.path;
  }
  return compiled_path;
}

}  // namespace warpsweep
