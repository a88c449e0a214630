// Reads PTX a token at a time. Each function throws a SyntaxError at what it cannot take.
#pragma once

#include "ptx/syntax.hpp"

namespace warpsweep::ptx {

// A copy goes on from the same place. The text must outlive it.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  // Empty at the end. A directive ends at the next dot, and any other word keeps its dots: "ld.global.f32".
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool is_at_name() const;
  [[nodiscard]] bool is_at_number() const;
  [[nodiscard]] bool is_at_directive() const { return token_.starts_with('.'); }

  std::string_view next();
  bool take(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  // Without its quotes.
  std::string quoted();
  // A literal, or a sum or product of integers.
  Operand constant();
  uint64_t count(uint64_t most);

  // Each also takes the token that ends what it skips.
  void skip_past(std::string_view token);
  void skip_braces();
  void skip_line();

  [[noreturn]] void fail(const std::string& message) const { throw SyntaxError(line_, message); }
  [[noreturn]] void fail_expecting(const std::string& wanted) const;

 private:
  void advance();
  void skip_blanks();
  [[nodiscard]] size_t token_length() const;
  Operand literal(int depth);
  Operand expression(int least_precedence, int depth);

  std::string_view rest_, token_;
  int line_ = 1;
};

}  // namespace warpsweep::ptx
