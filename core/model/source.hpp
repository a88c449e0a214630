// Files that a run keeps beside its plugins: source code that the runner builds, and data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpsweep {

struct SourceFile {
  std::string path;  // From the source's root.
  std::string hash;
  std::string text{};  // Not in a run's plan: Run::source_of reads it back.
  bool operator==(const SourceFile&) const = default;
};

// A symbolic link to a folder, through which an #include reaches a header. Both paths are from the source's root.
struct FolderLink {
  std::string path, target;
  bool operator==(const FolderLink&) const = default;
};

struct Source {
  std::string root;                          // The folder that held them all, for messages.
  std::vector<SourceFile> files;             // The one that the spec names, then the headers that it may include.
  std::vector<std::string> include_folders;  // From the root.
  std::vector<std::string> flags;            // The compiler's other words.
  std::vector<std::string> pre_includes{};   // The paths of those `files` that -include names.
  std::vector<FolderLink> links{};
  std::vector<std::string> further_files{};  // If the spec lists several: the paths of those `files` after the first.
  std::vector<std::string> unroll_names{};   // The names that follow a `#pragma unroll`.
  // The paths of those `files` that variants name as their own `source`, in the variants' order.
  std::vector<std::string> variant_files{};
  // Python's files come last in `files`: those that the spec lists, and the modules beside them that they import.
  std::vector<std::string> python_files{};      // The paths of those that the spec lists.
  std::vector<std::string> python_libraries{};  // The modules that they and the spec import. Empty if no Python is run.
  // The paths of the files that the spec lists for the compiler.
  [[nodiscard]] std::vector<std::string> listed() const;
  bool operator==(const Source&) const = default;
};

struct MacroValue {
  std::string name;
  std::optional<std::string> text;  // With none, it is left undefined.
  bool operator==(const MacroValue&) const = default;
};

// The lines that give the macros their values before the source is included. nvcc expands no macro in a
// `#pragma unroll`, so a macro that the source names there is also declared as a constant.
std::string macro_definitions(const std::vector<MacroValue>& macros, const Source* source);

struct DataFile {
  std::string name;  // As a buffer or a parameter's value gives it.
  std::string hash;
  std::string type{};  // "f32".
  uint64_t count = 0;
  std::vector<uint64_t> shape{};
  std::string folder{}, path{};  // Where it was found, as load_array takes them. Not in a run's plan.
  bool is_linked = false;        // A new run links to the file, and keeps no copy. Not in a run's plan either.
  bool operator==(const DataFile&) const = default;
};

}  // namespace warpsweep
