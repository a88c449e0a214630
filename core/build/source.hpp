// A source file with its headers and flags, gathered so that it can be built anywhere.
#pragma once

#include <filesystem>

#include "model/source.hpp"
#include "spec/text.hpp"

namespace warpsweep {

enum class Language { cuda, ptx, cubin };
Language language_of(const std::filesystem::path& file);
// Of the first file.
Language language_of(const Source& source);

// Reads the file, and each header that an #include in it could name, whatever the macros. Those of the system, the
// toolkit and -isystem are left where they are. Paths are from `folder`. Throws a UserError at the file or the flag.
Source gather_source(const std::filesystem::path& folder, const Text& file, const std::vector<Text>& flags);

struct SourceRequest {
  std::vector<Text> files;
  std::vector<Text> flags;
  std::string spec_code{};            // C++ from the spec, whose #include lines count as the first file's.
  std::vector<std::string> macros{};  // Those that are swept.
  std::vector<Text> variant_files{};
};

// The same for several files. An -I folder that holds a large library, such as CUTLASS, is left where it is too, unless
// a swept macro must reach the library.
Source gather_source(const std::filesystem::path& folder, const SourceRequest& request);

// Of its files and its flags.
std::string hash_of_source(const Source& source);
// Of the file that the spec names, as its author would give it.
std::string shown_path(const Source& source);
// All its files' text, without the comments.
std::string code_of(const Source& source);

// The #include lines, with `macros` undefined around them.
std::string hidden_from(const std::vector<std::string>& macros, std::string includes);

// Writes the files into `folder`/tree, changed so that each of `macros` holds the value that it has before they are
// included: their own definitions of it are dropped, but for a default under #ifndef or one after an #undef, and no
// system header sees it. No line moves.
void write_tree(const Source& source, const std::vector<std::string>& macros, const std::filesystem::path& folder);
constexpr const char* tree_folder = "tree/";
// Of a file that a compiler read in such a tree. Any other path stays as it is.
std::string original_path(const Source& source, const std::string& compiled_path);

}  // namespace warpsweep
