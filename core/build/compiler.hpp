// The compilers, run in a folder of their own on files with plain names: nvcc gives its words to a shell.
#pragma once

#include <filesystem>
#include <map>

#include "build/recipe.hpp"
#include "model/error.hpp"

namespace warpsweep {

struct Compiled {
  Build build;
  // The headers that it read and the run does not keep. With none, the result must not be used again.
  std::optional<std::vector<std::string>> system_headers;
};

// There is no nvcc.
class NoCompiler : public UserError {
 public:
  using UserError::UserError;
};

// Its functions throw NoCompiler, or a UserError if the compiler refuses the flags or the architecture.
class Compiler {
 public:
  // All that the build depends on, but for the system's headers.
  std::string fingerprint(const Recipe& recipe);
  Compiled compile(const Recipe& recipe);
  // The same, but gives all that the compiler says and nothing that it makes.
  static std::string messages(const Recipe& recipe);
  // Links a variant library from the builds of its `objects`.
  Compiled link(const Recipe& recipe, const std::vector<Build>& objects);
  // The toolkit's include folder, as nvcc names it: the nvcc on the PATH may be a script that lies elsewhere.
  std::filesystem::path toolkit_headers(const Recipe& recipe);

 private:
  struct Tools {
    std::string hash;
    std::filesystem::path toolkit_headers;
  };
  const Tools& tools_for(const Recipe& recipe);
  std::string run_path(const Recipe& recipe);

  std::map<std::vector<std::string>, Tools> tools_;  // For each command, what it would run.
};

}  // namespace warpsweep
