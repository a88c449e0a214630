#include "build/includes.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "model/text.hpp"

namespace warpsweep {

FileView files_on_disk() {
  return {[](const std::filesystem::path& path) {
            std::error_code ignored;
            return is_regular_file(path, ignored);
          },
          [](const std::filesystem::path& path) {
            std::error_code ignored;
            return is_symlink(path, ignored) && is_directory(path, ignored) ? canonical(path) : path;
          }};
}

std::filesystem::path find_header(std::string_view quoted, const std::filesystem::path& includer,
                                  std::vector<std::filesystem::path> folders, const FileView& files) {
  if (quoted.empty()) return {};
  const std::filesystem::path name = quoted.substr(1, quoted.size() - 2);
  if (quoted.starts_with('"')) folders.insert(folders.begin(), includer.parent_path());
  for (std::filesystem::path folder : folders) {
    for (const std::filesystem::path& part : name.parent_path())
      folder = files.follow((folder / part).lexically_normal());
    if (std::filesystem::path file = (folder / name.filename()).lexically_normal(); files.is_file(file)) return file;
  }
  return {};
}

std::vector<std::string> files_in_rule(const std::string& rule) {
  std::vector<std::string> names =
      split(boost::replace_all_copy(rule.substr(rule.find(':') + 1), "\\ ", "\1"), " \t\n\\");
  for (std::string& name : names) boost::replace_all(name, "\1", " ");
  return names;
}

}  // namespace warpsweep
