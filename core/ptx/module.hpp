// One file of PTX. Its functions are found at once, and each is read when it is asked for.
#pragma once

#include <map>

#include "ptx/tokens.hpp"

namespace warpsweep::ptx {

// The toolkit's headers, wherever its installers put them, the C++ library's, and the sdk's.
bool is_library_path(const std::string& path);

class Module {
 public:
  // The text must outlive it. Throws SyntaxError and Unsupported, as `read_function` does.
  explicit Module(std::string_view text);

  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  // 90 for `.target sm_90a`.
  [[nodiscard]] uint32_t compute_capability() const { return compute_capability_; }
  // Both are in order. The second has only those that are no kernels.
  [[nodiscard]] std::vector<std::string> kernel_names() const { return names_of_functions(true); }
  [[nodiscard]] std::vector<std::string> function_names() const { return names_of_functions(false); }
  // Whether it has the function's body.
  [[nodiscard]] bool defines(const std::string& function) const { return functions_.contains(function); }
  // It must define it.
  [[nodiscard]] Function read_function(const std::string& name) const;

  // Empty if it has no such file.
  [[nodiscard]] std::string file_name(int number) const;
  [[nodiscard]] bool is_library_file(int number) const;

 private:
  struct Definition {
    Tokens after_keyword;
    bool is_kernel = false;
  };
  struct File {
    std::string name;
    bool is_library = false;
  };

  [[nodiscard]] std::vector<std::string> names_of_functions(bool are_kernels) const;

  uint32_t compute_capability_ = 0;
  std::vector<Variable> variables_;
  std::map<std::string, Definition> functions_;
  std::map<int, File> files_;
};

}  // namespace warpsweep::ptx
