// Statements in a spec, in C++ or Python: those of a `host`, `cpu` or `python` variant, or of `setup`.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "spec/text.hpp"

namespace warpsweep {

struct SpecCode {
  std::string key;  // "host", "cpu", "python" or "setup", for messages.
  Text statements;
  std::optional<Text> prepare{};
  std::string arrays{};  // The library whose arrays Python gets: "torch", "cupy" or "numpy". Empty for C++.

  [[nodiscard]] bool is_python() const { return !arrays.empty(); }

  // `prepare`, and then the statements.
  [[nodiscard]] std::string whole() const { return (prepare ? prepare->text + ";\n" : "") + statements.text; }
  // Each of the free names, once, in the order of `whole`.
  [[nodiscard]] std::vector<Text> names() const;
  // Whether the code uses this name, and does not begin by declaring it, as `dim3 block(256)` does.
  [[nodiscard]] bool takes(const std::string& name) const;
};

// A free name is an identifier that is no member, and lies in no comment, literal or #include. In C++, `x.size` is one
// name. Returns the code with each free name replaced by what `replacement` gives for it.
std::string with_free_names(const std::string& code, const std::function<std::string(const std::string&)>& replacement);

}  // namespace warpsweep
