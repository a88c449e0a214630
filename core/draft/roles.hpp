// What a kernel does with its pointers and with shared memory, as far as the source's text tells.
#pragma once

#include "build/scan.hpp"

namespace warpsweep {

class RoleFinder {
 public:
  // `code` is all of the source's, with its headers.
  explicit RoleFinder(std::string_view code);

  // "input", "output" or "inout", or where the text leaves doubt, the mark that the role is left to fill in.
  [[nodiscard]] std::string role_of(const Declared& pointer, const DeclaredFunction& kernel) const;
  // Whether the kernel, or anything that it names, declares `extern __shared__`.
  [[nodiscard]] bool has_dynamic_shared(const DeclaredFunction& kernel) const;

 private:
  enum class Use { read, assigned, updated, unknown };
  [[nodiscard]] Use use_at(const std::string& body, size_t start, size_t end) const;

  std::set<std::string> writers_;       // Macros and functions that may write to an element that they are given.
  std::set<std::string> shared_users_;  // Whatever declares dynamic shared memory, or names something that does.
};

}  // namespace warpsweep
