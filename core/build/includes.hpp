// Finds the header that an #include names, as the preprocessor does.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace warpsweep {

// The files that can be found: those on the disk, or those that a run has kept.
struct FileView {
  std::function<bool(const std::filesystem::path&)> is_file;
  // The folder that a link leads to, or else the path itself.
  std::function<std::filesystem::path(const std::filesystem::path&)> follow;
};
FileView files_on_disk();

// `quoted` has its quotes or angle brackets. The result's folders are no links, since `..` leads out of the folder that
// a link points to. Empty if no folder has the header, as for one of the system's.
std::filesystem::path find_header(std::string_view quoted, const std::filesystem::path& includer,
                                  std::vector<std::filesystem::path> folders, const FileView& files);

// The prerequisites in a make rule, as a compiler's -M writes it.
std::vector<std::string> files_in_rule(const std::string& rule);

}  // namespace warpsweep
