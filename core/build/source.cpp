#include "build/source.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "build/flags.hpp"
#include "build/scan.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

using FileTest = std::function<bool(const fs::path&)>;

// Where the preprocessor would find it, among the files that pass the test. Empty for a header of the system's.
fs::path find_header(std::string_view quoted, const fs::path& includer, std::vector<fs::path> folders,
                     const FileTest& is_file) {
  if (quoted.empty()) return {};
  const fs::path name = quoted.substr(1, quoted.size() - 2);
  if (quoted.starts_with('"')) folders.insert(folders.begin(), includer.parent_path());
  for (const fs::path& folder : folders) {
    if (fs::path file = (folder / name).lexically_normal(); is_file(file)) return file;
  }
  return {};
}

fs::path common_folder(fs::path folder, const fs::path& other) {
  while (*other.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  return folder;
}

std::string include_with_macros_hidden(const Directive& include, const std::string& path,
                                       const std::vector<std::string>& macros) {
  std::string text;
  for (const std::string& macro : macros) text += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", macro);
  text += fmt::format("#line {} \"{}{}\"\n#include {}\n", include.line, tree_folder, path, include.quoted_file());
  for (const std::string& macro : macros) text += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  return text;
}

class TreeWriter {
 public:
  TreeWriter(const Source& source, const std::vector<std::string>& macros, fs::path folder)
      : root_(source.root), macros_(&macros), folder_(std::move(folder)) {
    for (const SourceFile& file : source.files) kept_.insert(root_ / file.path);
    for (const std::string& one : source.include_folders) include_folders_.push_back(root_ / one);
  }

  void write(const SourceFile& file) {
    const std::string code = without_comments(file.text);
    std::string text = file.text;
    const std::vector<Directive> directives = directives_in(code);
    // From the end, so that the earlier places hold.
    for (size_t i = directives.size(); i-- > 0;) {
      const Directive* directive = &directives[i];
      const auto place_of = [&](std::string_view part) { return static_cast<size_t>(part.data() - code.data()); };
      const bool is_default =
          i > 0 && directives[i - 1].name == "ifndef" && directives[i - 1].rest == directive->macro();
      if (const std::string_view quoted = directive->quoted_file(); directive->name == "include" && !quoted.empty()) {
        text.replace(place_of(quoted), quoted.size(), header_for(*directive, file.path));
      } else if ((directive->name == "define" || directive->name == "undef") && !is_default &&
                 contains(*macros_, directive->macro())) {
        for (size_t at = place_of(directive->whole), end = at + directive->whole.size(); at < end; ++at)
          text[at] = code[at] == ' ' || code[at] == '\n' ? text[at] : ' ';
      }
    }
    write_file(folder_ / tree_folder / file.path, text);
  }

 private:
  // A kept header is named by its path in the tree, however the source found it.
  std::string header_for(const Directive& include, const std::string& includer) {
    const fs::path found = find_header(include.quoted_file(), root_ / includer, include_folders_,
                                       [&](const fs::path& file) { return kept_.contains(file); });
    if (!found.empty()) return '"' + found.lexically_relative((root_ / includer).parent_path()).string() + '"';
    if (macros_->empty()) return std::string(include.quoted_file());
    const std::string name = fmt::format("warpsweep_include_{}.h", ++headers_);
    write_file(folder_ / name, include_with_macros_hidden(include, includer, *macros_));
    return '"' + name + '"';
  }

  fs::path root_;
  const std::vector<std::string>* macros_;
  fs::path folder_;
  std::set<fs::path> kept_;
  std::vector<fs::path> include_folders_;
  size_t headers_ = 0;
};

}  // namespace

Language language_of(const Source& source) {
  const std::string extension = lower(fs::path(source.files.front().path).extension().string());
  return extension == ".ptx" ? Language::ptx : extension == ".cubin" ? Language::cubin : Language::cuda;
}

Source gather_source(const fs::path& folder, const Text& file, const std::vector<Text>& flags) {
  const FileTest is_file = [](const fs::path& path) {
    std::error_code ignored;
    return is_regular_file(path, ignored);
  };
  const fs::path typed = path_from(folder, file.text);
  if (!is_file(typed))
    file.where.fail(fmt::format("there is no file {}; paths are relative to the spec", typed.string()));
  const fs::path given = absolute(typed);
  const Flags read = read_flags(flags, folder);
  Source source{.files = {{canonical(given.parent_path()) / given.filename(), ""}}, .flags = read.words};
  fs::path root = fs::path(source.files.front().path).parent_path();
  for (const fs::path& one : read.include_folders) root = common_folder(root, one);

  std::set<fs::path> seen{source.files.front().path};
  for (size_t i = 0; i < source.files.size(); ++i) {
    const fs::path path = source.files[i].path;
    root = common_folder(root, path.parent_path());
    source.files[i].text = read_file(path);
    const std::string code = language_of(source) == Language::cuda ? without_comments(source.files[i].text) : "";
    // Any directive counts, since a macro may hold a header's name.
    for (const Directive& directive : directives_in(code)) {
      const fs::path header = find_header(directive.quoted_file(), path, read.include_folders, is_file);
      if (!header.empty() && seen.insert(header).second) source.files.push_back({header, ""});
    }
  }

  source.root = root;
  for (const fs::path& one : read.include_folders) source.include_folders.push_back(one.lexically_relative(root));
  for (SourceFile& one : source.files) {
    one.path = fs::path(one.path).lexically_relative(root);
    one.hash = to_hex(hash_of(one.text));
    if (one.path.find_first_of("\"\\\n") != std::string::npos)
      file.where.fail(fmt::format("C++ cannot include {}: its name holds a quote or a backslash", one.path));
  }
  return source;
}

std::string hash_of_source(const Source& source) {
  std::string all = join(source.flags, "\n") + "\n\n" + join(source.include_folders, "\n");
  for (const SourceFile& file : source.files) all += fmt::format("\n{} {}", file.hash, file.path);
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

void write_tree(const Source& source, const std::vector<std::string>& macros, const fs::path& folder) {
  TreeWriter writer(source, macros, folder);
  for (const SourceFile& file : source.files) writer.write(file);
}

}  // namespace warpsweep
