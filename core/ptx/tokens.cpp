#include "ptx/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace warpsweep::ptx {
namespace {

constexpr int deepest_expression = 50;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

std::optional<Operand> read_number(std::string_view text) {
  using Form = Operand::Form;
  const char mark = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : ' ';
  const Form form = mark == 'f' ? Form::f32 : mark == 'd' ? Form::f64 : Form::integer;
  const bool is_marked = form != Form::integer || mark == 'x' || mark == 'b';
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with('U') ? 1 : 0)).substr(is_marked ? 2 : 0);
  const int base = mark == 'b' ? 2 : is_marked ? 16 : text[0] == '0' ? 8 : 10;
  if (uint64_t bits = 0; read_whole(digits, bits, base)) return Operand{form, 0, static_cast<int64_t>(bits)};
  if (double real = 0; text.find_first_of(".eE") != text.npos && read_whole(text, real))
    return Operand{Form::f64, 0, std::bit_cast<int64_t>(real)};
  return {};
}

int precedence_of(std::string_view token) {
  return token == "*" ? 3 : token == "+" || token == "-" ? 2 : token == "<<" ? 1 : 0;
}

}  // namespace

bool Tokens::is_at_name() const { return !token_.empty() && starts_name(token_.front()) && token_ != "WARP_SZ"; }
bool Tokens::is_at_number() const { return !token_.empty() && is_digit(token_.front()); }

void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    size_t length = 1;
    if (rest_.starts_with("//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (rest_.starts_with("/*")) {
      if (rest_.find("*/", 2) == rest_.npos) fail("this comment never ends");
      length = rest_.find("*/", 2) + 2;
    } else if (rest_.front() != ' ' && (rest_.front() < '\t' || rest_.front() > '\r')) {
      return;
    }
    line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + length, '\n'));
    rest_.remove_prefix(length);
  }
}

size_t Tokens::token_length() const {
  const char first = rest_.front();
  size_t length = 1;
  if (first == '"') {
    while (length < rest_.size() && rest_[length] != '"' && rest_[length] != '\n')
      length += rest_[length] == '\\' ? 2 : 1;
    if (length >= rest_.size() || rest_[length] != '"') fail("this string never ends");
    return length + 1;
  }
  if (!starts_name(first) && !is_digit(first) && first != '.') return rest_.starts_with("<<") ? 2 : 1;
  for (; length < rest_.size(); ++length) {
    const char c = rest_[length];
    const bool is_exponents_sign = (c == '-' || c == '+') && is_digit(first) && (rest_[length - 1] | 0x20) == 'e' &&
                                   rest_.substr(0, length).find('.') != rest_.npos;
    if (c == ':' && rest_.substr(length).starts_with("::")) {
      ++length;
    } else if (!(starts_name(c) && c != '%') && !is_digit(c) && !(c == '.' && first != '.') && !is_exponents_sign) {
      break;
    }
  }
  return length;
}

void Tokens::advance() {
  skip_blanks();
  token_ = rest_.substr(0, rest_.empty() ? 0 : token_length());
  rest_.remove_prefix(token_.size());
}

std::string_view Tokens::next() {
  if (token_.empty()) fail("the file ends too early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Tokens::take(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Tokens::fail_expecting(const std::string& wanted) const {
  constexpr size_t longest_shown = 40;
  fail(token_.empty() ? fmt::format("expected {}, and the file ends", wanted)
                      : fmt::format("expected {}, not `{}`", wanted, token_.substr(0, longest_shown)));
}

void Tokens::expect(std::string_view token) {
  if (!take(token)) fail_expecting(fmt::format("`{}`", token));
}

std::string_view Tokens::name() {
  if (!is_at_name()) fail_expecting("a name");
  return next();
}

std::string Tokens::quoted() {
  if (!token_.starts_with('"')) fail_expecting("a string");
  const std::string_view token = next();
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    uint8_t octal = 0;
    if (token[i] == '\\' && read_whole(token.substr(i + 1, 3), octal, 8)) {
      text += static_cast<char>(octal);
      i += 3;
    } else {
      text += token[i] == '\\' ? token[++i] : token[i];
    }
  }
  return text;
}

Operand Tokens::literal(int depth) {
  if (depth > deepest_expression) fail("this expression is nested too deeply");
  if (take("WARP_SZ")) return {Operand::Form::integer, 0, 32};
  if (take("+")) return literal(depth + 1);
  if (take("(")) {
    Operand inner = expression(1, depth + 1);
    expect(")");
    return inner;
  }
  if (token_ == "-" || token_ == "~") {
    const bool is_minus = next() == "-";
    Operand operand = literal(depth + 1);
    const auto bits = static_cast<uint64_t>(operand.value);
    const uint64_t sign = uint64_t{1} << (operand.form == Operand::Form::f32 ? 31 : 63);
    operand.value = static_cast<int64_t>(!is_minus                                ? ~bits
                                         : operand.form == Operand::Form::integer ? -bits
                                                                                  : bits ^ sign);
    return operand;
  }
  std::optional<Operand> number = is_at_number() ? read_number(token_) : std::nullopt;
  if (!number) fail_expecting("a number");
  advance();
  return *std::move(number);
}

Operand Tokens::expression(int least_precedence, int depth) {
  Operand left = literal(depth);
  while (precedence_of(token_) >= least_precedence) {
    const std::string_view sign = next();
    const Operand right = expression(precedence_of(sign) + 1, depth + 1);
    if (left.form != Operand::Form::integer || right.form != Operand::Form::integer)
      throw Unsupported("arithmetic on real constants");
    const auto a = static_cast<uint64_t>(left.value);
    const auto b = static_cast<uint64_t>(right.value);
    left.value = static_cast<int64_t>(sign == "*" ? a * b : sign == "+" ? a + b : sign == "-" ? a - b : a << (b % 64));
  }
  return left;
}

Operand Tokens::constant() { return expression(1, 0); }

uint64_t Tokens::count(uint64_t most) {
  const Operand number = constant();
  if (number.form != Operand::Form::integer || static_cast<uint64_t>(number.value) > most)
    fail(fmt::format("expected a whole number from 0 to {}", most));
  return static_cast<uint64_t>(number.value);
}

void Tokens::skip_past(std::string_view token) {
  while (!take(token)) {
    if (token_.empty()) expect(token);
    advance();
  }
}

// Most of a module is in bodies that are never read, so this looks only at what could hide a brace.
void Tokens::skip_braces() {
  const int opening_line = line_;
  expect("{");
  for (size_t depth = 1; depth > 0; advance()) {
    if (token_.empty()) throw SyntaxError(opening_line, "this `{` is never closed");
    depth = token_ == "{" ? depth + 1 : token_ == "}" ? depth - 1 : depth;
    if (depth == 0) continue;
    const char* at = rest_.begin();
    for (; at != rest_.end() && *at != '{' && *at != '}' && *at != '/' && *at != '"'; ++at)
      line_ += *at == '\n' ? 1 : 0;
    rest_ = {at, rest_.end()};
  }
}

void Tokens::skip_line() {
  for (const int first = line_; line_ == first && !token_.empty();) advance();
}

}  // namespace warpsweep::ptx
