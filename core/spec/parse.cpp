// Text to Expression, by precedence climbing.
#include <fmt/format.h>

#include <cctype>

#include "model/element_type.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"
#include "spec/expression.hpp"
#include "spec/number.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

constexpr size_t longest_expression = 1000;
constexpr int not_precedence = 3;
constexpr int shift_precedence = 5;
constexpr int negate_precedence = 8;

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

bool is_shape(const Expression& name) {
  return name.kind == Kind::name && (name.name() == "block" || name.name() == "grid");
}

Expression joined_by(Kind kind, Expression left, Expression right, const Location& where) {
  Expression both{kind, {}, {}, where};
  both.operands.push_back(std::move(left));
  both.operands.push_back(std::move(right));
  return both;
}

class Parser {
 public:
  explicit Parser(const Text& source, bool in_claim = false)
      : source_(&source), text_(lower(source.text)), in_claim_(in_claim) {
    if (text_.size() > longest_expression) {
      source.where.fail(fmt::format("an expression may have at most {} characters", longest_expression));
    }
  }

  Expression expression(int least_precedence = 1) {
    Expression left = operand();
    while (const Spelling* spelling = take_operator(least_precedence)) {
      const Location where = source_->at(at_ - spelling->text.size());
      // A power groups from the right, and its exponent may be negative.
      Expression right = expression(spelling->kind == Kind::power ? negate_precedence : spelling->precedence + 1);
      const bool is_equality = spelling->kind == Kind::equal || spelling->kind == Kind::not_equal;
      if (is_equality && is_shape(left) && take_cross()) {
        left = shape_comparison(spelling->kind, left, std::move(right));
      } else {
        left = checked(joined_by(spelling->kind, std::move(left), std::move(right), where));
      }
    }
    return left;
  }

  // Moves past `token` if it comes next. A word must be whole.
  bool take(std::string_view token) {
    const std::string_view next = rest();
    if (!next.starts_with(token)) return false;
    if (is_name_character(token.back()) && token != "x" && next.size() > token.size() &&
        is_name_character(next[token.size()])) {
      return false;
    }
    at_ += token.size();
    return true;
  }

  // What stands between a shape's sides.
  bool take_cross() { return take("x") || take("×"); }

  void finish() {
    const std::string_view next = rest();
    if (next.empty()) return;
    if (next.front() == ',') {
      here().fail(
          "a comma is ambiguous here; write [32, 64] for several values, 32x64 for a shape, 1_024 for "
          "thousands, or 0.5 for a fraction");
    }
    if (next.front() == '=') here().fail("`=` does not compare; write `==`");
    here().fail(fmt::format("unexpected `{}` in `{}`; an operator or the end belongs here{}", source_->text.substr(at_),
                            source_->text, about_units()));
  }

 private:
  [[nodiscard]] const char* about_units() const {
    return in_claim_ ? " (a claim has no units: write 1e-3 for 1 ms, and 0.9 for 90%)" : "";
  }

