// Reads the top level of a file of PTX, and tells which declarations a kernel needs.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "ptx/tokens.hpp"

namespace warpsweep::ptx {

// A module's text, as its top-level declarations. It is quick to make, since a function's body is read only on request.
// The text must outlive it. The functions throw SyntaxError.
class Declarations {
 public:
  struct Declaration {
    enum class Kind : uint8_t { kernel, function, variable };

    Kind kind = Kind::variable;
    std::string_view text;
    std::vector<std::string> names{};
    std::vector<Variable> variables{};   // One for each name, unless the declaration is a function's.
    std::optional<Tokens> definition{};  // Just after `.entry` or `.func`. Empty unless the function has a body.
  };

  explicit Declarations(std::string_view text);

  // The .version, .target and .address_size lines, less any request for debugging information.
  [[nodiscard]] const std::string& preamble() const { return preamble_; }
  // 90 for sm_90 and sm_90a.
  [[nodiscard]] unsigned architecture() const { return architecture_; }
  [[nodiscard]] bool has_64_bit_addresses() const { return has_64_bit_addresses_; }
  // The source files' names, by the numbers that `.loc` uses.
  [[nodiscard]] const std::map<int, std::string>& files() const { return files_; }
  // In the text's order.
  [[nodiscard]] const std::vector<Declaration>& all() const { return declarations_; }
  [[nodiscard]] bool has_kernel(const std::string& name) const;
  // The declarations of `roots`, and of everything that they name, in the text's order.
  [[nodiscard]] std::vector<const Declaration*> needed_by(const std::vector<std::string>& roots) const;
  // The functions and variables that the kernel reaches, and the kernel itself.
  [[nodiscard]] std::set<std::string> names_needed_by(const std::string& kernel) const;
  // Whether the declaration names another, as a variable does whose first contents are an address.
  [[nodiscard]] bool names_another(const Declaration& declaration) const;

 private:
  void read_preamble_line(Tokens& tokens);
  void read_declaration(Tokens& tokens);
  [[nodiscard]] std::set<size_t> named_by(const Declaration& declaration) const;

  std::string preamble_;
  unsigned architecture_ = 0;
  bool has_64_bit_addresses_ = true;
  std::map<int, std::string> files_;
  std::vector<Declaration> declarations_;
  std::multimap<std::string, size_t, std::less<>> numbers_;  // A function may be declared before it is defined.
};

// The text from the start of `first`, which is a token, to the start of the token that `tokens` is at.
inline std::string_view text_since(std::string_view first, const Tokens& tokens) {
  return {first.begin(), tokens.peek().begin()};
}

}  // namespace warpsweep::ptx
