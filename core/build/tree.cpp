// Writes a source's files for one build: `write_tree` and `hidden_from`.
#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "build/includes.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// Whether the directive is a #define that a swept value replaces. A default under #ifndef gives way by itself, and a
// #define after an #undef is the source's own rule, which holds in the user's build too.
bool is_set_aside(const std::vector<Directive>& directives, size_t index) {
  const std::string_view macro = directives[index].macro();
  const auto undefines_it = [&](const Directive& earlier) {
    return earlier.name == "undef" && earlier.macro() == macro;
  };
  const bool is_default = index > 0 && directives[index - 1].name == "ifndef" && directives[index - 1].rest == macro;
  return directives[index].name == "define" && !is_default &&
         std::ranges::none_of(std::span(directives).first(index), undefines_it);
}

class TreeWriter {
 public:
  TreeWriter(const Source& source, const std::vector<std::string>& macros, fs::path folder)
      : root_(source.root), macros_(&macros), folder_(std::move(folder)) {
    for (const SourceFile& file : source.files) kept_.insert(root_ / file.path);
    for (const FolderLink& link : source.links) links_[root_ / link.path] = root_ / link.target;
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
      if (const std::string_view quoted = directive->quoted_file(); directive->name == "include" && !quoted.empty()) {
        text.replace(place_of(quoted), quoted.size(), header_for(*directive, file.path));
      } else if (contains(*macros_, directive->macro()) && is_set_aside(directives, i)) {
        for (size_t at = place_of(directive->whole), end = at + directive->whole.size(); at < end; ++at)
          text[at] = code[at] == ' ' || code[at] == '\n' ? text[at] : ' ';
      }
    }
    write_file(folder_ / tree_folder / file.path, text);
  }

 private:
  [[nodiscard]] FileView kept_files() const {
    return {[this](const fs::path& file) { return kept_.contains(file); },
            [this](const fs::path& path) { return links_.contains(path) ? links_.at(path) : path; }};
  }

  // A kept header is named by its path in the tree, however the source found it.
  std::string header_for(const Directive& include, const std::string& includer) {
    const fs::path found = find_header(include.quoted_file(), root_ / includer, include_folders_, kept_files());
    if (!found.empty()) return '"' + found.lexically_relative((root_ / includer).parent_path()).string() + '"';
    if (macros_->empty()) return std::string(include.quoted_file());
    const std::string name = fmt::format("warpsweep_include_{}.h", ++headers_);
    write_file(folder_ / name, hidden_from(*macros_, fmt::format("#line {} \"{}{}\"\n#include {}\n", include.line,
                                                                 tree_folder, includer, include.quoted_file())));
    return '"' + name + '"';
  }

  fs::path root_;
  const std::vector<std::string>* macros_;
  fs::path folder_;
  std::set<fs::path> kept_;
  std::map<fs::path, fs::path> links_;
  std::vector<fs::path> include_folders_;
  size_t headers_ = 0;
};

}  // namespace

std::string hidden_from(const std::vector<std::string>& macros, std::string includes) {
  if (includes.empty()) return "";
  for (const std::string& macro : macros)
    includes = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n", macro, includes);
  return includes;
}

void write_tree(const Source& source, const std::vector<std::string>& macros, const fs::path& folder) {
  TreeWriter writer(source, macros, folder);
  for (const SourceFile& file : source.files) writer.write(file);
  // An #include whose header a macro names is not rewritten, and so needs the links themselves.
  const fs::path tree = absolute(folder / tree_folder);
  for (const FolderLink& link : source.links) {
    create_directories(tree / link.target);
    create_directories((tree / link.path).parent_path());
    create_directory_symlink(tree / link.target, tree / link.path);
  }
}

}  // namespace warpsweep