  std::string_view rest() {
    while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0) ++at_;
    const std::string_view next = std::string_view(text_).substr(at_);
    if (next.starts_with(no_break_space)) source_->at(at_).fail(no_break_advice);
    return next;
  }
  Location here() {
    rest();
    return source_->at(at_);
  }

  const Spelling* take_operator(int least_precedence) {
    const size_t start = at_;
    for (const Spelling& spelling : spellings()) {
      if (spelling.precedence == 0 || !take(spelling.text)) continue;
      if (spelling.precedence >= least_precedence) return &spelling;
      break;
    }
    at_ = start;
    return nullptr;
  }

  // `block == 32x8` compares each side. It has been read up to its first x.
  Expression shape_comparison(Kind kind, const Expression& shape, Expression first) {
    const auto compared = [&](const std::string& suffix, Expression size) {
      const std::string side = shape.name() + suffix;
      return joined_by(kind, {Kind::name, side, {}, shape.where, side}, std::move(size), shape.where);
    };
    const Kind link = kind == Kind::equal ? Kind::logical_and : Kind::logical_or;
    Expression x_and_y =
        joined_by(link, compared(".x", std::move(first)), compared(".y", expression(shift_precedence)), shape.where);
    Expression z =
        take_cross() ? expression(shift_precedence) : Expression{Kind::constant, int64_t{1}, {}, shape.where};
    return joined_by(link, std::move(x_and_y), compared(".z", std::move(z)), shape.where);
  }

  static Expression checked(Expression expression) {
    const bool logical = expression.kind >= Kind::logical_and;
    for (Expression& operand : expression.operands) {
      if (logical && operand.kind == Kind::name) operand = as_condition(std::move(operand));
      if (logical && !operand.is_condition()) {
        operand.where.fail("`and`, `or` and `not` take comparisons, such as `n > 0`");
      }
      if (!logical && expression.is_condition() && operand.is_condition()) {
        expression.where.fail("comparisons do not chain; join them with `and`");
      }
    }
    return expression;
  }

  Expression unary(Kind kind, const Location& where, int precedence) {
    Expression applied{kind, {}, {}, where};
    applied.operands.push_back(expression(precedence));
    return checked(std::move(applied));
  }

  Expression operand() {
    const Location where = here();
    if (take("not")) return unary(Kind::logical_not, where, not_precedence);
    if (take("-")) return unary(Kind::negate, where, negate_precedence);
    if (take("+")) return expression(negate_precedence);
    if (take("(")) {
      Expression inner = expression();
      if (rest().starts_with(',')) finish();
      close();
      return inner;
    }
    const char next = rest().empty() ? '\0' : rest().front();
    if (next == '"' || next == '\'') return quoted(where);
    if (std::isdigit(static_cast<unsigned char>(next)) != 0 || next == '.') {
      return {Kind::constant, read_number(*source_, at_), {}, where};
    }
    if (is_name_character(next)) return name_or_call(where);
    if (next == '!') where.fail("write `not` for `!`");
    where.fail(next == '\0' ? fmt::format("`{}` ends where a number or a name belongs{}", source_->text, about_units())
                            : fmt::format("unexpected `{}` in `{}`; a number or a name belongs here",
                                          source_->text.substr(at_), source_->text));
  }

  void close() {
    if (!take(")")) here().fail("a `)` is missing; in a [list], put quotes round an expression that holds a comma");
  }

  Expression quoted(const Location& where) {
    const size_t end = text_.find(text_[at_], at_ + 1);
    if (end == std::string::npos) where.fail("this quote is never closed");
    std::string word = source_->text.substr(at_ + 1, end - at_ - 1);
    at_ = end + 1;
    return {Kind::constant, std::move(word), {}, where};
  }

  Expression name_or_call(const Location& where) {
    const size_t start = at_;
    while (at_ < text_.size() && is_name_character(text_[at_])) ++at_;
    std::string name = text_.substr(start, at_ - start);
    std::string spelling = source_->text.substr(start, at_ - start);
    if (!take("(")) return {Kind::name, std::move(name), {}, where, std::move(spelling)};

    std::vector<std::string> functions;
    for (const Spelling& function : spellings()) {
      // In a claim the later names are left to plugins' metrics.
      if (function.precedence != 0 || (in_claim_ && function.kind >= Kind::sqrt)) continue;
      if (function.text == name) return call(function, where);
      functions.emplace_back(function.text);
    }
    if (in_claim_) return metric(std::move(name), where);
    where.fail(fmt::format("unknown function `{}`; {}", name, suggest(name, functions)));
  }

  Expression call(const Spelling& function, const Location& where) {
    Expression applied{function.kind, {}, {}, where};
    if (const size_t start = at_; function.kind == Kind::size_of) {
      if (const ElementType* type = find_element_type(element_type_word(raw_word(")").name()))) {
        close();
        return {Kind::constant, int64_t{type->bytes}, {}, where};
      }
      at_ = start;
    }
    do {
      applied.operands.push_back(expression());
    } while (take(","));
    close();
    const bool takes_several = function.kind == Kind::min || function.kind == Kind::max;
    if (takes_several != (applied.operands.size() > 1)) {
      where.fail(fmt::format("`{}` takes {}", function.text, takes_several ? "two or more values" : "one value"));
    }
    return applied;
  }

  // Up to the next of `stops` outside any brackets, without spaces or quotes round it.
  Expression raw_word(std::string_view stops) {
    const Location where = here();
    const size_t start = at_;
    for (int depth = 0; at_ < text_.size() && (depth > 0 || !contains(stops, text_[at_])); ++at_) {
      depth += static_cast<int>(text_[at_] == '(') - static_cast<int>(text_[at_] == ')');
    }
    std::string_view word = trimmed(std::string_view(text_).substr(start, at_ - start));
    if (word.size() > 1 && word.front() == word.back() && contains(std::string_view("\"'"), word.front()))
      word = word.substr(1, word.size() - 2);
    return {Kind::constant, std::string(word), {}, where};
  }

  Expression metric(std::string name, const Location& where) {
    Expression read{Kind::metric, std::move(name), {raw_word(",)=")}, where};
    if (read.operands.front().name().empty() || take("="))
      where.fail("a metric takes a variant first, as in time(padded, block=32x8)");
    while (take(",")) {
      Expression pin = raw_word(",)=");
      if (!take("=") || take("="))
        pin.where.fail("after the variant, write axis=value, as in time(padded, block=32x8)");
      pin.kind = Kind::pin;
      pin.operands.push_back(raw_word(",)"));
      read.operands.push_back(std::move(pin));
    }
    close();
    return read;
  }

  const Text* source_;
  std::string text_;
  bool in_claim_;
  size_t at_ = 0;
};

}  // namespace

const std::vector<Spelling>& spellings() {
  // An operator stands before any other that it starts with.
  static const std::vector<Spelling> all{
      {Kind::logical_or, "or", 1},  {Kind::logical_or, "||", 1},    {Kind::logical_and, "and", 2},
      {Kind::logical_and, "&&", 2}, {Kind::shift_left, "<<", 5},    {Kind::shift_right, ">>", 5},
      {Kind::equal, "==", 4},       {Kind::not_equal, "!=", 4},     {Kind::less_equal, "<=", 4},
      {Kind::less, "<", 4},         {Kind::greater_equal, ">=", 4}, {Kind::greater, ">", 4},
      {Kind::add, "+", 6},          {Kind::subtract, "-", 6},       {Kind::power, "^", 9},
      {Kind::power, "**", 9},       {Kind::multiply, "*", 7},       {Kind::divide, "/", 7},
      {Kind::remainder, "%", 7},    {Kind::min, "min", 0},          {Kind::max, "max", 0},
      {Kind::ceil, "ceil", 0},      {Kind::floor, "floor", 0},      {Kind::abs, "abs", 0},
      {Kind::sqrt, "sqrt", 0},      {Kind::sqrt, "sqrtf", 0},       {Kind::size_of, "sizeof", 0}};
  return all;
}

Expression parse_expression(const Text& source) {
  Parser parser(source);
  Expression expression = parser.expression();
  parser.finish();
  return expression;
}

Expression parse_claim(const Text& source) {
  Parser parser(source, true);
  Expression claim = parser.expression();
  parser.finish();
  return claim;
}

Expression as_condition(Expression name) {
  const Location where = name.where;
  return joined_by(Kind::not_equal, std::move(name), {Kind::constant, int64_t{0}, {}, where}, where);
}

std::vector<Expression> parse_shape(const Text& source) {
  if (lower(source.text).starts_with("0x")) {
    source.where.fail(
        fmt::format("`{}` could be a shape, whose sides must each be at least 1, or hexadecimal; write it in decimal",
                    source.text));
  }
  Parser parser(source);
  std::vector<Expression> sides;
  do {
    sides.push_back(parser.expression());
  } while (parser.take_cross());
  parser.finish();
  if (sides.size() > 3) source.where.fail("a shape has at most three sides, as 8x8x4 has");
  return sides;
}

}  // namespace warpsweep
